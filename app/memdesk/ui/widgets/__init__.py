"""Widgets that several views share. None of them interprets memory text."""
