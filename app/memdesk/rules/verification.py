"""Entries whose verification no longer holds."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import Verify
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.model.verification import Trust
from memdesk.rules.checks import Context, StoreCheck
from memdesk.rules.unassessed import UNASSESSED

OVERDUE = Rule(
    "overdue",
    Severity.WARNING,
    "Overdue for review",
    "Nobody has checked it within the review interval, yet the agent still trusts it.",
    when="The last verification is more than `review_days` old.",
    remedy="Check the entry, and verify it.",
)
EDITED_SINCE = Rule(
    "edited-since",
    Severity.WARNING,
    "Edited since it was verified",
    "The text or the date is no longer the one that a person verified.",
    when="The description, the body or the date of verification changed after the entry was "
    "verified.",
    remedy="Check the entry, and verify it.",
)
SOURCE_CHANGED = Rule(
    "source-changed",
    Severity.WARNING,
    "A cited file changed",
    "The code that this entry describes has changed since it was checked.",
    when="A file that the entry cites has changed since the entry was verified.",
    remedy="Check the entry, and verify it.",
)
BAD_DATE = Rule(
    "bad-date",
    Severity.WARNING,
    "Unusable date",
    "An impossible, future or ambiguous date cannot show when the entry is due.",
    when="`last_verified` is impossible, in the future, or ambiguous like `03/04/2026`.",
    remedy="Check the entry, and verify it.",
)
_RULES = {
    Trust.SOURCE_CHANGED: SOURCE_CHANGED,
    Trust.EDITED_SINCE: EDITED_SINCE,
    Trust.OVERDUE: OVERDUE,
    Trust.UNASSESSED: UNASSESSED,
}


@StoreCheck
def verification(context: Context) -> Iterator[Finding]:
    for name, trust in context.trust.items():
        entry, fix = context.snapshot.by_id[name], Verify(entry=name)
        line = (trust.stamp and trust.stamp.line) or (entry.line if entry.end_line else None)
        if trust.date_fault:
            yield BAD_DATE.at(
                entry.file, line, f"last_verified {trust.date_fault}", entry=name, fix=fix
            )
        # While the lines that the agent quoted are there, a change beside them only raises doubt.
        vouched = trust.state is Trust.SOURCE_CHANGED and trust.answer and trust.answer.accepted
        if not vouched and (rule := _RULES.get(trust.state)):
            yield rule.at(entry.file, line, trust.why, entry=name, fix=fix, subject=name)
