"""What each key does to the spot that is on screen."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from memdesk.editing.action import Intent
from memdesk.editing.common import UpdateClaims
from memdesk.editing.intents import FixAll, Promote, Reject
from memdesk.editing.line_deletion import line_deletion
from memdesk.errors import Refused
from memdesk.facts.doubt import reason_for
from memdesk.model.findings import Severity
from memdesk.model.harm import Harm
from memdesk.review.common_actions import NOT_A_PROBLEM
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import Fingerprints
from memdesk.text.names import shorten
from memdesk.ui.commands import CommandId, Handler, Handlers, WhyNot
from memdesk.ui.controller import Controller
from memdesk.ui.decisions import by_store
from memdesk.ui.dialogs.messages import compare
from memdesk.ui.editing import Editing
from memdesk.worklist.rows import ONE_A_PROJECT, InboxRow, Matter
from memdesk.worklist.spots import Spot

_NO_REPLACEMENT = WhyNot("The project gives no safe replacement for this. Edit the line")


def set_aside(controller: Controller, matters: Sequence[Matter]) -> Handler | WhyNot:
    """Says of each that it is not a problem, or takes that back."""
    findings = [(m.store.key, m.finding) for m in matters if m.finding]
    answers = [(m.store.key, Reject(m.item.id, NOT_A_PROBLEM)) for m in matters if m.item]
    if any(found.severity is Severity.UNASSESSED for _, found in findings):
        return WhyNot("What could not be read is never fine. Mend its cause, or move it away")
    if any(found.lines for _, found in findings):
        return WhyNot("The agent would still not get these lines. Make room for them")
    if any((scan := controller.scans.get(key)) and scan.read_only for key, _ in findings):
        return WhyNot("Memdesk only reads this store")

    def dismissal(key: str) -> Intent:
        own = (found for other, found in findings if other == key)
        return controller.services[key].actions.dismissal(controller.scans[key].snapshot, own)

    def write() -> None:
        keys = dict.fromkeys(key for key, _ in findings)
        controller.apply_together(by_store([*answers, *((k, dismissal(k)) for k in keys)]))

    return write if findings or answers else WhyNot("Memdesk has raised no doubt about this")


class Repairs:
    def __init__(self, editing: Editing, scan: ScanResult, row: InboxRow, spot: Spot) -> None:
        self._editing, self._controller, self._scan = editing, editing.controller, scan
        self._row, self._spot, self._found = row, spot, spot.matter.finding
        self.entry = scan.snapshot.by_id.get(spot.matter.entry)

    @property
    def labels(self) -> dict[CommandId, str]:
        spot, found, count = self._spot, self._found, len(self._row.matters)
        labels: dict[CommandId, str] = {"edit": "Edit the line" if spot.line else "Edit"}
        if spot.claim and spot.claim.update:
            labels["fix"] = f"Use “{shorten(spot.claim.now or spot.claim.update, 22)}”"
            if "/" in spot.claim.update:
                labels["fix"] = "Use the new path"
        elif found and found.fix:
            labels["fix"] = f"{self._controller.service.actions.own_form_of(found.fix).label}…"
        if found and Fingerprints(self._scan.snapshot).dismissal(found):
            labels["dismiss"] = "Bring back"
        if self._row.harm in ONE_A_PROJECT:
            every = f" all {count:,}" * (count > 1)
            labels |= {"promote": f"Promote{every}", "archive": f"Archive{every}"}
            labels["fix"] = "Archive this one…"
        return labels

    def handlers(self) -> Handlers:
        row, spot, entry, editing = self._row, self._spot, self.entry, self._editing
        other = self._scan.entry(self._found and self._found.related)
        trust = entry and self._scan.trust.get(entry.id)
        reason = reason_for(trust) if trust and row.entry and trust.needs_look else ""
        of_one = row.harm is not Harm.CONFIRMED
        handlers: Handlers = {
            "fix": self._fix(),
            "fix-all": self._fix_all(),
            "delete-line": self._delete if self.is_editable and spot.line and of_one else None,
            "dismiss": set_aside(self._controller, [spot.matter]) if of_one else None,
            "dismiss-all": set_aside(self._controller, row.matters) if of_one else None,
            "archive": editing.archiver([entry] if entry else [], reason),
            "open": editing.own_editor(spot.file, spot.line),
        }
        if entry and other:
            sides = (other.id, other.text), (entry.id, entry.text)
            handlers["compare"] = partial(compare, editing.parent, *sides)
        if row.harm is Harm.CONFIRMED and (item := spot.matter.item):
            reject = partial(self._controller.apply, Reject(item.id, "Not convinced"))
            handlers |= {"promote": self._accept_all, "reject": reject, "archive": None}
        if row.harm is Harm.FINISHED:
            several = len(row.matters) > 1
            handlers |= {"archive": self._accept_all, "delete-line": None, "fix-all": None}
            handlers["fix"] = handlers["fix"] if several else None
        return handlers

    @property
    def is_editable(self) -> bool:
        return bool(self._editing.file_editor(self._spot.file))

    def _fix(self) -> Handler | WhyNot | None:
        claim, found, entry = self._spot.claim, self._found, self.entry
        if not (self._row.entry and entry):
            subject = found.place if found and found.file != "." else ""
            return partial(self._editing.act, found.fix, subject) if found and found.fix else None
        if not (claim and claim.update and claim.needs_look and self.is_editable):
            return _NO_REPLACEMENT
        update = UpdateClaims(entry=entry.id, revision=entry.revision, claim=claim.text)
        return partial(self._controller.apply, update)

    def _fix_all(self) -> Handler | None:
        if self._row.entry and self.entry:
            return self._editing.updater([self.entry])
        findings = [matter.finding for matter in self._row.matters if matter.finding]
        fixes = tuple(found.fix for found in findings if found.fix and found.fix.in_bulk)
        if len(set(fixes)) < 2:
            return None
        title = f"Fix {len(fixes):,}: {findings[0].rule.title}"
        return partial(self._editing.preview, title, FixAll(findings[0].rule.id, fixes))

    def _delete(self) -> None:
        file, line = self._spot.file, self._spot.line or 0
        try:
            self._controller.apply(line_deletion(file, self._scan.snapshot.files[file], line))
        except Refused as refusal:
            self._controller.said.emit(str(refusal))

    def _accept_all(self) -> None:
        matters = self._row.matters
        answers = ((m.store.key, Promote(m.item.id)) for m in matters if m.item)
        fixes = ((m.store.key, m.finding.fix) for m in matters if m.finding and m.finding.fix)
        self._controller.apply_together(by_store([*answers, *fixes]))
