"""Gathers the Inbox from the scans of all stores, and says what is known when it is empty."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from memdesk.model.verification import Status
from memdesk.review.result import ScanResult
from memdesk.text.names import counted
from memdesk.worklist.findings import finding_rows
from memdesk.worklist.items import item_rows
from memdesk.worklist.rows import InboxRow, merged

_STATUS_WORDS = {
    Status.CONFIRMED: "confirmed",
    Status.CHECK: "still to check",
    Status.UNASSESSED: "that could not be checked",
    Status.UNCHECKED: "that nobody has read against the code",
}


def rows_of(scan: ScanResult) -> list[InboxRow]:
    return scan.derived(_rows)


def _rows(scan: ScanResult) -> list[InboxRow]:
    """A worktree's copy would repeat the findings of its original."""
    is_copy = scan.store.worktree and not (scan.problem or scan.snapshot.sources.unread)
    return merged([*item_rows(scan), *(() if is_copy else finding_rows(scan))])


def inbox_of(scans: Iterable[ScanResult]) -> list[InboxRow]:
    return merged(row for scan in scans for row in rows_of(scan))


def what_is_known(scans: Sequence[ScanResult]) -> str:
    counts = sum((scan.statuses for scan in scans), Counter[Status]())
    parts = [f"{counts[s]:,} {words}" for s, words in _STATUS_WORDS.items() if counts[s]]
    held = f"{counted(counts.total(), 'entry', 'entries')} in {counted(len(scans), 'store')}"
    return f"{held}: {'; '.join(parts)}." if parts else f"{held}."
