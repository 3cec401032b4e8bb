"""History: who changed what?"""

from __future__ import annotations

from functools import partial

from memdesk.editing.common import Purge
from memdesk.editing.intents import Undo
from memdesk.model.entries import Event
from memdesk.model.plans import Operation
from memdesk.review.result import ScanResult
from memdesk.text.names import mentions
from memdesk.ui.commands import Choice, Handlers, Hints
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.views.base import ListView
from memdesk.ui.views.entry_tabs import operation_cell
from memdesk.ui.widgets.basics import STRETCH, button, row
from memdesk.ui.widgets.diff import Diff
from memdesk.ui.widgets.table import Cell, Column, Table

Happening = Operation | Event


def _cell(happening: Happening) -> Cell:
    if isinstance(happening, Operation):
        return operation_cell(happening)
    parts = (
        f"{happening.at.astimezone():%Y-%m-%d %H:%M}",
        "the store's own log",
        happening.actor,
        happening.reason,
    )
    return Cell(
        happening.title, happening.op[:24], detail=" · ".join(filter(None, parts)), style="text"
    )


class HistoryView(ListView[Happening]):
    hints: Hints = (("next", "move"), ("filter", "search"), ("undo", ""))

    def __init__(self, controller: Controller) -> None:
        table = Table[Happening](
            "Operations",
            lambda h: h.id if isinstance(h, Operation) else h,
            Column("", _cell),
            two_lines=True,
        )
        super().__init__(controller, table)
        self._all: list[Happening] = []
        self.diff, self._edits = Diff(), Latest(controller, self)
        self.buttons["undo"] = self.undo_button = button("Undo…", self._undo, "primary")
        table.reading_pane = self.diff.to_scroll
        detail = (self.diff, 1), row(self.undo_button, STRETCH)
        self.lay_out("history", (self.search_bar(), table), detail)

    def reset(self) -> None:
        self._all = []
        super().reset()

    def refresh(self, scan: ScanResult) -> None:
        self._all = sorted(
            [*scan.history, *scan.events], key=lambda happening: happening.at, reverse=True
        )
        self.fill()
        self.show_empty(
            "" if self._all else "Nothing has been changed yet",
            "Every decision is kept here with its reason and its diff, and can be undone.",
        )

    def rows(self) -> list[Happening]:
        query = self.search.text()
        return [h for h in self._all if not query or mentions(str(_cell(h)), query)]

    def show_row(self, current: Happening | None) -> None:
        cell = _cell(current) if current else Cell("Nothing matches the search")
        self.say(cell.text, cell.detail)
        self.undo_button.setVisible(isinstance(current, Operation))
        self._edits.drop()
        if not isinstance(current, Operation):
            self.diff.show_edits(())
            return
        self.undo_button.setEnabled(not current.undone and current.op != "purge")
        self.undo_button.setText(
            "Undone" if current.undone else "Redo…" if current.undoes else "Undo…"
        )
        self._edits.ask(partial(self.controller.service.edits_of, current.id), self.diff.show_edits)

    def _undo(self) -> None:
        if isinstance(current := self.list.current, Operation):
            self.editing.preview(f"Undo: {current.label}", Undo(current.id))

    def handlers(self) -> Handlers:
        undoable = self.undo_button.isEnabled() and isinstance(self.list.current, Operation)
        return super().handlers() | {"undo": self._undo if undoable else None}

    def choices(self) -> list[Choice]:
        current = self.list.current
        entries = current.entries[:5] if isinstance(current, Operation) else ()
        return [
            Choice(
                f"Purge {entry} from Memdesk's records…",
                partial(self.editing.act, Purge(entry=entry)),
            )
            for entry in entries
        ]
