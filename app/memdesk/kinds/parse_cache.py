"""Remembers pure results from one scan to the next, so that unchanged files are parsed once.

Only the first reading uses the disk: the rest of a process finds everything in memory.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar, TypeVarTuple

from memdesk.kinds.packed_entry import packed, unpacked
from memdesk.model.entries import Entry
from memdesk.storage.cache import Cache
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
_UNKNOWN = object()


class ParseCache:
    def __init__(self, disk: Cache | None = None) -> None:
        self._current: dict[object, dict[Any, Any]] = {}  # By function, then by arguments.
        self._previous: dict[object, dict[Any, Any]] = {}
        self._disk = disk or Cache(None)
        self._is_first_reading = disk is not None
        self._unchecked: dict[str, Entry] = {}  # Of that reading, by key, until the rules have run.
        self._faultless: dict[str, Entry] = {}  # By file.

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

    def entries(self, read: Callable[..., Entry], calls: Sequence[tuple[Any, ...]]) -> list[Entry]:
        """Like `each`, where a file is one entry. A call is its name, bytes and any strings."""
        if not self._is_first_reading:
            return self.each(read, calls)
        self._is_first_reading = False
        stored, rows = self._disk.read(read.__name__) or {}, {}
        for call in calls:
            file, data, *more = call
            if row := stored.get(key := digest(*call, length=32)):
                entry = unpacked(row, text_of(data), file, *more)
            else:
                row = packed(entry := read(*call), file, *more)
            rows[key], self._unchecked[key] = row, entry
        if rows.keys() != stored.keys():
            self._disk.write(read.__name__, rows)
        self._current[read] = dict(zip(calls, self._unchecked.values(), strict=True))
        return list(self._unchecked.values())

    def faultless(
        self, entries: Sequence[Entry], checks: str, has_faults: Callable[[Entry], bool]
    ) -> Collection[str]:
        """The files of those entries in which the named checks are known to find nothing.

        Findings themselves are not stored, since they are few and may name what a file holds.
        """
        if first := self._unchecked:
            stored, present = set(self._disk.read(checks) or ()), set(map(id, entries))
            kept = {
                key: entry
                for key, entry in first.items()
                if key in stored or (id(entry) in present and not has_faults(entry))
            }
            if kept.keys() != stored:
                self._disk.write(checks, list(kept))
            self._unchecked, self._faultless = {}, {entry.file: entry for entry in kept.values()}
        return {entry.file for entry in entries if self._faultless.get(entry.file) is entry}

    def sweep(self) -> None:
        """Forget whatever has gone unused since the last sweep."""
        self._previous, self._current = self._current, {}
