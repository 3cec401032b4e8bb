"""Which agent a person has chosen to check their memory."""

from __future__ import annotations

from typing import NamedTuple

from memdesk.errors import MemdeskError

CUSTOM = "custom"
LONGEST_SECONDS = 3600


class AgentChoice(NamedTuple):
    agent: str = ""  # A preset's name, or CUSTOM.
    command: tuple[str, ...] = ()  # For CUSTOM. It is kept while a preset is chosen.
    seconds: int = 300  # For each answer.

    @property
    def identity(self) -> tuple[str, ...]:
        """What a person agrees to. Another command may send to someone else."""
        return (CUSTOM, *self.command) if self.agent == CUSTOM else (self.agent,)


def time_limit(text: str) -> int:
    digits = text.strip()
    if digits.isdecimal() and len(digits) < 9 and 1 <= int(digits) <= LONGEST_SECONDS:
        return int(digits)
    raise MemdeskError(f"The time limit must be from 1 to {LONGEST_SECONDS} seconds.")
