"""Carries text through an editor widget, which would change endings and invisible characters."""

from __future__ import annotations

from memdesk.text.invisible import conceal, reveal
from memdesk.text.lines import newline_of, split_lines
from memdesk.text.merge import hunks


def to_editor(text: str) -> str:
    return reveal(text).replace("\r\n", "\n")


def from_editor(original: str, edited: str) -> str:
    """The edited text, in which every untouched line has its original bytes."""
    lines = split_lines(original)
    typed = split_lines(edited)
    newline = newline_of(original)
    for run in reversed(hunks([to_editor(line) for line in lines], typed)):
        fresh = typed[run.new_start : run.new_end]
        lines[run.old_start : run.old_end] = [
            conceal(line.replace("\n", newline)) for line in fresh
        ]
    return "".join(lines)
