"""Faults in a node that stop the assembler."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.kinds.nodes.actions import Relabel, Remeasure
from memdesk.kinds.nodes.assemble import BEGIN, END
from memdesk.kinds.nodes.node import FALSE, LABELS, MEASUREMENT, TRUE, parse
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, EntryCheck, StoreCheck

_STOPS = "One invalid node stops the assembler for every agent."
BAD_LABEL = Rule(
    "bad-label",
    Severity.ERROR,
    "Bad label",
    f"A label is stable, trap or baseline, in lower case. {_STOPS}",
    when="A node's label is not `stable`, `trap` or `baseline`, in lower case.",
    remedy="Relabel the node.",
)
BASELINE_UNMEASURED = Rule(
    "baseline-unmeasured",
    Severity.ERROR,
    "Incomplete measurement",
    f"A measurement is a command, a date and a result, and a baseline must have one. {_STOPS}",
    when="A measurement lacks its command, date or result, or a baseline has no measurement.",
    remedy="Record a measurement.",
)
REPEATED_ID = Rule(
    "repeated-id",
    Severity.ERROR,
    "Repeated id",
    f"An id is unique over all memory folders. {_STOPS}",
    when="Two nodes have the same id, in any of the memory folders.",
    remedy="Change one id.",
)
INVALID_NODE = Rule(
    "invalid-node",
    Severity.ERROR,
    "Invalid node",
    _STOPS,
    when="A node has no `summary` or `createdAt`, an `archived` that is neither true nor "
    "false, or the marker of a generated part in its text.",
    remedy="Edit the node.",
)


@EntryCheck
def invalid_keys(entry: Entry) -> Iterator[Finding]:
    node, file, name = parse(entry.file, entry.text), entry.file, entry.id
    label, line = node.get("label"), node.line_of("label")
    if label not in LABELS:
        message = "Not in lower case" if label.lower() in LABELS else "Not stable, trap or baseline"
        yield BAD_LABEL.at(file, line, message, entry=name, fix=Relabel(entry=name))
    missing = [key for key in MEASUREMENT if not node.get(key)]
    if missing and (label == "baseline" or node.get(MEASUREMENT[0])):
        message = f"No {', '.join(missing)}"
        yield BASELINE_UNMEASURED.at(file, line, message, entry=name, fix=Remeasure(entry=name))
    for key in ("summary", "createdAt"):
        if not node.get(key):
            yield INVALID_NODE.at(file, node.line_of(key), f"No {key}", entry=name, subject=key)
    if "archived" in node.keys and node.get("archived").lower() not in TRUE + FALSE:
        message = "archived is neither true nor false"
        yield INVALID_NODE.at(file, node.line_of("archived"), message, entry=name)
    if any(marker in node.halves[0] + node.get("summary") for marker in (BEGIN, END)):
        yield INVALID_NODE.at(file, None, "It holds a folio:memory marker", entry=name)


@StoreCheck
def repeated_ids(context: Context) -> Iterator[Finding]:
    return _repeated(context.snapshot)


def _repeated(snapshot: Snapshot) -> Iterator[Finding]:
    for entry in snapshot.entries:
        if entry.id != entry.name:
            original, line = snapshot.by_id[entry.name], parse(entry.file, entry.text).line_of("id")
            message = f"{original.file} has the same id"
            yield REPEATED_ID.at(entry.file, line, message, entry=entry.id, related=original.id)


def all_faults(snapshot: Snapshot) -> list[Finding]:
    return [
        *_repeated(snapshot),
        *(f for entry in snapshot.entries for f in invalid_keys.run(entry)),
    ]
