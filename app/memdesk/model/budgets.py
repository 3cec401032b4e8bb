"""Budgets, and the texts that agents load under them."""

from __future__ import annotations

from typing import NamedTuple


class Budget(NamedTuple):
    id: str
    label: str
    file: str
    unit: str
    used: int
    limit: int
    first_line_over: int | None = None
    parts: tuple[tuple[str, int], ...] = ()  # What uses it, section by section.
    caveat: str = ""
    has_own_rule: bool = False  # Then the shared budget rules leave it to that one.

    @property
    def share(self) -> float:
        return self.used / max(self.limit, 1)

    @property
    def over(self) -> bool:
        return self.used > self.limit

    @property
    def urgency(self) -> tuple[bool, float]:
        """Sorts first the limit that is passed on the earliest line, and otherwise the fullest."""
        return not self.first_line_over, self.first_line_over or -self.share

    def above(self, percent: int) -> bool:
        return self.used * 100 > self.limit * percent

    def __str__(self) -> str:
        return f"{self.used:,} of {self.limit:,} {self.unit}"


class LoadedText(NamedTuple):
    """A text that an agent is handed at the start of a session."""

    file: str
    text: str
    loaded: str  # Exactly what the agent gets.
    budgets: tuple[Budget, ...] = ()
    first_lost_line: int | None = None
    stripped_lines: frozenset[int] = frozenset()  # Removed by the host before it counts.
    status: str = "as the agent gets it"
    generated: bool = False  # Not a file that a curator edits.
    last_lost_line: int | None = None  # None if all is lost from the first such line on.

    @property
    def lost_lines(self) -> range:
        """Those that the agent does not get whole."""
        if self.first_lost_line is None:
            return range(0)
        last = self.last_lost_line or self.text.rstrip().count("\n") + 1
        return range(self.first_lost_line, last + 1)

    def loads(self, line: int) -> bool:
        before = self.first_lost_line is None or line < self.first_lost_line
        return before or line > (self.last_lost_line or line)
