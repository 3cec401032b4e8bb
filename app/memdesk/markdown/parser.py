"""Runs pulldown-cmark, a CommonMark parser, and places its events in the text."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import pyromark

from memdesk.markdown.nodes import Span

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
)
_WIDE = re.compile(r"[^\x00-\x7f]")
# Each level would cost memory, and no reader follows so many. The rest of such a line is text.
_TOO_DEEP = re.compile(r"^((?:[ \t]{0,4}+(?:>|[-*+][ \t]|\d{1,9}+[.)][ \t])){50}+).", re.MULTILINE)

Place = dict[str, int]


class Events:
    """`start` is where the Markdown begins, after any frontmatter.

    `attached` are definitions that the parser would take for text. It is given them first.
    """

    def __init__(self, text: str, start: int, attached: Sequence[Span] = ()) -> None:
        self.text, first = text, ""
        for begin, end in attached:
            first += text[begin:end] + "\n\n"
            text = text[:begin] + " " * (end - begin) + text[end:]
        source = _for_the_parser(first + text[start:])
        self.all: list[tuple[Any, Any]] = list(_PARSER.events_with_range(source))
        # The parser counts bytes, so the extra ones of earlier characters are taken off.
        wide = [] if source.isascii() else list(_WIDE.finditer(source))
        extra = list(accumulate(len(match[0].encode()) - 1 for match in wide))
        self._wide_ends = [match.end() + more for match, more in zip(wide, extra, strict=True)]
        self._shifts = [start - len(first) - more for more in (0, *extra)]

    def span(self, place: Place) -> tuple[int, int]:
        start, end, ends, shifts = place["start"], place["end"], self._wide_ends, self._shifts
        return start + shifts[bisect_right(ends, start)], end + shifts[bisect_right(ends, end)]

    def trimmed(self, start: int, end: int) -> Span:
        while start < end - 1 and self.text[start].isspace():
            start += 1
        while end > start + 1 and self.text[end - 1].isspace():
            end -= 1
        return Span(start, end)


def _for_the_parser(text: str) -> str:
    """The same text, of the same length, but with an unclosed comment taken as words.

    A host keeps such a comment, and the agent reads all that follows it.
    """
    closed = text.rfind("-->") + 1
    text = text[:closed] + text[closed:].replace("<!--", "x!--")
    return _TOO_DEEP.sub(r"\1x", text).encode(errors="replace").decode()
