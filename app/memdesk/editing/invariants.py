"""Checks a set of edits by parsing the result again. No action can skip this.

A block that no edit targets must read the same, under the same headings and items, with the same
links. A moved block must arrive whole, and an added one must not be swallowed by its neighbours.
Code stays as it is, the frontmatter keeps its other values, and no link that worked is broken.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from memdesk.editing.draft import Edited
from memdesk.markdown import frontmatter
from memdesk.markdown.document import Document
from memdesk.markdown.edits import Effect, TextEdit
from memdesk.markdown.meaning import Content, Meaning, content_of, meanings, parts_of
from memdesk.markdown.nodes import Block, BlockType, Span
from memdesk.model.entries import Snapshot
from memdesk.text.encoding import text_of
from memdesk.text.merge import hunks

_DIVISIBLE = (BlockType.PARAGRAPH, BlockType.CODE, BlockType.HTML)


class _Moving(NamedTuple):
    place: str
    meaning: Meaning
    headings: tuple[str, ...]  # Those that must still be over it.


def faults(
    edited: Mapping[str, Sequence[Edited]], document_of: Callable[[str], Document]
) -> Iterator[str]:
    """Each is a clause that completes “This would …”, and quotes no memory text."""
    moving: list[_Moving] = []
    arrived: list[Meaning] = []
    relinked: set[Content] = set()
    for file, steps in edited.items():
        change = _FileChange(file, steps, document_of(file))
        yield from change.faults()
        moving += change.moving
        arrived += change.arrived
        relinked |= change.relinked
    yield from _not_arrived(moving, arrived, relinked)


class _FileChange:
    def __init__(self, file: str, steps: Sequence[Edited], after: Document) -> None:
        self._file, self._steps, self._before, self._after = file, steps, steps[0].document, after
        self._declared = {effect: Counter[Content]() for effect in Effect}
        self._keys: set[str] = set()
        self._in_footnote = False
        for document, edits in steps:
            for edit in edits:
                self._declare(document, edit)
        self.relinked = set(self._declared[Effect.RELINK])
        self.moving: list[_Moving] = []
        self.arrived: list[Meaning] = []

    def _declare(self, document: Document, edit: TextEdit) -> None:
        self._keys.update(edit.keys)
        if edit.effect is Effect.ARRIVE:
            return
        leaves = document.leaves_in(Span(edit.start, edit.end))
        if edit.effect is Effect.ADD:
            document = Document(edit.text)
            leaves = [leaf for leaf in document.leaves if leaf.type is not BlockType.DEFINITION]
        elif edit.effect in (Effect.REMOVE, Effect.MOVE, Effect.REGROUP):
            leaves = [leaf for leaf in leaves if edit.start <= leaf.start and leaf.end <= edit.end]
        else:
            lines = range(document.line_of(edit.start), document.line_of(edit.end) + 1)
            keys = document.frontmatter.keys
            self._keys.update(k.name for k in keys if k.start < lines.stop and lines.start < k.end)
            self._in_footnote |= any(
                each.type is BlockType.FOOTNOTE for leaf in leaves for each in leaf.ancestors()
            )
        self._declared[edit.effect].update(content_of(document, leaf) for leaf in leaves)

    def _comparable(self, meaning: Meaning, known: set[str]) -> Meaning:
        """Without what the edits may change: relinked targets, and a reworded heading or parent."""

        def masked(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name if name in known else "*" for name in names)

        free = meaning.content in self.relinked or self._in_footnote
        targets = () if free else meaning.targets
        return Meaning(meaning.content, targets, masked(meaning.headings), masked(meaning.parents))

    def faults(self) -> Iterator[str]:
        yield from self._code_faults()
        yield from self._frontmatter_faults()
        old, new = meanings(self._before, self._file), meanings(self._after, self._file)
        rewritten = self._declared[Effect.REWRITE]
        known = {m.content.words for m in old.values() if m.content not in rewritten}
        known &= {m.content.words for m in new.values()}
        known |= {type.name for type in BlockType}
        unmatched: dict[Meaning, list[Meaning]] = {}
        for meaning in new.values():
            unmatched.setdefault(self._comparable(meaning, known), []).append(meaning)
        for leaf, meaning in old.items():
            if same := unmatched.get(self._comparable(meaning, known)):
                same.pop()
            elif meaning.content not in rewritten and not self._accounted_for(leaf, meaning):
                yield f"change what line {leaf.lines.start + 1} of {self._file} means"
        self.arrived = [meaning for found in unmatched.values() for meaning in found]
        added = self._declared[Effect.ADD] - self._declared[Effect.REMOVE] - rewritten
        missing = added - Counter(meaning.content for meaning in self.arrived)
        moved_on = missing & (self._declared[Effect.MOVE] + self._declared[Effect.REGROUP])
        place = f"the new text in {self._file}"
        self.moving += [_Moving(place, Meaning(each, (), (), ()), ()) for each in moved_on]
        if missing - moved_on:
            yield f"make the new text in {self._file} read as part of the text around it"

    def _accounted_for(self, leaf: Block, meaning: Meaning) -> bool:
        for effect in (Effect.REMOVE, Effect.REGROUP, Effect.MOVE):
            if self._declared[effect][meaning.content] > 0:
                self._declared[effect][meaning.content] -= 1
                if effect is not Effect.REMOVE and leaf.type is not BlockType.DEFINITION:
                    kept = meaning.headings[bool(self._is_under_title(leaf)) :]
                    place = f"line {leaf.lines.start + 1} of {self._file}"
                    meaning = meaning._replace(targets=()) if self._in_footnote else meaning
                    self.moving.append(
                        _Moving(place, meaning, kept if effect is Effect.MOVE else ())
                    )
                return True
        return False

    def _is_under_title(self, leaf: Block) -> bool:
        title = self._before.title
        return bool(title and title.start < leaf.start)

    def _code_faults(self) -> Iterator[str]:
        """A whole code span may be replaced, as when it is only a file's name. A part may not."""
        for document, edits in self._steps:
            for edit in edits:
                inline = edit.effect in (Effect.REWRITE, Effect.RELINK)
                for at in (edit.start, edit.end) if inline else ():
                    if (code := document.code_at(at)) and code.start < at:
                        whole_lines = at == document.offset_of(document.line_of(code.start))
                        if not whole_lines:
                            line = document.line_of(at) + 1
                            yield f"change the code on line {line} of {self._file}"

    def _frontmatter_faults(self) -> Iterator[str]:
        before, after = self._before, self._after
        old_end, new_end = before.frontmatter.body_offset, after.frontmatter.body_offset
        if not before.text or not after.text or before.text[:old_end] == after.text[:new_end]:
            return
        old: Mapping[str, object] | None = frontmatter.strict_values(before.text)
        new: Mapping[str, object] | None = frontmatter.strict_values(after.text)
        if old is None:
            old, new = before.frontmatter.values(), after.frontmatter.values()
        if new is None:
            yield f"make the frontmatter of {self._file} invalid"
            return
        for key in sorted(old.keys() | new.keys()):
            if old.get(key) != new.get(key) and key.rpartition(".")[2].lower() not in self._keys:
                yield f"change another key in the frontmatter of {self._file}"


def _not_arrived(
    moving: list[_Moving], arrived: list[Meaning], relinked: set[Content]
) -> Iterator[str]:
    waiting: dict[Content, list[Meaning]] = {}
    for meaning in arrived:
        waiting.setdefault(meaning.content, []).append(meaning)
    divided = []
    for each in moving:
        content, targets = each.meaning[:2]
        twins = waiting.get(content, [])
        fitting = (
            twin
            for twin in twins
            if _is_under(twin, each.headings)
            and (not targets or content in relinked or twin.targets == targets)
        )
        if twin := next(fitting, None):
            twins.remove(twin)
        elif content.type in _DIVISIBLE and not twins:
            divided.append(each)
        elif content.type is not BlockType.HEADING or twins:
            yield f"lose {each.place}, or move it to where it means something else"
    rest = [meaning for found in waiting.values() for meaning in found]
    yield from _not_arrived_in_parts(divided, rest)


def _not_arrived_in_parts(divided: list[_Moving], arrived: list[Meaning]) -> Iterator[str]:
    """A long block may be cut in pieces, which must have all of its words, and no others."""
    words = {part for each in divided for part in parts_of(each.meaning)}
    arrived = [each for each in arrived if words and words.issuperset(parts_of(each))]
    pools: dict[tuple[bool, tuple[str, ...]], Counter[str]] = {}
    for each in divided:
        is_code = each.meaning.content.type is BlockType.CODE
        if (key := (is_code, each.headings)) not in pools:
            pools[key] = Counter(
                part
                for meaning in arrived
                if (meaning.content.type is BlockType.CODE) == is_code
                and _is_under(meaning, each.headings)
                for part in parts_of(meaning)
            )
        pools[key].subtract(parts := parts_of(each.meaning))
        if any(pools[key][part] < 0 for part in parts):
            yield f"lose part of {each.place}"


def _is_under(meaning: Meaning, headings: tuple[str, ...]) -> bool:
    return all(any(old in new for new in meaning.headings) for old in headings)


def broken_links(before: Snapshot, after: Snapshot) -> Iterator[str]:
    for file, link in after.broken_links:
        if before.leads_somewhere(file, link):
            yield f"break the link on line {link.line} of {file}"


def by_hand(before: bytes | None, after: bytes | None) -> list[Edited]:
    """A person's edit as if it had targeted the lines that it changed."""
    old, new = Document(text_of(before)), Document(text_of(after))
    runs = hunks([line.rstrip() for line in old.lines], [line.rstrip() for line in new.lines])
    keys = tuple(key.name for each in (old, new) for key in each.frontmatter.keys)
    edits = []
    for run in runs:
        # Typing next to a block may be meant to extend it, and its heading may be what is edited.
        lines = range(max(run.old_start - (run.old_start == run.old_end), 0), run.old_end)
        for leaf in old.leaves_in(old.span_of(lines)):
            edits.append(TextEdit(leaf.start, leaf.end, "", Effect.REWRITE))
    return [Edited(old, [*edits, TextEdit(0, 0, "", Effect.ARRIVE, keys)])]
