"""Rules, and the findings that they produce."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memdesk.editing.action import Action


MOST_PER_FILE = 200  # Of one rule's findings, where a file could have any number.


class Severity(StrEnum):
    UNASSESSED = "unassessed"
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Rule(NamedTuple):
    id: str
    severity: Severity
    title: str
    why: str  # The harm, which is shown with each finding.
    when: str = ""  # The exact condition, for the manual and SARIF.
    remedy: str = ""
    automatic: bool = False  # Its fix cannot change a meaning, unless the finding says so.
    style: bool = False  # A matter of taste, which is seldom worth a person's time.

    def at(
        self,
        file: str,
        line: int | None,
        message: str,
        *,
        entry: str | None = None,
        fix: Action | None = None,
        subject: str = "",
        related: str | None = None,
        needs_judgement: bool = False,
        amount: int | None = None,
    ) -> Finding:
        automatic = self.automatic and fix is not None and not needs_judgement
        place = (file, line, message, entry)
        return Finding(self, self.severity, *place, fix, subject, related, automatic, amount)


class Finding(NamedTuple):
    rule: Rule
    severity: Severity
    file: str
    line: int | None
    message: str  # Places, names and counts; never an entry's text.
    entry: str | None = None
    fix: Action | None = None
    subject: str = ""  # Identifies the fault where the text of its line does not.
    related: str | None = None  # The entry to show beside this one.
    automatic: bool = False  # Whether plain `fix` applies its fix.
    amount: int | None = None  # How bad it is, where the same fault can get worse.
    lines: tuple[int, ...] = ()  # Where it stands for several findings, the lines of them all.
    answer: str = ""  # Of the project. A dismissal ends when it changes.

    @property
    def is_style_note(self) -> bool:
        """A policy that raises a style rule above a note wants it seen."""
        return self.rule.style and self.severity is Severity.NOTE

    @property
    def plain_message(self) -> str:
        """For the window, which names the entry beside it. Commands give the exact unit."""
        message = self.message.removeprefix(f"{self.entry}: ")
        return message.replace("code points", "characters").replace("UTF-16 units", "characters")

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file
