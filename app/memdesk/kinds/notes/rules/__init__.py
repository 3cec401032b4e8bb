"""The rules for notes."""
