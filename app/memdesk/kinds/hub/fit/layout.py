"""Lays a hub out again, given what leaves it, and writes the files that take that."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.hosts.memory import HUB, Cut
from memdesk.hosts.registry import memory_of
from memdesk.kinds.hub.fit.destinations import Destination, Destinations
from memdesk.kinds.hub.fit.order import Order
from memdesk.kinds.hub.fit.pieces import Piece, excerpt, pieces
from memdesk.kinds.hub.fit.proof import host_limits_passed
from memdesk.kinds.hub.fit.shorten import Home, Shortener, new_files, outermost, too_long
from memdesk.kinds.hub.outline import (
    Lifetime,
    Section,
    lifetime,
    loaded_hub,
    outline,
    safe_direction,
    would_nest,
)
from memdesk.kinds.hub.topics import topic_text
from memdesk.markdown import edits
from memdesk.markdown.bullets import Bullet
from memdesk.markdown.document import parse
from memdesk.markdown.edits import Effect, TextEdit
from memdesk.markdown.excerpt import rebased
from memdesk.markdown.inline import inert
from memdesk.markdown.nodes import BlockType
from memdesk.model.budgets import Budget
from memdesk.text.encoding import decode
from memdesk.text.names import counted, one_line

_MOST_EMPTIED_SECTIONS = 6  # Past this, they lose their headings and share the lines at the end.
_POINTER_WIDTH = 200


class Arrangement(NamedTuple):
    moved: frozenset[Piece] = frozenset()
    whole: frozenset[Piece] = frozenset()  # These stay as they are, even if too long.
    # A curator's words: for a bullet or a heading by its line's index, and for a pointer by its
    # section and its place among that section's pointers.
    wording: Mapping[int | tuple[Section, int], str] = {}


class Pointer(NamedTuple):
    place: tuple[Section, int]
    home: Home
    pieces: tuple[Piece, ...]
    words: str

    @property
    def line(self) -> str:
        return (
            f"- {self.home.link} — {self.words} ({counted(len(self.pieces), 'entry', 'entries')})"
        )


class HubRow(NamedTuple):
    text: str  # With its line ending. It may be several lines.
    origin: int | Pointer | None = None  # The index of its line in the old hub.


class ArrangedHub(NamedTuple):
    """The hub under one arrangement."""

    rows: list[HubRow]
    text: str
    destinations: list[Destination]
    short_lines: dict[Bullet, str]
    homes: dict[Bullet, Home]  # Of those bullets whose full text leaves.


class Layout:
    def __init__(self, draft: Draft, never_read: Collection[str] = ()) -> None:
        self.draft, self.memory = draft, memory_of(draft.store)
        self.hub = hub = outline(draft.text(HUB))
        self._document = document = hub.document
        self.pieces = {section: list(pieces(hub, section)) for section in hub.sections}
        self.section_of = {p: section for section, found in self.pieces.items() for p in found}
        self.piece_on = {index: piece for piece in self.section_of for index in piece.lines}
        self.order = Order(hub, self.pieces, draft.original, self.memory.cut, never_read)
        self._shortener = shortener = Shortener(draft, hub)
        self.bullet_on = {bullet.start: bullet for bullet in hub.bullets}
        self.too_long = too_long(draft, hub)
        self._joined, self._own_topic = cache(shortener.joined), cache(shortener.own_topic)
        self._long = [each for each in self.too_long if not self._joined(each)]
        self.to_reword = {self.piece_on.get(bullet.start) for bullet in self._long}
        self._destinations = Destinations(
            hub, self.pieces, self.order, partial(new_files, draft), shortener.title
        )
        self._owned = {i for piece in self.section_of for i in (*piece.context, *piece.lines)}
        self._sections = self._durable_where_safe()
        # The definitions and footnotes that each line needs.
        supported = document.definitions or document.footnotes
        self._needs = {
            index: needed
            for leaf in (document.leaves if supported else ())
            if not any(each.type is BlockType.FOOTNOTE for each in leaf.ancestors())
            for index in leaf.lines
            if (needed := document.needed_by(document.span_of(range(index, index + 1))))
        }
        self._supporting = {i for found in self._needs.values() for b in found for i in b.lines}

    @property
    def reorders(self) -> bool:
        return self._sections != self.hub.sections

    def _durable_where_safe(self) -> list[Section]:
        """At the end that the host cuts last. Only they move: the author's order has a meaning."""
        if not (step := safe_direction(self.draft.original, self.memory.cut)):
            return self.hub.sections
        opening, *sections = self.hub.sections
        lives = {each: lifetime(each.title, self.draft.policy) for each in sections[::step]}
        safe = list(takewhile(lambda section: lives[section] is not Lifetime.PERISHABLE, lives))
        exposed = sorted(list(lives)[len(safe) :], key=lambda s: lives[s] is not Lifetime.DURABLE)
        order = [opening, *[*safe, *exposed][::step]]
        return self.hub.sections if would_nest(order) else order

    def percent_used(self, moved: list[Piece], more: str = "", *, reworded: bool = False) -> float:
        """Of the tightest budget, for the hub without these pieces and with `more` at its end."""
        return max((b.share * 100 for b in self._budgets(moved, more, reworded)), default=0)

    def is_cut(self, moved: list[Piece]) -> bool:
        return bool(host_limits_passed(self._budgets(moved, "", reworded=False)))

    def _budgets(self, moved: list[Piece], more: str, reworded: bool) -> tuple[Budget, ...]:
        policy, staying = self.draft.policy, len(self.section_of) - len(moved)
        if self.memory.cut is Cut.END and staying > policy.host_lines * 4:  # Not worth laying out.
            return (Budget("lines", "", HUB, "lines", staying, policy.host_lines),)
        rows = self.page(Arrangement(frozenset(moved))).rows
        if reworded:  # As if each long bullet were one line of a usual length.
            inside = {index for bullet in self._long for index in bullet.lines}
            width = policy.bullet_codepoints // 2
            rows = [
                HubRow(row.text[:width].rstrip() + "\n") if row.origin in inside else row
                for row in rows
                if row.origin not in inside or row.origin in self.bullet_on
            ]
        like, text = decode(self.draft.files[HUB]), self._text(rows, bool(moved)) + more
        data = like.mark + text.encode(like.codec, errors="replace")
        return loaded_hub(self.draft.files | {HUB: data}, policy, self.memory)[0].budgets

    def page(self, arrangement: Arrangement, *, shorten: bool = True) -> ArrangedHub:
        moved, whole, wording = arrangement
        staying = {s: [p for p in found if p not in moved] for s, found in self.pieces.items()}
        left = {i for found in staying.values() for p in found for i in (*p.context, *p.lines)}
        reworded = {bullet for index, bullet in self.bullet_on.items() if index in wording}
        bullets = outermost(
            [
                bullet
                for bullet in sorted(
                    reworded.union(filter(self._joined, self.too_long if shorten else ()))
                )
                if (bullet.start in left or bullet.start not in self._owned)
                and self.piece_on.get(bullet.start) not in whole
            ]
        )
        lines = {each: self._joined(each) for each in bullets}
        topics = {each: self._own_topic(each) for each in lines if each in reworded}
        destinations = self._destinations.choose(moved, (b for b in topics if not topics[b]))
        homes = {bullet: home for bullet, home in topics.items() if home}
        homes |= {bullet: each.home for each in destinations for bullet in each.bullets}
        for bullet, home in homes.items():
            lines[bullet] = self._shortener.line(bullet, home, wording[bullet.start])
        rows = self._rows(arrangement, staying, left, destinations, lines)
        return ArrangedHub(rows, self._text(rows, bool(moved)), destinations, lines, homes)

    def _text(self, rows: list[HubRow], has_moves: bool) -> str:
        text, newline = "".join(row.text for row in rows), self._document.newline
        if has_moves or self.reorders:
            return text.rstrip() + newline
        return text if self._document.text.endswith("\n") else text.removesuffix(newline)

    def write(self, page: ArrangedHub, arrangement: Arrangement) -> None:
        draft, document = self.draft, self._document
        by_topic: dict[str, list[Bullet]] = {}
        for bullet, home in sorted(page.homes.items()):
            by_topic.setdefault(home.file, []).append(bullet)
        descriptions = {d.home.file: self._destinations.description(d) for d in page.destinations}
        for (file, title), moved, _, is_index in page.destinations:
            if body := "\n\n".join(self._body(s, found, title) for s, found in moved.items()):
                kind = "reference" if is_index else "project"
                body = rebased(parse(body), HUB, file)
                draft.create(file, topic_text(file, descriptions[file], kind, body))
        for file, bullets in by_topic.items():
            self._shortener.write_topic(file, bullets, descriptions.get(file, ""))
        # The first edit holds the others, which only declare what may read differently.
        retitled = (h for h in document.headings if h.lines.start in arrangement.wording)
        declared = (TextEdit(each.start, each.end, "", Effect.REWRITE) for each in retitled)
        draft.edit(HUB, [TextEdit(0, len(document.text), page.text, Effect.MOVE), *declared])

    def _rows(
        self,
        arrangement: Arrangement,
        staying: dict[Section, list[Piece]],
        left: set[int],
        destinations: list[Destination],
        short_lines: dict[Bullet, str],
    ) -> list[HubRow]:
        hub, newline = self.hub, self._document.newline
        emptied = [s for s, found in self.pieces.items() if s.level and found and not staying[s]]
        days = [section for section in emptied if section in self.order.diary]
        emptied = emptied if len(emptied) > _MOST_EMPTIED_SECTIONS else days * (len(days) > 1)
        pooled = set(emptied)
        in_use = [
            block
            for index, needed in self._needs.items()
            if index in left or (index not in self._owned and hub.section_at(index) not in pooled)
            for block in needed
        ]
        dropped = self._owned | self._supporting - {i for block in in_use for i in block.lines}
        replaced = self._replacements(arrangement, short_lines)
        pointers = self._pointers(arrangement, destinations, pooled)
        rows: list[HubRow] = []
        for section in (each for each in self._sections if each not in pooled):
            indexes = excerpt(hub, range(section.start, section.end), staying[section], dropped)
            own = list(self._lines(indexes, replaced))
            if (leading := pointers.get(section, [])) or self.reorders or pooled:
                own = self._ended(own, indexes)
                last = next((r.origin for r in reversed(own) if isinstance(r.origin, int)), None)
                joins = last is None or self._document.item_on(last) or last < section.body
                own += [HubRow(newline)] * bool(leading and not joins)
                own += [HubRow(each.line + newline, each) for each in leading]
                own += [HubRow(newline)] * bool(own)
            rows += own
        if pooled:
            homeless = {b: None for b in in_use if hub.section_at(b.lines.start) in pooled}
            rows.append(HubRow(f"{'#' * emptied[0].level} More{newline}"))
            rows += [HubRow(p.line + newline, p) for s in emptied for p in pointers.get(s, ())]
            rows += [HubRow(newline + self._document.source(block) + newline) for block in homeless]
        return rows

    def _replacements(
        self, arrangement: Arrangement, short_lines: dict[Bullet, str]
    ) -> dict[int, tuple[int, str]]:
        """By the index of a line: the end of the lines that new text replaces, and that text."""
        found = {
            b.start: (b.end, f"{line}\n" + "\n" * edits.needs_gap_after(self._document, b.lines))
            for b, line in short_lines.items()
        }
        for section in self.pieces:
            if section.level and (title := arrangement.wording.get(section.start)):
                found[section.start] = section.body, f"{'#' * section.level} {one_line(title)}\n"
        return found

    def _pointers(
        self, arrangement: Arrangement, destinations: list[Destination], pooled: set[Section]
    ) -> dict[Section, list[Pointer]]:
        """Sections that have lost their headings share one line for each file."""
        found: dict[Section, list[Pointer]] = {}
        width = min(_POINTER_WIDTH, self.draft.policy.bullet_codepoints)
        for each in destinations:
            together = [section for section in each.pieces if section in pooled]
            apart = ([section] for section in each.pieces if section not in pooled)
            for sections in filter(None, (together, *apart)):
                own = found.setdefault(sections[0], [])
                moved = tuple(piece for section in sections for piece in each.pieces[section])
                pointer = Pointer((sections[0], len(own)), each.home, moved, "")
                room = width - len(pointer.line)
                words = inert(arrangement.wording.get(pointer.place, ""))
                words = words or self._destinations.when_to_read(each, sections, room)
                fits = len(words) <= room or pointer.place in arrangement.wording
                own.append(pointer._replace(words=words if fits else "read for more"))
        return found

    def _ended(self, rows: list[HubRow], indexes: list[int | None]) -> list[HubRow]:
        """Without blank lines at the end, and with no open fence to swallow what comes next."""
        document, fence, rows = self._document, self._document.unclosed_fence, rows.copy()
        while rows and not rows[-1].text.strip():
            rows.pop()
        if rows:
            rows[-1] = rows[-1]._replace(text=rows[-1].text.rstrip() + document.newline)
        if fence and document.blocks[-1].lines.start in indexes:
            rows.append(HubRow(fence + document.newline))
        return rows

    def _lines(
        self, indexes: list[int | None], replaced: Mapping[int, tuple[int, str]]
    ) -> Iterator[HubRow]:
        skip_to, newline = 0, self._document.newline
        for index in indexes:
            if index is None:
                yield HubRow(newline)
            elif index in replaced and index >= skip_to:
                skip_to, text = replaced[index]
                yield HubRow(text.replace("\n", newline), index)
            elif index >= skip_to:
                line = self.hub.lines[index]
                yield HubRow(line if line.endswith("\n") else line + newline, index)

    def _body(self, section: Section, moved: list[Piece], title: str) -> str:
        document, lines = self._document, range(section.start, section.end)
        # The opening's title, frontmatter and spare definitions stay in the hub.
        dropped = {i for i in lines if i >= section.body and self.hub.lines[i].strip()}
        indexes = excerpt(self.hub, lines, moved, dropped)
        body = "".join(row.text for row in self._ended(list(self._lines(indexes, {})), indexes))
        needed = {b: None for i in indexes if i is not None for b in self._needs.get(i, ())}
        missing = [block for block in needed if block.lines.start not in indexes]
        supporting = "\n".join(
            document.source(b) + "\n" * (b.type is BlockType.FOOTNOTE) for b in missing
        )
        parts = ("" if section.level else f"# {title}", body.strip("\r\n"), supporting.rstrip())
        return "\n\n".join(filter(None, parts)).replace("\r\n", "\n")
