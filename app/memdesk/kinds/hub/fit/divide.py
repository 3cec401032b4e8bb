"""Divides a listing that is too large to leave the hub whole, so that its first part can stay."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.markdown.document import Document
from memdesk.markdown.edits import Effect, TextEdit
from memdesk.markdown.nodes import BlockType


def division(document: Document, piece: Piece, may_stay: Callable[[str], bool]) -> TextEdit | None:
    """Makes two blocks of one fenced one, the first as long as it may be."""
    span, leaf = document.span_of(piece.lines), document.leaf_on(piece.start)
    if piece.type is not BlockType.CODE or not leaf or not leaf.label:
        return None
    text = document.source(span)
    cuts = [match.end() for match in re.finditer("\n", text)][1:-2]  # No part is left empty.
    if not (count := bisect_left(cuts, True, key=lambda cut: not may_stay(text[:cut]))):
        return None
    fences, cut = leaf.label + document.newline * 2 + document.lines[piece.start], cuts[count - 1]
    return TextEdit(*span, text[:cut] + fences + text[cut:], Effect.MOVE)
