"""A bead as a small text file, so that diffs, review and undo treat it like any other."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from memdesk.text.encoding import well_formed
from memdesk.text.names import one_line

PREFIX = "bd:"  # A bead is handled as a file named `bd:<id>`.
RELATES = "relates-to"
SUPERSEDES = "supersedes"
_INDENT = "  "
_LONG_FIELDS = ("description", "acceptance", "design", "notes")
_USUAL_PRIORITY = "1"


@dataclass(frozen=True)
class Bead:
    id: str
    title: str = ""
    type: str = ""
    status: str = "open"
    reason: str = ""
    labels: frozenset[str] = frozenset()
    edges: frozenset[tuple[str, str]] = frozenset()  # Relation, and the other bead's id.
    metadata: str = ""
    description: str = ""
    acceptance: str = ""
    notes: str = ""
    design: str = ""
    priority: str = _USUAL_PRIORITY

    def linked(self, relation: str) -> list[str]:
        return sorted(other for name, other in self.edges if name == relation)


def from_record(record: Mapping[str, Any]) -> Bead:
    """Read a line of `bd export`, or of the older dump in which every value is a string."""

    def text(key: str) -> str:
        return well_formed(str(record.get(key) or "")).replace("\0", "\ufffd")

    if not text("id").strip():
        raise ValueError("a bead needs an id")
    edges = (
        (edge.get("type") or edge.get("dependency_type"), edge.get("depends_on_id") or edge["id"])
        for edge in record.get("dependencies") or ()
    )
    metadata = record.get("metadata") or {}
    metadata = json.loads(metadata) if isinstance(metadata, str) else metadata
    return Bead(
        id=one_line(text("id")),
        title=one_line(text("title")),
        type=one_line(text("issue_type")),
        status=one_line(text("status")),
        reason=one_line(text("close_reason")),
        labels=frozenset(one_line(label) for label in record.get("labels") or ()),
        edges=frozenset((one_line(relation), one_line(other)) for relation, other in edges),
        metadata=json.dumps(metadata, sort_keys=True) if metadata else "",
        description=text("description").strip(),
        acceptance=text("acceptance_criteria").strip(),
        notes=text("notes").strip(),
        design=text("design").strip(),
        priority=one_line(str(record.get("priority", _USUAL_PRIORITY))),
    )


def render(bead: Bead) -> bytes:
    lines = [f"id: {bead.id}", f"title: {bead.title}", f"type: {bead.type}"]
    lines.append(f"status: {bead.status}")
    if bead.reason:
        lines.append(f"reason: {bead.reason}")
    if bead.priority != _USUAL_PRIORITY:
        lines.append(f"priority: {bead.priority}")
    lines += [f"label: {label}" for label in sorted(bead.labels)]
    lines += [f"link: {relation} {other}" for relation, other in sorted(bead.edges)]
    if bead.metadata:
        lines.append(f"metadata: {bead.metadata}")
    for name in _LONG_FIELDS:
        if value := getattr(bead, name):
            lines += [f"{name}:", *(_INDENT + line for line in value.split("\n"))]
    return well_formed("\n".join(lines) + "\n").encode()


def parse(data: bytes) -> Bead:
    fields: dict[str, list[str]] = {}
    name = ""
    for line in data.decode(errors="replace").split("\n"):
        if line.startswith(_INDENT) or not line:
            fields.setdefault(name, []).append(line.removeprefix(_INDENT))
        else:
            name, _, value = line.partition(":")
            fields.setdefault(name, []).append(value.strip())

    def text(key: str) -> str:
        return "\n".join(fields.get(key, ())).strip()

    edges = (link.partition(" ") for link in fields.get("link", ()) if link)
    return Bead(
        id=text("id"),
        title=one_line(text("title")),
        type=text("type"),
        status=text("status"),
        reason=one_line(text("reason")),
        labels=frozenset(filter(None, fields.get("label", ()))),
        edges=frozenset((relation, other) for relation, _, other in edges),
        metadata=text("metadata"),
        description=text("description"),
        acceptance=text("acceptance"),
        notes=text("notes"),
        design=text("design"),
        priority=text("priority") or _USUAL_PRIORITY,
    )
