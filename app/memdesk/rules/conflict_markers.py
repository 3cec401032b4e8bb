"""An unfinished git merge."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.findings import MOST_PER_FILE, Finding, Rule, Severity
from memdesk.rules.checks import FileCheck

CONFLICT_MARKERS = Rule(
    "conflict-markers",
    Severity.ERROR,
    "Unfinished merge",
    "The agent gets both sides of a conflict, and cannot tell which one holds.",
    when="A file has the markers of an unfinished git merge outside a code fence.",
    remedy="Finish the merge in an editor.",
)


@FileCheck
def conflict_markers(file: str, data: bytes) -> Iterator[Finding]:
    for line in conflict_lines(data)[:MOST_PER_FILE]:
        yield CONFLICT_MARKERS.at(file, line, "An unfinished merge")
