"""Plans, and the operations that they become once committed."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from memdesk.model.budgets import Budget
from memdesk.model.inbox import FileEdit
from memdesk.model.notes import Note


class Area(StrEnum):
    """Where a step lands. The first two are the store; the rest are Memdesk's own records."""

    FILE = "file"
    LOG = "log"  # A line for a store's own log, which is appended and never undone.
    REVIEWED = "reviewed"
    PROPOSAL = "proposal"
    SHELF = "shelf"  # Rejected and archived text.
    CONFLICT = "conflict"
    CARRIED = "carried"  # An agent's append that a commit moved into the live file.
    OUTCOME = "outcome"
    EVENT = "event"
    TREND = "trend"
    META = "meta"


class Step(NamedTuple):
    area: Area
    key: str
    before: bytes | None
    after: bytes | None


def file_edits(steps: tuple[Step, ...], area: Area = Area.FILE) -> tuple[FileEdit, ...]:
    return tuple(FileEdit(s.key, s.before, s.after) for s in steps if s.area is area)


class Plan(NamedTuple):
    op: str
    label: str
    steps: tuple[Step, ...]
    reason: str = ""
    entries: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    budgets_before: tuple[Budget, ...] = ()
    budgets_after: tuple[Budget, ...] = ()
    undoes: int | None = None

    @property
    def edits(self) -> tuple[FileEdit, ...]:
        return file_edits(self.steps)


class Operation(NamedTuple):
    id: int
    op: str
    label: str
    at: datetime
    actor: str
    reason: str = ""
    files: tuple[str, ...] = ()
    entries: tuple[str, ...] = ()
    undoes: int | None = None
    undone: bool = False

    @property
    def undoable(self) -> bool:
        """Whether a plain “undo” may mean this one. An undo is reversed only when named."""
        return not self.undone and self.op not in ("undo", "purge")
