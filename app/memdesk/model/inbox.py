"""What waits for a curator's decision."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from memdesk.model.commits import Commit
from memdesk.model.entries import Entry

if TYPE_CHECKING:
    from memdesk.agent_check.answers import Answer


class Change(StrEnum):
    PROPOSED = "proposed"
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"
    CONFLICT = "conflict"
    OVERWRITTEN = "overwritten"
    CHECKED = "checked"


HELD = "Memdesk has queued"  # How the gate's answer begins, by which a transcript shows it.
GRAVE_RULES = ("secret", "hidden-text")
# Warnings that no rule gives.
RESTATES, LAPSED, DISPUTED = "restates-instructions", "answer-lapsed", "disputed"
# What promoting and rejecting do to each sort of item.
_EFFECTS = {
    Change.PROPOSED: ("writes it to the store", "keeps it out"),
    Change.ADDED: ("keeps it", "removes it"),
    Change.CHANGED: ("keeps the change", "brings the earlier text back"),
    Change.REMOVED: ("leaves it removed", "brings it back"),
    Change.CONFLICT: ("takes the agent's text", "keeps ours"),
    Change.OVERWRITTEN: ("keeps the agent's text", "applies your decision again"),
}


class Patch(NamedTuple):
    """An agent's change: bytes `start` to `end` of the live file used to be `old`."""

    file: str
    start: int
    end: int
    old: bytes | None  # None if the file did not exist.


class FileEdit(NamedTuple):
    """A file before and after. None means that it does not exist."""

    file: str
    before: bytes | None
    after: bytes | None


class Proposal(NamedTuple):
    """Text that waits outside the store."""

    title: str
    type: str = ""
    body: str = ""
    description: str = ""
    replaces: str = ""  # The entry whose place it would take.
    about: str = ""  # The entry of which it only asks for a review.
    edits: tuple[FileEdit, ...] = ()  # An agent's own writes, held at the gate.
    actor: str = ""
    at: str = ""


class Review(NamedTuple):
    """A teammate's decision, as its receipt tells it."""

    by: str
    at: datetime
    decision: str
    reason: str


class Item(NamedTuple):
    id: str
    change: Change
    file: str
    title: str
    text: str
    entry: str | None = None
    type: str = ""
    at: datetime | None = None
    actor: str = ""
    summary: str = ""
    patches: tuple[Patch, ...] = ()  # For a change that is already live.
    candidate: Entry | None = None  # For an entry that would be written in.
    proposal: Proposal | None = None
    record: str = ""  # The key of the proposal or conflict in Memdesk's own records.
    warnings: tuple[str, ...] = ()  # Rule ids.
    answer: Answer | None = None  # That this item asks a decision on.
    opinion: Answer | None = None  # The agent's, of the text that this item would let in.
    commit: Commit | None = None  # That brought it.
    reviews: tuple[Review, ...] = ()  # Of exactly this text.
    members: tuple[Item, ...] = ()  # If it stands for one commit.

    @property
    def reviewed_by(self) -> str:
        return ", ".join(dict.fromkeys(review.by for review in self.reviews))

    @property
    def accepted_unread(self) -> bool:
        """Whether “accept all that teammates reviewed” takes it. An agent can write a receipt."""
        return bool(self.reviews) and not self.is_grave

    def only_says(self, verdict: str) -> bool:
        """Whether it is a standing answer with that verdict, and no correction to read."""
        answer = self.answer
        return bool(answer and answer.verdict == verdict and not (answer.replace or self.warnings))

    @property
    def is_grave(self) -> bool:
        return any(rule in GRAVE_RULES for rule in self.warnings)

    @property
    def is_request(self) -> bool:
        """Whether it only asks for a review of an entry."""
        return bool(self.proposal and self.proposal.about)

    @property
    def live(self) -> bool:
        return self.change not in (Change.PROPOSED, Change.CHECKED)

    @property
    def effects(self) -> str:
        """The verbs are the same for every item, so this says what they do to this one."""
        promoting, rejecting = _EFFECTS.get(self.change, ("", ""))
        if self.answer:
            promoting, rejecting = self.answer.effects
        elif self.is_request:
            promoting, rejecting = "marks it as reviewed", "drops the request"
        elif self.commit and self.commit.discarded:
            promoting, rejecting = _EFFECTS[Change.REMOVED]
        return f"Promote {promoting}. Reject {rejecting}."
