"""Searches that are prepared on first use. Most commands need few of those that they import."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any, AnyStr, cast

if TYPE_CHECKING:
    from ahocorasick_rs import AhoCorasick


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`. Call the result's methods; `re`'s own functions do not accept it."""
    return cast("re.Pattern[AnyStr]", _Regex(pattern, flags))


class _Regex:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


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
