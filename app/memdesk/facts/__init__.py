"""Compares entries and instruction files with the project that they describe."""
