"""Tells the hidden characters that can be removed with no change of meaning from the rest."""

from __future__ import annotations

import re

from memdesk.markdown.roles import classify, fenced_lines
from memdesk.text.invisible import hidden_offsets, strip_hidden
from memdesk.text.lines import LineCounter

# People put a zero-width character inside such marks on purpose, to switch them off.
_MARKS = re.compile(r"``|~~|\*\*|__|\[\[|\]\]|\]\(|<!|!\[|@\w|\d\d|--|==")


def hidden_by_line(text: str, first_line: int = 1) -> dict[int, list[int]]:
    counter, found = LineCounter(text, first_line), dict[int, list[int]]()
    for offset in hidden_offsets(text):
        found.setdefault(counter.at(offset), []).append(offset)
    return found


def harmless_lines(text: str, first_line: int = 1) -> set[int]:
    """Lines whose hidden characters are outside code, and change no markup when they go."""
    lines, fenced = text.split("\n"), fenced_lines(text)
    return {
        number
        for number in hidden_by_line(text, first_line)
        if number - first_line not in fenced and _is_harmless(lines[number - first_line])
    }


def _is_harmless(line: str) -> bool:
    stripped = strip_hidden(line)
    code = line.split("`")[1::2]
    return (
        all(strip_hidden(span) == span for span in code)
        and _MARKS.findall(line) == _MARKS.findall(stripped)
        and (not stripped.strip() or classify([line]) == classify([stripped]))
    )
