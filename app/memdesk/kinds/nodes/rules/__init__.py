"""The rules of nodes stores. Each module holds rules with their checks and fixes."""
