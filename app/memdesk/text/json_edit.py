"""Changes a JSON text to hold a new value, and leaves the spelling of all that stays as it is."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memdesk.text.lines import newline_of

_SPACE = re.compile(r"[ \t\r\n]*")
_BETWEEN = re.compile(r"[ \t\r\n]*[:,]?")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | None  # None in a list.
    value: Any
    lead: str  # The space before it, and its key.
    text: str


def with_value(text: str, value: Any) -> str:
    """New keys go last, and taking them out again gives back the same text."""
    indent = re.search(r"\n([ \t]+)\S", text)
    body = text.strip()
    layout = _Layout(indent[1] if indent else "  ", newline_of(text))
    if not body:
        return layout.dumped(value, 0) + layout.newline
    return text.replace(body, layout.rewritten(body, json.loads(body), value, 0), 1)


class _Layout(NamedTuple):
    indent: str
    newline: str

    def dumped(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.newline + self.indent * depth)

    def rewritten(self, text: str, old: Any, new: Any, depth: int) -> str:
        if old == new:
            return text
        if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
            return self.dumped(new, depth)
        waiting = list(new.items()) if isinstance(new, dict) else [(None, each) for each in new]
        parts: list[str] = []

        def add(count: int) -> None:
            for key, value in (waiting.pop(0) for _ in range(count)):
                name = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
                lead = self.newline + self.indent * (depth + 1)
                parts.append(lead + name + self.dumped(value, depth + 1))

        for member in _members(text):
            if isinstance(new, dict) and member.key in new:
                value = self.rewritten(member.text, member.value, new[member.key], depth + 1)
                parts.append(member.lead + value)
                waiting = [pair for pair in waiting if pair[0] != member.key]
            elif (None, member.value) in waiting:
                add(waiting.index((None, member.value)))
                parts.append(member.lead + member.text)
                del waiting[0]
        add(len(waiting))
        return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]


def _members(text: str) -> Iterator[_Member]:
    """Of a valid object or list that is not empty."""
    at = 1
    while text[_after(_SPACE, text, at)] not in "}]":
        start, key = _after(_SPACE, text, at), None
        if text[0] == "{":
            key, end = _DECODER.raw_decode(text, start)
            start = _after(_SPACE, text, _after(_BETWEEN, text, end))
        value, end = _DECODER.raw_decode(text, start)
        yield _Member(key, value, text[at:start], text[start:end])
        at = _after(_BETWEEN, text, end)


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
