"""The rules of hoangsa stores. Each module holds rules with their checks and fixes."""
