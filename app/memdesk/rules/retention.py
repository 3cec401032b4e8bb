"""Rejected and archived text that has been kept for longer than the policy allows."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import Purge
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

RETENTION_DUE = Rule(
    "retention-due",
    Severity.NOTE,
    "Due for purging",
    "This rejected or archived text is older than the store's retention period.",
    when="Rejected or archived text is older than the policy's `retention_days`.",
    remedy="Purge it.",
)


@StoreCheck
def due_for_purging(context: Context) -> Iterator[Finding]:
    days = context.snapshot.policy.retention_days
    for entry, day in context.archived if days else ():
        if (age := (context.today - day).days) > days:
            message = f"{entry.state.capitalize()} {age} days ago; retention is {days}"
            yield RETENTION_DUE.at(
                entry.file, None, message, entry=entry.id, fix=Purge(entry=entry.id)
            )
