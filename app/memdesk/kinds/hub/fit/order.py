"""The order in which pieces leave a full hub: the oldest and most perishable first."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date
from itertools import pairwise

from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.outline import Lifetime, Outline, Section, lifetime
from memdesk.markdown.inline import without_marker
from memdesk.markdown.nodes import BlockType
from memdesk.model.store import Policy
from memdesk.text.dates import first_date

_POINTER = re.compile(r" — [\d,]+ entr(?:y|ies):|index-more-topics")
_ONLY_A_DATE = re.compile(r"\s*+[\d/-]{10}\s*+")
_STATUS = re.compile(
    r"(?i)\b(?:status|progress|recent|journal|log|changelog|history|done|completed)\b"
)
_NEXT = re.compile(r"(?i)\W*(?:next|up next|now|current(?:ly)?)\b")
_NEWEST_KEPT = 2  # Of a status section: the latest news, and what comes next.
_SHORT_OPENING = 12  # Pieces. A longer one is an index or a log, not an introduction.


def is_log_line(text: str) -> bool:
    """Whether a date opens the entry or names it, as opposed to being one of its facts."""
    if not first_date(text[:400]):
        return False
    return bool(
        first_date(text[:40]) or (text[0] == "[" and first_date(text[: text.find(")") + 17]))
    )


def logged_on(hub: Outline, section: Section, piece: Piece) -> date | None:
    line = hub.lines[piece.start]
    own = None
    if piece.type in (BlockType.ITEM, BlockType.ROW) and is_log_line(text := without_marker(line)):
        own = first_date(text)
    elif piece.type is BlockType.ROW and (row := hub.document.leaf_on(piece.start)):
        cells = map(hub.document.source, hub.document.cells(row))
        own = first_date(next(filter(_ONLY_A_DATE.fullmatch, cells), ""))
    above = (first_date(hub.lines[index]) for index in reversed(piece.context))
    return own or next(filter(None, above), None) or first_date(section.title)


def _newest_last(hub: Outline, section: Section, pieces: list[Piece]) -> bool:
    """Agents add to the end of a status section, unless its dates or numbers run the other way."""
    texts = [without_marker(hub.lines[piece.start][:300]) for piece in pieces]
    if not texts or not (_STATUS.search(section.title) or _NEXT.match(texts[-1])):
        return False
    days = [day.toordinal() for text in texts if (day := first_date(text))]
    numbers = [int(match[0]) for text in texts if (match := re.search(r"\d{1,9}", text[:30]))]
    steps = [b - a for a, b in pairwise(days if len(days) > 1 else numbers)]
    falling = sum(step < 0 for step in steps)
    return bool(_NEXT.match(texts[-1])) or falling * 3 <= len(steps) * 2


def leaving_order(
    hub: Outline, sections: Mapping[Section, list[Piece]], policy: Policy
) -> list[Piece]:
    """Old log lines first. Then each lifetime in turn, from the end of the file."""
    ranks: dict[Piece, tuple[int, date, int, int]] = {}
    for section, pieces in sections.items():
        introduces = len(sections) > 1 and len(pieces) <= _SHORT_OPENING
        direction = 1 if _newest_last(hub, section, pieces) else -1
        usual = lifetime(section.title, policy)
        for piece in pieces:
            life, day = int(usual), logged_on(hub, section, piece)
            if day and usual is not Lifetime.DURABLE:
                life = Lifetime.PERISHABLE
            elif not section.level and (introduces or piece.type is BlockType.PARAGRAPH):
                life = Lifetime.DURABLE  # The opening says what the project is.
            if direction > 0 and piece in pieces[-_NEWEST_KEPT:]:
                life = Lifetime.DURABLE
            if _POINTER.search(hub.lines[piece.start]):  # Moving it would bury an earlier fit's.
                life, day = Lifetime.DURABLE + 1, None
            ranks[piece] = (life, day or date.max, -section.start, direction * piece.start)
    return sorted(ranks, key=ranks.__getitem__)
