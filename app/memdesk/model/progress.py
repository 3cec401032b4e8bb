"""Lets slow work say how far it has got, and lets a person stop it."""

from __future__ import annotations


class Cancelled(Exception):
    pass


class Progress:
    def __init__(self) -> None:
        self.done, self.total, self._cancelled = 0, 0, False

    def cancel(self) -> None:
        """Safe to call from any thread. The work stops at its next `report`."""
        self._cancelled = True

    def report(self, done: int, total: int) -> None:
        if self._cancelled:
            raise Cancelled
        self.done, self.total = done, total
