"""What Memdesk needs from a host's transcripts. A moment holds where words are, and never them."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol


class Deed(StrEnum):
    ASKED = "asked"  # By the person, which starts a turn.
    READ = "read"
    WROTE = "wrote"
    PROPOSED = "proposed"  # A write that the gate held, or with no `subject`, a proposal.
    FETCHED = "fetched"  # From outside the machine's files. Its `subject` is the tool.


class Moment(NamedTuple):
    deed: Deed
    subject: str  # A file's absolute path, which may be a pattern if it was read.
    offset: int  # Of the row that has its words.
    call: str
    turn: str
    at: str
    branch: str


@dataclass
class Cursor:
    """How far a transcript has been read. It is stored as JSON."""

    offset: int = 0
    turn: str = ""
    started: str = ""  # Empty while no conversation has been met.
    first_row: str = ""  # Its id, which a fork of the conversation shares.
    has_answers: bool = False
    has_malformed_rows: bool = False
    has_other_rows: bool = False  # Of a sort that Memdesk does not know.
    open_calls: dict[str, list[Moment]] = field(default_factory=dict)

    @property
    def is_unknown(self) -> bool:
        """Hosts add sorts of rows freely, so those matter only where no answer is recognised."""
        return self.has_malformed_rows or (self.has_other_rows and not self.has_answers)


class Transcript(NamedTuple):
    path: Path
    session: str
    agent: str = ""


class Transcripts(Protocol):
    def of_project(self, checkouts: list[Path], known: Container[str]) -> Iterator[Transcript]:
        """Those of sessions that started in these folders. The `known` paths are such."""

    def moments(self, path: Path, cursor: Cursor) -> Iterator[Moment]:
        """What has happened since the cursor, which moves on. Only what succeeded is given."""

    def words(self, path: Path, moment: Moment) -> str | None:
        """The message, the address, or the text written. None if it is no longer there."""
