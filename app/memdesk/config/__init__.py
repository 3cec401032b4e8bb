"""A store's policy file."""
