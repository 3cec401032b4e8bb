"""Looks over several stores at once: a search, and entries that they have in common."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from memdesk.kinds import rules
from memdesk.model.entries import Entry
from memdesk.model.findings import Finding, Severity
from memdesk.model.review import Review
from memdesk.model.store import Store
from memdesk.text.secrets import lower_in_place
from memdesk.text.similarity import FEWEST_CHARACTERS, NEARLY_SAME, candidate_pairs, likeness


class Located(NamedTuple):
    store: Store
    entry: Entry


class Twins(NamedTuple):
    one: Located
    other: Located
    how: str


def matching(entries: Iterable[Entry], query: str) -> list[Entry]:
    """Entries that hold every word of the query, those with it in the title first."""
    words = query.casefold().split()
    if not words:
        return list(entries)
    found = list(entries)
    for word in words:
        found = [
            e
            for e in found
            if word in e.title.casefold() or word in e.id or word in _folded(e.text, word)
        ]
    return sorted(found, key=lambda entry: words[0] not in entry.title.casefold())


def _folded(text: str, word: str) -> str:
    """Full case folding is slow, and an ASCII word has no need of it."""
    return lower_in_place(text) if word.isascii() else text.casefold()


def search(reviews: Sequence[Review], query: str) -> list[Located]:
    return [
        Located(review.store, entry)
        for review in reviews
        for entry in matching(review.entries, query)
    ]


def twins(reviews: Sequence[Review]) -> list[Twins]:
    """Pairs from different stores that say nearly the same, or share a name and do not."""
    if len(reviews) < 2:
        return []
    located = [Located(r.store, e) for r in reviews for e in r.snapshot.active if e.sketch]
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


def with_twins(reviews: Sequence[Review]) -> list[Review]:
    """Add a note for each copy held by another store. Two agents may well need the same lesson."""
    notes: dict[Store, list[Finding]] = {}
    for one, other, how in twins(reviews):
        message = f"{one.store.root / one.entry.id}: {how}"
        finding = rules.DUPLICATE.at(
            other.entry.file, None, message, entry=other.entry.id, subject=one.entry.id
        )
        notes.setdefault(other.store, []).append(finding._replace(severity=Severity.NOTE))
    return [replace(r, findings=(*r.findings, *notes.get(r.store, ()))) for r in reviews]
