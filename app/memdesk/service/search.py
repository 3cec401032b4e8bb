"""Looks over several stores at once: a search, and entries that they have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from memdesk.markdown import frontmatter
from memdesk.markdown.links import resolve
from memdesk.model.entries import Entry
from memdesk.model.findings import Finding, Severity
from memdesk.model.store import Store
from memdesk.review.result import ScanResult
from memdesk.rules.duplicates import DUPLICATE
from memdesk.text.names import one_line
from memdesk.text.secrets import lower_in_place, mask
from memdesk.text.similarity import FEWEST_CHARACTERS, NEARLY_SAME, candidate_pairs, likeness


class Located(NamedTuple):
    store: Store
    entry: Entry


class Twins(NamedTuple):
    one: Located
    other: Located
    how: str


@lru_cache(maxsize=20_000)  # Each letter that is typed searches every entry again.
def _folded(fold: Callable[[str], str], *texts: str) -> str:
    return fold("\n".join(texts))


def matching(entries: Iterable[Entry], query: str) -> list[Entry]:
    """Entries that hold every word of the query, those with it in the title first."""
    words = query.casefold().split()
    if not words:
        return list(entries)
    # Full case folding is slow, and ASCII words have no need of it.
    fold = lower_in_place if query.isascii() else str.casefold

    def holds_all(entry: Entry) -> bool:
        text = _folded(fold, entry.title, entry.id, entry.text)
        return all(word in text for word in words)

    return sorted(filter(holds_all, entries), key=lambda e: words[0] not in e.title.casefold())


_masked = lru_cache(maxsize=64)(mask)  # A list asks again whenever it draws a row.


def snippet(text: str, query: str) -> str:
    """The words around the first match, on one line. The body is tried before the frontmatter."""
    if not (words := "|".join(map(re.escape, query.split()))):
        return ""
    text = _masked(text)
    body = text[frontmatter.parse(text).body_offset :]
    for each in (body, text):
        if match := re.search(words, each, re.IGNORECASE):
            # Wide characters, as in Japanese, would push the match out of view.
            lead = 16 if each[max(match.start() - 16, 0) : match.start()].isascii() else 8
            start = max(match.start() - lead, each.rfind("\n", 0, match.start()) + 1)
            cut = "…" if each[:start].rpartition("\n")[2].strip() else ""
            found = each[start : match.end() + 160]
            return cut + one_line(found if each is body else found.partition("\n")[0])
    return ""


def entry_linked(scan: ScanResult, file: str, target: str) -> Entry | None:
    """The entry that a link in `file` leads to, by its path or by its name."""
    if entry := scan.entry(resolve(file, target)) or scan.entry(target):
        return entry
    name = _name(target)
    return next((e for e in scan.entries if name and name in (_name(e.name), _name(e.id))), None)


def _name(text: str) -> str:
    return text.casefold().rpartition("/")[2].removesuffix(".md").replace("_", "-")


def search(scans: Sequence[ScanResult], query: str) -> list[Located]:
    return [Located(scan.store, entry) for scan in scans for entry in matching(scan.entries, query)]


def twins(scans: Sequence[ScanResult]) -> list[Twins]:
    """Pairs from different stores that say nearly the same, or share a name and do not."""
    if len(scans) < 2:
        return []
    located = [Located(r.store, e) for r in scans for e in r.snapshot.active if e.sketch]
    found: dict[tuple[int, int], str] = {}
    for first, second in candidate_pairs([each.entry.sketch for each in located]):
        one, other = located[first], located[second]
        compared = one.store != other.store and len(one.entry.body) >= FEWEST_CHARACTERS
        if compared and (share := likeness(one.entry.body, other.entry.body)) >= NEARLY_SAME:
            found[first, second] = f"{share:.0%} the same"
    named: dict[str, int] = {}
    for position, each in enumerate(located):
        first = (
            named.setdefault(each.entry.name.casefold(), position) if each.entry.name else position
        )
        if located[first].store != each.store:
            found.setdefault((first, position), "same name, different text")
    return [Twins(located[first], located[second], how) for (first, second), how in found.items()]


def with_twins(scans: Sequence[ScanResult]) -> list[ScanResult]:
    """Add a note for each copy held by another store. Two agents may well need the same lesson."""
    notes: dict[Store, list[Finding]] = {}
    for one, other, how in twins(scans):
        message = f"{one.store.root / one.entry.id}: {how}"
        finding = DUPLICATE.at(
            other.entry.file, None, message, entry=other.entry.id, subject=one.entry.id
        )
        notes.setdefault(other.store, []).append(finding._replace(severity=Severity.NOTE))
    return [r._replace(findings=(*r.findings, *notes.get(r.store, ()))) for r in scans]
