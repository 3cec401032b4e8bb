"""How far an entry can be trusted."""

from __future__ import annotations

from datetime import date
from enum import StrEnum
from functools import cached_property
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


class Standing(StrEnum):
    """An entry's verification and what the project says of it, in one word."""

    OUT_OF_DATE = Code.OUT_OF_DATE.value
    DUE = "due"
    CODE_CHANGED = Code.CHANGED.value
    UNASSESSED = Code.UNASSESSED.value
    UNCHANGED = Code.UNCHANGED.value
    NOTHING = Code.NOTHING.value
    VERIFIED = "holds"

    @property
    def badge(self) -> tuple[str, Tone]:
        return {
            Standing.OUT_OF_DATE: ("Out of date", Tone.BAD),
            Standing.DUE: ("Verify again", Tone.WARNING),
            Standing.CODE_CHANGED: ("Code has changed", Tone.WARNING),
            Standing.UNASSESSED: ("Unassessed", Tone.WARNING),
            Standing.UNCHANGED: ("No sign of change", Tone.QUIET),
            Standing.NOTHING: ("Nothing to check", Tone.QUIET),
            Standing.VERIFIED: ("Verified", Tone.GOOD),
        }[self]


class SourceCheck(NamedTuple):
    """What the project says about one entry's cited files."""

    changed: tuple[str, ...] = ()  # Since the entry was verified.
    unassessed: str = ""  # Why they cannot be compared.
    remark: str = ""  # What limits the comparison, as the end of a sentence.
    facts: Facts | None = None


class _VerificationFields(NamedTuple):
    state: Trust
    why: str
    day: date | None = None
    stamp: Stamp | None = None
    date_fault: str = ""  # Why the stamp's date cannot be used.
    sources: SourceCheck | None = None  # None until the project has been checked.
    urgency: tuple[float, ...] = ()  # Orders entries within a state, highest first.
    age_days: int | None = None  # Since it was verified, or else written.
    doubt: float = 0
    expired: date | None = None


class Verification(_VerificationFields):
    @property
    def facts(self) -> Facts | None:
        return self.sources.facts if self.sources else None

    @property
    def out_of_date(self) -> bool:
        return self.facts is not None and self.facts.code is Code.OUT_OF_DATE

    @property
    def updatable(self) -> bool:
        """Whether the project has a new value or place for one of its claims."""
        return self.facts is not None and any(claim.update for claim in self.facts.claims)

    @property
    def needs_look(self) -> bool:
        return self.out_of_date or bool(self.expired) or self.state.needs_look

    @cached_property
    def standing(self) -> Standing:
        code = self.facts.code if self.facts else Code.UNASSESSED
        if self.out_of_date or self.expired:
            return Standing.OUT_OF_DATE
        if self.state.needs_look:
            return Standing.UNASSESSED if self.state is Trust.UNASSESSED else Standing.DUE
        if self.state is Trust.VERIFIED and code in (Code.UNCHANGED, Code.NOTHING):
            return Standing.VERIFIED
        return Standing(code)

    @property
    def reason(self) -> str:
        """One line on why to doubt it, or why not."""
        if self.expired and not self.out_of_date:
            return f"It expired on {self.expired}"
        own = self.facts is None or (self.state.needs_look and not self.out_of_date)
        return self.facts.why if self.facts and not own else self.why
