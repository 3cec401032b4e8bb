"""Advice that agents report as having gone wrong."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import Archive, Quarantine
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

FAILING_LESSON = Rule(
    "failing-lesson",
    Severity.WARNING,
    "Lesson keeps failing",
    "Following it has mostly gone wrong, and the agent still gets it as advice.",
    when="A lesson failed in at least 66% of five or more attempts. In a hoangsa store, "
    "`config.toml` can change both numbers.",
    remedy="Quarantine or archive it.",
)


@StoreCheck
def failing_lessons(context: Context) -> Iterator[Finding]:
    snapshot = context.snapshot
    for entry in snapshot.active:
        failures, attempts = (
            (entry.outcomes.failure, sum(entry.outcomes)) if entry.outcomes else (0, 0)
        )
        enabled = snapshot.failing_ratio > 0 and 0 < snapshot.failing_attempts <= attempts
        if enabled and failures / attempts >= snapshot.failing_ratio:
            yield FAILING_LESSON.at(
                entry.file,
                entry.line if entry.end_line else None,
                f"Failed {failures} of {attempts} times",
                entry=entry.id,
                fix=Quarantine(entry=entry.id).among(context.actions) or Archive(entry=entry.id),
            )
