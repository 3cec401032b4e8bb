"""Moves text out of a hub until it is within its budgets."""
