"""How far an entry can be trusted."""

from __future__ import annotations

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from memdesk.model.entries import Stamp
from memdesk.model.notes import Tone


class Trust(StrEnum):
    """Verification states, those that most need a look first."""

    SOURCE_CHANGED = "source-changed"
    EDITED_SINCE = "edited-since"
    OVERDUE = "overdue"
    UNASSESSED = "unassessed"
    NEVER = "never"
    DATE_ONLY = "date-only"
    VERIFIED = "verified"

    @property
    def label(self) -> str:
        return "Never verified" if self is Trust.NEVER else self.replace("-", " ").capitalize()

    @property
    def needs_look(self) -> bool:
        return self not in (Trust.NEVER, Trust.DATE_ONLY, Trust.VERIFIED)

    @property
    def tone(self) -> Tone:
        if self is Trust.SOURCE_CHANGED:
            return Tone.BAD
        if self is Trust.VERIFIED:
            return Tone.GOOD
        return Tone.WARNING if self.needs_look else Tone.QUIET


class SourceCheck(NamedTuple):
    """What the project says about one entry's cited files."""

    changed: tuple[str, ...] = ()  # Since the entry was verified.
    unassessed: str = ""  # Why they cannot be compared.
    remark: str = ""  # What limits the comparison, as the end of a sentence.
    commits: int = 0
    gone: tuple[tuple[str, str], ...] = ()  # Each cited path, with its new name if it has one.


class Verification(NamedTuple):
    state: Trust
    why: str
    day: date | None = None
    stamp: Stamp | None = None
    date_fault: str = ""  # Why the stamp's date cannot be used.
    sources: SourceCheck | None = None  # None until the project has been checked.
    urgency: tuple[int, ...] = ()  # Orders entries within a state, highest first.
