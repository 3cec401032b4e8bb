"""What the transcripts of a project tell: where a memory came from, and how often it is read."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping
from datetime import date, datetime
from typing import NamedTuple


class Origin(NamedTuple):
    """One turn of a conversation that wrote a memory."""

    session: str
    at: datetime
    branch: str
    agent: str  # A subagent's name; empty for the main session.
    asked: str | None  # The person's message. None once the host has deleted the transcript.
    sources: tuple[str, ...]  # Pages and outside tools that were read earlier in the turn.
    held: bool  # It was proposed, or the gate held it.
    remains: bool  # Some of what it wrote is still in the text.


class Reads(NamedTuple):
    times: int = 0
    last: datetime | None = None


class Usage(NamedTuple):
    """Of one store."""

    reads: Mapping[str, Reads]  # By file.
    conversations: tuple[date, ...]  # The day on which each began, in order.
    unknown: int  # Transcripts that could not be read, in which anything may have been.

    def of(self, file: str) -> Reads | None:
        """None where no read is known, and that may be for want of a transcript."""
        is_complete = self.conversations and not self.unknown
        return self.reads.get(file, Reads() if is_complete else None)

    def conversations_after(self, day: date) -> int:
        return len(self.conversations) - bisect_right(self.conversations, day)
