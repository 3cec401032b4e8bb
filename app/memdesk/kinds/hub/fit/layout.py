"""Lays a hub out again, given the pieces that leave it, and writes the files that take them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.fit.order import is_log_line
from memdesk.kinds.hub.fit.pieces import Piece, excerpt, pieces
from memdesk.kinds.hub.fit.shorten import Shortener, breaks_rule, shorten_bullets
from memdesk.kinds.hub.hub_lines import hub_line
from memdesk.kinds.hub.outline import (
    HUB,
    Lifetime,
    Section,
    lifetime,
    loaded_hub,
    outline,
    would_nest,
)
from memdesk.kinds.hub.topics import topic_text
from memdesk.markdown.edits import Effect, TextEdit
from memdesk.markdown.inline import opening_words, plain, without_marker
from memdesk.markdown.nodes import BlockType
from memdesk.text.dates import first_date
from memdesk.text.encoding import decode
from memdesk.text.names import FreeNames, counted, shorten, slug
from memdesk.text.secrets import redact

_PART_BYTES = 20_000  # A file that an agent can open without filling its context.
_MOST_PARTS = 8
_MOST_EMPTIED_SECTIONS = 10  # Past this, one index lists them instead of a heading each.
_SMALL_SECTION = 200  # Characters.
_UNQUOTED = {BlockType.CODE: "a listing", BlockType.COMMENT: "a comment"}
_FAR_TOO_FULL = 1000.0  # Percent.


class Overflow(NamedTuple):
    file: str
    title: str
    summary: str
    section: Section
    pieces: list[Piece]


class Layout:
    def __init__(self, draft: Draft, width: int) -> None:
        self.draft, self._width = draft, width
        self.hub = hub = outline(draft.text(HUB))
        self._document = document = hub.document
        self.pieces = {section: list(pieces(hub, section)) for section in hub.sections}
        self.section_of = {p: section for section, found in self.pieces.items() for p in found}
        self._owned = {i for piece in self.section_of for i in (*piece.context, *piece.lines)}
        self._offending = {b.start: b for b in hub.bullets if breaks_rule(b, draft.policy)}
        self._estimate = cache(Shortener(draft, hub, width).estimate)
        self._label, self._opening = cache(self._label_of), cache(self._opening_of)
        self._order, self._taken = self._durable_first(), draft.taken
        self._sizes = {
            p: len(document.source(document.span_of(p.lines)).encode()) for p in self.section_of
        }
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
        return self._order != self.hub.sections

    def _durable_first(self) -> list[Section]:
        sections = self.hub.sections
        lives = [lifetime(section.title, self.draft.policy) for section in sections]
        first = lives.index(Lifetime.PERISHABLE) if Lifetime.PERISHABLE in lives else len(lives)
        if Lifetime.DURABLE not in lives[first:]:
            return sections
        order = sorted(sections, key=lambda s: lives[sections.index(s)] is Lifetime.PERISHABLE)
        return sections if would_nest(order) else order

    def percent_used(self, moved: list[Piece], more: str = "") -> float:
        """Of the tightest budget, for the hub as `write` would leave it with `more` at its end."""
        policy, staying = self.draft.policy, len(self.section_of) - len(moved)
        if staying > policy.host_lines * 4:
            return _FAR_TOO_FULL
        like = decode(self.draft.files[HUB])
        text = self._render(moved, self._overflows(moved), estimating=True) + more
        budgets = loaded_hub(like.mark + text.encode(like.codec, errors="replace"), policy).budgets
        return max(budget.used * 100 / budget.limit for budget in budgets)

    def write(self, moved: list[Piece], *, shorten: bool) -> int:
        """Write the hub and its new files to the draft, and count the bullets shortened."""
        draft, overflows = self.draft, self._overflows(moved)
        shared = _sharing_files(self._pooled(moved, overflows), self._body)
        overflows = [each._replace(file=shared.get(each.file, each.file)) for each in overflows]
        by_file: dict[str, list[Overflow]] = {}
        for overflow in overflows:
            by_file.setdefault(overflow.file, []).append(overflow)
        for group in by_file.values():
            self._write_file(group)
        if pooled := self._pooled(moved, overflows):
            lines, file = "\n".join(map(self._pointer, pooled)), self._index_file(overflows)
            draft.create(
                file,
                topic_text(file, "Sections that were moved out of the hub", "reference", lines),
            )
        text = self._render(moved, overflows, estimating=False)
        draft.edit(HUB, [TextEdit(0, len(self._document.text), text, Effect.MOVE)])
        hub = outline(draft.text(HUB))
        offending = [b for b in hub.bullets if shorten and breaks_rule(b, draft.policy)]
        shorten_bullets(draft, hub, offending, self._width)
        return len(offending)

    def _render(self, moved: list[Piece], overflows: list[Overflow], *, estimating: bool) -> str:
        newline, gone = self._document.newline, set(moved)
        pooled = self._pooled(moved, overflows)
        emptied, pointers = {each.section for each in pooled}, dict[Section, list[str]]()
        for overflow in overflows:
            if overflow.section not in emptied:
                pointers.setdefault(overflow.section, []).append(self._pointer(overflow) + newline)
        staying = {s: [p for p in found if p not in gone] for s, found in self.pieces.items()}
        left = {i for found in staying.values() for p in found for i in (*p.context, *p.lines)}
        in_use = [
            block
            for index, needed in self._needs.items()
            if index in left
            or (index not in self._owned and self.hub.section_at(index) not in emptied)
            for block in needed
        ]
        dropped = self._owned | self._supporting - {i for block in in_use for i in block.lines}
        texts: list[str] = []
        for section in (each for each in self._order if each not in emptied):
            indexes = excerpt(
                self.hub, range(section.start, section.end), staying[section], dropped
            )
            text = "".join(self._lines(indexes, estimating=estimating))
            if (own := pointers.get(section, [])) or self.reorders or pooled:
                text = self._closed(text, indexes).rstrip() + (newline if text.strip() else "")
                last = next(
                    (i for i in reversed(indexes) if i is not None and self.hub.lines[i].strip()),
                    None,
                )
                joins = last is None or self._document.item_on(last) or last < section.body
                text += (
                    newline * bool(own and not joins) + "".join(own) + newline * bool(text or own)
                )
            texts.append(text)
        if pooled:
            titles = ", ".join(dict.fromkeys(overflow.section.title for overflow in pooled))
            line = hub_line("More topics", self._index_file(overflows), redact(titles), self._limit)
            homeless = {b: None for b in in_use if self.hub.section_at(b.lines.start) in emptied}
            ending = [
                "#" * pooled[0].section.level + " More",
                line,
                "",
                *map(self._document.source, homeless),
            ]
            texts.append(newline.join(ending))
        whole = "".join(texts)
        if moved or self.reorders:
            return whole.rstrip() + newline
        return whole if self._document.text.endswith("\n") else whole.removesuffix(newline)

    def _closed(self, text: str, indexes: list[int | None]) -> str:
        """An unclosed fence would swallow whatever is put after it."""
        document, fence = self._document, self._document.unclosed_fence
        if fence and document.blocks[-1].lines.start in indexes:
            return text.rstrip() + document.newline + fence + document.newline
        return text

    def _lines(self, indexes: list[int | None], *, estimating: bool) -> Iterator[str]:
        skip_to, newline = 0, self._document.newline
        for index in indexes:
            if index is None:
                yield newline
            elif estimating and index in self._offending and index >= skip_to:
                skip_to = self._offending[index].end
                yield self._estimate(self._offending[index]).replace("\n", newline) + newline
            elif index >= skip_to:
                line = self.hub.lines[index]
                yield line if line.endswith("\n") else line + newline

    @property
    def _limit(self) -> int:
        return min(160, self.draft.policy.bullet_codepoints)

    def _pointer(self, overflow: Overflow) -> str:
        return hub_line(overflow.title, overflow.file, overflow.summary, self._limit)

    def _pooled(self, moved: list[Piece], overflows: list[Overflow]) -> list[Overflow]:
        gone = set(moved)
        emptied = [
            o for o in overflows if o.section.level and gone.issuperset(self.pieces[o.section])
        ]
        return emptied if len(emptied) > _MOST_EMPTIED_SECTIONS else []

    def _index_file(self, overflows: list[Overflow]) -> str:
        return FreeNames(self._taken.union(o.file for o in overflows)).new("index-more-topics")

    def _overflows(self, moved: list[Piece]) -> list[Overflow]:
        gone, names, overflows = set(moved), FreeNames(self._taken), []
        for section, everything in self.pieces.items():
            leaving = [piece for piece in everything if piece in gone]
            parts = self._parts(leaving) if leaving else []
            for number, part in enumerate(parts, 1):
                stem, title = self._names(section, part, whole=len(leaving) == len(everything))
                if len(parts) > 1 and not title[-1].isdigit():
                    stem, title = f"{stem}-{number}", f"{title}, part {number}"
                file = names.new(stem)
                labels = "; ".join(self._subjects(part))
                summary = f"{counted(len(part), 'entry', 'entries')}: {labels}"
                overflows.append(Overflow(file, title, redact(summary), section, part))
        return overflows

    def _parts(self, leaving: list[Piece]) -> list[list[Piece]]:
        sizes = [self._sizes[piece] for piece in leaving]
        total = sum(sizes)
        count = min(total // _PART_BYTES + 1, _MOST_PARTS)
        parts: list[list[Piece]] = [[] for _ in range(count)]
        before = 0
        for piece, size in zip(leaving, sizes, strict=True):
            parts[before * count // total].append(piece)
            before += size
        return [part for part in parts if part]

    def _names(self, section: Section, part: list[Piece], *, whole: bool) -> tuple[str, str]:
        openings = [self._opening(piece) for piece in part]
        subject = shorten(redact(plain(section.title[:300])), 50)
        days = sorted(day for day, _ in openings if day)
        if len(days) * 2 > len(part):
            span = f"{days[0]} to {days[-1]}" if days[0] != days[-1] else str(days[0])
            return slug(f"journal {span}"), f"{subject or 'Journal'}, {span}"
        if sum(linked for _, linked in openings) * 2 > len(part):
            title = f"More: {subject}" if subject and not whole else subject or "More topics"
            return slug(f"index {subject or 'more topics'}"), title
        if whole and subject:
            return slug(subject), subject
        return slug(f"{subject or 'hub notes'} continued"), f"{subject or 'Hub notes'}, continued"

    def _opening_of(self, piece: Piece) -> tuple[date | None, bool]:
        """The day on which its first line was logged, and whether that line has a link."""
        text, line = (
            without_marker(self.hub.lines[piece.start][:600]),
            range(piece.start, piece.start + 1),
        )
        linked = bool(self._document.links_in(self._document.span_of(line)))
        return first_date(text) if is_log_line(text) else None, linked

    def _subjects(self, part: list[Piece]) -> list[str]:
        """Its subheadings if it has several, and else how its first entries begin."""
        document = self._document
        above = dict.fromkeys(
            map(document.leaf_on, dict.fromkeys(i for p in part[:200] for i in p.context))
        )
        headings = [leaf for leaf in above if leaf and leaf.type is BlockType.HEADING][:8]
        if len(headings) > 1:
            return [shorten(plain(document.heading_text(each)[:600]), 40) for each in headings]
        return list(dict.fromkeys(filter(None, map(self._label, part[:6]))))

    def _label_of(self, piece: Piece) -> str:
        leaf = self._document.leaf_on(piece.start)  # A link may wrap.
        end = min(leaf.lines.stop if leaf else piece.start + 1, piece.lines.stop, piece.start + 3)
        words = opening_words("".join(self.hub.lines[piece.start : end])).partition("|")[0]
        return _UNQUOTED.get(piece.type) or shorten(words, 40)

    def _body(self, overflow: Overflow) -> str:
        section, document = overflow.section, self._document
        lines = range(section.start, section.end)
        # The opening's title, frontmatter and spare definitions stay in the hub.
        dropped = {i for i in lines if i >= section.body and self.hub.lines[i].strip()}
        indexes = excerpt(self.hub, lines, overflow.pieces, dropped)
        body = self._closed("".join(self._lines(indexes, estimating=False)), indexes)
        needed = {b: None for i in indexes if i is not None for b in self._needs.get(i, ())}
        missing = [block for block in needed if block.lines.start not in indexes]
        supporting = "\n".join(
            document.source(b) + "\n" * (b.type is BlockType.FOOTNOTE) for b in missing
        )
        heading = "" if section.level else f"# {overflow.title}"
        parts = (heading, body.strip("\r\n").rstrip(), supporting.rstrip())
        return "\n\n".join(filter(None, parts)).replace("\r\n", "\n")

    def _write_file(self, overflows: list[Overflow]) -> None:
        first, titles = overflows[0], ", ".join(each.title for each in overflows)
        description = shorten(titles if len(overflows) > 1 else f"{titles}: {first.summary}", 150)
        kind = "reference" if first.file.startswith("index-") else "project"
        body = "\n\n".join(map(self._body, overflows))
        self.draft.create(first.file, topic_text(first.file, description, kind, body))


def _sharing_files(pooled: list[Overflow], body_of: Callable[[Overflow], str]) -> dict[str, str]:
    """Small neighbouring sections go into the first one's file, and not into one each."""
    files, shared, room = {}, "", 0
    for overflow in pooled:
        size = len(body_of(overflow))
        if size > room or size > _SMALL_SECTION:
            shared, room = overflow.file, 10 * _SMALL_SECTION if size <= _SMALL_SECTION else 0
        files[overflow.file], room = shared, room - size
    return files
