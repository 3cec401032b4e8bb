"""Asks why something is rejected, with the usual reasons a key away."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from memdesk.errors import MemdeskError
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button, column, row

# A number waits for Enter: acting at once would send the rest of “3 people…” to the window's keys.
REASONS = {
    "1": "A guess, not confirmed",
    "2": "Wrong or out of date",
    "3": "Already recorded",
    "4": "Only matters for this session",
    "5": "Holds a secret or personal data",
}


class _ReasonLine(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.text() or not event.isAutoRepeat():  # The r that opened this may still be down.
            super().keyPressEvent(event)


def ask_reason(parent: QWidget, title: str, verb: str, then: Callable[[str], object]) -> None:
    dialog = Dialog(parent, title)

    def choose(typed: str) -> None:
        if reason := typed.strip():
            dialog.accept()
            then(REASONS.get(reason, reason))
        else:
            dialog.complain(MemdeskError("Give a number or a reason."))

    line = _ReasonLine(placeholderText="A number or your own reason, then Enter")
    line.setAccessibleName("Reason")
    usual = column()
    for key, reason in REASONS.items():
        usual.addLayout(
            row(Text(key, "key"), button(reason, partial(choose, key), "link"), STRETCH)
        )
    done = button(verb, lambda: choose(line.text()), "primary")
    dialog.lay_out(usual, line, buttons=(dialog.cancel_button(), done), size=(480, 300))
    line.setFocus()
    dialog.open()
