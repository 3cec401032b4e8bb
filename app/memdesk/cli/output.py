"""Prints to a terminal. Control characters are spelled out, and likely secrets are masked."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from itertools import groupby
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.model.findings import Severity
from memdesk.model.inbox import FileEdit, Item
from memdesk.model.notes import Note
from memdesk.model.plans import Plan
from memdesk.model.usage import Origin
from memdesk.review.folding import folded, tally
from memdesk.review.result import ScanResult
from memdesk.text.diff import diff_rows, diff_summary
from memdesk.text.invisible import reveal
from memdesk.text.names import counted, one_line
from memdesk.text.secrets import mask, redact
from memdesk.worklist.health import Health, owners, worst_first
from memdesk.worklist.rows import InboxRow

_PLACES_PER_RULE = 40
show_secrets = ContextVar("show_secrets", default=False)


def masked(text: str) -> str:
    return text if show_secrets.get() else mask(text)


def for_terminal(text: str) -> str:
    return reveal(masked(text))


def say(text: str = "") -> None:
    print(for_terminal(text))


def say_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def warn(text: str) -> None:
    print(f"memdesk: {for_terminal(text)}", file=sys.stderr)


def complain(error: MemdeskError) -> None:
    warn(f"{error}\n{error.detail}".rstrip())


def table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    cells = [[for_terminal(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 48) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def show_edits(edits: Iterable[FileEdit]) -> None:
    for edit in edits:
        say(f"--- {edit.file} ({diff_summary(edit)})")
        for row in diff_rows(edit, shown=masked):
            say(f"{row.sign}{row.text}")


def show_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        say(f"{note.badge}: {note.text}")


def show_plan(plan: Plan) -> None:
    show_edits(plan.edits)
    show_notes(plan.notes)
    say("Dry run: nothing was changed." if plan.steps else "Nothing to change.")


def show_scans(scans: Sequence[ScanResult], *, with_style_notes: bool = False) -> None:
    """Several are listed under their projects, the worst first."""
    for position, (name, folder, members) in enumerate(worst_first(scans)):
        print(end="\n" if position else "")
        if folder and len(scans) > 1:
            reasons = ", ".join(Health.of(members).reasons) or "nothing needs a person"
            say(f"Project {name} ({owners(members)}): {reasons}.\n")
        for number, scan in enumerate(members):
            print(end="\n" if number else "")
            show_scan(scan, with_style_notes=with_style_notes)


def show_scan(scan: ScanResult, *, with_style_notes: bool = False) -> None:
    say(f"{scan.store.root} ({scan.store.kind})")
    budgets = scan.snapshot.budgets
    table(
        [
            (
                b.id,
                b.file,
                str(b),
                f"{b.share:.0%}",
                f"over from line {b.first_line_over}" if b.first_line_over else "",
            )
            for b in budgets
        ],
        "  ",
    )
    for notice in scan.notices:
        say(f"  {notice}")
    shown, notes = folded(scan.findings)
    listed = (*shown, *notes) if with_style_notes else shown
    for (severity, rule), group in groupby(listed, lambda f: (f.severity, f.rule)):
        findings = list(group)
        say(f"\n  {severity}: {rule.id} ({len(findings):,}). {rule.why}")
        table([(f.place, f.message) for f in findings[:_PLACES_PER_RULE]], "    ")
        if len(findings) > _PLACES_PER_RULE:
            say(f"    and {len(findings) - _PLACES_PER_RULE:,} more; --format json lists them all")
    if notes and not with_style_notes:
        count = counted(len(notes), "style note")
        say(f"\n  {count} ({tally(notes)}); `memdesk check --style-notes` lists them.")
    counts = Counter(finding.severity for finding in listed)
    totals = [
        counted(counts[s], s, "unassessed" if s is Severity.UNASSESSED else "")
        for s in Severity
        if counts[s]
    ]
    say(f"\n  {', '.join(totals) or ('No other findings' if notes else 'No findings')}.")


def show_items(scan: ScanResult) -> None:
    def cells(item: Item) -> tuple[str, ...]:
        remarks = [*item.warnings, *([f"reviewed by {item.reviewed_by}"] if item.reviews else [])]
        remarks[:0] = [answer.verdict] if (answer := item.answer or item.opinion) else []
        title = redact(item.title) + (f"  [{', '.join(remarks)}]" if remarks else "")
        return item.id, item.change, item.file, title

    for commit, items in groupby(scan.items, lambda item: item.commit):
        if commit:
            say(f"{commit.label} {commit}: {redact(commit.subject)}")
        table(list(map(cells, items)), "  " if commit else "")
    unread = scan.snapshot.sources.unread
    nothing = "Part of the store is unassessed; in the rest, no item" if unread else "Nothing"
    if not scan.items:
        say(f"{nothing} is waiting.")


def show_inbox(rows: Sequence[InboxRow], scans: Sequence[ScanResult]) -> None:
    from memdesk.worklist.inbox import what_is_known  # `check` has no use for it.

    def name(row: InboxRow) -> str:
        """What `promote`, `reject` or `claims` takes for it."""
        if not (item := row.item):
            return row.entry
        return item.commit.id[:7] if item.commit and item.members else item.id

    for row in rows:
        say(f"{row.badge}: {one_line(redact(row.title))}")
        say(f"  {' · '.join(filter(None, (row.where, name(row), one_line(redact(row.detail)))))}")
    say(f"\n{len(rows):,} to decide." if rows else "Nothing is waiting.")
    say(what_is_known(scans))


def show_origins(origins: Sequence[Origin]) -> None:
    from memdesk.transcripts.wording import UNKNOWN, heading_of, request_of, warning_of

    for origin in origins:
        say(f"{heading_of(origin)}, in the session {origin.session}")
        for line in filter(None, (request_of(origin), warning_of(origin))):
            say(f"  {one_line(line)}")
    if not origins:
        say(UNKNOWN)
