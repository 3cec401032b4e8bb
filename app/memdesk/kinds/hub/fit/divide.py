"""Divides a block that is too large to leave the hub whole, so that its first part can stay."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.markdown.document import Document, blanked
from memdesk.markdown.edits import Effect, TextEdit
from memdesk.markdown.nodes import BlockType, Span
from memdesk.text.patterns import regex

# The second part must open with a letter, or it could turn into a bullet or a heading.
_AFTER_SENTENCE = regex(r"(?:(?<=[.!?])\s++|(?<=[。！？]))(?=[^\W\d_])")
_AFTER_WORD = regex(r"\s++(?=[^\W\d_])")
_FEWEST_SENTENCES = 20


def division(document: Document, piece: Piece, may_stay: Callable[[str], bool]) -> TextEdit | None:
    """Makes two blocks of one piece of code or prose, the first as long as it may be."""
    span, leaf = document.span_of(piece.lines), document.leaf_on(piece.start)
    text, newline, fence = document.source(span), document.newline, leaf.label if leaf else ""
    cuts = []
    if piece.type is BlockType.CODE and fence:  # Both parts keep a line beside the fence.
        cuts = [match.end() for match in re.finditer("\n", text)][1:-2]
    elif piece.type is BlockType.PARAGRAPH:
        cuts = _between_sentences(document, span)
    if not (count := bisect_left(cuts, True, key=lambda cut: not may_stay(text[:cut]))):
        return None
    head, tail = text[: cuts[count - 1]], text[cuts[count - 1] :]
    if fence:
        head += fence + newline * 2 + document.lines[piece.start]
    else:
        head = head.rstrip() + newline * 2
    return TextEdit(*span, head + tail, Effect.MOVE)


def _between_sentences(document: Document, span: Span) -> list[int]:
    prose = blanked(document.prose, (Span(k.start + 1, k.end) for k in document.links_in(span)))
    sentences, words = (
        [match.end() - span.start for match in gap.finditer(prose, *span)]
        for gap in (_AFTER_SENTENCE, _AFTER_WORD)
    )
    return sentences if len(sentences) >= _FEWEST_SENTENCES else words
