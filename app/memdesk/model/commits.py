"""A commit of git."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple


class Commit(NamedTuple):
    id: str
    author: str
    subject: str
    day: date  # On which it was authored, as `time` is. A rebase keeps both.
    time: int = 0
    committed: int = 0
    parents: tuple[str, ...] = ()
    discarded: bool = False  # It ends a deleted or reset branch, and its loss is the change.

    @property
    def label(self) -> str:
        return "Discarded commits" if self.discarded else "Commit"

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    def __str__(self) -> str:
        return f"{self.id[:7]} · {self.author} · {self.day}"


UNCOMMITTED = Commit("", "", "Not committed yet", date.max)
