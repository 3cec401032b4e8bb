"""The result of one scan: all that the front ends show about a store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from memdesk.model.budgets import Budget
from memdesk.model.entries import Entry, Event, Snapshot, Stamp
from memdesk.model.findings import Finding, Severity
from memdesk.model.inbox import Item
from memdesk.model.notes import Tone
from memdesk.model.plans import Operation
from memdesk.model.store import Store


class Trust(StrEnum):
    """Verification states, those that most need a look first."""

    SOURCE_CHANGED = "source-changed"
    EDITED_SINCE = "edited-since"
    OVERDUE = "overdue"
    UNASSESSED = "unassessed"
    NEVER = "never"
    DATE_ONLY = "date-only"
    VERIFIED = "verified"

    @property
    def label(self) -> str:
        return "Never verified" if self is Trust.NEVER else self.replace("-", " ").capitalize()

    @property
    def needs_look(self) -> bool:
        return self not in (Trust.NEVER, Trust.DATE_ONLY, Trust.VERIFIED)

    @property
    def tone(self) -> Tone:
        if self is Trust.SOURCE_CHANGED:
            return Tone.BAD
        if self is Trust.VERIFIED:
            return Tone.GOOD
        return Tone.WARNING if self.needs_look else Tone.QUIET


class Verification(NamedTuple):
    state: Trust
    why: str
    day: date | None = None
    stamp: Stamp | None = None
    changed: tuple[str, ...] = ()  # The cited files that moved on.
    urgency: tuple[int, ...] = ()  # Orders entries within a state, highest first.


class Sample(NamedTuple):
    """One day's figures, for the charts over time."""

    day: date
    budget_share: float
    verified_share: float


class LostHistory(NamedTuple):
    backup: datetime | None


class Recovery(StrEnum):
    """What a person may choose when a store's history is lost."""

    FROM_BACKUP = "from-backup"
    REVIEW_ALL = "review-all"
    ACCEPT = "accept"


class _ScanFields(NamedTuple):
    store: Store
    snapshot: Snapshot
    today: date
    label: str = ""  # The kind of store, in a curator's words.
    findings: tuple[Finding, ...] = ()
    dismissed: tuple[tuple[Finding, str], ...] = ()
    trust: Mapping[str, Verification] = {}  # In the order to work them.
    items: tuple[Item, ...] = ()
    archived: tuple[Entry, ...] = ()
    history: tuple[Operation, ...] = ()
    events: tuple[Event, ...] = ()  # The store's own log, with the lines that it has since deleted.
    trend: tuple[Sample, ...] = ()
    notices: tuple[str, ...] = ()
    problem: str = ""  # Why the store could not be read at all.
    lost_history: LostHistory | None = None


class ScanResult(_ScanFields):
    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.snapshot.entries + self.archived

    def entry(self, entry_id: str | None) -> Entry | None:
        live = self.snapshot.by_id.get(entry_id or "")
        return live or next((entry for entry in self.archived if entry.id == entry_id), None)

    @property
    def tightest(self) -> Budget | None:
        return max(self.snapshot.budgets, key=lambda budget: budget.share, default=None)

    @cached_property
    def severities(self) -> Counter[Severity]:
        return Counter(finding.severity for finding in self.findings)

    @cached_property
    def states(self) -> Counter[Trust]:
        return Counter(verification.state for verification in self.trust.values())

    @property
    def stale_count(self) -> int:
        return sum(count for state, count in self.states.items() if state.needs_look)

    @property
    def verdict(self) -> tuple[str, Tone]:
        """A word or two for the whole store. An error or an unread file is never green."""
        errors, warnings = self.severities[Severity.ERROR], self.severities[Severity.WARNING]
        if self.problem:
            return ("missing" if "missing" in self.problem else "unassessed"), Tone.BAD
        if self.tightest and self.tightest.over:
            return "over budget", Tone.BAD
        if self.severities[Severity.UNASSESSED]:
            return "unassessed", Tone.WARNING
        if errors:
            return f"{errors} error{'s' * (errors > 1)}", Tone.BAD
        if self.items:
            return f"{len(self.items)} to review", Tone.INFO
        if warnings:
            return f"{warnings} warning{'s' * (warnings > 1)}", Tone.WARNING
        return "clear", Tone.GOOD
