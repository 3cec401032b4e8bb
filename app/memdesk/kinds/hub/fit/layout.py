"""Lays a hub out again, given the blocks that leave it, and writes the files that take them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.checks import is_log_line
from memdesk.kinds.hub.fit.pieces import DEFINITION, Piece, excerpt, pieces
from memdesk.kinds.hub.listing import hub_line
from memdesk.kinds.hub.outline import HUB, Lifetime, Section, lifetime, outline
from memdesk.kinds.hub.shorten import breaks_rule, move_to_topic, short_form
from memdesk.kinds.hub.topics import topic_text
from memdesk.markdown.links import link_spans, plain
from memdesk.markdown.references import labels_in
from memdesk.markdown.roles import MARKER, Bullet, Role, heading_title, open_fence
from memdesk.text.dates import first_date
from memdesk.text.encoding import decode
from memdesk.text.lines import newline_of
from memdesk.text.names import counted, shorten, slug, unused_file
from memdesk.text.secrets import redact

_PART_BYTES = 20_000  # A file that an agent can open without filling its context.
_MOST_PARTS = 8
_MOST_EMPTIED_SECTIONS = 10  # Past this, one index lists them instead of a heading each.
_SMALL_SECTION = 200  # Characters.
_UNQUOTED = {Role.CODE: "a listing", Role.COMMENT: "a comment"}
_NAME_SLACK = "-000"  # Room for a number, should the name of a new topic be taken.


class Overflow(NamedTuple):
    file: str
    title: str
    summary: str
    section: Section
    pieces: list[Piece]


class Layout:
    def __init__(self, draft: Draft, width: int) -> None:
        self.draft, self._width = draft, width
        self._text = draft.text(HUB)
        self.hub = hub = outline(self._text)
        self._pieces = {section: list(pieces(hub, section)) for section in hub.sections}
        self.section_of = {b: section for section, found in self._pieces.items() for b in found}
        self._offending = {b.start: b for b in hub.bullets if breaks_rule(b, draft.policy)}
        self._estimates: dict[Bullet, str] = {}
        self._labels: dict[Piece, str] = {}
        self._order = self._durable_first()
        self._taken = draft.taken
        # Each definition's line, with its label, and the labels that each block uses.
        self._definitions = {
            index: match[1].casefold()
            for index, line in enumerate(hub.lines)
            if hub.roles[index] is Role.TEXT and (match := DEFINITION.match(line))
        }
        self._uses = {
            piece: labels_in("".join(hub.lines[i] for i in (*piece.context, *piece.span)))
            for piece in (self.section_of if self._definitions else ())
        }

    @property
    def reorders(self) -> bool:
        return self._order != self.hub.sections

    def _durable_first(self) -> list[Section]:
        sections = self.hub.sections
        lives = [lifetime(section.title, self.draft.policy) for section in sections]
        first = lives.index(Lifetime.PERISHABLE) if Lifetime.PERISHABLE in lives else len(lives)
        if Lifetime.DURABLE not in lives[first:]:
            return sections
        return sorted(sections, key=lambda s: lives[sections.index(s)] is Lifetime.PERISHABLE)

    def estimate(self, moved: list[Piece], more: str = "") -> bytes:
        """The hub as `write` would leave it, or a few bytes longer, with `more` at its end."""

        def short(bullet: Bullet) -> str:
            if bullet not in self._estimates:
                file, line = short_form(self.draft, self.hub, bullet, self._width)
                self._estimates[bullet] = line + (
                    _NAME_SLACK if file not in self.draft.files else ""
                )
            return self._estimates[bullet]

        like = decode(self.draft.files[HUB])
        text = self._render(moved, self._overflows(moved), short) + more
        return like.mark + text.encode(like.codec, errors="replace")

    def write(self, moved: list[Piece], *, shorten: bool) -> int:
        """Write the hub and its new files to the draft, and count the bullets shortened."""
        overflows = self._overflows(moved)
        shared = _sharing_files(self._pooled(moved, overflows), self._body)
        overflows = [each._replace(file=shared.get(each.file, each.file)) for each in overflows]
        for file in dict.fromkeys(each.file for each in overflows):
            self._write_file([each for each in overflows if each.file == file])
        if pooled := self._pooled(moved, overflows):
            lines = "\n".join(self._pointer(overflow) for overflow in pooled)
            file = self._index_file(overflows)
            text = topic_text(file, "Sections that were moved out of the hub", "reference", lines)
            self.draft.write(file, text)
        shortened: list[Bullet] = []

        def short(bullet: Bullet) -> str:
            shortened.append(bullet)
            return move_to_topic(self.draft, self.hub, bullet, self._width)

        self.draft.write(HUB, self._render(moved, overflows, short if shorten else None))
        return len(shortened)

    def _render(
        self, moved: list[Piece], overflows: list[Overflow], short: Callable[[Bullet], str] | None
    ) -> str:
        newline, gone = newline_of(self._text), set(moved)
        pooled = self._pooled(moved, overflows)
        spent = self._spent_definitions(gone)
        pieces: list[str] = []
        for section in self._order:
            own = [overflow for overflow in overflows if overflow.section == section]
            if own and own[0] in pooled:
                continue
            staying = [piece for piece in self._pieces[section] if piece not in gone]
            indexes = excerpt(self.hub, section, staying, self._pieces[section])
            lines = self._lines([index for index in indexes if index not in spent], short)
            text = "".join(line if line.endswith("\n") else line + newline for line in lines)
            if own or self.reorders:
                text = _closed(text, newline).rstrip() + (newline if text.strip() else "")
                last = text.rstrip().rpartition("\n")[2]
                gap = bool(own and last and not MARKER.match(last) and not last.startswith("#"))
                pointers = "".join(self._pointer(overflow) + newline for overflow in own)
                text += (newline if gap else "") + pointers + (newline if text or own else "")
            pieces.append(text)
        if pooled:
            titles = ", ".join(dict.fromkeys(overflow.section.title for overflow in pooled))
            line = hub_line("More topics", self._index_file(overflows), redact(titles), self._limit)
            heading = "#" * pooled[0].section.level + " More"
            pieces = [
                _closed("".join(pieces), newline).rstrip(),
                newline * 2,
                heading,
                newline,
                line,
            ]
        whole = "".join(pieces)
        if moved or self.reorders:
            return whole.rstrip() + newline
        return whole if self._text.endswith("\n") else whole.removesuffix(newline)

    def _spent_definitions(self, gone: set[Piece]) -> set[int]:
        """The lines of definitions that only the leaving blocks use."""
        leaving = {label for piece in gone for label in self._uses.get(piece, ())}
        leaving -= {label for b, used in self._uses.items() if b not in gone for label in used}
        return {index for index, label in self._definitions.items() if label in leaving}

    def _lines(self, indexes: list[int], short: Callable[[Bullet], str] | None) -> Iterator[str]:
        skip_to = 0
        for index in indexes:
            if short and index in self._offending and index >= skip_to:
                skip_to = self._offending[index].end
                yield short(self._offending[index])
            elif index >= skip_to:
                yield self.hub.lines[index]

    @property
    def _limit(self) -> int:
        return min(160, self.draft.policy.bullet_codepoints)

    def _pointer(self, overflow: Overflow) -> str:
        return hub_line(overflow.title, overflow.file, overflow.summary, self._limit)

    def _pooled(self, moved: list[Piece], overflows: list[Overflow]) -> list[Overflow]:
        gone = set(moved)
        emptied = [
            o for o in overflows if o.section.level and gone.issuperset(self._pieces[o.section])
        ]
        return emptied if len(emptied) > _MOST_EMPTIED_SECTIONS else []

    def _index_file(self, overflows: list[Overflow]) -> str:
        return unused_file("index-more-topics", self._taken.union(o.file for o in overflows))

    def _overflows(self, moved: list[Piece]) -> list[Overflow]:
        gone, taken, overflows = set(moved), set(self._taken), []
        for section, everything in self._pieces.items():
            leaving = [piece for piece in everything if piece in gone]
            parts = self._parts(leaving) if leaving else []
            for number, part in enumerate(parts, 1):
                stem, title = self._names(section, part, whole=len(leaving) == len(everything))
                if len(parts) > 1 and not title[-1].isdigit():
                    stem, title = f"{stem}-{number}", f"{title}, part {number}"
                file = unused_file(stem, taken)
                taken.add(file)
                labels = "; ".join(self._subjects(part))
                summary = f"{counted(len(part), 'entry', 'entries')}: {labels}"
                overflows.append(Overflow(file, title, redact(summary), section, part))
        return overflows

    def _parts(self, leaving: list[Piece]) -> list[list[Piece]]:
        sizes = [
            sum(len(line.encode()) for line in self.hub.lines[b.start : b.end]) for b in leaving
        ]
        count = min(sum(sizes) // _PART_BYTES + 1, _MOST_PARTS)
        parts: list[list[Piece]] = [[] for _ in range(count)]
        before = 0
        for piece, size in zip(leaving, sizes, strict=True):
            parts[before * count // sum(sizes)].append(piece)
            before += size
        return [part for part in parts if part]

    def _names(self, section: Section, part: list[Piece], *, whole: bool) -> tuple[str, str]:
        firsts = [self.hub.lines[piece.start].lstrip("-*+| \t")[:600] for piece in part]
        subject = shorten(redact(plain(section.title[:300])), 50)
        days = sorted(filter(None, (first_date(line) for line in firsts if is_log_line(line))))
        if len(days) * 2 > len(part):
            span = f"{days[0]} to {days[-1]}" if days[0] != days[-1] else str(days[0])
            return slug(f"journal {span}"), f"{subject or 'Journal'}, {span}"
        if sum("](" in line for line in firsts) * 2 > len(part):
            title = f"More: {subject}" if subject and not whole else subject or "More topics"
            return slug(f"index {subject or 'more topics'}"), title
        if whole and subject:
            return slug(subject), subject
        return slug(f"{subject or 'hub notes'} continued"), f"{subject or 'Hub notes'}, continued"

    def _subjects(self, part: list[Piece]) -> list[str]:
        """Its subheadings if it has several, and else how its first entries begin."""
        above = dict.fromkeys(index for piece in part for index in piece.context)
        headings = [self.hub.lines[i] for i in above if self.hub.roles[i] is Role.HEADING][:8]
        if len(headings) > 1:
            return [shorten(plain(heading_title(line[:600])), 40) for line in headings]
        return list(dict.fromkeys(filter(None, map(self._label, part[:6]))))

    def _label(self, piece: Piece) -> str:
        if piece not in self._labels:
            line = self.hub.lines[piece.start][:600].strip("|\r\n ")
            line = line[marker.end() :] if (marker := MARKER.match(line)) else line
            spans = link_spans(line)
            words = spans[0].text if spans and spans[0].start < 3 else line.partition("|")[0]
            self._labels[piece] = _UNQUOTED.get(piece.role) or shorten(plain(words), 40)
        return self._labels[piece]

    def _body(self, overflow: Overflow) -> str:
        section, hub = overflow.section, self.hub
        indexes = excerpt(hub, section, overflow.pieces, self._pieces[section])
        own = {index for piece in overflow.pieces for index in piece.span}
        opening = {
            i
            for i in indexes
            if not section.level and hub.roles[i] in (Role.FRONTMATTER, Role.HEADING)
        }
        wanted = (i for i in indexes if i in own or not (i in opening or i in self._definitions))
        body = "\n".join(hub.lines[i].rstrip("\r\n") for i in wanted).strip("\n")
        labels = labels_in(body)
        used = [hub.lines[i].strip() for i, label in self._definitions.items() if label in labels]
        heading = "" if section.level else f"# {overflow.title}"
        return "\n\n".join(
            filter(None, (heading, _closed(body + "\n", "\n").rstrip(), "\n".join(used)))
        )

    def _write_file(self, overflows: list[Overflow]) -> None:
        first, titles = overflows[0], ", ".join(each.title for each in overflows)
        description = shorten(titles if len(overflows) > 1 else f"{titles}: {first.summary}", 150)
        kind = "reference" if first.file.startswith("index-") else "project"
        body = "\n\n".join(map(self._body, overflows))
        self.draft.write(first.file, topic_text(first.file, description, kind, body))


def _sharing_files(pooled: list[Overflow], body_of: Callable[[Overflow], str]) -> dict[str, str]:
    """Small neighbouring sections go into the first one's file, and not into one each."""
    files, shared, room = {}, "", 0
    for overflow in pooled:
        size = len(body_of(overflow))
        if size > room or size > _SMALL_SECTION:
            shared, room = overflow.file, 10 * _SMALL_SECTION if size <= _SMALL_SECTION else 0
        files[overflow.file], room = shared, room - size
    return files


def _closed(text: str, newline: str) -> str:
    """An unclosed fence would swallow whatever is put after it."""
    fence = open_fence(text) if "```" in text or "~~~" in text else ""
    return text + fence + newline if fence else text
