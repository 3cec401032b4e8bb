"""Plans, and the operations that they become once committed."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from memdesk.model.budgets import Budget
from memdesk.model.entries import Snapshot
from memdesk.model.fitting import HubPart
from memdesk.model.inbox import FileEdit
from memdesk.model.notes import Note

CARRY = "carry"  # The operation that adds an agent's late text. It is no part of the history.


class Area(StrEnum):
    """Where a step lands: in the store, in the journal alone, or in Memdesk's own records."""

    FILE = "file"
    LOG = "log"  # A line for a store's own log, which is appended and never undone.
    # What took an entry out, for restoring it. The key is the archive's key, a colon and a file.
    TAKEN_FROM_FILE = "taken-from-file"
    TAKEN_FROM_REVIEWED = "taken-from-reviewed"
    REVIEWED = "reviewed"
    PROPOSAL = "proposal"
    ARCHIVE = "shelf"  # Rejected and archived text.
    CONFLICT = "conflict"
    CARRIED = "carried"  # An agent's append that a commit moved into the live file.
    TO_CARRY = "to-carry"  # Those of them that are not in the live file yet.
    DISPLACED = "displaced"  # A swapped-out file that an agent may still have open.
    ANSWER = "answer"  # From the person's own agent, about one entry.
    LEFT = "left"  # Reviewed lines that went with a branch or a stash, as digests.
    OUTCOME = "outcome"
    EVENT = "event"
    TREND = "trend"
    MODE = "mode"  # A file's permissions when it was last seen.
    TIME = "time"  # When a topic that a commit replaced had been saved, by a digest of it.
    META = "meta"

    @property
    def is_record(self) -> bool:
        return self not in (Area.FILE, Area.LOG, Area.TAKEN_FROM_FILE, Area.TAKEN_FROM_REVIEWED)


class Step(NamedTuple):
    area: Area
    key: str
    before: bytes | None
    after: bytes | None
    old_mode: int | None = None
    new_mode: int | None = None  # None keeps the file's permissions, or takes the usual ones.


def file_edits(steps: tuple[Step, ...], area: Area = Area.FILE) -> tuple[FileEdit, ...]:
    return tuple(FileEdit(s.key, s.before, s.after) for s in steps if s.area is area)


class Basis(NamedTuple):
    """What a plan was worked out from. While all of it stands, so does the plan."""

    snapshot: Snapshot
    records: Mapping[Area, Mapping[str, bytes]]
    history: tuple[Operation, ...]
    today: date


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
    to_confirm: tuple[str, ...] = ()  # Consequences outside the store.
    hub_parts: tuple[HubPart, ...] = ()  # Of a fit.
    basis: Basis | None = None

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
