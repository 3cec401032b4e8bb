"""One instruction file as the agent gets it, with a note for each thing that is wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from memdesk.context.repeats import REPEATED
from memdesk.model.claims import ClaimState
from memdesk.model.findings import Severity
from memdesk.model.instructions import InstructionFile, LoadState
from memdesk.model.notes import Tone
from memdesk.text.names import shorten
from memdesk.ui.widgets.basics import STRETCH, Badge, Text, clear, column, frame, row, scrolled
from memdesk.ui.widgets.code import source_lines
from memdesk.ui.widgets.marked_code import Mark, MarkedCode
from memdesk.ui.widgets.syntax import CodeLine

_MOST_CHARACTERS = 300_000  # Qt stalls on much more.
_MOST_NOTES = 100
_STATUS = {
    LoadState.LOADED: "as the agent gets it",
    LoadState.CUT: "grey text is not loaded",
    LoadState.ON_DEMAND: "as the agent gets it, on demand",
}


class LineNote(NamedTuple):
    line: int
    text: str
    tone: Tone


def _notes(file: InstructionFile, name: Callable[[Path], str]) -> Iterator[LineNote]:
    for finding in file.findings:
        if finding.line and finding.rule is not REPEATED:
            tone = Tone.QUIET if finding.severity is Severity.NOTE else Tone.BAD
            said_above = finding.message.startswith(file.explanation)
            yield LineNote(
                finding.line, f"{finding.rule.title}." if said_above else finding.message, tone
            )
    for each in file.repeats:
        when = ", at every start" if each.at_start else ""
        said = f"{name(each.memory)}:{each.memory_line} says this too{when}:"
        yield LineNote(each.lines.start, f"{said}\n“{shorten(each.text, 240)}”", Tone.QUIET)


def _lines(file: InstructionFile) -> list[CodeLine]:
    """What is stripped or cut is grey. A line that is cut in its middle takes two rows."""
    text, lost = file.text[:_MOST_CHARACTERS], file.lost

    def part(start: int, end: int | None, style: str = "") -> list[CodeLine]:
        lines = source_lines(text[start:end], file.line_at(start)) if text[start:end] else []
        return [
            line._replace(style="lost" if line.number in file.stripped_lines else style)
            for line in lines
        ]

    if lost:
        lines = [*part(0, lost.start), CodeLine(None, "The agent stops reading here.", "cut")]
        lines += part(lost.start, lost.stop, "lost")
        if rest := part(lost.stop, None):
            lines += (CodeLine(None, "The agent reads on from here.", "file"), *rest)
    else:
        lines = part(0, None, "" if file.given else "lost")
    if len(file.text) > len(text):
        lines.append(
            CodeLine(None, "The rest is too long to show. Open it in your editor.", "file")
        )
    return lines


def _marks(file: InstructionFile) -> Iterator[Mark]:
    for claim in file.claims:
        if claim.state is not ClaimState.UNKNOWN and claim.end < _MOST_CHARACTERS:
            yield Mark(claim.line + 1, claim.text, claim.tone)
    for finding in file.findings:
        if finding.line and finding.subject.startswith("@"):
            yield Mark(finding.line, finding.subject, Tone.BAD)


class _LineBadge(Badge):
    def __init__(self, note: LineNote, clicked: Callable[[], None]) -> None:
        super().__init__(f"Line {note.line}", note.tone)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._clicked = clicked

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._clicked()


class FilePane(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self._status = Text(role="strong"), Text(role="small")
        self._why, self.code = Text(role="muted", wrap=True), MarkedCode("The file's text")
        self._list = column(margins=(12, 8, 12, 8), spacing=6)
        self._area = scrolled(self._list)
        self._foot = frame(column(self._area), "footer")
        head = frame(row((self.title, 1), self._status, margins=(12, 7, 12, 7)), "card-head")
        self._reason = frame(column(self._why, margins=(12, 8, 12, 8)), "bar")
        self.setLayout(column(head, self._reason, (self.code, 1), self._foot, margins=1, spacing=0))
        self.show_nothing()

    def show_nothing(self) -> None:
        self._shown: tuple[InstructionFile, InstructionFile | None] | None = None
        self._path: Path | None = None
        self.title.setText("No file")
        self._status.setText("")
        self._reason.hide()
        self.code.show_lines([])
        self._show_notes([])

    def show_file(
        self, file: InstructionFile, importer: InstructionFile | None, name: Callable[[Path], str]
    ) -> None:
        """With an `importer`, the line of that file which names this one is shown."""
        if (file, importer) == self._shown:
            return
        earlier = self._shown[0] if self._shown else None
        same_file = earlier is not None and earlier.path == file.path
        # The fact check's answers come a moment after the file.
        news = not same_file or (earlier is not None and not earlier.claims and bool(file.claims))
        self._shown, shown = (file, importer), importer or file
        self._path = None if shown.state is LoadState.MISSING else shown.path
        self.title.setText(name(shown.path))
        status = _STATUS[shown.state] if shown.given else "the agent does not get it"
        self._status.setText(f"{shown.size_bytes:,} bytes · {status}")
        about = f"{name(file.path)}: " if importer else ""
        self._why.setText(f"{about}{file.explanation}. {file.remedy}".strip())
        self._reason.show()
        self.code.show_lines(_lines(shown), keep_place=same_file)
        self.code.show_marks(list(_marks(shown)))
        notes = sorted(_notes(file, name), key=lambda note: (note.tone is not Tone.BAD, note.line))
        self._show_notes([] if importer else notes)
        if importer and file.imported:
            self.code.point_at(file.imported.line)
        elif notes and news and notes[0].tone is Tone.BAD:
            self._current = 0
            self.code.point_at(notes[0].line)

    def _show_notes(self, notes: list[LineNote]) -> None:
        clear(self._list)
        self.notes, self._current = notes[:_MOST_NOTES], -1
        self._rows: list[QFrame] = []
        for position, note in enumerate(self.notes):
            badge = column(_LineBadge(note, partial(self._point_at, position)), STRETCH)
            self._rows.append(frame(row(badge, (Text(note.text, wrap=True), 1))))
            self._list.addWidget(self._rows[-1])
        if more := len(notes) - len(self.notes):
            self._list.addWidget(Text(f"And {more:,} more; `memdesk context` lists them.", "small"))
        self._list.addStretch(1)
        self._area.verticalScrollBar().setValue(0)
        self._foot.setVisible(bool(notes))
        self._foot.setFixedHeight(min(len(notes), 3) * 2 * (self.fontMetrics().height() + 4) + 20)

    def _point_at(self, position: int) -> None:
        self._current = position
        self.code.point_at(self.notes[position].line)
        self._area.ensureWidgetVisible(self._rows[position], 0, 8)

    def step_note(self, step: int) -> None:
        self._point_at((self._current + step) % len(self.notes))

    @property
    def place(self) -> tuple[Path, int] | None:
        """Where an editor should open."""
        return (self._path, self.code.line_number or 1) if self._path else None
