"""Staleness: what can I still trust?"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QPushButton

from memdesk.facts.doubt import reason_for
from memdesk.model.entries import Entry
from memdesk.model.notes import Tone
from memdesk.model.plans import Plan
from memdesk.model.verification import Status, Verification
from memdesk.review.result import ScanResult
from memdesk.service.search import matching, snippet
from memdesk.text.dates import days_in_words
from memdesk.ui.agent_check.dialog import ask_about, check_them_all
from memdesk.ui.commands import Choice, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.repair.pane import RepairPane
from memdesk.ui.views.base import ListView, counting, splitter
from memdesk.ui.widgets.basics import STRETCH, Badge, Empty, Text, button, card, column, frame, row
from memdesk.ui.widgets.charts import Bars
from memdesk.ui.widgets.table import Cell, Column, Table
from memdesk.worklist.findings import entry_row

_AGES = "Age since written or verified"


class StalenessRow(NamedTuple):
    entry: Entry
    trust: Verification


def _state_cell(each: StalenessRow) -> Cell:
    trust = each.trust
    badge, tone = trust.status.badge
    if trust.facts is None:
        return Cell("", badge, tone, "not compared yet")
    age = days_in_words(trust.age_days or 0)
    return Cell("", badge, tone, f"verified {trust.day}" if trust.day else f"{age}, unverified")


class Tile(QPushButton):
    def __init__(self, state: Status) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty("role", "tile")
        self.state, self.figure = state, Text(role="title")
        self._body = row(
            self.figure, Badge(*state.badge), STRETCH, margins=(12, 8, 4, 8), spacing=7
        )
        self.setLayout(self._body)

    def show_count(self, count: int, *, known: bool) -> None:
        self.figure.setText(f"{count:,}" if known else "…")
        self.setAccessibleName(f"{self.state.badge[0]}: {self.figure.text()}")
        self.setVisible(bool(count) or self.state is not Status.UNASSESSED)

    def sizeHint(self) -> QSize:
        return self._body.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._body.minimumSize()


class StalenessView(ListView[StalenessRow]):
    hints: Hints = (("next", "move"), *RepairPane.hints, ("select", "select"))

    def __init__(self, controller: Controller) -> None:
        table = Table[StalenessRow](
            "Entries, the most doubtful first",
            lambda each: each.entry.id,
            Column("Most doubtful first", self._entry_cell),
            Column("Status and age", _state_cell, 14, lambda each: each.trust.age_days or 0),
            two_lines=True,
            ticks=True,
            revision=lambda each: each.entry.revision,
        )
        super().__init__(controller, table)
        self._rows: list[StalenessRow] = []
        self.tiles = [Tile(state) for state in Status]
        self._target, self._listed = "", set[str]()
        for tile in self.tiles:
            tile.clicked.connect(partial(self._narrow_to, tile))
        self.chart, self._interval = Bars(_AGES), Text(role="small")
        self.chart.setFixedHeight(84)
        self.pane, self._none = RepairPane(self), Empty()
        self.buttons = self.pane.buttons
        self.pane.typed.connect(lambda: QTimer.singleShot(0, self, self.follow))
        self.list.reading_pane = self.pane.to_scroll
        controller.agent_run.changed.connect(self.show_commands)
        self._unchecked = False

        ask = button("Check them all…", partial(self.run, "check-all"), "link")
        ages = card(self.chart, (Text(_AGES, "muted"), 1), self._interval)
        left = frame(column((card(self.list, (self.search, 1), ask), 1), ages, spacing=10))
        right = frame(column(self.pane, self._none))
        panes = splitter("staleness", (left, 3), (right, 5), open_gap=True)
        tiles = row(*((tile, 1) for tile in self.tiles), spacing=10)
        body = column(tiles, (panes, 1), margins=(20, 12, 20, 12), spacing=12)
        self.set_body(frame(body), self.list)

    def _entry_cell(self, each: StalenessRow) -> Cell:
        found = snippet(each.entry.text, self.search.text())
        return Cell(each.entry.title, detail=found or reason_for(each.trust))

    def reset(self) -> None:
        self._rows = []
        self.search.clear()
        self.reveal("")

    def refresh(self, scan: ScanResult) -> None:
        if self.pane.is_typing:
            return
        entries, names = scan.snapshot.by_id, list(scan.by_doubt)
        if scan.unchecked:  # An edited entry has no rank yet, and must not move twice.
            earlier = {each.entry.id: at for at, each in enumerate(self._rows)}
            names.sort(key=lambda name: earlier.get(name, len(earlier)))
        self._rows = [StalenessRow(entries[name], scan.trust[name]) for name in names]
        for tile in self.tiles:
            count = scan.statuses[tile.state]
            tile.show_count(count, known=bool(count or not scan.unchecked))
        ages = [each.trust.age_days for each in self._rows]
        interval = scan.snapshot.policy.review_days
        edges = sorted({min(7, interval), min(30, interval), interval, interval * 2})
        counts = Counter(bisect_left(edges, age) for age in ages if age is not None)
        labels = [*("this week" if edge == 7 else f"to {edge} days" for edge in edges), "older"]
        self.chart.show_bars(
            [
                (label, counts[at], Tone.WARNING if at > edges.index(interval) else Tone.QUIET)
                for at, label in enumerate(labels)
            ]
        )
        self._interval.setText(f"due after {interval} days")
        # The first order is provisional, so a cursor that has not been moved stays at the top.
        provisional, self._unchecked = self._unchecked, scan.unchecked == len(scan.trust)
        self.fill(from_top=provisional and self.list.currentIndex().row() <= 0)
        self.show_empty(
            "" if self._rows else "No entries yet",
            "Once this store holds memories, this view shows which can still be trusted.",
        )

    def refresh_after(self, scan: ScanResult, own_write: Plan) -> None:
        """A settled entry drops down the list, and the cursor stays with the queue."""
        at = self.list.currentIndex().row()
        current, following = [*self.list.values[at : at + 2], None, None][:2]
        self.refresh(scan)
        self.list.set_ticked(())
        trust = scan.trust.get(current.entry.id) if current else None
        was = current.trust if current else None
        # Whether a cited file has changed is not known again until the next check.
        still = trust and (trust.needs_look or (was and was.state.has_lapsed and not trust.facts))
        settled = own_write.op == "verify" or (was and was.needs_look and not still)
        if following and settled and not own_write.undoes:
            self.list.select(following.entry.id)

    def reveal(self, target: str) -> None:
        self._target = target
        for tile in self.tiles:
            tile.setChecked(tile.state == target)
        self.fill(from_top=True)

    def _narrow_to(self, tile: Tile) -> None:
        self.reveal(tile.state if tile.isChecked() else "")

    def fill(self, *, from_top: bool = False) -> None:
        self._listed = set() if from_top else {each.entry.id for each in self.list.values}
        super().fill(from_top=from_top)

    def rows(self) -> list[StalenessRow]:
        def wanted(entry: Entry, trust: Verification) -> bool:
            if trust.facts is None and entry.id in self._listed:  # It stays until it is checked.
                return True
            return self._target in ("", trust.status)

        found = {e.id for e in matching((each.entry for each in self._rows), self.search.text())}
        return [each for each in self._rows if wanted(*each) and each.entry.id in found]

    def show_row(self, current: StalenessRow | None) -> None:
        self.pane.setVisible(current is not None)
        self._none.setVisible(current is None)
        self._none.say("No entry matches" if self.search.text() else "No entry has this status", "")
        if current and (scan := self.controller.scan) and current.entry.id in scan.trust:
            self.pane.show_row(entry_row(scan, current.entry.id))
            self.pane.text.source.show_matches(self.search.text().split())

    def show_commands(self) -> None:
        labels, ticked = self.pane.labels(), self.list.ticked
        if ticked:
            labels |= {"fix": "Use what the project has…", "verify": "Verify the preferences"}
            labels["archive"] = counting("Archive", ticked)
        self.pane.show_buttons(self.handlers(), labels)
        self.commands_changed.emit()

    def handlers(self) -> Handlers:
        if not self.list.current:
            return super().handlers()
        own: Handlers = {"check-all": check_them_all(self, self.controller)}
        if not (entries := [each.entry for each in self.list.ticked]):
            return super().handlers() | own | self.pane.handlers()
        own["fix"], own["verify"] = self.editing.updater(entries), self.editing.verifier(entries)
        own["archive"] = self.editing.archiver(entries)
        return super().handlers() | own | {"ask-agent": ask_about(self, self.controller, entries)}

    def choices(self) -> list[Choice]:
        return self.pane.choices() if self.list.current else []
