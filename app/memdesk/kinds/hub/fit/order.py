"""The order in which pieces leave a full hub: the oldest and most perishable first."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from datetime import date
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from memdesk.hosts.memory import HUB, Cut
from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.outline import Lifetime, Outline, Section, lifetime
from memdesk.markdown.inline import without_marker
from memdesk.markdown.links import path_of
from memdesk.markdown.nodes import BlockType
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.text.dates import first_date

_POINTER = re.compile(
    r" — [\d,]+ entr(?:y|ies):|index-more-topics|\.md\) — .* \([\d,]+ entr(?:y|ies)\)\s*$"
)
_ONLY_A_DATE = re.compile(r"\s*+[\d/-]{10}\s*+")
_STATUS = re.compile(
    r"(?i)\b(?:status|progress|journal|changelog|history|(?:project|current) state|^log)"
    r"\W*(?:\(.*\))?$"
)
_FINISHED = re.compile(r"(?i)\W*(?:shipped|completed|resolved|done|finished|archived?)\b")
_FINISHED_TOPIC = re.compile(r"\b(?:SUPERSEDED|RESOLVED|OBSOLETE|HISTORICAL|DONE|SHIPPED)\b")
_LASTING = re.compile(
    r"(?i)\b(?:overview|about|user|profile|key|critical|important|core|durable|gotchas|pitfalls)\b"
)
_NEXT = re.compile(r"(?i)\W*(?:next|up next|now|current(?:ly)?)\b")
_START = re.compile(r"(?i)\W*(?:start here|read (?:this )?first)\b")
_NEWEST_KEPT = 2  # Of a status section: the latest news, and what comes next.
_RECENT = 5
_SHORT_OPENING = 12  # Pieces. A longer one is an index or a log, not an introduction.
_LASTING_TYPES = ("feedback", "user")


class Rank(IntEnum):
    OLD = 0  # The older part of a passing section, or an old line of a log.
    RECENT = 1  # Or the line of a topic that is never read.
    ORDINARY = 2
    LASTING = 3  # A durable section, the opening, a rule, or the newest status.
    POINTER = 4  # Moving it would bury what an earlier fit moved.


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


class Order:
    def __init__(
        self,
        hub: Outline,
        sections: Mapping[Section, list[Piece]],
        snapshot: Snapshot,
        cut: Cut,
        never_read: Collection[str],
    ) -> None:
        self._hub, self._sections, self._snapshot = hub, sections, snapshot
        self.days = {p: logged_on(hub, s, p) for s, pieces in sections.items() for p in pieces}
        self._lives = {s: lifetime(s.title, snapshot.policy) for s in sections}
        self.passing = {section for section in sections if self._passes(section)}
        # Sections that are each named after a day make one log together.
        self.diary = {s: day for s in self.passing if (day := first_date(s.title[:30]))}
        lost_first = 1 if cut is Cut.START else -1  # Of equals, what the host drops goes first.
        self.ranks: dict[Piece, Rank] = {}
        keys: dict[Piece, tuple[object, ...]] = {}
        for section, pieces in sections.items():
            by_age = self._oldest_first(section) if section in self.passing else []
            ages = {piece: position for position, piece in enumerate(by_age)}
            is_index = sum(map(self.is_linked, pieces)) * 2 > len(pieces)
            size = len(hub.document.source(hub.document.span_of(range(section.body, section.end))))
            for piece in pieces:
                newer = len(ages) - 1 - ages[piece] if piece in ages else None
                rank = self._rank(section, piece, newer)
                if (
                    rank is Rank.ORDINARY
                    and (topic := self.topic(piece))
                    and topic.id in never_read
                ):
                    rank = Rank.RECENT
                self.ranks[piece] = rank
                day = self.days[piece] if rank <= Rank.RECENT else None
                is_open = not _FINISHED.match(section.title)
                length = len(hub.document.source(hub.document.span_of(piece.lines)))
                long = length if length > snapshot.policy.bullet_codepoints else 0
                spared = rank is Rank.LASTING and not long
                # The largest section makes the most room for one new file, and its longest lines
                # let the most others stay.
                where = spared, is_open, day or date.max, -size, lost_first * section.start
                worth = (self._worth(piece), not self.days[piece], -long) if is_index else ()
                within = ages.get(piece, 0), *worth, lost_first * piece.start
                keys[piece] = rank, *where, *within
        self.queue = sorted(keys, key=keys.__getitem__)

    def _text(self, piece: Piece) -> str:
        return without_marker(self._hub.lines[piece.start][:300])

    def day_named(self, piece: Piece) -> date | None:
        """In a passing section, any early date is the day of the news."""
        return self.days[piece] or first_date(self._text(piece)[:120])

    def is_linked(self, piece: Piece) -> bool:
        document = self._hub.document
        return bool(document.links_in(document.span_of(range(piece.start, piece.start + 1))))

    def _passes(self, section: Section) -> bool:
        """Whether it reports on work, as opposed to saying how things are."""
        life, pieces, title = self._lives[section], self._sections[section], section.title
        if life is not Lifetime.UNKNOWN or not pieces:
            return life is Lifetime.PERISHABLE and bool(pieces)
        if _STATUS.search(title) or _FINISHED.match(title):
            return True
        if first_date(title):  # As in “Ordering (checked 2026-03-16)”, which dates every line.
            return bool(first_date(title.lstrip("*_[( ")[:10]))
        return sum(bool(self.days[piece]) for piece in pieces) * 2 > len(pieces) or bool(
            section.level and _NEXT.match(self._text(pieces[-1]))
        )

    def _oldest_first(self, section: Section) -> list[Piece]:
        """Its news. Among lines that are mostly dated, one with no date is a standing fact."""
        pieces = [p for p in self._sections[section] if not _POINTER.search(self._text(p))]
        own = {piece: self.day_named(piece) for piece in pieces}
        dated = {piece: day for piece, day in own.items() if day}
        step = 1 if self._grows_at_the_end(section, pieces) else -1
        news = pieces[::step]
        coming = [piece for piece in news if _NEXT.match(self._text(piece))][-1:]
        if len(dated) * 2 > len(pieces):
            news = sorted(dated, key=lambda piece: (dated[piece], step * piece.start))
        return [*(piece for piece in news if piece not in coming), *coming]

    def _grows_at_the_end(self, section: Section, pieces: list[Piece]) -> bool:
        """Agents add to the end, unless dates or numbers say otherwise. A plan starts on top."""
        texts = list(map(self._text, pieces))
        if not texts or _NEXT.match(texts[-1]):
            return True
        days = [day.toordinal() for text in texts if (day := first_date(text))]
        numbers = [int(match[0]) for text in texts if (match := re.search(r"\d{1,9}", text[:30]))]
        steps = [b - a for a, b in pairwise(days if len(days) > 1 else numbers) if a != b]
        is_plan = re.search(r"(?i)\b(?:to ?do|upcoming|next|tasks)\b", section.title)
        return not is_plan and sum(step < 0 for step in steps) * 3 <= len(steps) * 2

    def _rank(self, section: Section, piece: Piece, newer: int | None) -> Rank:
        """`newer` counts the news that follows it in a passing section."""
        life, pieces = self._lives[section], self._sections[section]
        if _POINTER.search(self._hub.lines[piece.start]):
            return Rank.POINTER
        if life is Lifetime.DURABLE or _START.match(self._text(piece)):
            return Rank.LASTING
        if (topic := self.topic(piece)) and topic.type in _LASTING_TYPES and self._worth(piece):
            return Rank.LASTING
        if newer is not None:
            return self._rank_of_news(section, newer)
        if self.days[piece] and section in self._with_log_lines and not self._is_titled(piece):
            return Rank.RECENT
        # The opening, or a short first section, says what the project is.
        short = len(self._sections) > 1 and len(pieces) <= _SHORT_OPENING
        opens = not section.level and piece.type is BlockType.PARAGRAPH
        if opens or (short and section in self._hub.sections[:2]) or _LASTING.search(section.title):
            return Rank.LASTING
        return Rank.ORDINARY

    def _rank_of_news(self, section: Section, newer: int) -> Rank:
        if section in self.diary and self.diary[section] < self._last_day:
            return Rank.ORDINARY if _LASTING.search(section.title) else Rank.OLD
        if _FINISHED.match(section.title) and self._has_open_work:
            return Rank.OLD
        if newer < _NEWEST_KEPT:
            return Rank.LASTING
        return Rank.RECENT if newer < _RECENT else Rank.OLD

    @cached_property
    def _with_log_lines(self) -> set[Section]:
        """One or two dated lines are facts with a date."""
        counts = {s: sum(bool(self.days[p]) for p in found) for s, found in self._sections.items()}
        return {s for s, count in counts.items() if count > 2 and not first_date(s.title)}

    @cached_property
    def _last_day(self) -> date:
        return max(self.diary.values())

    @cached_property
    def _has_open_work(self) -> bool:
        return not all(_FINISHED.match(section.title) for section in self.passing)

    def _is_titled(self, piece: Piece) -> bool:
        """A topic with a date in its name may well hold a rule."""
        return self._text(piece).startswith("[")

    def topic(self, piece: Piece) -> Entry | None:
        document = self._hub.document
        links = document.links_in(document.span_of(piece.lines))[:1]
        return self._snapshot.by_id.get(path_of(HUB, links[0]) or "") if links else None

    def _worth(self, piece: Piece) -> int:
        """Finished work is worth least, and then a project's news."""
        topic = self.topic(piece)
        if _FINISHED_TOPIC.search(self._text(piece)) or (topic and topic.state is not State.ACTIVE):
            return 0
        return 1 if topic and topic.type == "project" else 2
