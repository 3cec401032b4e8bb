"""Describes a fit part by part, and applies what a curator has chosen for each part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from memdesk.errors import Stale
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.fit.layout import ArrangedHub, Arrangement, Layout, Pointer
from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.fit.shorten import words_of
from memdesk.kinds.hub.outline import Section
from memdesk.model.fitting import Fate, FitChoice, HubPart, Role
from memdesk.text.lines import digest


class PartKeys:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._document = layout, layout.hub.document
        self._keys: dict[Section | Piece, str] = {}
        seen: Counter[str] = Counter()
        for section, pieces in layout.pieces.items():
            for part in list[Section | Piece]([section, *pieces]):
                text = f"{section.title}\n{self._source(part)}"
                seen[text] += 1
                self._keys[part] = f"{digest(text)}-{seen[text]}"

    def _source(self, part: Section | Piece) -> str:
        lines = part.lines if isinstance(part, Piece) else range(part.start, part.body)
        return self._document.source(self._document.span_of(lines))

    def _pointer_key(self, pointer: Pointer) -> str:
        section, position = pointer.place
        return f"{self._keys[section]}:{position}"

    def overruled(self, suggested: Iterable[Piece], choices: Iterable[FitChoice]) -> Arrangement:
        """Nothing else moves to make up for a choice, so the curator sees what each one costs."""
        by_key = {key: part for part, key in self._keys.items()}
        moved, whole = set(suggested), set[Piece]()
        wording: dict[int | tuple[Section, int], str] = {}
        for choice in choices:
            key, _, position = choice.key.partition(":")
            if (part := by_key.get(key)) is None:
                raise Stale(f"{HUB} has changed where you made a choice.", "Start the fit again.")
            if isinstance(part, Piece):
                (moved.add if choice.fate is Fate.MOVES else moved.discard)(part)
                whole.update([part] if choice.fate is Fate.STAYS else [])
            if choice.fate is Fate.SHORTENED and choice.wording.strip():
                place = (part, int(position)) if isinstance(part, Section) and position else None
                wording[place or part.start] = choice.wording
        return Arrangement(frozenset(moved), frozenset(whole), wording)

    def described(self, page: ArrangedHub, arrangement: Arrangement) -> Iterator[HubPart]:
        numbers: dict[int | Pointer, range] = {}
        number = 1
        for row in page.rows:
            if row.origin is not None:
                numbers[row.origin] = range(number, number + row.text.rstrip().count("\n") + 1)
            number += row.text.count("\n")
        pointers = [each for each in numbers if isinstance(each, Pointer)]
        leading = {piece: pointer for pointer in pointers for piece in pointer.pieces}
        for section, pieces in self._layout.pieces.items():
            key = self._keys[section]
            if section.level:
                shown = tuple(
                    n for i in range(section.start, section.body) for n in numbers.get(i, ())
                )
                title = arrangement.wording.get(section.start, section.title) if shown else None
                fate = Fate.STAYS if shown else Fate.MOVES
                yield HubPart(
                    key, Role.HEADING, key, fate, self._source(section), shown, wording=title
                )
            for piece in pieces:
                shown = tuple(n for index in piece.lines for n in numbers.get(index, ()))
                yield self._entry(page, piece, shown, leading.get(piece), arrangement)
        for pointer in pointers:
            key, under = self._pointer_key(pointer), self._keys[pointer.place[0]]
            shown, file = tuple(numbers[pointer]), pointer.home.file
            yield HubPart(key, Role.POINTER, under, Fate.STAYS, "", shown, file, "", pointer.words)

    def _entry(
        self,
        page: ArrangedHub,
        piece: Piece,
        shown: tuple[int, ...],
        pointer: Pointer | None,
        arrangement: Arrangement,
    ) -> HubPart:
        layout, source = self._layout, self._source(piece)
        section = self._keys[layout.section_of[piece]]
        part = HubPart(self._keys[piece], Role.ENTRY, section, Fate.STAYS, source, shown)
        bullets = [layout.bullet_on[index] for index in piece.lines if index in layout.bullet_on]
        if bullets and (first := bullets[0]).start == piece.start:
            wording = arrangement.wording.get(first.start) or words_of(layout.hub, first)
            part = part._replace(wording=wording)
        if pointer:
            key = self._pointer_key(pointer)
            return part._replace(fate=Fate.MOVES, lines=(), file=pointer.home.file, pointer=key)
        if any(bullet in page.short_lines for bullet in bullets):
            file = next((page.homes[each].file for each in bullets if each in page.homes), "")
            return part._replace(fate=Fate.SHORTENED, file=file)
        return part
