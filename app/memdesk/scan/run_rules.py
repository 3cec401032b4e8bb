"""Gathers a store's findings, and applies the policy's severities and dismissals to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from pathlib import Path

from memdesk.kinds import rules
from memdesk.kinds.checks import file_findings
from memdesk.kinds.protocol import Kind
from memdesk.model.entries import Entry, Outcomes, Snapshot
from memdesk.model.findings import Finding, Severity
from memdesk.model.intents import Act
from memdesk.model.store import LOCK_FILE
from memdesk.records.formats import ArchiveRecord
from memdesk.storage.lock import HOST_LOCK_FILE, holder_of
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

_ORDER = {severity: rank for rank, severity in enumerate(Severity)}


def carried_by(snapshot: Snapshot) -> Iterator[Finding]:
    """What reading the store already turned up."""
    for file, reason in snapshot.sources.unread.items():
        yield rules.UNASSESSED.at(file, None, reason)
    whole_files = {e.file: e.id for e in snapshot.entries if e.end_line is None}
    for file, data in (*snapshot.files.items(), *snapshot.sources.undecoded.items()):
        yield from file_findings(file, data, whole_files.get(file))
    yield from snapshot.findings
    for entry in snapshot.entries:
        yield from entry.findings


def lock_findings(root: Path) -> Iterator[Finding]:
    for file in (LOCK_FILE, HOST_LOCK_FILE):
        if (holder := holder_of(root, file)) and holder.stale:
            fix = Act("unlock") if file == LOCK_FILE else None
            message = str(holder)[0].upper() + str(holder)[1:]
            yield rules.STALE_LOCK.at(file, None, message, fix=fix, subject=file)


def failing_lessons(snapshot: Snapshot, kind: Kind) -> Iterator[Finding]:
    for entry in snapshot.active:
        if entry.outcomes and _is_failing(entry.outcomes, snapshot):
            quarantines = any(action.id == "quarantine" for action in kind.actions)
            attempts = entry.outcomes.success + entry.outcomes.failure
            yield rules.FAILING_LESSON.at(
                entry.file,
                entry.line if entry.end_line else None,
                f"Failed {entry.outcomes.failure} of {attempts} times",
                entry=entry.id,
                fix=Act("quarantine" if quarantines else "archive", entry.id),
            )


def _is_failing(outcomes: Outcomes, snapshot: Snapshot) -> bool:
    attempts = outcomes.success + outcomes.failure
    enabled = snapshot.failing_ratio > 0 and 0 < snapshot.failing_attempts <= attempts
    return enabled and outcomes.failure / attempts >= snapshot.failing_ratio


def due_for_purging(
    archive: Iterable[tuple[Entry, ArchiveRecord]], days: int, today: date
) -> Iterator[Finding]:
    for entry, record in archive if days else ():
        if (age := (today - datetime.fromisoformat(record.at).date()).days) > days:
            message = f"{record.state.capitalize()} {age} days ago; retention is {days}"
            fix = Act("purge", entry.id)
            yield rules.RETENTION_DUE.at(entry.file, None, message, entry=entry.id, fix=fix)


class Fingerprints:
    """Names a finding by what it is about and not by where, so that lines may move."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._lines: dict[str, list[str]] = {}

    def _line(self, finding: Finding) -> str:
        if finding.file not in self._lines:
            self._lines[finding.file] = text_of(self._snapshot.files.get(finding.file)).split("\n")
        return "".join(
            self._lines[finding.file][(finding.line or 0) - 1 : finding.line or 0]
        ).strip()

    def identity(self, finding: Finding) -> str:
        about = finding.subject or (self._line(finding) if finding.line else "")
        return digest(finding.rule.id, finding.file, finding.entry, about, length=16)

    def excuse(self, finding: Finding) -> str:
        """Also covers the text at fault, so that a dismissal ends when that text changes."""
        entry = self._snapshot.by_id.get(finding.entry or "")
        whole_entry = entry and (not finding.line or finding.subject == entry.id)
        body = entry.body.split() if entry and whole_entry else []
        return digest(
            self.identity(finding), (finding.line and self._line(finding)) or "", *body, length=16
        )


def judged(
    findings: Iterable[Finding], snapshot: Snapshot
) -> tuple[tuple[Finding, ...], tuple[tuple[Finding, str], ...]]:
    """The findings that stand, worst first, and those dismissed, each with its reason."""
    policy, fingerprints = snapshot.policy, Fingerprints(snapshot)
    reasons: Mapping[str, str] = {each.fingerprint: each.reason for each in policy.dismissed}
    excused = {(each.rule, each.file) for each in policy.dismissed}
    standing, dismissed = [], []
    for finding in findings:
        if level := policy.severities.get(finding.rule.id):
            if level == "off":
                continue
            finding = finding._replace(severity=Severity(level))
        excusable = (finding.rule.id, finding.file) in excused and finding.rule != rules.UNASSESSED
        if excusable and (reason := reasons.get(fingerprints.excuse(finding))):
            dismissed.append((finding, reason))
        else:
            standing.append(finding)
    standing.sort(key=lambda f: (_ORDER[f.severity], f.rule.id, f.file, f.line or 0))
    return tuple(standing), tuple(dismissed)
