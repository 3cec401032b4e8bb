"""What a branch does to memory, compared with its merge base, and the report on that."""
