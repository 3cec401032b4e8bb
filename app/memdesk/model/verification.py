"""How far an entry can be trusted."""

from __future__ import annotations

from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memdesk.model.claims import Claim, Facts
from memdesk.model.entries import Stamp
from memdesk.model.notes import Tone

if TYPE_CHECKING:
    from memdesk.agent_check.answers import Answer


class Trust(StrEnum):
    """What has become of an entry's stamp."""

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
    def has_lapsed(self) -> bool:
        return self in (Trust.SOURCE_CHANGED, Trust.EDITED_SINCE, Trust.OVERDUE)


class Status(StrEnum):
    """An entry's one status, the same in every view, report and command."""

    WRONG = "wrong"
    CHECK = "check"
    CONFIRMED = "confirmed"
    UNCHECKED = "unchecked"
    UNASSESSED = "unassessed"

    @property
    def badge(self) -> tuple[str, Tone]:
        return {
            Status.WRONG: ("Wrong", Tone.BAD),
            Status.CHECK: ("Check", Tone.WARNING),
            Status.CONFIRMED: ("Confirmed", Tone.GOOD),
            Status.UNCHECKED: ("Not read yet", Tone.QUIET),
            Status.UNASSESSED: ("Could not check", Tone.WARNING),
        }[self]


class _VerificationFields(NamedTuple):
    state: Trust
    why: str  # For that state.
    day: date | None = None
    stamp: Stamp | None = None
    date_fault: str = ""  # Why the stamp's date cannot be used.
    facts: Facts | None = None  # None until the project has been checked.
    age_days: int | None = None  # Since it was verified, or else written.
    expired: date | None = None
    answer: Answer | None = None  # The agent's, while it stands.
    evidence_moved: bool = False  # A file that it quotes has changed, though not in those lines.
    disagreement: Answer | None = None  # With another entry or an instruction.
    carried: tuple[Claim, ...] = ()  # The leads that an edit has left, until it is checked again.


class Verification(_VerificationFields):
    @property
    def leads(self) -> list[Claim]:
        return self.facts.leads if self.facts else list(self.carried)

    @property
    def updatable(self) -> bool:
        return any(claim.update for claim in self.leads)

    @cached_property  # Every list and count asks for it.
    def status(self) -> Status:
        if self.disagreement or (self.answer and self.answer.says_wrong):
            return Status.WRONG
        if self.answer and self.answer.says_right and not self.expired:
            return Status.CONFIRMED
        if self.leads or self.expired or self.state.has_lapsed:
            return Status.CHECK
        if self.state is Trust.UNASSESSED or (self.facts and self.facts.unassessed):
            return Status.UNASSESSED
        return Status.CONFIRMED if self.state is Trust.VERIFIED else Status.UNCHECKED

    @property
    def in_doubt(self) -> bool:
        """Whether something speaks against what it says, and not only against its stamp."""
        has_signs = self.status is Status.CHECK and bool(self.leads or self.expired)
        return has_signs or self.status is Status.WRONG

    @property
    def needs_look(self) -> bool:
        return self.status in (Status.WRONG, Status.CHECK) or self.state is Trust.UNASSESSED
