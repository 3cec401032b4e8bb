"""Lets slow work say how far it has got, and lets a person stop it."""

from __future__ import annotations


class Cancelled(Exception):
    pass


class Progress:
    def __init__(self) -> None:
        self.done, self.total, self.cancelled = 0, 0, False

    def cancel(self) -> None:
        """Safe to call from any thread. The work stops at its next `poll` or `report`."""
        self.cancelled = True

    def poll(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, done: int, total: int) -> None:
        self.poll()
        self.done, self.total = done, total
