"""The entries closest to the text on screen. They are context, and never a warning."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame

from memdesk.markdown.inline import plain
from memdesk.text.ranking import Related, related
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.widgets.basics import column
from memdesk.ui.widgets.table import Cell, Column, Table

_ROWS = 3
_PAUSE_MS = 80  # Moving through a list must not rank the store for every row.


class RelatedEntries(QFrame):
    chosen = Signal(str)

    def __init__(self, controller: Controller, *, titled: bool = True) -> None:
        super().__init__()
        self._controller, self._ranking = controller, Latest(controller, self, "related")
        self._subject: tuple[str, str | None] = ("", None)
        self.table = Table[Related](
            "Related entries",
            lambda each: each.entry.id,
            Column("Related entries", lambda e: Cell(e.entry.title, detail=plain(e.sentence))),
            two_lines=True,
            as_links=True,
        )
        height = self.fontMetrics().height() * 2 + 12
        self.table.verticalHeader().setDefaultSectionSize(height)
        self.table.horizontalHeader().setVisible(titled)
        header = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(_ROWS * height + header * titled)
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.chosen.connect(self._choose)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._rank)
        self.setLayout(column(self.table))

    def show_for(self, text: str, own: str | None) -> None:
        if (text, own) != self._subject:
            self._subject = (text, own)
            self._ranking.drop()
            self.table.fill([])
        self._timer.start()

    def _rank(self) -> None:
        if scan := self._controller.scan:
            rank = partial(related, scan.snapshot.active, *self._subject)
            self._ranking.ask(rank, self.table.fill)

    def _choose(self) -> None:
        if current := self.table.current:
            self.chosen.emit(current.entry.id)
