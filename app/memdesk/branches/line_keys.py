"""Names lines and whole texts by digests, so that they can be recognised without being kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memdesk.markdown.document import parse
from memdesk.markdown.nodes import BlockType
from memdesk.model.inbox import FileEdit
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.merge import bare, byte_lines, hunks, joined

Keys = frozenset[str]
_PROSE = (BlockType.PARAGRAPH, BlockType.HEADING)  # A heading in a quote or an item is a lead-in.


class ChangedKeys(NamedTuple):
    added: Keys
    removed: Keys

    @classmethod
    def union(cls, changes: Iterable[ChangedKeys]) -> ChangedKeys:
        added, removed = zip(NO_CHANGE, *changes, strict=True)
        return cls(frozenset().union(*added), frozenset().union(*removed))

    def within(self, other: ChangedKeys) -> ChangedKeys:
        return ChangedKeys(self.added & other.added, self.removed & other.removed)


NO_KEYS: Keys = frozenset()
NO_CHANGE = ChangedKeys(NO_KEYS, NO_KEYS)
_OLD_KEY_LENGTH = 16


@lru_cache(maxsize=512)
def key_of_each_line(file: str, data: bytes | None) -> tuple[str, ...]:
    """Empty for a blank line. The same words in another place get another key."""
    lines = bare(byte_lines(data))
    if file.lower().endswith(".md"):
        return _keys(file, _places(text_of(data), lines), lines, 20)
    return _keys(file, _nearest_headings(file, data), lines, 20)


def _keys(
    file: str, where: Iterable[str | bytes], lines: Iterable[bytes], length: int
) -> tuple[str, ...]:
    keys, seen = [], Counter[tuple[str | bytes, bytes]]()
    for place, line in zip(where, lines, strict=True):
        seen[place, line] += 1
        count = str(seen[place, line])
        keys.append(digest(file, place, line, count, length=length) if line.strip() else "")
    return tuple(keys)


def _nearest_headings(file: str, data: bytes | None) -> Iterator[bytes]:
    lines, heading = bare(byte_lines(data)), b""
    if file.lower().endswith(".md"):
        headings = {each.lines.start for each in parse(text_of(data)).headings}
    else:
        headings = {at for at, line in enumerate(lines) if line.startswith(b"[")}
    for at, line in enumerate(lines):
        yield (heading := line if at in headings else heading)


def are_old(keys: Iterable[str]) -> bool:
    """Whether any is from a version 1 record, where a key knows only the nearest heading."""
    return any(len(key) == _OLD_KEY_LENGTH for key in keys)


def renewed(keys: Keys, file: str, data: bytes | None) -> Keys:
    """With each old key replaced by today's key of that line, if this text has it."""
    if not are_old(keys):
        return keys
    new = _new_keys(file, data)
    return frozenset(new.get(key, key) for key in keys)


@lru_cache(maxsize=128)
def _new_keys(file: str, data: bytes | None) -> dict[str, str]:
    old = _keys(file, _nearest_headings(file, data), bare(byte_lines(data)), _OLD_KEY_LENGTH)
    return dict(zip(old, key_of_each_line(file, data), strict=True))


@lru_cache(maxsize=512)
def keys_of(file: str, data: bytes | None) -> Keys:
    return frozenset(key_of_each_line(file, data)) - {""}


def line_change(file: str, before: bytes | None, after: bytes | None) -> ChangedKeys:
    old, new = keys_of(file, before), keys_of(file, after)
    return ChangedKeys(new - old, old - new)


@lru_cache(maxsize=128)
def text_key(file: str, data: bytes | None) -> str:
    """The same under any line endings. Empty if the file does not exist."""
    return "" if data is None else digest(file, *bare(byte_lines(data)), length=32)


def same_order(edit: FileEdit) -> bool:
    """Whether the lines that both sides have are in the same order."""
    common = keys_of(edit.file, edit.before) & keys_of(edit.file, edit.after)
    old, new = ([k for k in key_of_each_line(edit.file, data) if k in common] for data in edit[1:])
    return old == new


def in_part(edit: FileEdit, part: ChangedKeys) -> bytes | None:
    """The text before the edit, with only these of its lines added and removed."""
    added, removed = line_change(*edit).within(part)
    if not (added or removed):
        return edit.before
    old, new = byte_lines(edit.before), byte_lines(edit.after)
    old_keys, new_keys = (key_of_each_line(edit.file, data) for data in edit[1:])
    # By key, so that a repeated line is matched in its own place.
    for run in reversed(hunks(old_keys, new_keys)):
        olds, news = range(run.old_start, run.old_end), range(run.new_start, run.new_end)
        kept = [at for at in olds if old_keys[at] not in removed]
        taken = [at for at in news if new_keys[at] in added]
        if len(kept) < len(olds) and not any(old_keys[at] for at in kept):
            kept = []  # Only blank lines were left.
        if taken:  # With the blank lines among them, and after them if the whole run is taken.
            is_whole = len(taken) == sum(bool(new_keys[at]) for at in news)
            end = run.new_end if is_whole else taken[-1]
            taken = [at for at in news if new_keys[at] in added or (not new_keys[at] and at < end)]
        old[run.old_start : run.old_end] = [*(old[at] for at in kept), *(new[at] for at in taken)]
    if edit.after is None and not any(map(bytes.strip, old)):
        return None
    return joined(old, like=edit.after or edit.before or b"")


def without_strays(edit: FileEdit, in_place: Keys) -> bytes | None:
    """The text before the edit, without the lines that piecing it together put in a new place.

    Only those go that the text after it holds unmatched, so each then shows as added.
    """
    file, text, live = edit
    if not (strays := keys_of(file, text) - in_place):
        return text
    pieced, written = (
        dict(zip(key_of_each_line(file, data), bare(byte_lines(data)), strict=True))
        for data in (text, live)
    )
    unmatched = {line for key, line in written.items() if key in strays or key not in pieced}
    return without_lines(file, text, frozenset(k for k in strays if pieced[k] in unmatched))


def without_lines(file: str, data: bytes | None, keys: Keys) -> bytes | None:
    """None if that leaves nothing."""
    if keys.isdisjoint(keys_of(file, data)):
        return data
    lines = zip(key_of_each_line(file, data), byte_lines(data), strict=True)
    rest = b"".join(line for key, line in lines if key not in keys)
    return rest if rest.strip() else None


class _Over(NamedTuple):
    """A line or a paragraph that later lines may stand under."""

    indent: int
    place: str  # Of those lines.
    is_item: bool = False
    label: str = ""  # The place after its line that ends in a colon, for plain lines that follow.


def _places(text: str, lines: Sequence[bytes]) -> Iterator[str]:
    """Nesting goes by indentation, as an agent reads it.

    To Markdown, a “Never do:” directly below a list item is only more of that item.
    """
    document = parse(text)
    headings = {each.lines.start: each for each in document.headings}
    types = {at: leaf.type for leaf in document.leaves for at in leaf.lines}
    items = {
        block.lines.start
        for leaf in document.leaves
        for block in (leaf, *leaf.ancestors())
        if block.type in (BlockType.ITEM, BlockType.ROW)
    }
    body = text.count("\n", 0, document.frontmatter.body_offset)
    sections, over, runs_on = [(0, "")], list[_Over](), False
    for at, line in enumerate(lines):
        words = line.lstrip(b" \t>")
        indent = len(line[: len(line) - len(words)].expandtabs(4))
        if heading := headings.get(at):
            sections = [each for each in sections if each[0] < heading.level]
            yield sections[-1][1]
            own = lines[at : heading.lines.stop]
            sections.append((heading.level, digest(sections[-1][1], *own)))
            over, runs_on = [], False
        elif at < body:
            yield "frontmatter"
        elif at not in items and (not words or types.get(at) not in _PROSE):
            # Code, a comment or a rule stands under a lead-in, and does not end its reach.
            above = next((o for o in over[::-1] if o.indent + o.is_item <= indent), None)
            sort = types.get(at)
            yield (above.place if above else sections[-1][1]) + (sort.name if sort else "")
            runs_on = False
        else:
            after_item = bool(over) and over[-1].is_item
            while over and over[-1].indent + over[-1].is_item > indent:
                over.pop()
            beside = over.pop() if at not in items and over and over[-1].indent == indent else None
            place = over[-1].place if over else sections[-1][1]
            if at in items:
                yield place
                over.append(_Over(indent, digest(place, line), is_item=True))
            else:
                is_label = words.rstrip(b" \t*_").endswith(b":")
                label = beside.label if beside and not (after_item or is_label) else ""
                yield label or place
                whole = digest(beside.place if beside and runs_on else label or place, line)
                over.append(_Over(indent, whole, label=digest(place, line) if is_label else label))
            runs_on = at not in items
