"""Source text in which spans are marked in the colours of badges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent
from PySide6.QtGui import QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextEdit

from memdesk.model.notes import Tone
from memdesk.ui import theme
from memdesk.ui.editor_text import to_editor
from memdesk.ui.widgets.code import Code


class Mark(NamedTuple):
    number: int  # Of its line.
    text: str
    tone: Tone
    current: bool = False


class MarkedCode(Code):
    _marks: Sequence[Mark] = ()

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self._marks, selections = marks, []
        rows = {line.number: at for at, line in reversed(list(enumerate(self._lines)))}
        for mark in marks:
            block = self.document().findBlockByNumber(rows.get(mark.number, 0))
            exact = QTextDocument.FindFlag.FindCaseSensitively
            cursor = self.document().find(to_editor(mark.text), block.position(), exact)
            if cursor.isNull():
                continue
            style = QTextCharFormat()
            style.setBackground(theme.colour(f"{mark.tone}_back"))
            style.setForeground(theme.colour(mark.tone))
            style.setFontUnderline(mark.current)
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, style
            selections.append(selection)
            if mark.current:
                self.show_position(cursor.selectionStart())
        self.setExtraSelections(selections)

    def show_position(self, position: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(position)
        self.setTextCursor(cursor)
        self.centerCursor()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._marks:
            self.show_marks(self._marks)
