"""What a person's own agent answers about an entry."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from memdesk.model.entries import Entry
from memdesk.model.notes import Tone
from memdesk.text.lines import digest


class Verdict(StrEnum):
    HOLDS = "holds"
    OUTDATED = "outdated"
    CONTRADICTS = "contradicts"
    FINISHED = "finished"
    CANNOT_TELL = "cannot-tell"

    @property
    def badge(self) -> tuple[str, Tone]:
        return {
            Verdict.HOLDS: ("Confirmed", Tone.GOOD),
            Verdict.OUTDATED: ("Wrong", Tone.BAD),
            Verdict.CONTRADICTS: ("Disagree", Tone.BAD),
            Verdict.FINISHED: ("Finished", Tone.QUIET),
            Verdict.CANNOT_TELL: ("Cannot tell", Tone.QUIET),
        }[self]


class Quote(NamedTuple):
    file: str
    text: str
    line: int = 0
    whole: str = ""  # A digest of the whole lines, since `= 5` is still found in `= 5 * 10`.

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Absence(NamedTuple):
    """A path that the project lacks; or a text that its code lacks, or one file of it."""

    text: str = ""
    path: str = ""
    file: str = ""

    def __str__(self) -> str:
        return f"no {self.path}" if self.path else f"no “{self.text}” in {self.file or 'the code'}"


class FileCount(NamedTuple):
    files: str  # A pattern.
    number: int

    def __str__(self) -> str:
        return f"{self.number} of {self.files}"


class Replacement(NamedTuple):
    old: str
    new: str
    to: str = ""  # Where a long `old` ends. A kept answer has the whole of it in `old`.


class Statement(NamedTuple):
    entry: str  # Or an instruction file.
    text: str


class Answer(NamedTuple):
    entry: str
    version: str
    verdict: Verdict
    summary: str = ""
    quotes: tuple[Quote, ...] = ()
    absent: tuple[Absence, ...] = ()
    replace: tuple[Replacement, ...] = ()
    counts: tuple[FileCount, ...] = ()
    own: str = ""  # What this entry says, where it contradicts `other`.
    other: Statement | None = None
    agent: str = ""
    at: str = ""
    leads: tuple[str, ...] = ()  # The marks of the strong leads that the agent was shown.
    sources: str = ""  # A digest of the quoted files.
    ahead: bool = False  # It is about a text that had not been let in.
    waiting: bool = False  # For a person's decision.
    accepted: bool = False  # For a pair: that both stand.

    @property
    def id(self) -> str:
        """Of its item in the Inbox."""
        return digest(repr(self._replace(at="", leads=(), sources="")), length=8)

    @property
    def key(self) -> str:
        """Of its record. An entry has one, and so have a pair and a text that waits."""
        names = sorted(self.pair) or [self.entry]
        return digest("answer", *names, *[self.version] * self.ahead, length=12)

    @property
    def bare(self) -> Answer:
        """Only that the entry was answered, so that it is not asked about again."""
        return Answer(self.entry, self.version, self.verdict, leads=self.leads, ahead=self.ahead)

    @property
    def pair(self) -> frozenset[str]:
        """The two that disagree, whichever of them was asked about."""
        return frozenset((self.entry, self.other.entry) if self.other else ())

    @property
    def says_wrong(self) -> bool:
        return self.waiting and self.verdict is Verdict.OUTDATED

    @property
    def says_right(self) -> bool:
        return (self.waiting or self.accepted) and self.verdict is Verdict.HOLDS

    @property
    def evidence(self) -> str:
        return ", ".join(map(str, (*self.quotes, *self.absent, *self.counts)))

    @property
    def effects(self) -> tuple[str, str]:
        """Of promoting and of rejecting it. With no correction, a wrong entry is archived."""
        if self.other:
            return "keeps the one that you choose", "lets both stand"
        unchanged = "verifies the entry" if self.verdict is Verdict.HOLDS else "archives the entry"
        return "makes this correction" if self.replace else unchanged, "leaves it as it is"


class Excerpt(NamedTuple):
    """A quotation in its surroundings."""

    file: str
    first_line: int
    lines: tuple[str, ...]
    quoted: range  # Line numbers.
    caption: str = "quoted by the agent, as it is in the project"


class Taken(NamedTuple):
    entry: str
    verdict: Verdict
    item: str | None  # In the Inbox.


def version_of(entry: Entry) -> str:
    return digest(entry.id, entry.text, length=10)
