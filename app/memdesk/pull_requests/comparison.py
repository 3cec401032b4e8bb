"""What a branch does to one store: its entries, its budgets and its findings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memdesk.kinds.changes import own_file_items
from memdesk.kinds.protocol import Kind
from memdesk.model.budgets import Budget
from memdesk.model.entries import Snapshot
from memdesk.model.findings import Finding, Severity
from memdesk.model.inbox import Change, Item
from memdesk.review.budget_check import pushed_out
from memdesk.review.known_findings import Known, only_new
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import Fingerprints
from memdesk.rules.budgets import NEAR_BUDGET, OVER_BUDGET
from memdesk.rules.claims import MISSING_PATH, OUT_OF_DATE
from memdesk.rules.verification import SOURCE_CHANGED
from memdesk.text.encoding import text_of
from memdesk.text.secrets import find_secrets, mask

_CAUSED_BY_CODE = (OUT_OF_DATE, MISSING_PATH, SOURCE_CHANGED)


class EntryChange(NamedTuple):
    change: str  # As in the Inbox, or `out-of-date` where only the code changed.
    file: str
    entry: str | None
    title: str
    summary: str = ""
    loaded_bytes: int = 0  # What it adds to the text that is loaded at every start.
    findings: tuple[Finding, ...] = ()  # The new ones.


class BudgetChange(NamedTuple):
    budget: Budget
    before: int


class PushedOut(NamedTuple):
    """Lines that the agent got at the merge base, and that now lie past the load limit."""

    file: str
    lines: list[str]


@dataclass(frozen=True)
class Comparison:
    base: str  # The commit.
    kind: Kind
    before: ScanResult
    after: ScanResult
    notices: tuple[str, ...]  # They hold no text from the repository.

    @cached_property
    def new(self) -> ScanResult:
        """The store as it is, with only the findings that the branch brings or makes worse."""
        fingerprints, known = Fingerprints(self.before.snapshot), Known()
        for finding in self.before.findings:
            milder = [finding._replace(rule=NEAR_BUDGET)] if finding.rule == OVER_BUDGET else []
            for each in (finding, *milder):
                identity = fingerprints.identity(each, self._renamed)
                known.setdefault(identity, []).append(each.amount or 0)
        since = f"Only what is new since {self.base[:7]} is reported."
        [scan], _ = only_new([self.after], known)
        return scan._replace(notices=(since, *self.notices, *scan.notices))

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return new_names(self.before.snapshot, self.after.snapshot)

    @cached_property
    def outdated(self) -> list[EntryChange]:
        """Entries that the branch's code contradicts, whether or not it also edits them."""
        by_entry: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.new.findings:
            if finding.rule in _CAUSED_BY_CODE and finding.entry:
                by_entry[finding.entry].append(finding)
        entries = map(self.after.snapshot.by_id.__getitem__, by_entry)
        return [
            EntryChange(
                OUT_OF_DATE.id,
                entry.file,
                entry.id,
                _safe_title(entry.title, entry.text),
                findings=tuple(by_entry[entry.id]),
            )
            for entry in sorted(entries, key=lambda entry: (entry.file, entry.line))
        ]

    @cached_property
    def edited(self) -> list[EntryChange]:
        """Grouped as the Inbox would: a topic and its hub line are one change."""
        snapshot, earlier = self.after.snapshot, self.before.snapshot.files
        items = list(self.kind.changes(snapshot, earlier))
        items += own_file_items(snapshot, earlier)
        return [self._described(item) for item in items]

    def _described(self, item: Item) -> EntryChange:
        old, new = (scan.snapshot.by_id.get(item.entry or "") for scan in (self.before, self.after))
        summary = item.summary
        if item.change is Change.REMOVED and item.entry in self._renamed:
            summary = "renamed"
        elif old and new and old.stamp != new.stamp and old.body == new.body:
            summary = "its verification" if old.description == new.description else summary
        loaded = {each.file for each in self.after.snapshot.loaded_texts}
        patches = (patch for patch in item.patches if patch.file in loaded)
        cost = sum(patch.end - patch.start - len(patch.old or b"") for patch in patches)
        texts = (text_of(patch.old) for patch in item.patches)
        title = _safe_title(item.title, "\n".join([item.text, *texts]))
        findings = tuple(self._within(item))
        return EntryChange(item.change, item.file, item.entry, title, summary, cost, findings)

    def _within(self, item: Item) -> Iterator[Finding]:
        for patch in item.patches:
            data = self.after.snapshot.files.get(patch.file, b"")
            first, last = (data.count(b"\n", 0, at) + 1 for at in (patch.start, patch.end - 1))
            whole = patch.end - patch.start == len(data)
            for finding in self._new_by_file.get(patch.file, ()) if patch.end > patch.start else ():
                if whole or first <= (finding.line or 0) <= last:
                    yield finding

    @cached_property
    def _new_by_file(self) -> dict[str, list[Finding]]:
        by_file: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.new.findings:
            if not finding.is_style_note and finding.severity is not Severity.UNASSESSED:
                by_file[finding.file].append(finding)
        return by_file

    @cached_property
    def budgets(self) -> list[BudgetChange]:
        """Those that the branch moves."""
        used = {(each.id, each.file): each.used for each in self.before.snapshot.budgets}
        pairs = (BudgetChange(b, used.get((b.id, b.file), 0)) for b in self.after.snapshot.budgets)
        return [pair for pair in pairs if pair.budget.used != pair.before]

    @cached_property
    def pushed_out(self) -> list[PushedOut]:
        earlier = {each.file: each for each in self.before.snapshot.loaded_texts}
        found = []
        for new in self.after.snapshot.loaded_texts:
            if new.file in earlier and (lines := pushed_out(earlier[new.file], new)):
                # Masked as a whole, since a secret can span lines.
                masked = dict(zip(new.text.split("\n"), mask(new.text).split("\n"), strict=True))
                found.append(PushedOut(new.file, [masked[line].strip() for line in lines]))
        return found


def new_names(old: Snapshot, new: Snapshot) -> dict[str, str]:
    """For entries and files that were only renamed, and so keep their findings."""
    arrived = {tuple(e.body.split()): e for e in new.entries if e.id not in old.by_id}
    names = {}
    for entry in old.entries:
        if entry.id not in new.by_id and (same := arrived.get(tuple(entry.body.split()))):
            names[entry.id] = same.id
            if entry.file not in new.files:
                names[entry.file] = same.file
    return names


def _safe_title(title: str, text: str) -> str:
    """A title is shortened, and a secret that is cut short can no longer be recognised."""
    return "" if find_secrets(text) else title
