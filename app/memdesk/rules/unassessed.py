"""What could not be read."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

UNASSESSED = Rule(
    "unassessed",
    Severity.UNASSESSED,
    "Could not be assessed",
    "Memdesk could not read this, so it cannot say that it is fine.",
    when="A file is unreadable, binary, too large or outside the store, the policy has a "
    "mistake, or a program that the check needs has failed.",
    remedy="Remove the cause that the finding names.",
)


@StoreCheck
def unread_files(context: Context) -> Iterator[Finding]:
    for file, reason in context.snapshot.sources.unread.items():
        yield UNASSESSED.at(file, None, reason)
