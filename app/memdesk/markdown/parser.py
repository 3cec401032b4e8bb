"""Runs pulldown-cmark, a CommonMark parser, and places its events in the text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import pyromark

from memdesk.markdown.nodes import Span

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
)
# Turns each byte of UTF-8 into a plus if it continues a character, and else into a space.
_CONTINUATIONS = b" " * 0x80 + b"+" * 0x40 + b" " * 0x40
_PLUS = re.compile(rb"\+")
# Each level would cost memory, and no reader follows so many. The rest of such a line is text.
_TOO_DEEP = re.compile(r"(\n(?=[^a-z]{50})(?:[ \t]{0,4}+(?:>|[-*+][ \t]|\d{1,9}+[.)][ \t])){50}+).")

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
        data = _for_the_parser(first + text[start:]).encode(errors="replace")
        self.all: list[tuple[Any, Any]] = list(_PARSER.events_with_range(data.decode()))
        # The parser counts bytes, so the extra ones of earlier characters are taken off.
        extra = () if data.isascii() else _PLUS.finditer(data.translate(_CONTINUATIONS))
        self._extra, self._shift = [byte.start() for byte in extra], start - len(first)

    def span(self, place: Place) -> tuple[int, int]:
        start, end, extra, shift = place["start"], place["end"], self._extra, self._shift
        return start + shift - bisect_left(extra, start), end + shift - bisect_left(extra, end)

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
    if "<" in text:
        closed = text.rfind("-->") + 1
        text = text[:closed] + text[closed:].replace("<!--", "x!--")
    return _TOO_DEEP.sub(r"\1x", f"\n{text}")[1:]
