"""Finds topics that no agent has opened in many conversations. It suggests; a person decides."""

from __future__ import annotations

from memdesk.editing.common import Archive
from memdesk.model.findings import Rule, Severity
from memdesk.model.verification import Status
from memdesk.review.result import ScanResult
from memdesk.review.run_rules import judged
from memdesk.review.store_state import Judged

NEVER_READ = Rule(
    "never-read",
    Severity.NOTE,
    "Never read",
    "No agent has opened these, though their hub lines cost tokens at every start.",
)
FEWEST_CONVERSATIONS = 10
_SAID_IN_THE_HUB = ("user", "feedback")  # The line is the rule, so it works unopened.


def never_read(scan: ScanResult) -> dict[str, int]:
    """For each such entry, the conversations that began after the day on which it was written."""
    usage, snapshot = scan.checked.usage, scan.snapshot
    if not usage or scan.store.kind != "hub" or not usage.conversations:
        return {}
    loaded = {each.file for each in snapshot.loaded_texts}
    counts = {
        entry.id: usage.conversations_after(facts.written)
        for entry in snapshot.active
        if entry.file not in loaded and entry.type not in _SAID_IN_THE_HUB
        if (facts := scan.trust[entry.id].facts) and scan.reads_of(entry.id) == 0
    }
    return {name: count for name, count in counts.items() if count >= FEWEST_CONVERSATIONS}


def never_read_findings(scan: ScanResult) -> Judged:
    found = (
        NEVER_READ.at(
            entry.file,
            entry.line,
            f"Not read in the {count:,} conversations since it was written",
            entry=name,
            subject=name,
            fix=Archive(entry=name, revision=entry.revision, reason=NEVER_READ.title),
        )
        for name, count in scan.derived(never_read).items()
        if (entry := scan.snapshot.by_id[name]) and scan.trust[name].status is Status.UNCHECKED
    )
    return judged(found, scan.snapshot)
