"""An unfinished git merge."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.findings import MOST_PER_FILE, Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

CONFLICT_MARKERS = Rule(
    "conflict-markers",
    Severity.ERROR,
    "Unfinished merge",
    "The agent gets both sides of a conflict, and cannot tell which one holds.",
    when="A file has the markers of an unfinished git merge outside a code fence.",
    remedy="Finish the merge in an editor.",
)


@StoreCheck
def conflict_markers(context: Context) -> Iterator[Finding]:
    for file, data in context.snapshot.raw_files():
        for line in conflict_lines(data)[:MOST_PER_FILE]:
            entry = context.snapshot.whole_file_entries.get(file)
            yield CONFLICT_MARKERS.at(file, line, "An unfinished merge", entry=entry)
