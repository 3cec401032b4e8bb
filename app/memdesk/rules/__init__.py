"""The rules that every kind of store shares. A module holds a rule, its check and its fix."""
