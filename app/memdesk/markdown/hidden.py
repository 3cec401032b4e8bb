"""Finds which hidden characters can be removed without changing the meaning."""

from __future__ import annotations

import re

from memdesk.markdown.document import Document, parse
from memdesk.text.invisible import hidden_offsets, strip_hidden

# People put a zero-width character inside such marks on purpose, to switch them off.
_MARKS = re.compile(r"(?=(``|~~|\*\*|__|\[\[|\]\]|\]\(|<!|!\[|@\w|\d\d|--|==))")


def hidden_by_line(text: str) -> dict[int, list[int]]:
    """The offsets of the hidden characters, for each line index that has some."""
    found: dict[int, list[int]] = {}
    if offsets := list(hidden_offsets(text)):
        document = parse(text)  # Once: even a hit in its cache compares the whole text.
        for offset in offsets:
            found.setdefault(document.line_of(offset), []).append(offset)
    return found


def is_harmless(text: str, offsets: list[int]) -> bool:
    """Whether the hidden characters of one line are outside code, and switch no markup off."""
    document = parse(text)
    line = document.lines[document.line_of(offsets[0])]
    stripped = strip_hidden(line)
    if any(map(document.code_at, offsets)) or _MARKS.findall(line) != _MARKS.findall(stripped):
        return False
    before, after = ([b.type for b in Document(each).blocks] for each in (line, stripped))
    return before == after or not after
