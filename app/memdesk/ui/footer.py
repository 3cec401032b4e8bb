"""The footer: the keys that work just now, and what the last one did."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from memdesk.ui import theme
from memdesk.ui.commands import COMMANDS, Handlers, Hints, WhyNot
from memdesk.ui.controller import Controller
from memdesk.ui.decisions import ByStore, Decision, outcome_of, reversal
from memdesk.ui.widgets.basics import Text, button, row

_SHOWN_MS = 20_000  # A message takes the room of key hints.


class KeyHints(QWidget):
    """As many as fit, so that the last ones give way to a message."""

    _pairs: tuple[tuple[str, str], ...] = ()

    def show_hints(self, hints: Hints, handlers: Handlers) -> None:
        pairs = tuple(
            ("j k" if command == "next" else COMMANDS[command].key_hint, words)
            for command, words in (*hints, ("keys", "all keys"))
            if handlers.get(command) or handlers.get(command) is WhyNot.BUSY
        )
        if pairs != self._pairs:
            self._pairs = pairs
            self.setAccessibleName(", ".join(map(" ".join, pairs)))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.9))
            left, width_of = 0.5, painter.fontMetrics().horizontalAdvance
            for keys, words in self._pairs:
                key = QRectF(left, 1.5, width_of(keys) + 12, self.height() - 3)
                label = QRectF(key.right() + 5, key.top(), width_of(words) + 2, key.height())
                if label.right() > self.width():
                    return
                painter.setPen(theme.colour("edge"))
                painter.drawRoundedRect(key, 4, 4)
                painter.setPen(theme.colour("muted"))
                painter.drawText(key, Qt.AlignmentFlag.AlignCenter, keys)
                painter.drawText(label, Qt.AlignmentFlag.AlignVCenter, words)
                left = label.right() + 14


class Footer(QFrame):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 15)
        self._reversal: ByStore = {}
        self._fading = QTimer(self, singleShot=True, interval=_SHOWN_MS)
        self._fading.timeout.connect(lambda: self.say(""))
        self.hints, self.message = KeyHints(), Text()
        self.undo = button("Undo", lambda: controller.apply_together(self._reversal), "link")
        self.undo.hide()
        self.setLayout(row((self.hints, 1), self.message, self.undo, margins=(20, 5, 20, 5)))
        controller.said.connect(self.say)
        controller.decided.connect(self._say_decided)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.message.setMaximumWidth(self.width() * 3 // 5)

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.undo.hide()
        (self._fading.start if text else self._fading.stop)()

    def _say_decided(self, decision: Decision) -> None:
        self.say(text := outcome_of(decision))
        self._reversal = reversal(decision)
        self.undo.setVisible(bool(self._reversal))
        self.undo.setText("Redo" if text.startswith("Undid") else "Undo")
