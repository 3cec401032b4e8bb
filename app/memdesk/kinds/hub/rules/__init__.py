"""The rules of hub stores. Each module holds rules with their checks and fixes."""
