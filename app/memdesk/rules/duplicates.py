"""Entries that say nearly the same."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from memdesk.editing.common import Merge
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.similarity import (
    FEWEST_CHARACTERS,
    NEARLY_SAME,
    candidate_pairs,
    in_common,
    phrases_of,
)

DUPLICATE = Rule(
    "duplicate",
    Severity.WARNING,
    "Nearly the same as another entry",
    "Two copies drift apart, and the agent then believes whichever it opens.",
    when="Two entries share 60% of their three-word phrases. Between two stores, this is only "
    "a note.",
    remedy="Merge the entries, or supersede one.",
)


@StoreCheck
def duplicates(context: Context) -> Iterator[Finding]:
    """One finding for each entry that repeats an earlier one. A preview compares its own item."""
    entries = () if context.previewing else context.snapshot.active
    compared = [e for e in entries if e.sketch and len(e.body) >= FEWEST_CHARACTERS]
    reported: set[int] = set()
    phrases = lru_cache(maxsize=500)(phrases_of)
    for first, second in candidate_pairs([entry.sketch for entry in compared]):
        original, copy = compared[first], compared[second]
        if second in reported:
            continue
        if (share := in_common(phrases(original.body), phrases(copy.body))) >= NEARLY_SAME:
            reported.add(second)
            whole_files = copy.end_line is None and original.end_line is None
            yield DUPLICATE.at(
                copy.file,
                copy.line if copy.end_line else None,
                f"{share:.0%} the same as {original.id}",
                entry=copy.id,
                fix=Merge(entry=copy.id, into=original.id) if whole_files else None,
                subject=original.id,
                related=original.id,
            )
