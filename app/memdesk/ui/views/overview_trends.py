"""The Overview's charts, and the trends behind them, which are worked out in the background."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from memdesk.model.progress import Progress
from memdesk.model.trends import Trend, combined, direction, without_idle_end
from memdesk.review.result import ScanResult
from memdesk.ui.controller import Controller
from memdesk.ui.widgets import charts
from memdesk.ui.widgets.basics import Text, card, column, row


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
            "out_of_date_share": charts.TrendChart("Out of date", 0.25),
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
