"""What an entry mentions that its project can be asked about, and what happened to it there."""

from __future__ import annotations

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from memdesk.model.notes import Tone


class ClaimKind(StrEnum):
    PATH = "path"
    NAME = "name"
    VALUE = "value"
    QUOTE = "quote"
    LINE = "line"
    COMMAND = "command"
    VERSION = "version"


IN_MANIFESTS = (ClaimKind.COMMAND, ClaimKind.VERSION)


class ClaimState(StrEnum):
    """A fact about the project. None of these says whether the entry is right."""

    CHANGED = "changed"
    GONE = "gone"
    FOUND = "found"
    UNKNOWN = "unknown"
    UNASSESSED = "unassessed"


class Claim(NamedTuple):
    kind: ClaimKind
    text: str
    start: int  # In the text that it was found in.
    line: int  # Counted from 0 in that text.
    state: ClaimState = ClaimState.UNKNOWN
    detail: str = ""  # What happened, in words.
    now: str = ""  # The present value, name or place.
    update: str = ""  # What may take the place of `text`.
    file: str = ""  # Where the project has it, or had it.
    file_line: int = 0
    commit: str = ""  # That changed it. Empty if the change is not committed.
    weakness: str = ""  # Why the entry may well be right all the same.
    accepted: bool = False  # Someone verified the entry after the change.
    dismissed: bool = False
    lacking: bool = False  # It is unknown because the project does not have it.
    touched_file: str = ""  # That the first of `touched` changed.
    touched: tuple[str, ...] = ()  # Later commits to the code of a found claim, newest first.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_lead(self) -> bool:
        return self.state in (ClaimState.CHANGED, ClaimState.GONE)

    @property
    def strong(self) -> bool:
        return self.is_lead and not self.weakness

    @property
    def is_settled(self) -> bool:
        return self.accepted or self.dismissed

    @property
    def needs_look(self) -> bool:
        return self.strong and not self.is_settled

    @property
    def is_gap(self) -> bool:
        return self.state is ClaimState.UNASSESSED and not self.accepted

    @property
    def tone(self) -> Tone:
        if self.needs_look or self.is_gap:
            return Tone.WARNING
        return Tone.GOOD if self.state is ClaimState.FOUND else Tone.QUIET

    @property
    def sentence(self) -> str:
        return f"{self.text}: {self.detail}"


class CodeState(StrEnum):
    """What the project says about a whole entry, the most doubtful first."""

    OUT_OF_DATE = "out-of-date"
    UNASSESSED = "unassessed"
    CHANGED = "code-changed"
    UNCHANGED = "unchanged"
    NOTHING = "nothing-to-check"


class AgeSource(StrEnum):
    """Where the day on which an entry was written comes from."""

    GIT = "git"
    HISTORY = "history"
    FILE = "file"


class Facts(NamedTuple):
    """One entry, compared with the project."""

    written: date
    written_from: AgeSource
    claims: tuple[Claim, ...] = ()
    gap: str = ""  # Why some or all of it could not be compared.
    not_compared: str = ""  # Why there was nothing to compare it with.
    cited: tuple[str, ...] = ()  # The files that it names, and that the project has.
    changed_sources: tuple[str, ...] = ()  # Files that it cites, changed since it was verified.
    sources_gap: str = ""  # Why those cannot be compared.
    sources_remark: str = ""  # What limits that comparison, as the end of a sentence.

    @property
    def leads(self) -> list[Claim]:
        """The strong ones that nobody has settled, each text once."""
        return list({c.text: c for c in reversed(self.claims) if c.needs_look}.values())[::-1]

    @property
    def unassessed(self) -> str:
        return self.gap or next((claim.detail for claim in self.claims if claim.is_gap), "")

    @property
    def code(self) -> CodeState:
        if any(claim.needs_look for claim in self.claims):
            return CodeState.OUT_OF_DATE
        if self.unassessed:
            return CodeState.UNASSESSED
        if any(c.touched or (c.is_lead and not c.accepted) for c in self.claims):
            return CodeState.CHANGED
        answered = any(c.state is ClaimState.FOUND or c.accepted for c in self.claims)
        return CodeState.UNCHANGED if answered else CodeState.NOTHING
