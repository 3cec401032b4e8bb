"""An origin and a count of reads, in the words that the window and the commands share."""

from __future__ import annotations

from memdesk.model.usage import Origin, Usage
from memdesk.text.names import counted

NOT_ALLOWED = "Memdesk does not read this project's transcripts."
UNKNOWN = "Its origin is unknown: no transcript that Memdesk has read wrote this text."


def heading_of(origin: Origin) -> str:
    who = f" by {origin.agent}" * bool(origin.agent)
    branch = f" on the branch {origin.branch}" * bool(origin.branch)
    verb = "Proposed" if origin.held else "Written" if origin.remains else "Earlier text, written"
    return f"{verb}{who} {origin.at:%Y-%m-%d %H:%M}{branch}"


def request_of(origin: Origin) -> str:
    if origin.asked is None:
        return "What you had asked is unknown: the transcript no longer has it."
    return f"You had asked: “{origin.asked}”"


def warning_of(origin: Origin) -> str:
    sources = ", ".join(origin.sources[:3]) + ", and more" * (len(origin.sources) > 3)
    return sources and f"Earlier in that turn, the agent read from outside: {sources}"


def use_of(usage: Usage | None, file: str) -> str:
    if not usage:
        return ""
    if not (reads := usage.of(file)):
        return "reads unknown"
    if reads.last:
        return f"read {counted(reads.times, 'time')} by agents, last on {reads.last:%Y-%m-%d}"
    return f"read by no agent in {counted(len(usage.conversations), 'conversation')}"
