"""Finds stores, sets them up, and builds the demo."""
