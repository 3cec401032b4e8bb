"""The entries closest to the text on screen. They are context, and never a warning."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from memdesk.markdown.inline import plain
from memdesk.text.ranking import Related, related
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.widgets.table import Cell, Column, Table


class RelatedEntries(Table[Related]):
    entry_chosen = Signal(str)

    def __init__(self, controller: Controller) -> None:
        cell = Column[Related]("", lambda each: Cell(each.entry.title, detail=plain(each.sentence)))
        super().__init__("Related", lambda each: each.entry.id, cell, two_lines=True, as_links=True)
        self._controller, self._ranking = controller, Latest(controller, self, "related")
        self._subject: tuple[str, str | None] = ("", None)
        self.chosen.connect(self._choose)

    def _choose(self) -> None:
        if current := self.current:
            self.entry_chosen.emit(current.entry.id)

    def show_for(self, text: str, own: str | None) -> None:
        if (text, own) != self._subject:
            self._subject = (text, own)
            self.fill([])
        self._rank()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._rank()

    def _rank(self) -> None:
        self._ranking.drop()
        if self.isVisible() and (scan := self._controller.scan):
            self._ranking.ask(partial(related, scan.snapshot.active, *self._subject), self.fill)
