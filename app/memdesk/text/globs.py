"""Matches paths against the globs of Claude Code's settings and rules, and of CODEOWNERS.

A cloned project chooses these patterns. Turned into a regular expression, as pathspec does it,
`*a*a*a*a…` takes exponential time, so a path is matched name by name instead.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_MOST_PATTERNS = 1000  # That one list's braces may expand to.
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_UNCLOSED = re.compile(r"(?<!\\)\[[^\]\[]*+(?:\[|$)")
_ESCAPED = re.compile(r"\\(.)")


def is_valid(pattern: str) -> bool:
    return not _UNCLOSED.search(pattern.replace("[[]", ""))


class Globs:
    """`*` stays within one folder's name, and `**` crosses any number of folders."""

    def __init__(self, patterns: Iterable[str]) -> None:
        expanded = _expanded(list(filter(is_valid, patterns)))
        plain = (_ESCAPED.sub(_literal, each).replace("[^", "[!") for each in expanded)
        self._patterns = [each.removeprefix("./").split("/") for each in plain]

    def match(self, path: str) -> bool:
        names = path.split("/")
        return any(names_match(pattern, names) for pattern in self._patterns)


def _literal(escaped: re.Match[str]) -> str:
    return f"[{escaped[1]}]" if escaped[1] in "*?[" else escaped[1]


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
