"""The tabs in which one entry or item is read."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from PySide6.QtWidgets import QTabWidget, QWidget

from memdesk.model.plans import Operation
from memdesk.ui.widgets.basics import card
from memdesk.ui.widgets.code import Code, source_lines
from memdesk.ui.widgets.preview import Preview
from memdesk.ui.widgets.table import Cell, Column, Table


def operation_cell(operation: Operation) -> Cell:
    detail = f"{operation.at.astimezone():%Y-%m-%d %H:%M} · {operation.actor}"
    return Cell(
        operation.label,
        "Undone" if operation.undone else "",
        detail=" · ".join(filter(None, (detail, operation.reason))),
    )


class EntryTabs(QTabWidget):
    def __init__(self, first: tuple[QWidget, str] | None = None) -> None:
        super().__init__(documentMode=False)
        self.tabBar().setAccessibleName("Ways to read it")
        self.source, self.preview = Code("Source"), Preview()
        self._history = Table[Operation](
            "Its history", lambda o: o.id, Column("", operation_cell), two_lines=True
        )
        tabs = [
            (card(self.source), "Source"),
            (card(self.preview), "Preview"),
            (card(self._history), "History"),
        ]
        for widget, title in [first, *tabs] if first else tabs:
            self.addTab(widget, title)
        self._shown: tuple[str, int, Collection[int]] = ("", 1, ())
        self.currentChanged.connect(self._fill_source)

    def show_text(self, text: str, first_line: int = 1, faulty: Collection[int] = ()) -> None:
        self._shown = (text, first_line, faulty)
        self._fill_source()
        self.preview.show_markdown(text)

    def show_history(self, history: Sequence[Operation], entry: str | None) -> None:
        self._history.fill(
            [each for each in history if entry in each.entries or entry in each.files]
        )

    def _fill_source(self) -> None:
        if self.currentWidget().isAncestorOf(
            self.source
        ):  # A large topic takes a while to lay out.
            self.source.show_lines(source_lines(*self._shown))
