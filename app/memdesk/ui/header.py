"""The header with the tightest budget, and the notices below it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QProgressBar

from memdesk.review.result import ScanResult
from memdesk.text.names import counted, shorten
from memdesk.ui import theme
from memdesk.ui.commands import CommandId
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import STRETCH, Banner, Text, button, row
from memdesk.ui.widgets.form import chooser, fill_chooser
from memdesk.ui.widgets.gauges import Bar, show_figures

_MOST_NOTICES = 3
_SLOW_MS = 400  # Quicker work would only make the bar flicker.


class Header(QFrame):
    store_chosen = Signal(str)

    def __init__(self, controller: Controller, run: Callable[[CommandId], object]) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._controller, self.back = controller, button("← Back", partial(run, "back"), "link")
        self.name, self.status = Text(role="title"), Text(role="muted")
        self.name.setFont(theme.font(1.2, bold=True))
        self.stores = chooser("Store")
        self.stores.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.stores.activated.connect(lambda: self.store_chosen.emit(self.stores.currentData()))
        self._remark, self.figures, self._bar = Text(role="muted"), Text(), Bar()
        self._bar.setFixedWidth(150)
        self._check_all = button("Check them all…", partial(run, "check-all"))
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self._progress.setAccessibleName("Working")
        self._progress.setFixedWidth(70)
        self.checking, self.stop = (
            Text(role="muted"),
            button("Stop", controller.stop_checks, "link"),
        )
        self._slow = QTimer(self, interval=_SLOW_MS)
        self._slow.timeout.connect(self._show_progress)
        left = (self.back, self.name, self.stores, self.status, self._progress, self.checking)
        right = (self._remark, self._bar, self.figures, self._check_all)
        self.setLayout(row(*left, self.stop, STRETCH, *right, margins=(20, 0, 20, 0), spacing=14))
        self.setFixedHeight(self.fontMetrics().height() + 32)
        controller.jobs.busy_changed.connect(self._show_busy)
        controller.checks.moved.connect(self._show_busy)

    def show_all(self, name: str) -> None:
        """For a view of every project."""
        rows, unread = self._controller.inbox, self._controller.unread
        projects = counted(len({each.store.original.project_key for each in rows}), "project")
        so_far = " so far" * bool(unread)
        self._show(name, f"{len(rows):,} to decide{so_far}, in {projects}" * bool(rows))
        if (count := self._controller.not_read) and rows and not unread:
            entries = counted(count, "entry has", "entries have")
            self._remark.setText(f"{entries} not been read against the code")
            self._check_all.show()

    def show_store(self) -> None:
        controller, scan = self._controller, self._controller.scan
        store = controller.service.store
        stores = (each.store for each in controller.listed.values())
        own = [s for s in stores if s.original.project_key == store.original.project_key]
        project = store.original.project
        state = "cannot be read" if scan and scan.problem else "watching"
        status = " · ".join(filter(None, (scan.label, scan.snapshot.mode, state))) if scan else ""
        self._show(project.name if project and len(own) > 1 else store.name, status)
        fill_chooser(self.stores, [(each.key, each.name_in_project) for each in own])
        self.stores.setCurrentIndex(own.index(store))
        self.stores.setVisible(len(own) > 1)
        if scan and scan.snapshot.budgets:
            budget = min(scan.snapshot.budgets, key=lambda each: each.urgency)
            self._bar.show_budget(budget, scan.snapshot.policy.near_percent)
            self._bar.show()
            self._remark.setText(budget.label)
            show_figures(self.figures, budget, f"{budget.used:,} / {budget.limit:,}")

    def _show(self, name: str, status: str) -> None:
        for label, text in ((self.name, name), (self.status, status)):
            label.setText(text)
        for label in (self._remark, self.figures):
            label.setText("")
        for each in (self.stores, self._bar, self._check_all):
            each.hide()
        self._show_busy()

    def _show_busy(self) -> None:
        checks = self._controller.checks
        if not self._controller.jobs.busy:
            self._slow.stop()
            self._progress.hide()
        elif not self._slow.isActive():
            self._slow.start()
        if not checks.running:
            self.stop.hide()
            self.checking.setText("Check stopped; F5 starts it again" * bool(checks.stopped))

    def _show_progress(self) -> None:
        self._progress.show()
        if running := self._controller.checks.running:
            stores = counted(len(running | self._controller.unread), "store")
            self.checking.setText(f"Checking {stores} against the code")
            self.stop.show()


class Notices(QFrame):
    """What a scan has to say of the whole store. A closed notice returns at the next start."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[tuple[str, str]] = []
        self._hidden: set[tuple[str, str]] = set()
        self._banner = Banner(button("Close", self._hide_these, "link"))
        self.setLayout(row(self._banner, margins=(20, 8, 20, 4)))

    def show_scans(self, scans: Sequence[ScanResult]) -> None:
        notices = [
            (scan.store.name, text)
            for scan in scans
            for text in scan.notices
            if len(scans) == 1 or not scan.read_only  # Its own views say that it is only read.
        ]
        self._shown = [each for each in notices if each not in self._hidden]
        stores: dict[str, list[str]] = {}
        for name, text in self._shown:
            stores.setdefault(text, []).append(name)
        lines = [
            f"{shorten(', '.join(names), 60)}: " * (len(scans) > 1) + text
            for text, names in stores.items()
        ]
        self._banner.say("\n".join(lines[:_MOST_NOTICES]))
        self.setVisible(bool(self._shown))

    def _hide_these(self) -> None:
        self._hidden.update(self._shown)
        self.hide()
