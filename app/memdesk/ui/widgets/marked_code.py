"""Source text in which spans are marked, words can be found, and links can be followed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QTextEdit

from memdesk.markdown.links import target_at
from memdesk.model.notes import Tone
from memdesk.ui import theme
from memdesk.ui.editor_text import to_editor
from memdesk.ui.widgets.code import Code

_MOST_MATCHES = 500  # Of each word.


class Mark(NamedTuple):
    number: int  # Of its line.
    text: str
    tone: Tone
    current: bool = False
    new: str = ""  # It follows the text, and would replace it.


class _Marked(NamedTuple):
    cursor: QTextCursor
    tone: Tone
    current: bool
    struck: bool = False


class MarkedCode(Code):
    link_chosen = Signal(str)  # Its target, as it is written.

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setMouseTracking(True)
        self._marks: list[_Marked] = []
        self._matches: list[QTextCursor] = []
        self._match = 0

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self._marks = []
        rows = {line.number: at for at, line in reversed(list(enumerate(self._lines)))}
        for mark in marks:
            block = self.document().findBlockByNumber(rows.get(mark.number, 0))
            exact = QTextDocument.FindFlag.FindCaseSensitively
            cursor = self.document().find(to_editor(mark.text), block.position(), exact)
            if cursor.isNull():
                continue
            self._marks.append(
                _Marked(cursor, mark.tone, mark.current and not mark.new, bool(mark.new))
            )
            if mark.new:
                new = self.document().find(to_editor(mark.new), cursor.selectionEnd(), exact)
                self._marks.append(_Marked(new, Tone.GOOD, False))
            if mark.current:
                self.show_position(cursor.selectionStart())
        self._paint_marks()

    def show_matches(self, words: Sequence[str], from_line: int = 0) -> int:
        """Mark them all, go to the first from that line on, and return how many there are."""
        found = (each for word in words for each in islice(self._find(word), _MOST_MATCHES))
        self._matches = sorted(found, key=QTextCursor.position)
        lines = (self._line(each.blockNumber()).number or 0 for each in self._matches)
        self._match = next((at for at, line in enumerate(lines) if line >= from_line), 0)
        self.step_match(0)
        return len(self._matches)

    def step_match(self, step: int) -> None:
        if self._matches:
            self._match = (self._match + step) % len(self._matches)
            self.show_position(self._matches[self._match].selectionStart())
        self._paint_marks()

    def _find(self, word: str) -> Iterator[QTextCursor]:
        cursor = QTextCursor(self.document())
        while not (cursor := self.document().find(to_editor(word), cursor)).isNull():
            yield cursor

    def _paint_marks(self) -> None:
        matches = (
            _Marked(c, Tone.WARNING, at == self._match) for at, c in enumerate(self._matches)
        )
        selections = []
        for cursor, tone, current, struck in (*self._marks, *matches):
            style = QTextCharFormat()
            style.setBackground(theme.colour(f"{tone}_back"))
            style.setForeground(theme.colour(tone))
            style.setFontUnderline(current)
            style.setFontStrikeOut(struck)
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, style
            selections.append(selection)
        self.setExtraSelections(selections)

    def show_position(self, position: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(position)
        self.setTextCursor(cursor)
        self.centerCursor()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._marks or self._matches:  # Lines wrap anew, which can push a mark out of view.
            self.centerCursor()

    def recolour(self) -> None:
        super().recolour()
        self._paint_marks()

    def _link_at(self, cursor: QTextCursor) -> str:
        line = cursor.block().text()
        before = line.encode("utf-16-le")[: 2 * cursor.positionInBlock()]  # As Qt counts.
        return target_at(line, len(before.decode("utf-16-le", "ignore")))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        link = self._link_at(self.cursorForPosition(event.position().toPoint()))
        shape = Qt.CursorShape.PointingHandCursor if link else Qt.CursorShape.IBeamCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() is Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self._follow_link()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._follow_link()
        else:
            super().keyPressEvent(event)

    def _follow_link(self) -> None:
        if link := self._link_at(self.textCursor()):
            self.link_chosen.emit(link)
