"""Divides a change into parts that can be kept or reverted one by one."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memdesk.model.inbox import Change, FileEdit
from memdesk.text.encoding import text_of
from memdesk.text.merge import Hunk, bare, byte_lines, hunks, joined
from memdesk.text.similarity import overlap

_SAME_LINE = 0.5
_LINES_AHEAD = 8  # How far to look for a line's new form.


class Part(NamedTuple):
    file: str
    lines: Hunk
    old: str
    new: str

    @property
    def change(self) -> Change:
        if bool(self.old) == bool(self.new):
            return Change.CHANGED
        return Change.ADDED if self.new else Change.REMOVED


def parts_of(edits: Sequence[FileEdit]) -> list[Part]:
    """A part is one line that was added, removed or reworded, with the blank lines beside it."""
    parts = []
    for edit in (each for each in edits if each.before is not None and each.after is not None):
        old, new = byte_lines(edit.before), byte_lines(edit.after)
        for run in hunks(bare(old), bare(new)):
            for lines in _with_blanks(list(_line_by_line(run, old, new)), old, new):
                parts.append(Part(edit.file, lines, *_texts(lines, old, new)))
    return parts


def _texts(lines: Hunk, old: list[bytes], new: list[bytes]) -> tuple[str, str]:
    return (
        text_of(b"".join(old[lines.old_start : lines.old_end])).strip(),
        text_of(b"".join(new[lines.new_start : lines.new_end])).strip(),
    )


def _line_by_line(run: Hunk, old: list[bytes], new: list[bytes]) -> Iterator[Hunk]:
    if (run.old_end - run.old_start, run.new_end - run.new_start) == (1, 1):
        yield run
        return
    at = run.new_start
    for index in range(run.old_start, run.old_end):
        ahead, line = range(at, min(at + _LINES_AHEAD, run.new_end)), text_of(old[index])
        likeness = {i: overlap(line, text_of(new[i])) for i in ahead}
        twin = max(likeness, key=likeness.__getitem__, default=at)
        if likeness.get(twin, 0) < _SAME_LINE:
            yield Hunk(index, index + 1, at, at)
            continue
        yield from (Hunk(index, index, i, i + 1) for i in range(at, twin))
        yield Hunk(index, index + 1, twin, twin + 1)
        at = twin + 1
    yield from (Hunk(run.old_end, run.old_end, i, i + 1) for i in range(at, run.new_end))


def _with_blanks(pieces: list[Hunk], old: list[bytes], new: list[bytes]) -> list[Hunk]:
    """Blank lines go with the text that follows them, or at the end with the text before."""
    merged: list[Hunk] = []
    for piece in reversed(pieces):
        if merged and not (any(_texts(piece, old, new)) and any(_texts(merged[-1], old, new))):
            later = merged.pop()
            piece = piece._replace(old_end=later.old_end, new_end=later.new_end)
        merged.append(piece)
    return merged[::-1]


def reverting(edit: FileEdit, parts: Collection[Part]) -> bytes:
    """The new text of a file, with those of the parts that are its own put back as they were."""
    old, new = byte_lines(edit.before), byte_lines(edit.after)
    for lines in sorted((part.lines for part in parts if part.file == edit.file), reverse=True):
        new[lines.new_start : lines.new_end] = old[lines.old_start : lines.old_end]
    return joined(new, like=edit.after or b"")
