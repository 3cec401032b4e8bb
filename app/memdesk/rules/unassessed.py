"""What could not be read."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

UNASSESSED = Rule(
    "unassessed",
    Severity.UNASSESSED,
    "Could not be assessed",
    "Nothing can be said about what was not read, so it never counts as fine.",
)


@StoreCheck
def unread_files(context: Context) -> Iterator[Finding]:
    for file, reason in context.snapshot.sources.unread.items():
        yield UNASSESSED.at(file, None, reason)
