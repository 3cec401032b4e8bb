"""Overview: which project needs me?"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget

from memdesk.model.entries import State
from memdesk.model.plans import Plan
from memdesk.model.progress import Progress
from memdesk.model.trends import Trend, combined, direction, without_idle_end
from memdesk.review.result import ScanResult
from memdesk.service import search
from memdesk.service.search import Located, Twins
from memdesk.text.names import counted
from memdesk.ui.commands import Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.export import export_audit
from memdesk.ui.dialogs.messages import compare
from memdesk.ui.views.base import View
from memdesk.ui.views.overview_table import ProjectTable
from memdesk.ui.widgets import charts
from memdesk.ui.widgets.basics import Filter, Text, button, card, column, frame, row
from memdesk.ui.widgets.table import Cell, Column, Table

_QUIET_MS = 150


class TrendPanel(QFrame):
    arrived = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._trends: dict[str, Trend] = {}
        self._worked_from: dict[str, ScanResult] = {}
        self._wanted: Sequence[ScanResult] = ()
        self._busy = False
        self.charts = {
            "out_of_date_share": charts.TrendChart("In doubt", 0.25),
            "verified_share": charts.TrendChart("Verified"),
            "budget_share": charts.TrendChart("Budget used"),
            "entries": charts.TrendChart("Entries", None, ",.0f"),
        }
        self._name, self.summary = Text(role="strong"), Text(role="muted")
        cards = (card(c, (Text(c.accessibleName(), "small"), 1)) for c in self.charts.values())
        self.setLayout(
            column(row(self._name, (self.summary, 1)), row(*((c, 1) for c in cards), spacing=10))
        )

    def trend_of(self, scans: Sequence[ScanResult]) -> Trend | None:
        known = [self._trends[s.store.key] for s in scans if s.store.key in self._trends]
        return combined(known) if len(known) == len(scans) else None

    def want(self, scans: Sequence[ScanResult]) -> None:
        """One store at a time, in this order, and each once it has been compared with its code."""
        self._wanted = scans
        due = (s for s in scans if self._worked_from.get(s.store.key) is not s and not s.unchecked)
        if self._busy or not self.isVisible() or not (scan := next(due, None)):
            return
        key, self._busy = scan.store.key, True
        self._worked_from[key] = scan
        reader = self._controller.services.get(key) or self._controller.stores.reader(scan.store)

        def take(trend: Trend) -> None:
            self._trends[key], self._busy = trend, False
            self.arrived.emit()
            self.want(self._wanted)

        self._controller.ask(
            self,
            lambda: reader.trend(scan, Progress()),
            take,
            lambda error: take(Trend((), error.problem)),
            queue="trends",
        )

    def show_trend(self, name: str, scans: Sequence[ScanResult]) -> None:
        trend = self.trend_of(scans)
        word, _, detail = direction(trend) if trend else ("Reading its history…", None, "")
        self._name.setText(name)
        self.summary.setText(f"{word}: {detail}" if detail else word)
        samples = without_idle_end(trend.samples) if trend else ()
        for figure, chart in self.charts.items():
            points = ((each.day, getattr(each, figure)) for each in samples)
            chart.show_points([point for point in points if point[1] is not None])


class OverviewView(View):
    hints: Hints = (("next", "move"), ("filter", "search all stores"), ("export", "export"))
    spans_stores = True

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.trends = TrendPanel(controller)
        self.trends.arrived.connect(self._show_stores)
        self.stores = ProjectTable(self.trends.trend_of)
        self.results = Table[Located](
            "Search results",
            lambda each: (each.store.key, each.entry.id),
            Column("", self._result_cell),
            two_lines=True,
        )
        self.twins = Table[Twins](
            "Alike across stores",
            lambda pair: (pair.one.store.key, pair.one.entry.id, pair.other.store.key),
            Column(
                "",
                lambda p: Cell(
                    p.one.entry.title,
                    detail=f"{p.one.store.name} and {p.other.store.name}: {p.how}",
                    style="link",
                ),
            ),
            two_lines=True,
        )
        self.twins.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._lists = QStackedWidget()
        self._lists.addWidget(self.stores)
        self._lists.addWidget(self.results)
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._timer.timeout.connect(self._look_across)
        self.search = Filter("Search all stores", self._timer.start, self._lists)
        self._twins_card = card(self.twins, (Text("Alike across stores", "strong"), 1))
        self._twins_card.hide()
        self.stores.moved.connect(self._chart)
        self.stores.clicked.connect(self._open_number)
        self.stores.chosen.connect(lambda: self._open(self.stores.currentIndex().column()))
        self.results.chosen.connect(self._open_result)
        self.twins.chosen.connect(self._compare)

        charts = row((self.trends, 4), (self._twins_card, 1), spacing=10)
        tools = row((self.search, 1), button("Export an audit…", self._export))
        self.set_body(
            frame(
                column(tools, (card(self._lists), 1), charts, margins=(20, 18, 20, 18), spacing=14)
            ),
            self._lists,
        )
        self._lists.setFocusProxy(self.stores)

    def _result_cell(self, found: Located) -> Cell:
        entry = found.entry
        return Cell(
            entry.title,
            "" if entry.state is State.ACTIVE else entry.state.capitalize(),
            detail=search.snippet(entry.text, self.search.text()) or entry.id,
            trailing=found.store.name,
        )

    def follow(self, own_write: Plan | None = None) -> None:
        self._show_stores()
        self._timer.start()

    def _show_stores(self) -> None:
        self.stores.show_scans(self.controller.authorized_scans)
        self._chart()

    def _look_across(self) -> None:
        scans, query = self.controller.authorized_scans, self.search.text().strip()

        def show(found: list[Located]) -> None:
            if query != self.search.text().strip():
                return
            shown = self.results if query else self.stores
            self.results.fill(found)
            self._lists.setCurrentWidget(shown)
            self._lists.setFocusProxy(shown)
            if query:
                self.controller.said.emit(f"{len(found):,} found in {counted(len(scans), 'store')}")

        def show_twins(found: list[Twins]) -> None:
            self.twins.fill(found)
            self._twins_card.setVisible(bool(found))

        if query:
            self.controller.ask(self, lambda: search.search(scans, query), show, queue="overview")
        else:
            show([])
            self.controller.ask(self, lambda: search.twins(scans), show_twins, queue="overview")

    def _chart(self) -> None:
        if current := self.stores.current:
            name = current.scans[0].store.name if current.project else current.name
            self.trends.show_trend(name, current.scans)
            self.trends.want([*current.scans, *self.controller.authorized_scans])

    def _open_number(self, index: QModelIndex) -> None:
        destination = self.stores.destination(index.column())
        if destination and destination[1]:
            self.open_store.emit(*destination)
        else:
            self.stores.toggle()

    def _open(self, column_number: int) -> None:
        destination = self.stores.destination(column_number)
        if destination and (destination[1] or not self.stores.toggle()):
            self.open_store.emit(*destination)

    def _open_result(self) -> None:
        if found := self.results.current:
            self.open_store.emit(found.store.key, "entries", found.entry.id)

    def _compare(self) -> None:
        if pair := self.twins.current:
            one, other = (
                (f"{each.store.name}: {each.entry.id}", each.entry.text) for each in pair[:2]
            )
            compare(self, one, other)

    def _export(self) -> None:
        project = self.stores.current.scans[0].store.project if self.stores.current else None
        export_audit(self, self.controller, every_store=True, project=project)

    def handlers(self) -> Handlers:
        def step(rows: int) -> None:
            (self.results if self._lists.currentIndex() else self.stores).step(rows)

        return {
            "next": partial(step, 1),
            "previous": partial(step, -1),
            "filter": self.search.setFocus,
            "export": self._export,
            "compare": self._compare if self.twins.values else None,
        }
