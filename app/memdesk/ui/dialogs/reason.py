"""Asks why something is rejected, with the usual reasons a key away."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from memdesk.errors import MemdeskError
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button, column, row

REASONS = (
    "A guess, not confirmed",
    "Wrong or out of date",
    "Already recorded",
    "Only matters for this session",
    "Holds a secret or personal data",
)


class _ReasonLine(QLineEdit):
    def __init__(self, choose: Callable[[str], object]) -> None:
        super().__init__(placeholderText="Or give your own reason")
        self.setAccessibleName("Reason")
        self._choose = choose

    def keyPressEvent(self, event: QKeyEvent) -> None:
        numbered = {str(number): reason for number, reason in enumerate(REASONS, 1)}
        if self.text() or (event.text() not in numbered and not event.isAutoRepeat()):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self._choose(numbered[event.text()])


def ask_reason(parent: QWidget, title: str, verb: str, then: Callable[[str], object]) -> None:
    dialog = Dialog(parent, title)

    def choose(reason: str) -> None:
        if reason.strip():
            dialog.accept()
            then(reason.strip())
        else:
            dialog.complain(MemdeskError("Press a number, or type a reason."))

    line = _ReasonLine(choose)
    usual = [
        row(Text(str(n), "key"), button(r, partial(choose, r), "link"), STRETCH)
        for n, r in enumerate(REASONS, 1)
    ]
    done = button(verb, lambda: choose(line.text()), "primary")
    dialog.lay_out(column(*usual), line, buttons=(dialog.cancel_button(), done), size=(480, 300))
    line.setFocus()
    dialog.open()
