"""Reads and edits Markdown. No other package has patterns for its syntax."""
