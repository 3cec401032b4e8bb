"""Remembers pure results from one scan to the next, so that unchanged files are parsed once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Memo:
    def __init__(self) -> None:
        self._current: dict[object, Any] = {}
        self._previous: dict[object, Any] = {}

    def __call__(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        key = (function, arguments)
        result: Result | None = self._current.get(key)
        if result is None:
            result = self._current[key] = self._previous.get(key) or function(*arguments)
        return result

    def sweep(self) -> None:
        """Forget whatever has gone unused since the last sweep."""
        self._previous, self._current = self._current, {}
