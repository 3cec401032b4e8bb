"""The JSON shapes on which scripts rely. Keys may be added, and never renamed or removed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from memdesk.facts.doubt import summary_of
from memdesk.hosts.registry import host_of
from memdesk.model.budgets import Budget
from memdesk.model.claims import Claim
from memdesk.model.entries import Entry
from memdesk.model.findings import Finding
from memdesk.model.inbox import Item
from memdesk.model.plans import Operation
from memdesk.model.store import Store
from memdesk.model.usage import Origin
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import Fingerprints
from memdesk.text.credentials import mask_settings
from memdesk.text.lines import digest
from memdesk.text.secrets import redact
from memdesk.worklist.health import tied
from memdesk.worklist.rows import InboxRow, Matter

SCHEMA = 1
_HEADING_IN_ID = re.compile(r"(?<=\.md#)[\w-]+")
Json = dict[str, Any]


def document(**parts: Any) -> Json:
    return {"schema": SCHEMA, **parts}


def without_headings(text: str) -> str:
    """An entry inside a file has its heading in its id, and a heading can be the whole memory."""
    return _HEADING_IN_ID.sub(lambda match: digest(match[0], length=8), text)


def timestamp(at: datetime | None) -> str | None:
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if at else None


def budget_json(budget: Budget, scan: ScanResult) -> Json:
    fields = ("id", "file", "unit", "used", "limit", "first_line_over")
    return {name: getattr(budget, name) for name in fields} | {"file": scan.disk_file(budget.file)}


def finding_json(finding: Finding, scan: ScanResult, fingerprints: Fingerprints) -> Json:
    on_disk = scan.disk_file(finding.file) == finding.file
    return {
        "rule": finding.rule.id,
        "severity": finding.severity,
        "file": scan.disk_file(finding.file),
        "line": finding.line if on_disk else None,
        "entry": finding.entry,
        "message": finding.message,
        "fingerprint": fingerprints.excuse(finding),
    }


def store_json(scan: ScanResult) -> Json:
    fingerprints = Fingerprints(scan.snapshot)
    return {
        "path": str(scan.store.root),
        "kind": scan.store.kind,
        "project": str(project) if (project := tied(scan.store).project) else None,
        "owner": scan.owner.name,
        "host": _host(scan.store),
        "budgets": [budget_json(budget, scan) for budget in scan.snapshot.budgets],
        "findings": [finding_json(finding, scan, fingerprints) for finding in scan.findings],
        "notices": list(scan.notices),
    }


def entry_json(entry: Entry, scan: ScanResult) -> Json:
    trust = scan.trust.get(entry.id) if entry.line else None
    facts = trust.facts if trust else None
    reads = usage.of(entry.file) if (usage := scan.checked.usage) and entry.line else None
    return {
        "id": entry.id,
        "file": scan.disk_file(entry.file),
        "title": redact(entry.title),
        "description": redact(entry.description),
        "type": entry.type or None,
        "state": entry.state,
        "status": trust.status if trust else None,
        "verification": trust.state if trust else "never",
        "last_verified": trust.day.isoformat() if trust and trust.day else None,
        "why": trust.why if trust else None,
        "written": facts.written.isoformat() if facts else None,
        "written_from": facts.written_from if facts else None,
        "code": facts.code if facts else None,
        "code_why": redact(summary_of(facts)) if facts else None,
        "age_days": trust.age_days if trust else None,
        "doubt": scan.doubts[entry.id] if trust else 0,
        "reach": scan.snapshot.reach.get(entry.id) if entry.line else None,
        "outcomes": entry.outcomes and entry.outcomes._asdict(),
        "reads": reads.times if reads else None,
        "last_read": _moment(reads.last) if reads and reads.last else None,
    }


def origin_json(origin: Origin) -> Json:
    """For the person's own terminal. No report holds one."""
    named = {"branch": origin.branch or None, "agent": origin.agent or None}
    return origin._asdict() | named | {"at": _moment(origin.at), "sources": list(origin.sources)}


def _moment(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="seconds")


def claim_json(claim: Claim, entry: Entry, scan: ScanResult) -> Json:
    return {
        "entry": entry.id,
        "file": scan.disk_file(entry.file),
        "line": entry.line + claim.line,
        "kind": claim.kind,
        "text": mask_settings(claim.text),
        "state": claim.state,
        "now": redact(claim.now) or None,
        "commit": claim.commit or None,
        "strong": claim.strong,
        "weakness": claim.weakness or None,
        "accepted": claim.accepted,
        "detail": redact(claim.detail),
    }


def item_json(item: Item, scan: ScanResult) -> Json:
    return {
        "id": item.id,
        "change": item.change,
        "file": scan.disk_file(item.file),
        "entry": item.entry,
        "title": redact(item.title),
        "warnings": list(item.warnings),
        "at": timestamp(item.at),
        "commit": item.commit and item.commit.id,
        "author": item.commit and item.commit.author,
        "subject": item.commit and redact(item.commit.subject),
        "day": item.commit and str(item.commit.day),
        "reviewed_by": item.reviewed_by or None,
        "reviews": [each._asdict() | {"at": timestamp(each.at)} for each in item.reviews],
        "actor": item.actor or None,
        "worktree": scan.store.worktree and scan.store.worktree.folder.name,
        **({"verdict": answer.verdict} if (answer := item.answer or item.opinion) else {}),
    }


def row_json(row: InboxRow, scans: Mapping[str, ScanResult]) -> Json:
    """A row that is one item has that item's keys too."""

    def member(matter: Matter) -> Json:
        scan, found = scans[matter.store.key], matter.finding
        own: Json = item_json(matter.item, scan) if matter.item else {"id": None}
        if found:
            own |= finding_json(found, scan, scan.snapshot.derived(Fingerprints))
            own["message"] = redact(found.message)
        return {"store": str(matter.store.root)} | own

    members, project = list(map(member, row.matters)), row.store.project
    shared = {key: value for key, value in members[0].items() if _in_all(members, key, value)}
    return (
        dict.fromkeys(("id", "file", "entry", "rule"))
        | shared
        | {"store": str(row.store.root), "project": project and str(project), "group": row.harm}
        | {"title": redact(row.title), "detail": redact(row.detail), "count": len(members)}
        | {"members": members}
    )


def _in_all(members: list[Json], key: str, value: object) -> bool:
    return all(each.get(key) == value for each in members)


def operation_json(operation: Operation, scan: ScanResult) -> Json:
    return {
        "id": str(operation.id),
        "op": operation.op,
        "at": timestamp(operation.at),
        "actor": operation.actor,
        "reason": operation.reason,
        "files": list(dict.fromkeys(map(scan.disk_file, operation.files))),
        "entries": list(operation.entries),
        "undone": operation.undone,
    }


def _host(store: Store) -> str | None:
    return (host_of(store).id or None) if store.kind == "hub" else None


def place_json(store: Store, notes: tuple[str, ...] = ()) -> Json:
    project = store.project and str(store.project)
    return {
        "path": str(store.root),
        "kind": store.kind,
        "host": _host(store),
        "project": project,
        "notes": list(notes),
    }
