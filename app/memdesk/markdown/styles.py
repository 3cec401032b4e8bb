"""Says which parts of one line of Markdown are what, so that an editor can colour them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto

from memdesk.markdown.bullets import MARKER
from memdesk.markdown.document import Document
from memdesk.markdown.nodes import Span
from memdesk.markdown.parser import Events

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]")
_AS_A_PARAGRAPH = "x "  # Keeps an indented line from reading as code, and a tag as a block.


class Style(Enum):
    HEADING = auto()
    STRONG = auto()
    CODE = auto()
    LINK_WORDS = auto()
    MARKS = auto()  # A bullet's marker, and a link's brackets and target.


def styles_in(line: str) -> Iterator[tuple[Span, Style]]:
    """A later part takes the place of an earlier one that it overlaps."""
    if _HEADING.match(line):
        yield Span(0, len(line)), Style.HEADING
        return
    if marker := MARKER.match(line):
        yield Span(*marker.span()), Style.MARKS
    if any(mark in line for mark in "*_`["):
        shift = len(_AS_A_PARAGRAPH)
        for (start, end), style in _inline(Document(_AS_A_PARAGRAPH + line)):
            yield Span(start - shift, end - shift), style


def _inline(document: Document) -> Iterator[tuple[Span, Style]]:
    events = Events(document.text, 0)
    for event, place in events.all:
        if event == {"Start": "Strong"}:
            yield Span(*events.span(place)), Style.STRONG
    for link in document.links:
        yield Span(link.start, link.end), Style.MARKS
        yield link.words, Style.LINK_WORDS
    for span in document.code_spans:
        yield span, Style.CODE
