"""Matches paths against the globs of hosts' settings and rules, ignore files and CODEOWNERS.

A cloned project chooses these patterns. Turned into one regular expression, `*a*a*a*a…` takes
exponential time, so a path is matched name by name instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from itertools import accumulate
from typing import NamedTuple

_MOST_PATTERNS = 1000  # That one list's braces may expand to.
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_UNCLOSED = re.compile(r"(?<!\\)\[[^\]\[]*+(?:\[|$)")
_SPELLED_OTHERWISE = re.compile(r"\\(.)|\[\^")  # Than fnmatch spells it.


def is_valid(pattern: str) -> bool:
    return not _UNCLOSED.search(pattern.replace("[[]", ""))


class Globs:
    """`*` stays within one folder's name, and `**` crosses any number of folders."""

    def __init__(self, patterns: Iterable[str]) -> None:
        expanded = _expanded(list(filter(is_valid, patterns)))
        self._patterns = [_parts(each.removeprefix("./")) for each in expanded]

    def match(self, path: str) -> bool:
        names = path.split("/")
        return any(names_match(pattern, names) for pattern in self._patterns)


class _IgnoreLine(NamedTuple):
    parts: list[str]
    is_anchored: bool
    folders_only: bool
    is_exception: bool


class IgnoreList:
    """Lines as in .gitignore: the last match counts, and nothing escapes an ignored folder."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._last_first = [_ignore_line(line) for line in lines][::-1]
        self._ignores_folder = cache(lambda path: self._ignores(path, is_folder=True))

    def match(self, file: str) -> bool:
        folders = accumulate(file.split("/")[:-1], lambda above, name: f"{above}/{name}")
        return any(map(self._ignores_folder, folders)) or self._ignores(file, is_folder=False)

    def _ignores(self, path: str, *, is_folder: bool) -> bool:
        names = path.split("/")
        for parts, is_anchored, folders_only, is_exception in self._last_first:
            if (is_folder or not folders_only) and (
                names_match(parts, names) if is_anchored else fnmatchcase(names[-1], parts[0])
            ):
                return not is_exception
        return False


def _ignore_line(line: str) -> _IgnoreLine:
    pattern = line.removeprefix("!")
    parts = _parts(pattern.strip("/"))
    if parts[-1] == "**":  # All that is in the folder, and not the folder itself.
        parts.insert(-1, "*")
    return _IgnoreLine(parts, "/" in pattern.rstrip("/"), pattern.endswith("/"), pattern != line)


def _parts(pattern: str) -> list[str]:
    return _SPELLED_OTHERWISE.sub(_for_fnmatch, pattern).split("/")


def _for_fnmatch(match: re.Match[str]) -> str:
    if not (escaped := match[1]):
        return "[!"
    return f"[{escaped}]" if escaped in "*?[" else escaped


def _expanded(waiting: list[str]) -> list[str]:
    done: list[str] = []
    while waiting:
        pattern = waiting.pop()
        braces = _BRACES.search(pattern)
        choices = braces[1].split(",") if braces else []
        if braces and len(done) + len(waiting) + len(choices) <= _MOST_PATTERNS:
            waiting += (pattern[: braces.start()] + c + pattern[braces.end() :] for c in choices)
        else:
            done.append(pattern)
    return done


def names_match(pattern: list[str], names: list[str]) -> bool:
    """Both are split at their slashes."""
    reached = {0}  # How many names the parts so far can have used up.
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
        if not reached:
            return False
    return len(names) in reached
