"""The command palette, and the list of keys."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from memdesk.text.names import mentions
from memdesk.ui.commands import COMMANDS, Choice
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button, card, row
from memdesk.ui.widgets.table import Cell, Column, Table


class Palette(Dialog):
    def __init__(self, parent: QWidget, choices: Sequence[Choice]) -> None:
        super().__init__(parent, "Commands")
        self._choices = choices
        self._query = QLineEdit(placeholderText="Type a command, an action or a store")
        self._query.setAccessibleName("Command")
        self.matches = Table[Choice](
            "Commands",
            lambda c: c.label,
            Column("", lambda c: Cell(c.label, trailing=c.keys, style="text")),
        )
        self._query.textChanged.connect(self._narrow)
        self.matches.chosen.connect(self._run)
        self.lay_out(
            self._query,
            (card(self.matches), 1),
            buttons=(self.cancel_button(), button("Run", self._run, "primary")),
            size=(560, 500),
        )
        self._narrow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.matches.step(1 if event.key() == Qt.Key.Key_Down else -1)
        else:
            super().keyPressEvent(event)

    def _narrow(self) -> None:
        query = self._query.text().casefold()
        found = [choice for choice in self._choices if mentions(choice.label, query)]
        self.matches.fill(
            sorted(found, key=lambda c: not c.label.casefold().startswith(query)), from_top=True
        )

    def _run(self) -> None:
        if choice := self.matches.current:
            self.accept()
            choice.run()


def show_keys(parent: QWidget) -> None:
    dialog, grid = Dialog(parent, "All keys"), QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(7)
    grid.setColumnStretch(1, 1)
    grid.setColumnStretch(3, 1)
    keyed = [command for command in COMMANDS.values() if command.keys]
    rows = (len(keyed) + 1) // 2
    for position, command in enumerate(keyed):
        keys = (Text(key.lower() if len(key) == 1 else key, "key") for key in command.keys)
        grid.addLayout(row(STRETCH, *keys, spacing=4), position % rows, position // rows * 2)
        grid.addWidget(
            Text(command.label.removesuffix("…")), position % rows, position // rows * 2 + 1
        )
    dialog.lay_out(grid, buttons=(dialog.cancel_button("Close"),), size=(720, 520))
    dialog.open()
