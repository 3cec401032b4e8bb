"""A store's file at the line in question. It turns into an editor where it stands."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QStackedWidget

from memdesk.editing.intents import Edit
from memdesk.model.entries import Snapshot
from memdesk.model.notes import Tone
from memdesk.text.encoding import decode, text_of
from memdesk.ui.editor_text import from_editor, to_editor
from memdesk.ui.widgets.basics import Empty
from memdesk.ui.widgets.code import Code, loaded_lines, source_lines
from memdesk.ui.widgets.marked_code import Mark, MarkedCode
from memdesk.ui.widgets.syntax import CodeLine
from memdesk.worklist.spots import Spot


class _InPlace(Code):
    saved = Signal()
    cancelled = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif not event.isAutoRepeat():
            self.saved.emit()


class LineText(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.source, self.editor = MarkedCode("The memory"), _InPlace("The line", editable=True)
        self.no_text = Empty()
        for page in (self.source, self.editor, self.no_text):
            self.addWidget(page)
        self._place, self._before = ("", ""), b""
        self._drafts: dict[tuple[str, str], tuple[bytes, str]] = {}

    @property
    def is_editing(self) -> bool:
        return self.currentWidget() is self.editor

    @property
    def has_draft(self) -> bool:
        return self._place in self._drafts

    def show_spot(self, spot: Spot, others: Sequence[Spot], snapshot: Snapshot) -> None:
        """`others` are the row's spots in the same file."""
        place = (spot.matter.store.key, spot.file)
        lines, marks = _lines(spot, snapshot), []
        rows = {line.number: at for at, line in enumerate(lines)}
        for each in others:
            claim = each.claim
            if claim and claim.text and each.line in rows and (claim.is_lead or each is spot):
                new = claim.update if each is spot and each.is_open else ""
                at = rows[each.line]
                lines[at] = lines[at]._replace(
                    text=lines[at].text.replace(claim.text, claim.text + new, 1)
                )
                tone = Tone.BAD if new else claim.tone
                marks.append(Mark(each.line or 0, claim.text, tone, each is spot, new))
        self.source.show_lines(lines, keep_place=place == self._place)
        self._place = place
        self.no_text.say("", spot.words * (not lines))
        self.setCurrentWidget(self.source if lines else self.no_text)
        self.source.point_at(spot.line)
        self.source.show_marks(marks)

    def start_editing(self, data: bytes, line: int | None, words: str) -> None:
        draft = self._drafts.pop(self._place, None)
        self._before, text = draft or (data, to_editor(decode(data).text))
        self.editor.setPlainText(text)
        self.setCurrentWidget(self.editor)
        self.editor.point_at(line or 1)
        found = self.editor.document().find(to_editor(words), self.editor.textCursor())
        if not found.isNull() and found.blockNumber() + 1 == line:
            self.editor.setTextCursor(found)
        else:
            self.editor.moveCursor(QTextCursor.MoveOperation.EndOfBlock)
        self.editor.setFocus()

    def stop_editing(self, *, keep: bool = False) -> None:
        if keep and self.is_editing and self.editor.document().isModified():
            self._drafts[self._place] = (self._before, self.editor.toPlainText())
        if self.is_editing:
            self.setCurrentWidget(self.source)

    def edit(self) -> Edit:
        decoded, file = decode(self._before), self._place[1]
        text = from_editor(decoded.text, self.editor.toPlainText())
        return Edit(file, self._before, decoded.encode(text, file))


def _lines(spot: Spot, snapshot: Snapshot) -> list[CodeLine]:
    entry, text = snapshot.by_id.get(spot.matter.entry), text_of(snapshot.files.get(spot.file))
    if loaded := next((each for each in snapshot.loaded_texts if each.file == spot.file), None):
        return loaded_lines(loaded) if loaded.text else []
    if entry and entry.file == spot.file and entry.text not in text:  # A record of a database.
        return source_lines(entry.text, entry.line)
    return source_lines(text) if text else []
