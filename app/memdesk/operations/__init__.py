"""Turns what a curator asks for into a plan of steps. Nothing here writes to a store."""
