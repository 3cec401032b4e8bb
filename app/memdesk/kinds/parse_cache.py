"""Remembers pure results from one scan to the next, so that unchanged files are parsed once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
_UNKNOWN = object()


class ParseCache:
    def __init__(self) -> None:
        self._current: dict[object, dict[Any, Any]] = {}  # By function, then by arguments.
        self._previous: dict[object, dict[Any, Any]] = {}

    def __call__(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        return self.each(function, [arguments])[0]

    def each(
        self, function: Callable[[*Arguments], Result], calls: Sequence[tuple[*Arguments]]
    ) -> list[Result]:
        current, previous = self._current.setdefault(function, {}), self._previous.get(function, {})
        results = []
        for call in calls:
            if (result := current.get(call, _UNKNOWN)) is _UNKNOWN:
                result = previous.get(call, _UNKNOWN)
                result = current[call] = function(*call) if result is _UNKNOWN else result
            results.append(result)
        return results

    def sweep(self) -> None:
        """Forget whatever has gone unused since the last sweep."""
        self._previous, self._current = self._current, {}
