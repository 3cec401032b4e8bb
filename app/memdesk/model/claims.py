"""What an entry says that its project can confirm or refute, and the project's answer."""

from __future__ import annotations

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from memdesk.model.notes import Tone

NOT_THERE = "not in the project"


class ClaimKind(StrEnum):
    PATH = "path"
    NAME = "name"
    VALUE = "value"
    QUOTE = "quote"
    LINE = "line"
    COMMAND = "command"
    VERSION = "version"


class ClaimState(StrEnum):
    CHANGED = "changed"
    GONE = "gone"
    FOUND = "found"
    UNKNOWN = "unknown"

    @property
    def tone(self) -> Tone:
        return {self.FOUND: Tone.GOOD, self.UNKNOWN: Tone.QUIET}.get(self, Tone.BAD)


class Claim(NamedTuple):
    kind: ClaimKind
    text: str
    start: int  # In the text that it was found in.
    line: int  # Counted from 0 in that text.
    state: ClaimState = ClaimState.UNKNOWN
    detail: str = ""  # The answer in words.
    now: str = ""  # The present value or place.
    update: str = ""  # The text that would make the claim true.
    file: str = ""  # Where the project has it, or had it.
    file_line: int = 0
    commit: str = ""  # That changed it. Empty if the change is not committed.
    accepted: bool = False  # Someone verified the entry after the change.
    lacking: bool = False  # It is unknown because the project does not have it.
    touched_file: str = ""  # That the first of `touched` changed.
    touched: tuple[str, ...] = ()  # Later commits to the code of a found claim, newest first.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def refuted(self) -> bool:
        return self.state in (ClaimState.CHANGED, ClaimState.GONE)

    @property
    def out_of_date(self) -> bool:
        return self.refuted and not self.accepted

    @property
    def sentence(self) -> str:
        return f"{self.text}: {self.detail}"


class Code(StrEnum):
    """What the project says about a whole entry, the most doubtful first."""

    OUT_OF_DATE = "out-of-date"
    CHANGED = "code-changed"
    UNASSESSED = "unassessed"
    UNCHANGED = "unchanged"
    NOTHING = "nothing-to-check"


class Source(StrEnum):
    """Where the day on which an entry was written comes from."""

    GIT = "git"
    HISTORY = "history"
    FILE = "file"


class Facts(NamedTuple):
    """One entry, checked against the project."""

    written: date
    written_from: Source
    code: Code
    why: str
    signs: float = 0  # The part of the doubt that does not depend on today's date.
    claims: tuple[Claim, ...] = ()
