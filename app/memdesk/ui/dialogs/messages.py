"""The plain dialog on which the others build, with questions, errors and comparisons."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from memdesk.errors import MemdeskError
from memdesk.text.invisible import reveal
from memdesk.text.merge import hunks
from memdesk.ui.widgets.basics import STRETCH, Complaint, Part, Text, button, card, column, row
from memdesk.ui.widgets.code import Code, source_lines

_LEAST_ROOM = QSize(900, 640)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(reveal(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading = Text(title, "title")
        self.error = Complaint()

    def lay_out(
        self, *parts: Part, buttons: tuple[QPushButton, ...], size: tuple[int, int]
    ) -> None:
        """The last button is the default one, and Ctrl+Enter presses it from anywhere."""
        buttons[-1].setDefault(True)
        for keys in ("Ctrl+Return", "Ctrl+S"):
            QShortcut(QKeySequence(keys), self, autoRepeat=False).activated.connect(
                buttons[-1].click
            )
        self.setLayout(
            column(self.heading, *parts, self.error, row(STRETCH, *buttons), margins=20, spacing=12)
        )
        parent = self.parentWidget()
        room = (
            self.screen().availableSize().boundedTo(parent.size().expandedTo(_LEAST_ROOM))
            if parent
            else _LEAST_ROOM
        )
        self.setMinimumWidth(min(size[0], 420))
        self.resize(min(size[0], room.width() - 40), min(size[1], room.height() - 40))
        self._grow_for_text()

    def _grow_for_text(self) -> None:
        """Qt leaves a window's height alone when a label in it wraps, and cuts the label."""
        if layout := self.layout():
            needed = layout.minimumHeightForWidth(self.width())
            most = self.screen().availableSize().height() - 40
            self.resize(self.width(), max(self.height(), min(needed, most)))

    def cancel_button(self, text: str = "Cancel") -> QPushButton:
        return button(text, self.reject)

    def complain(self, error: MemdeskError | None) -> None:
        self.error.say(f"{error}\n{error.detail[:600]}".strip() if error else "")
        self._grow_for_text()


def confirm(
    parent: QWidget, question: str, verb: str, then: Callable[[], object], *more: Part
) -> None:
    """For what cannot be undone, so Enter cancels."""
    dialog = Dialog(parent, verb)
    dialog.accepted.connect(then)
    cancel = dialog.cancel_button()
    dialog.lay_out(
        Text(question, wrap=True),
        *more,
        STRETCH,
        buttons=(button(verb, dialog.accept, "primary"), cancel),
        size=(500, 180),
    )
    cancel.setFocus()
    dialog.open()


def tell(parent: QWidget, title: str, message: str, detail: str = "") -> None:
    dialog = Dialog(parent, title)
    parts: list[Part] = [Text(message, wrap=True), STRETCH]
    if detail:
        code = Code("Details")
        code.show_lines(source_lines(detail))
        parts[1] = (card(code), 1)
    dialog.lay_out(
        *parts, buttons=(dialog.cancel_button("Close"),), size=(760, 480) if detail else (520, 180)
    )
    dialog.open()


def compare(parent: QWidget, one: tuple[str, str], other: tuple[str, str]) -> None:
    """Two titled texts side by side, with the lines that differ marked."""
    dialog = Dialog(parent, "Side by side")
    left, right = source_lines(one[1]), source_lines(other[1])
    for run in hunks([line.text for line in left], [line.text for line in right]):
        left[run.old_start : run.old_end] = [
            x._replace(style="-") for x in left[run.old_start : run.old_end]
        ]
        right[run.new_start : run.new_end] = [
            x._replace(style="+") for x in right[run.new_start : run.new_end]
        ]
    sides = row(spacing=12)
    for title, lines in ((one[0], left), (other[0], right)):
        code = Code(title)
        code.show_lines(lines)
        sides.addWidget(card(code, (Text(title, "strong"), 1)), 1)
    dialog.lay_out((sides, 1), buttons=(dialog.cancel_button("Close"),), size=(1040, 560))
    dialog.open()
