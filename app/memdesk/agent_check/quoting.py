"""Finds a quotation in a text, however its white space differs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from memdesk.agent_check.answers import Excerpt, Quote
from memdesk.markdown.nodes import Span
from memdesk.text.lines import digest

_AROUND = 3  # Lines.


@lru_cache(maxsize=4096)  # Each scan looks for the quotations of every answer.
def _pattern(quoted: str) -> re.Pattern[str]:
    """A part of a number or of a name could say the opposite of the whole."""
    words = quoted.split() or ["\0"]
    start = r"(?<!\w)" if re.match(r"\w", words[0], re.ASCII) else ""
    end = r"(?!\w|\.\d)" if re.match(r"\w", words[-1][-1], re.ASCII) else ""
    return re.compile(start + r"(?u:\s)+".join(map(re.escape, words)) + end, re.ASCII)


def spans_of(quoted: str, text: str) -> Iterator[Span]:
    return (Span(*match.span()) for match in _pattern(quoted).finditer(text))


def has(text: str, quoted: str) -> bool:
    return bool(_pattern(quoted).search(text))


def _lines_around(span: Span, text: str) -> str:
    start, end = text.rfind("\n", 0, span.start) + 1, text.find("\n", span.end)
    return text[start : end if end >= 0 else None]


def mark_of_lines(lines: str) -> str:
    return digest(*lines.split(), length=8)


def is_there(quote: Quote, text: str) -> bool:
    """An answer of version 1 has no mark of its whole lines."""
    spans = spans_of(quote.text, text)
    return any(quote.whole in ("", mark_of_lines(_lines_around(span, text))) for span in spans)


def excerpt_of(quoted: str, file: str, text: str, near_line: int = 0) -> Excerpt | None:
    places, number, counted = [], 1, 0
    for start, end in spans_of(quoted, text):
        number, counted = number + text.count("\n", counted, start), start
        places.append(range(number, number + text.count("\n", start, end) + 1))
    if not places:
        return None
    place = min(places, key=lambda each: abs(each.start - near_line))
    first = max(place.start - _AROUND, 1)
    lines = text.removesuffix("\n").split("\n")[first - 1 : place.stop - 1 + _AROUND]
    return Excerpt(file, first, tuple(line.rstrip() for line in lines), place)
