"""Divides a block that is too large to leave the hub whole, so that its first part can stay."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.outline import Outline
from memdesk.markdown.links import link_spans
from memdesk.markdown.roles import Role, open_fence
from memdesk.text.lines import newline_of

# The second part must open with a letter, or it could turn into a bullet or a heading.
_AFTER_SENTENCE = re.compile(r"(?:(?<=[.!?])\s++|(?<=[。！？]))(?=[^\W\d_])")
_AFTER_WORD = re.compile(r"\s++(?=[^\W\d_])")
_FEWEST_SENTENCES = 20


def divided(hub: Outline, piece: Piece, may_stay: Callable[[str], bool]) -> str | None:
    """The hub with one block of code or prose made two, the first as long as it may be."""
    text = "".join(hub.lines[piece.start : piece.end])
    places = {Role.CODE: _between_lines, Role.TEXT: _between_sentences}.get(piece.role)
    cuts = places(text) if places else []
    if not (count := bisect_left(cuts, True, key=lambda cut: not may_stay(text[:cut]))):
        return None
    head, tail, newline = text[: cuts[count - 1]], text[cuts[count - 1] :], newline_of(text)
    if piece.role is Role.CODE:
        opening = hub.lines[piece.start]
        head += open_fence(opening) + newline * 2 + opening
    else:
        head = head.rstrip() + newline * 2
    return "".join([*hub.lines[: piece.start], head, tail, *hub.lines[piece.end :]])


def _between_lines(code: str) -> list[int]:
    """Both parts keep a line of their own beside the fence."""
    return [match.end() for match in re.finditer("\n", code)][1:-2]


def _between_sentences(prose: str) -> list[int]:
    linked = {at for span in link_spans(prose) for at in range(span.start + 1, span.end)}
    sentences, words = (
        [match.end() for match in gap.finditer(prose) if match.end() not in linked]
        for gap in (_AFTER_SENTENCE, _AFTER_WORD)
    )
    return sentences if len(sentences) >= _FEWEST_SENTENCES else words
