"""Compares entries with the project that they describe."""
