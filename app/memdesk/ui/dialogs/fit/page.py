"""The fitted hub as lines on screen, each tied to the part of the hub that it shows."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memdesk.model.fitting import Fate, HubPart, Role
from memdesk.text.names import counted
from memdesk.ui.widgets.code import source_lines
from memdesk.ui.widgets.syntax import CodeLine

_LONGEST_LINE = 3000  # The text widget would give a longer one several rows.


class FitRow(NamedTuple):
    line: CodeLine
    part: HubPart | None

    @property
    def wants_a_look(self) -> bool:
        return self.line.style == "+" or bool(self.part and self.line.number in self.part.too_long)


def rows_of(text: str, parts: Sequence[HubPart], unfolded: Collection[str]) -> Iterator[FitRow]:
    """Under each pointer come the entries that it replaces, if it is unfolded."""
    on_line = {number: part for part in parts for number in part.lines}
    for line in source_lines(text):
        part = on_line.get(line.number or 0)
        is_new = part and (part.fate is Fate.SHORTENED or part.role is Role.POINTER)
        yield from _rows(line._replace(style="+" if is_new else ""), part)
        if part and part.too_long and line.number == max(part.lines):
            yield FitRow(CodeLine(None, "  ▴ Too long, and left whole. E rewords it.", "gap"), part)
        if part and part.role is Role.POINTER:
            moved = entries_of(part, parts)
            mark, verb = ("▾", "hides") if part.key in unfolded else ("▸", "shows")
            summary = f"{mark} {counted(len(moved), 'entry', 'entries')} moved. Space {verb} them."
            yield FitRow(CodeLine(None, f"  {summary}", "gap"), part)
            for entry in moved if part.key in unfolded else ():
                for old in source_lines(entry.before):
                    yield from _rows(CodeLine(None, old.text, "-"), entry)


def _rows(line: CodeLine, part: HubPart | None) -> Iterator[FitRow]:
    for at in range(0, len(line.text) or 1, _LONGEST_LINE):
        text = line.text[at : at + _LONGEST_LINE]
        yield FitRow(CodeLine(None if at else line.number, text, line.style), part)


def entries_of(part: HubPart, parts: Sequence[HubPart]) -> list[HubPart]:
    """What a decision on this part applies to: a heading's section, or what a pointer replaces."""
    if part.role is Role.ENTRY:
        return [part]
    entries = (each for each in parts if each.role is Role.ENTRY)
    if part.role is Role.POINTER:
        return [each for each in entries if each.pointer == part.key]
    return [each for each in entries if each.section == part.key]


def explanation(part: HubPart, parts: Sequence[HubPart]) -> tuple[str, str]:
    """A title, and a sentence about what the fit does with the part."""
    entries = entries_of(part, parts)
    if part.role is Role.POINTER:
        count = counted(len(entries), "entry", "entries")
        return "New line", f"It leads to {count} in {part.file}."
    if part.role is Role.HEADING:
        fates = {Fate.STAYS: "unchanged", Fate.SHORTENED: "shortened", Fate.MOVES: "moved out"}
        counts = {word: sum(e.fate is fate for e in entries) for fate, word in fates.items()}
        told = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
        return "Section", f"Its entries: {told or 'none'}."
    if part.fate is Fate.MOVES:
        return "Moved out", f"It goes to {part.file}, word for word."
    if part.too_long:
        return "To reword", (
            "Cutting it could change its rule. Write a short line that keeps the conditions, and "
            "the full text goes to a linked file."
        )
    if part.fate is Fate.STAYS:
        return "Unchanged", "It stays in the hub as it is."
    if part.file:
        return "Shortened", f"Its full text goes to {part.file}."
    return "Joined", "It keeps every word, on one line."
