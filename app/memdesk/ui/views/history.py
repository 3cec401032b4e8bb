"""History: who changed what?"""

from __future__ import annotations

from functools import partial

from memdesk.editing.common import Purge
from memdesk.editing.intents import Undo
from memdesk.model.entries import Event
from memdesk.model.inbox import FileEdit
from memdesk.model.plans import Operation
from memdesk.review.result import ScanResult
from memdesk.text.names import mentions
from memdesk.ui.commands import Choice, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.views.base import View, splitter
from memdesk.ui.views.entry_tabs import operation_cell
from memdesk.ui.widgets.basics import STRETCH, Filter, Text, button, column, frame, row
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


class HistoryView(View):
    hints: Hints = (("next", "move"), ("filter", "search"), ("undo", ""))

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._all: list[Happening] = []
        self.list = Table[Happening](
            "Operations",
            lambda h: h.id if isinstance(h, Operation) else h,
            Column("", _cell),
            two_lines=True,
        )
        self.filter = Filter("Search", self._fill, self.list, "filter")
        self.title = Text(role="title")
        self._detail = Text(role="muted", wrap=True)
        self.diff = Diff()
        self.undo_button = button("Undo…", self._undo, "primary")
        self.buttons["undo"] = self.undo_button
        self.list.reading_pane = self.diff.to_scroll
        self.work_on(self.list)
        self.list.moved.connect(self._show_current)
        left = column(frame(row(self.filter, margins=6), "bar"), self.list, spacing=0)
        right = column(
            column(self.title, self._detail, spacing=3),
            (self.diff, 1),
            row(self.undo_button, STRETCH),
            margins=(24, 18, 24, 18),
            spacing=14,
        )
        self.set_body(splitter("history", (frame(left), 1), (frame(right), 2)), self.list)

    def reset(self) -> None:
        self._all = []
        self.list.fill([])

    def refresh(self, scan: ScanResult) -> None:
        self._all = sorted(
            [*scan.history, *scan.events], key=lambda happening: happening.at, reverse=True
        )
        self._fill()
        self.show_empty(
            "" if self._all else "Nothing has been changed yet",
            "Every decision is kept here with its reason and its diff, and can be undone.",
        )

    def _fill(self) -> None:
        query = self.filter.text()
        self.list.fill([h for h in self._all if not query or mentions(str(_cell(h)), query)])
        self._show_current()

    def _show_current(self) -> None:
        current = self.list.current
        cell = _cell(current) if current else Cell("Nothing matches the search")
        self.title.setText(cell.text)
        self._detail.setText(cell.detail)
        self.undo_button.setVisible(isinstance(current, Operation))
        self.commands_changed.emit()
        if not isinstance(current, Operation):
            self.diff.show_edits(())
            return
        self.undo_button.setEnabled(not current.undone and current.op != "purge")
        self.undo_button.setText(
            "Undone" if current.undone else "Redo…" if current.undoes else "Undo…"
        )
        service = self.controller.service

        def show(edits: tuple[FileEdit, ...]) -> None:
            if self.list.current == current:
                self.diff.show_edits(edits)

        self.controller.ask(self, lambda: service.edits_of(current.id), show)

    def _undo(self) -> None:
        if isinstance(current := self.list.current, Operation):
            PlanDialog(self, self.controller, f"Undo: {current.label}", Undo(current.id)).open()

    def handlers(self) -> Handlers:
        undoable = self.undo_button.isEnabled() and isinstance(self.list.current, Operation)
        return {
            "next": partial(self.list.step, 1),
            "previous": partial(self.list.step, -1),
            "filter": self.filter.setFocus,
            "undo": self._undo if undoable else None,
        }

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
