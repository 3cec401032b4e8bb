"""Finds many fixed phrases in one pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import AnyStr

Match = tuple[int, int, int]  # The phrase's index, and where it starts and ends.


def matcher(phrases: Sequence[AnyStr]) -> Callable[[AnyStr], list[Match]]:
    """Every match, overlapping ones too, in the order of their ends."""
    try:
        import ahocorasick_rs  # A check that is answered from the cache needs none.
    except ImportError:  # It has no wheel for Windows on Arm, or for the newest Python.
        return partial(one_by_one, phrases)
    is_text = bool(phrases) and isinstance(phrases[0], str)
    build = ahocorasick_rs.AhoCorasick if is_text else ahocorasick_rs.BytesAhoCorasick
    return partial(build(phrases).find_matches_as_indexes, overlapping=True)  # type: ignore[arg-type]


def one_by_one(phrases: Sequence[AnyStr], text: AnyStr) -> list[Match]:
    found = []
    for index, phrase in enumerate(phrases):
        start = -1
        while (start := text.find(phrase, start + 1)) >= 0:
            found.append((index, start, start + len(phrase)))
    return sorted(found, key=lambda match: (match[2], match[1]))


class Phrases:
    """Fixed phrases. One pass finds them all, far sooner than a pattern finds one."""

    def __init__(self, *phrases: str) -> None:
        self._phrases = phrases

    @cached_property
    def _matches(self) -> Callable[[str], list[Match]]:
        return matcher(self._phrases)

    def found_in(self, text: str) -> set[str]:
        return {self._phrases[index] for index, _, _ in self._matches(text)}

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        return [(start, end) for _, start, end in self._matches(text)]
