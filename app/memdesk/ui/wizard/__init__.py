"""The setup wizard. Nothing is written or authorized before its Add button."""
