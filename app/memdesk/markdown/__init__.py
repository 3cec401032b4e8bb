"""Reads and edits Markdown. Every other package takes a file's structure from here."""
