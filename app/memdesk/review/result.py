"""The result of one scan: all that the front ends show about a store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple, TypeVar

from memdesk.errors import MemdeskError
from memdesk.facts.doubt import doubt_of
from memdesk.facts.project_check import ProjectCheck
from memdesk.facts.store_facts import NO_PROJECT
from memdesk.hosts.registry import doubt_about_host
from memdesk.kinds.protocol import Kind
from memdesk.model.budgets import Budget
from memdesk.model.entries import Entry, Event, Snapshot
from memdesk.model.findings import Finding, Severity
from memdesk.model.inbox import Item
from memdesk.model.plans import Operation
from memdesk.model.store import Policy, Sources, Store
from memdesk.model.trends import Sample
from memdesk.model.verification import Status, Trust, Verification
from memdesk.review.owners import Owner, owner_of
from memdesk.review.store_state import StoreState
from memdesk.rules.unassessed import UNASSESSED
from memdesk.storage.lock import HOST_LOCK_FILE, holder_of

Result = TypeVar("Result")
UNCHECKED = ProjectCheck()


class LostHistory(NamedTuple):
    backup: datetime | None


class _ScanFields(NamedTuple):
    store: Store
    snapshot: Snapshot
    today: date
    label: str = ""  # The kind of store, in a curator's words.
    findings: tuple[Finding, ...] = ()
    dismissed: tuple[tuple[Finding, str], ...] = ()
    trust: Mapping[str, Verification] = {}
    items: tuple[Item, ...] = ()
    archived: tuple[Entry, ...] = ()
    history: tuple[Operation, ...] = ()
    events: tuple[Event, ...] = ()  # The store's own log, with the lines that it has since deleted.
    trend: tuple[Sample, ...] = ()
    notices: tuple[str, ...] = ()
    owner: Owner = Owner()
    problem: str = ""  # Why the store could not be read at all.
    lost_history: LostHistory | None = None
    state: StoreState | None = None  # For the service, so that a preview matches what is on screen.


class ScanResult(_ScanFields):
    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.snapshot.entries + self.archived

    def derived(self, function: Callable[[ScanResult], Result]) -> Result:
        """`function(self)`, worked out once for this scan."""
        known: dict[object, Result] = vars(self).setdefault("_derived", {})
        if function not in known:
            known[function] = function(self)
        return known[function]

    def entry(self, entry_id: str | None) -> Entry | None:
        live = self.snapshot.by_id.get(entry_id or "")
        return live or next((entry for entry in self.archived if entry.id == entry_id), None)

    @property
    def checked(self) -> ProjectCheck:
        """The check of the project by which this scan was judged."""
        return self.state.checked if self.state else UNCHECKED

    @property
    def read_only(self) -> bool:
        return bool(self.snapshot.sources.read_only or (self.state and self.state.kind.read_only))

    def disk_file(self, file: str) -> str:
        return self.snapshot.sources.disk_file(file)

    @property
    def tightest(self) -> Budget | None:
        return max(self.snapshot.budgets, key=lambda budget: budget.share, default=None)

    @cached_property
    def severities(self) -> Counter[Severity]:
        return Counter(finding.severity for finding in self.findings)

    @cached_property
    def states(self) -> Counter[Trust]:
        return Counter(verification.state for verification in self.trust.values())

    @cached_property
    def unchecked(self) -> int:
        """How many entries have not been compared with the project yet."""
        return sum(verification.facts is None for verification in self.trust.values())

    @cached_property
    def stale_count(self) -> int:
        return sum(verification.needs_look for verification in self.trust.values())

    @cached_property
    def statuses(self) -> Counter[Status]:
        return Counter(verification.status for verification in self.trust.values())

    @cached_property
    def in_doubt(self) -> int:
        """How many entries have a strong lead, have expired, or were found wrong."""
        return sum(verification.in_doubt for verification in self.trust.values())

    def reads_of(self, entry: str) -> int | None:
        """None if that is not known."""
        usage = self.checked.usage
        reads = usage and usage.of(self.snapshot.by_id[entry].file)
        return reads.times if reads else None

    @cached_property
    def doubts(self) -> dict[str, float]:
        by_id = self.snapshot.by_id
        return {n: doubt_of(by_id[n], t, self.reads_of(n) or 0) for n, t in self.trust.items()}

    @cached_property
    def by_doubt(self) -> list[str]:
        """The ids of the active entries, those to look at first at the front."""
        return sorted(self.doubts, key=self.doubts.__getitem__, reverse=True)


def assessment(state: StoreState) -> ScanResult:
    notices = [*state.snapshot.notices, *filter(None, [state.snapshot.sources.read_only])]
    notices += filter(None, [state.kind.read_only, doubt_about_host(state.store)])
    if state.policy_waits:
        notices.append(
            "The policy was changed outside Memdesk. "
            "The reviewed one stays in force until you decide in the Inbox."
        )
    if (holder := holder_of(state.store.root, HOST_LOCK_FILE)) and holder.alive:
        notices.append(f"Claude Code may be consolidating this memory: its lock was {holder}.")
    for copy in state.database.file.damaged_copies()[-1:] if state.database else ():
        notices.append(
            f"Earlier records of this store, which may be damaged, are set aside as {copy}. "
            "Move that file away to clear this notice."
        )
    if state.checked.left_out:
        notices.append("Nothing was compared with the code, because of --no-facts.")
    facts = filter(None, (verification.facts for verification in state.trust.values()))
    for why in dict.fromkeys(f.not_compared for f in facts if f.not_compared):
        advice = " Name one with --project." * (why == NO_PROJECT)
        notices.append(f"Nothing was compared with the code: {why}.{advice}")
    return ScanResult(
        state.store,
        state.snapshot,
        state.today,
        state.kind.label,
        *state.judged,
        trust=state.trust,
        archived=tuple(each.entry for each in state.archive),
        notices=tuple(notices),
        owner=owner_of(state.store, state.snapshot),
        state=state,
    )


def failure(store: Store, kind: Kind, today: date, problem: MemdeskError) -> ScanResult:
    finding = UNASSESSED.at(".", None, str(problem).rstrip("."))
    snapshot = Snapshot(Sources(), Policy())
    return ScanResult(store, snapshot, today, kind.label, (finding,), problem=str(problem))
