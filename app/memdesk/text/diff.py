"""A change to one file, as rows for the window and the terminal."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from memdesk.model.inbox import FileEdit
from memdesk.text.encoding import decode, text_of
from memdesk.text.lines import split_lines
from memdesk.text.merge import hunks

_CONTEXT = 2  # Unchanged lines on each side of a change.


class DiffRow(NamedTuple):
    sign: str  # "+", "-", " ", or "…" for lines left out.
    number: int | None
    text: str


def diff_rows(edit: FileEdit, shown: Callable[[str], str] = str) -> list[DiffRow]:
    """`shown` may reword each side for display, keeping its number of lines."""
    runs = hunks(_lines(edit.before), _lines(edit.after))
    old, new = _lines(edit.before, shown), _lines(edit.after, shown)
    rows: list[DiffRow] = []
    done = 0

    def add(sign: str, lines: list[str], start: int, end: int) -> None:
        rows.extend(DiffRow(sign, index + 1, lines[index]) for index in range(start, end))

    for run, following in zip(runs, [*runs[1:], None], strict=False):
        start = max(done, run.new_start - _CONTEXT)
        if rows and start > done:
            rows.append(DiffRow("…", None, ""))
        add(" ", new, start, run.new_start)
        add("-", old, run.old_start, run.old_end)
        add("+", new, run.new_start, run.new_end)
        done = min(run.new_end + _CONTEXT, following.new_start if following else len(new))
        add(" ", new, run.new_end, done)
    return rows


def diff_summary(edit: FileEdit) -> str:
    if edit.before is None:
        return "new file"
    if edit.after is None:
        return "file removed"
    runs = hunks(_lines(edit.before), _lines(edit.after))
    if not runs:
        old, new = decode(edit.before), decode(edit.after)
        if old.codec_name != new.codec_name:
            return f"{old.codec_name} to {new.codec_name}"
        return "same text" if edit.before == edit.after else "line endings or byte-order mark"
    added = sum(run.new_end - run.new_start for run in runs)
    return f"+{added} −{sum(run.old_end - run.old_start for run in runs)} lines"


def _lines(data: bytes | None, shown: Callable[[str], str] = str) -> list[str]:
    lines = split_lines(shown(text_of(data)))
    return [line.removesuffix("\n").removesuffix("\r") for line in lines]
