"""Scan results as JSON, SARIF, CSV and HTML: places, names and counts, and no memory text."""
