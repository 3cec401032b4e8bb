"""The programs that load memory."""
