"""The tabs in which one entry or item is read."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractScrollArea, QTabWidget, QWidget

from memdesk.markdown import frontmatter
from memdesk.model.plans import Operation
from memdesk.ui.widgets.basics import card
from memdesk.ui.widgets.code import source_lines
from memdesk.ui.widgets.marked_code import MarkedCode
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
    link_chosen = Signal(str)

    def __init__(self, first: tuple[QWidget, str] | None = None) -> None:
        super().__init__(documentMode=False)
        self.tabBar().setAccessibleName("Ways to read it")
        self.source, self.preview = MarkedCode("Source"), Preview()
        self.source.link_chosen.connect(self.link_chosen)
        self.preview.file_chosen.connect(self.link_chosen)
        self._sought: Sequence[str] = ()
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

    def to_scroll(self, back: bool) -> QAbstractScrollArea | None:
        return self.currentWidget().findChild(QAbstractScrollArea)

    def show_text(
        self,
        text: str,
        first_line: int = 1,
        faulty: Collection[int] = (),
        sought: Sequence[str] = (),
    ) -> None:
        self._shown, self._sought = (text, first_line, faulty), sought
        self._fill_source()
        self.preview.show_markdown(text)

    def show_history(self, history: Sequence[Operation], entry: str | None) -> None:
        self._history.fill(
            [each for each in history if entry in each.entries or entry in each.files]
        )

    def _fill_source(self) -> None:
        if self.currentWidget().isAncestorOf(self.source):  # A large topic is slow to lay out.
            text, first_line, _ = self._shown
            self.source.show_lines(source_lines(*self._shown))
            self.source.show_matches(self._sought, first_line + frontmatter.parse(text).lines)
