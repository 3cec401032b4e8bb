"""Dialogs. None blocks the event loop, and each is deleted when it closes."""
