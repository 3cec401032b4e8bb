"""How far an entry can be trusted."""

from __future__ import annotations

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from memdesk.model.claims import Code, Facts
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
    facts: Facts | None = None


class Verification(NamedTuple):
    state: Trust
    why: str
    day: date | None = None
    stamp: Stamp | None = None
    date_fault: str = ""  # Why the stamp's date cannot be used.
    sources: SourceCheck | None = None  # None until the project has been checked.
    urgency: tuple[float, ...] = ()  # Orders entries within a state, highest first.
    age_days: int | None = None  # Since it was verified, or else written.
    doubt: float = 0

    @property
    def facts(self) -> Facts | None:
        return self.sources.facts if self.sources else None

    @property
    def out_of_date(self) -> bool:
        return self.facts is not None and self.facts.code is Code.OUT_OF_DATE

    @property
    def needs_look(self) -> bool:
        return self.out_of_date or self.state.needs_look

    @property
    def reason(self) -> str:
        """One line on why to doubt it, or why not."""
        own = self.facts is None or (self.state.needs_look and not self.out_of_date)
        return self.facts.why if self.facts and not own else self.why
