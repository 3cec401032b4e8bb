"""A change as a card for each file, with the notes on it below."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from memdesk.model.answers import Excerpt
from memdesk.model.inbox import FileEdit
from memdesk.model.notes import Note
from memdesk.text.diff import diff_summary
from memdesk.ui.widgets.basics import (
    STRETCH,
    Badge,
    Text,
    button,
    card,
    clear,
    column,
    row,
    scrolled,
)
from memdesk.ui.widgets.code import Code, Line, diff_lines, source_lines

_MOST_CARDS = 6
_MOST_FITTED_LINES = 150
_LONG_CARD_PIXELS = 420


class FittedCode(Code):
    """As tall as its text, so that a short diff needs no scroll bar of its own."""

    def __init__(self, name: str, lines: list[Line], *, numbered: bool = True) -> None:
        super().__init__(name, numbered=numbered)
        self._fits = (
            len(lines) <= _MOST_FITTED_LINES and sum(len(line.text) for line in lines) < 30_000
        )
        self.show_lines(lines)
        self.setFixedHeight(
            len(lines) * self.fontMetrics().height() + 12 if self._fits else _LONG_CARD_PIXELS
        )
        if self._fits:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self._near = range(_MOST_FITTED_LINES)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fits:
            document = self.document()
            blocks = (document.findBlockByNumber(at) for at in range(document.blockCount()))
            self.setFixedHeight(
                int(sum(self.blockBoundingRect(block).height() for block in blocks)) + 6
            )
            self._fit_gutter()


class Diff(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._cards = column(spacing=12)
        self._shown: object = None
        self.area = scrolled(column(self._cards, STRETCH, spacing=0))
        self.setLayout(column(self.area))

    def show_edits(
        self, edits: Sequence[FileEdit], rival: Note | None = None, excerpts: Sequence[Excerpt] = ()
    ) -> None:
        """`rival` holds a text that is known already, to be read along with the change."""
        if (edits, rival, excerpts) == self._shown:
            return
        self._shown = (edits, rival, excerpts)
        clear(self._cards)
        for each in excerpts:
            numbered = enumerate(each.lines, each.first_line)
            lines = [Line(n, text, "quoted" * (n in each.quoted)) for n, text in numbered]
            self._add(each.file, "quoted by the agent, as it is in the project", lines)
        own, rest = edits[:_MOST_CARDS], edits[_MOST_CARDS:]
        for edit in own:
            is_file = "." in edit.file or ":" in edit.file  # As opposed to “As proposed”.
            summary = diff_summary(edit) if is_file else ""
            self._add(edit.file, summary, list(diff_lines([edit], headed=False)))
        if rest:
            self._add("Further files", str(len(rest)), list(diff_lines(rest)))
        if rival:
            known = FittedCode("Already known", source_lines(rival.beside), numbered=False)
            heading = (Text("Already known", "strong"), 1), Text(rival.badge, "small")
            self._cards.addWidget(card(known, *heading))
        self.area.verticalScrollBar().setValue(0)

    def _add(self, title: str, summary: str, lines: list[Line]) -> None:
        code = FittedCode(
            f"Changes to {title}", lines or [Line(None, "No line reads differently.", "gap")]
        )
        self._cards.addWidget(card(code, (Text(title, "strong"), 1), Text(summary, "small")))


class Notes(QFrame):
    def __init__(self, compare: Callable[[Note], object] | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._compare = compare
        self._rows = column(margins=(12, 10, 12, 10), spacing=8)
        self.setLayout(self._rows)
        self.notes: Sequence[Note] = ()
        self.hide()

    def show_notes(self, notes: Sequence[Note]) -> None:
        if notes == self.notes:
            return
        self.notes = notes
        clear(self._rows)
        for note in notes:
            line = row(
                column(Badge(note.badge, note.tone), STRETCH, spacing=0),
                (Text(note.text, wrap=True), 1),
            )
            if note.beside and (compare := self._compare):
                line.addWidget(
                    button("Compare", partial(compare, note), "link"), 0, Qt.AlignmentFlag.AlignTop
                )
            self._rows.addLayout(line)
        self.setVisible(bool(notes))
