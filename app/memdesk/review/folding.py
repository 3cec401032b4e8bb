"""Findings as a person is shown them. The JSON and the baseline keep each one apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memdesk.kinds.hub.rules.bullets import BULLET_CONTINUATION, BULLET_TOO_LONG
from memdesk.model.findings import Finding
from memdesk.rules.budgets import NOT_LOADED
from memdesk.text.names import counted

# Fitting the hub mends these too. A secret or a broken link past the limit still needs a person.
_GO_WITH_THE_CUT = (NOT_LOADED, BULLET_TOO_LONG, BULLET_CONTINUATION)
_MOST_RANGES = 6


class Folded(NamedTuple):
    findings: tuple[Finding, ...]
    style_notes: tuple[Finding, ...]


def folded(findings: Sequence[Finding]) -> Folded:
    """Sets the style notes aside, and makes one finding of what lies past a file's load limit."""
    first_lost: dict[str, Finding] = {}
    last_lost: dict[str, int] = {}
    for finding in findings:
        if finding.rule == NOT_LOADED and not finding.entry:
            first_lost.setdefault(finding.file, finding)
            last_lost[finding.file] = max(finding.line or 0, last_lost.get(finding.file, 0))
    shown, lost = [], {file: list[Finding]() for file in first_lost}
    for finding in findings:
        first = first_lost.get(finding.file)
        if inside := first is not None and _goes_with(first, last_lost[first.file], finding):
            lost[finding.file].append(finding)
        if finding is first or not (inside or finding.is_style_note):
            shown.append(finding)
    return Folded(
        tuple(_as_one(f, lost[f.file]) if f is first_lost.get(f.file) else f for f in shown),
        tuple(finding for finding in findings if finding.is_style_note),
    )


def _goes_with(first: Finding, last_line: int, finding: Finding) -> bool:
    """A finding that the policy rates differently must not vanish into a milder one."""
    return (
        finding.rule in _GO_WITH_THE_CUT
        and finding.severity is first.severity
        and (first.line or 0) <= (finding.line or 0) <= last_line + 1  # It may continue that line.
    )


def _as_one(first: Finding, parts: list[Finding]) -> Finding:
    if len(parts) == 1:
        return first
    lines = sorted({part.line for part in parts if part.line})
    others = Counter(part.rule.id for part in parts if part.rule != NOT_LOADED)
    message = f"{first.message}, and misses {counted(len(lines), 'line')}: {_ranges(lines)}"
    if others:
        message += f" (with {_tally(others)})"
    return first._replace(message=message, lines=tuple(lines))


def _ranges(lines: list[int]) -> str:
    present = set(lines)
    starts = [line for line in lines if line - 1 not in present]
    ends = [line for line in lines if line + 1 not in present]
    if len(starts) > _MOST_RANGES:
        return f"from {lines[0]} to {lines[-1]}"
    return ", ".join(f"{a}–{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True))


def _tally(rules: Counter[str]) -> str:
    return ", ".join(f"{count:,} {rule}" for rule, count in rules.most_common())


def tally(findings: Iterable[Finding]) -> str:
    """How many there are of each rule, the commonest first."""
    return _tally(Counter(finding.rule.id for finding in findings))
