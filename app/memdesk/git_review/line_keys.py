"""Names lines and whole texts by digests, so that they can be recognised without being kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memdesk.markdown.document import parse
from memdesk.model.inbox import FileEdit
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.merge import bare, byte_lines, hunks, joined

Keys = frozenset[str]


class LineChange(NamedTuple):
    added: Keys
    removed: Keys

    @classmethod
    def union(cls, changes: Iterable[LineChange]) -> LineChange:
        added, removed = zip(NO_CHANGE, *changes, strict=True)
        return cls(frozenset().union(*added), frozenset().union(*removed))

    def within(self, other: LineChange) -> LineChange:
        return LineChange(self.added & other.added, self.removed & other.removed)


NO_KEYS: Keys = frozenset()
NO_CHANGE = LineChange(NO_KEYS, NO_KEYS)


@lru_cache(maxsize=512)
def key_of_each_line(file: str, data: bytes | None) -> tuple[str, ...]:
    """Empty for a blank line. The same words under another heading get another key."""
    lines = bare(byte_lines(data))
    if file.lower().endswith(".md"):
        headings = {heading.lines.start for heading in parse(text_of(data)).headings}
    else:
        headings = {at for at, line in enumerate(lines) if line.startswith(b"[")}
    keys, heading, seen = [], b"", Counter[tuple[bytes, bytes]]()
    for at, line in enumerate(lines):
        heading = line if at in headings else heading
        seen[heading, line] += 1
        keys.append(
            digest(file, heading, line, str(seen[heading, line]), length=16) if line.strip() else ""
        )
    return tuple(keys)


def keys_of(file: str, data: bytes | None) -> Keys:
    return frozenset(key_of_each_line(file, data)) - {""}


def line_change(file: str, before: bytes | None, after: bytes | None) -> LineChange:
    old, new = keys_of(file, before), keys_of(file, after)
    return LineChange(new - old, old - new)


def text_key(file: str, data: bytes | None) -> str:
    """The same under any line endings. Empty if the file does not exist."""
    return "" if data is None else digest(file, *bare(byte_lines(data)), length=32)


def same_order(edit: FileEdit) -> bool:
    """Whether the lines that both sides have are in the same order."""
    common = keys_of(edit.file, edit.before) & keys_of(edit.file, edit.after)
    old, new = ([k for k in key_of_each_line(edit.file, data) if k in common] for data in edit[1:])
    return old == new


def in_part(edit: FileEdit, part: LineChange) -> bytes | None:
    """The text before the edit, with only these of its lines added and removed."""
    added, removed = line_change(*edit).within(part)
    if not (added or removed):
        return edit.before
    old, new = byte_lines(edit.before), byte_lines(edit.after)
    old_keys, new_keys = (key_of_each_line(edit.file, data) for data in edit[1:])
    # By key, so that a repeated line is matched under its own heading.
    for run in reversed(hunks(old_keys, new_keys)):
        olds, news = range(run.old_start, run.old_end), range(run.new_start, run.new_end)
        kept = [at for at in olds if old_keys[at] not in removed]
        taken = [at for at in news if new_keys[at] in added]
        if len(kept) < len(olds) and not any(old_keys[at] for at in kept):
            kept = []  # Only blank lines were left.
        if taken:  # With the blank lines among them, and after them if the whole run is taken.
            end = run.new_end if all(at in taken or not new_keys[at] for at in news) else taken[-1]
            taken = [at for at in news if at in taken or (not new_keys[at] and at < end)]
        old[run.old_start : run.old_end] = [*(old[at] for at in kept), *(new[at] for at in taken)]
    if edit.after is None and not any(map(bytes.strip, old)):
        return None
    return joined(old, like=edit.after or edit.before or b"")


def without_lines(file: str, data: bytes | None, keys: Keys) -> bytes | None:
    """None if that leaves nothing."""
    if keys.isdisjoint(keys_of(file, data)):
        return data
    lines = zip(key_of_each_line(file, data), byte_lines(data), strict=True)
    rest = b"".join(line for key, line in lines if key not in keys)
    return rest if rest.strip() else None
