"""Finds many fixed phrases in one pass."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ahocorasick_rs import AhoCorasick


class Phrases:
    """Fixed phrases. One pass finds them all, far sooner than a pattern finds one."""

    def __init__(self, *phrases: str) -> None:
        self._phrases = phrases

    @cached_property
    def _automaton(self) -> AhoCorasick:
        from ahocorasick_rs import AhoCorasick

        return AhoCorasick(self._phrases, store_patterns=True)

    def found_in(self, text: str) -> set[str]:
        return set(self._automaton.find_matches_as_strings(text, overlapping=True))

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        found = self._automaton.find_matches_as_indexes(text, overlapping=True)
        return [(start, end) for _, start, end in found]
