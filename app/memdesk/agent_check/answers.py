"""What a person's own agent is asked about an entry, and what it answers."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    HOLDS = "holds"
    OUTDATED = "outdated"
    FINISHED = "finished"
    CANNOT_TELL = "cannot-tell"


class Brief(NamedTuple):
    entry: str
    version: str
    text: str


class Quote(NamedTuple):
    file: str
    text: str
    line: int = 0


class Absence(NamedTuple):
    """A path that the project lacks; or a text that its code lacks, or one file of it."""

    text: str = ""
    path: str = ""
    file: str = ""

    def __str__(self) -> str:
        return f"no {self.path}" if self.path else f"no “{self.text}” in {self.file or 'the code'}"


class Replacement(NamedTuple):
    old: str
    new: str


class Answer(NamedTuple):
    entry: str
    version: str
    verdict: Verdict
    summary: str = ""
    quotes: tuple[Quote, ...] = ()
    absent: tuple[Absence, ...] = ()
    replace: tuple[Replacement, ...] = ()
    agent: str = ""
    at: str = ""
    project: str = ""  # Names what the project said of the entry, so that a change can be noticed.
    waiting: bool = False  # For a person's decision.

    @property
    def says_wrong(self) -> bool:
        return self.verdict is Verdict.OUTDATED

    @property
    def says_right(self) -> bool:
        return self.verdict is Verdict.HOLDS

    @property
    def evidence(self) -> str:
        places = (f"{quote.file}:{quote.line}" for quote in self.quotes)
        return ", ".join([*places, *map(str, self.absent)])

    @property
    def decision(self) -> str:
        """What accepting it does. With no correction, an entry that is wrong is archived."""
        if self.verdict is Verdict.HOLDS:
            return "Verify"
        return "Correct" if self.replace else "Archive"


class Excerpt(NamedTuple):
    """A quotation in its surroundings."""

    file: str
    first_line: int
    lines: tuple[str, ...]
    quoted: range  # Line numbers.


class Taken(NamedTuple):
    entry: str
    verdict: Verdict
    item: str | None  # In the Inbox.
