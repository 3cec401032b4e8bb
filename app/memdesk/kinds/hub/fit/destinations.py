"""Chooses a few new files for what leaves a hub, and the words that lead to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from memdesk.kinds.hub.fit.order import Order, Rank
from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.fit.shorten import SHARED_TITLE, Home, title_from
from memdesk.kinds.hub.outline import Outline, Section
from memdesk.markdown.bullets import Bullet
from memdesk.markdown.inline import bold_opening, inert, opening_words, without_marker
from memdesk.markdown.nodes import BlockType
from memdesk.text.names import counted, slug

_PART_BYTES = 40_000  # A file that an agent can open without filling its context.
_MOST_PARTS = 8
_OWN_FILE_BYTES = 800  # Less than this from one section goes to the file that they share.
_MOST_OWN_FILES = 6
_NO_ROOM = "these did not fit here; read them as part of this "
_LOOKED_AT = 60  # Pieces from which a pointer takes its words.


class Destination(NamedTuple):
    home: Home
    pieces: dict[Section, list[Piece]]  # Those that leave the hub.
    bullets: list[Bullet]  # Those that leave a short line behind.
    is_index: bool


class Destinations:
    def __init__(
        self,
        hub: Outline,
        sections: Mapping[Section, list[Piece]],
        order: Order,
        new_files: Callable[[], Callable[[str], str]],
        title_of: Callable[[Bullet], str],
    ) -> None:
        self._title_of = title_of
        self._hub, self._sections, self._order, self._new_files = hub, sections, order, new_files
        self._size, self._label = cache(self._size_of), cache(self._label_of)
        self._subject = cache(lambda section: title_from(section.title))

    def choose(self, moved: frozenset[Piece], bullets: Iterable[Bullet]) -> list[Destination]:
        leaving = {s: [p for p in found if p in moved] for s, found in self._sections.items()}
        shortened: dict[Section, list[Bullet]] = {section: [] for section in leaving}
        for bullet in bullets:
            shortened[self._hub.section_at(bullet.start)].append(bullet)
        lines = {
            s: [p.lines for p in leaving[s]] + [b.lines for b in shortened[s]] for s in leaving
        }
        sizes = {section: sum(map(self._size, found)) for section, found in lines.items() if found}
        new_file, chosen = self._new_files(), []
        for group in self._groups(sizes, {s for s in sizes if leaving[s]}):
            parts = self._parts([(s, piece) for s in group for piece in leaving[s]])
            for number, part in enumerate(parts, 1):
                own = [b for s in group for b in shortened[s]] if number == len(parts) else []
                pieces = [piece for found in part.values() for piece in found]
                is_index = sum(map(self._order.is_linked, pieces)) * 2 > len(pieces)
                stem, title = self._names(group, pieces, own, is_index=is_index)
                if len(own) == 1 and not pieces and (named := self._title_of(own[0])):
                    stem = title = named
                if len(parts) > 1 and not stem.startswith("journal"):
                    stem, title = f"{stem} {number}", f"{title}, part {number}"
                chosen.append(Destination(Home(new_file(slug(stem)), title), part, own, is_index))
        return chosen

    def _groups(self, sizes: dict[Section, int], moving: set[Section]) -> list[list[Section]]:
        """The sections that share each file."""
        diary = [section for section in sizes if section in self._order.diary]
        others = [section for section in sizes if section not in self._order.diary]
        large = (s for s in others if s in moving and sizes[s] >= _OWN_FILE_BYTES)
        own = sorted(large, key=lambda section: -sizes[section])[:_MOST_OWN_FILES]
        rest = [section for section in others if section not in own]
        return [group for group in (*([each] for each in own), diary, rest) if group]

    def _size_of(self, lines: range) -> int:
        return len(self._hub.document.source(self._hub.document.span_of(lines)).encode())

    def _parts(self, leaving: list[tuple[Section, Piece]]) -> list[dict[Section, list[Piece]]]:
        total = sum(self._size(piece.lines) for _, piece in leaving)
        count = min(total // _PART_BYTES + 1, _MOST_PARTS)
        parts: list[dict[Section, list[Piece]]] = [{} for _ in range(count)]
        before = 0
        for section, piece in leaving:
            parts[before * count // total].setdefault(section, []).append(piece)
            before += self._size(piece.lines)
        return [part for part in parts if part] or [{}]

    def _names(
        self, group: list[Section], pieces: list[Piece], own: list[Bullet], *, is_index: bool
    ) -> tuple[str, str]:
        """The stem of a file's name, and its title."""
        if group[0] in self._order.diary:
            days = sorted(self._order.diary[section] for section in group)
            return f"journal {days[0]} to {days[-1]}", "Journal"
        if len(group) > 1:
            return SHARED_TITLE, SHARED_TITLE
        subject = self._subject(group[0])
        if period := self._period(pieces):
            return f"journal {period}", f"{subject}: log" if subject else "Journal"
        whole = len(pieces) == len(self._sections[group[0]])
        if is_index:
            title = f"More: {subject}" if subject and not whole else subject or "More topics"
            return f"index {subject or 'more topics'}", title
        if not subject or whole:
            return subject or SHARED_TITLE, subject or SHARED_TITLE
        if own:
            return f"{subject} details", f"{subject} details"
        return f"{subject} continued", f"{subject}, continued"

    def _period(self, pieces: list[Piece]) -> str:
        """The days that they all cover, if most of those that move are lines of a log."""
        news = (piece for piece in pieces if self._order.ranks[piece] <= Rank.RECENT)
        days = sorted(filter(None, map(self._order.day_named, news)))
        if len(days) * 2 <= len(pieces):
            return ""
        return f"{days[0]} to {days[-1]}" if days[0] != days[-1] else str(days[0])

    def when_to_read(self, destination: Destination, sections: list[Section], room: int) -> str:
        """For what these sections put in the file. It names only whole things."""
        pieces = [piece for each in sections for piece in destination.pieces.get(each, ())]
        if period := self._period(pieces):
            return f"read when you need the history of {period}"
        if len(sections) == 1 and pieces and sections[0] in self._order.passing:
            return "read when you need to know what was done earlier, and why"
        some = pieces[:_LOOKED_AT]
        titles = map(self._subject, sections) if len(sections) > 1 else self._subheadings(some)
        if subjects := _listed(titles, room - len("read when working on ")):
            return f"read when working on {subjects}"
        labels = [f"“{label}”" for label in map(self._label, some) if label]
        if len(labels) * 2 > len(some) and (named := _listed(labels, room - len("read for "))):
            return f"read for {named}"
        return _NO_ROOM + ("section" if sections[0].level else "file")

    def description(self, destination: Destination) -> str:
        sections = [
            *destination.pieces,
            *(self._hub.section_at(b.start) for b in destination.bullets),
        ]
        count = len(destination.bullets) + sum(map(len, destination.pieces.values()))
        cue = self.when_to_read(destination, list(dict.fromkeys(sections)), 110)
        if cue.startswith(_NO_ROOM):  # In the topic's own description, “here” would be the topic.
            title = self._subject(sections[0])
            cue = f"read them as part of its section “{title}”" if title else "read them with it"
        return f"{counted(count, 'entry', 'entries')} from the hub; {cue}"

    def _subheadings(self, pieces: list[Piece]) -> list[str]:
        document = self._hub.document
        above = dict.fromkeys(map(document.leaf_on, (i for p in pieces for i in p.context)))
        headings = [leaf for leaf in above if leaf and leaf.type is BlockType.HEADING]
        return [title_from(document.heading_text(h)) for h in headings] if headings[1:] else []

    def _label_of(self, piece: Piece) -> str:
        """The link or the bold words with which it opens."""
        text = without_marker(self._hub.lines[piece.start][:600])
        label = opening_words(text) if text.startswith("[") and "](" in text else bold_opening(text)
        return inert(title_from(label))


def _listed(names: Iterable[str], room: int) -> str:
    """As many whole names as fit. It says so if there are more."""
    chosen, every = list[str](), list(dict.fromkeys(filter(None, names)))
    for name in every:
        if len(", ".join([*chosen, name, "and more"])) <= room:
            chosen.append(name)
    chosen += ["more"] * (0 < len(chosen) < len(every))
    return " and ".join(filter(None, (", ".join(chosen[:-1]), *chosen[-1:])))
