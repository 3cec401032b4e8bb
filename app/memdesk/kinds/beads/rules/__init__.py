"""The rules of beads stores. Each module holds rules with their checks and fixes."""
