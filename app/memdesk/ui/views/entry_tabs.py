"""The tabs in which one entry or item is read."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractScrollArea, QTabWidget, QWidget

from memdesk.markdown import frontmatter
from memdesk.model.commits import Commit
from memdesk.model.plans import Operation
from memdesk.ui.controller import Controller
from memdesk.ui.views.preview import Preview
from memdesk.ui.views.related import RelatedEntries
from memdesk.ui.widgets.basics import card
from memdesk.ui.widgets.code import source_lines
from memdesk.ui.widgets.marked_code import MarkedCode
from memdesk.ui.widgets.table import Cell, Column, Table


def operation_cell(operation: Operation) -> Cell:
    detail = f"{operation.at.astimezone():%Y-%m-%d %H:%M} · {operation.actor}"
    return Cell(
        operation.label,
        "Undone" if operation.undone else "",
        detail=" · ".join(filter(None, (detail, operation.reason))),
    )


def _history_cell(each: Operation | Commit) -> Cell:
    if isinstance(each, Operation):
        return operation_cell(each)
    return Cell(each.subject, "Commit", detail=str(each), style="text")


def _day(each: Operation | Commit) -> date:
    return each.at.astimezone().date() if isinstance(each, Operation) else each.day


class EntryTabs(QTabWidget):
    link_chosen = Signal(str)

    def __init__(self, controller: Controller, first: tuple[QWidget, str] | None = None) -> None:
        super().__init__(documentMode=False)
        self.tabBar().setAccessibleName("Ways to read it")
        self.source, self.preview = MarkedCode("Source"), Preview()
        self.source.link_chosen.connect(self.link_chosen)
        self.preview.file_chosen.connect(self.link_chosen)
        self.related = RelatedEntries(controller)
        self._sought: Sequence[str] = ()
        self._controller, self._file = controller, ""
        self._operations: list[Operation] = []
        self.history = Table[Operation | Commit](
            "Its history", lambda each: each.id, Column("", _history_cell), two_lines=True
        )
        tabs = [
            (card(self.source), "Source"),
            (card(self.preview), "Preview"),
            (card(self.related), "Related"),
            (card(self.history), "History"),
        ]
        for widget, title in [first, *tabs] if first else tabs:
            self.addTab(widget, title)
        self._shown: tuple[str, int, Collection[int]] = ("", 1, ())
        self.currentChanged.connect(self._fill_source)
        self.currentChanged.connect(self._add_commits)

    def to_scroll(self, back: bool) -> QAbstractScrollArea | None:
        return self.currentWidget().findChild(QAbstractScrollArea)

    def show_text(
        self,
        text: str,
        first_line: int = 1,
        faulty: Collection[int] = (),
        sought: Sequence[str] = (),
        markdown: str = "",
    ) -> None:
        self._shown, self._sought = (text, first_line, faulty), sought
        self._fill_source()
        self.preview.show_markdown(markdown or text)

    def offer_only_first(self, only: bool) -> None:
        for position in range(1, self.count()):
            self.setTabVisible(position, not only)

    def show_history(self, history: Sequence[Operation], entry: str | None, file: str) -> None:
        self._file = file
        self._operations = [o for o in history if entry in o.entries or entry in o.files]
        self.history.fill(self._operations)
        self._add_commits()

    def _add_commits(self) -> None:
        """Git is asked only while this tab is open."""
        service, file, operations = self._controller.service, self._file, self._operations

        def show(commits: list[Commit]) -> None:
            if operations is self._operations:
                self.history.fill(sorted([*operations, *commits], key=_day, reverse=True))

        if file and self.currentWidget().isAncestorOf(self.history):
            self._controller.ask(self, lambda: service.commits_of(file), show)

    def _fill_source(self) -> None:
        if self.currentWidget().isAncestorOf(self.source):  # A large topic is slow to lay out.
            text, first_line, _ = self._shown
            self.source.show_lines(source_lines(*self._shown))
            self.source.show_matches(self._sought, first_line + frontmatter.parse(text).lines)
