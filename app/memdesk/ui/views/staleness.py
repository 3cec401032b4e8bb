"""Staleness: what can I still trust?"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from datetime import date
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton

from memdesk.editing.common import Archive, Correct
from memdesk.model.entries import Entry
from memdesk.model.notes import Tone
from memdesk.model.verification import Trust, Verification
from memdesk.scan.result import ScanResult
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.palette import Choice
from memdesk.ui.views.base import Handlers, Hints, View, splitter
from memdesk.ui.views.evidence import EvidencePane
from memdesk.ui.widgets.basics import Badge, Text, card, column, frame, row
from memdesk.ui.widgets.charts import Bars
from memdesk.ui.widgets.table import Cell, Column, Table

NEEDING_A_LOOK = "stale"
_TILES = (
    Trust.SOURCE_CHANGED,
    Trust.EDITED_SINCE,
    Trust.OVERDUE,
    Trust.UNASSESSED,
    Trust.DATE_ONLY,
    Trust.NEVER,
    Trust.VERIFIED,
)


class Row(NamedTuple):
    entry: Entry
    trust: Verification
    age_days: int | None


class Tile(QPushButton):
    def __init__(self, state: Trust) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty("role", "tile")
        self.state, self.figure = state, Text(role="figure")
        self._body = column(
            self.figure, Badge(state.label, state.tone), margins=(12, 9, 6, 11), spacing=3
        )
        self.setLayout(self._body)

    def show_count(self, count: int) -> None:
        self.figure.setText(f"{count:,}")
        self.setAccessibleName(f"{self.state.label}: {count}")
        self.setVisible(bool(count) or self.state is not Trust.UNASSESSED)

    def sizeHint(self) -> QSize:
        return self._body.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._body.minimumSize()


class StalenessView(View):
    hints: Hints = (
        ("next", "move"),
        ("verify", "verify"),
        ("edit", "correct"),
        ("archive", "archive"),
    )

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._rows: list[Row] = []
        self.tiles = [Tile(state) for state in _TILES]
        for tile in self.tiles:
            tile.clicked.connect(partial(self._narrow_to, tile))
        self.chart, self._interval = Bars("Time since last verified"), Text(role="small")
        self.table = Table[Row](
            "Entries by need of a look",
            lambda each: each.entry.id,
            Column("Entry", lambda each: Cell(each.entry.title)),
            Column(
                "State",
                lambda each: Cell(badge=each.trust.state.label, tone=each.trust.state.tone),
                12,
                lambda each: _TILES.index(each.trust.state),
            ),
            Column(
                "last_verified",
                lambda each: Cell(str(each.trust.day or "–"), style="text"),
                10,
                lambda each: each.trust.day or date.min,
            ),
            Column(
                "Age",
                lambda each: Cell(
                    "–" if each.age_days is None else counted(each.age_days, "day"), style="muted"
                ),
                7,
                lambda each: 1e9 if each.age_days is None else each.age_days,
            ),
        )
        self.pane = EvidencePane(controller, self.run, self.table)
        self.pane.verified.connect(self._move_on)
        self.table.moved.connect(self._show_current)
        self._next: str | None = None

        chart = card(self.chart, (Text("Time since last verified", "strong"), 1), self._interval)
        panes = splitter(
            "staleness",
            (frame(column(chart, (card(self.table), 1), spacing=14)), 3),
            (self.pane, 2),
            open_gap=True,
        )
        tiles = row(*((tile, 1) for tile in self.tiles), spacing=10)
        self.set_body(
            frame(column(tiles, (panes, 1), margins=(20, 18, 20, 18), spacing=14)), self.table
        )

    def reset(self) -> None:
        self.table.fill([])
        self.reveal("")

    def refresh(self, scan: ScanResult) -> None:
        entries = scan.snapshot.by_id
        self._rows = [
            Row(entries[name], v, (scan.today - v.day).days if v.day else None)
            for name, v in scan.trust.items()
        ]
        for tile in self.tiles:
            tile.show_count(scan.states[tile.state])
        interval = scan.snapshot.policy.review_days
        edges = sorted({min(7, interval), min(30, interval), interval, interval * 2})
        counts = Counter(
            bisect_left(edges, each.age_days) for each in self._rows if each.age_days is not None
        )
        labels = [*("this week" if edge == 7 else f"to {edge} days" for edge in edges), "older"]
        self.chart.show_bars(
            [
                (label, counts[at], Tone.WARNING if at > edges.index(interval) else Tone.QUIET)
                for at, label in enumerate(labels)
            ]
        )
        self._interval.setText(f"due after {interval} days")
        self._fill()
        if self._next:
            self.table.select(self._next)
            self._next = None
        self.show_empty(
            "" if self._rows else "No entries yet",
            "Once this store holds memories, this view shows which can still be trusted.",
        )

    def reveal(self, target: str) -> None:
        for tile in self.tiles:
            tile.setChecked(
                tile.state == target or (target == NEEDING_A_LOOK and tile.state.needs_look)
            )
        self._fill(from_top=True)

    def _narrow_to(self, tile: Tile) -> None:
        self.reveal(tile.state if tile.isChecked() else "")

    def _fill(self, *, from_top: bool = False) -> None:
        states = {tile.state for tile in self.tiles if tile.isChecked()}
        self.table.fill(
            [each for each in self._rows if not states or each.trust.state in states],
            from_top=from_top,
        )
        self._show_current()

    def _move_on(self) -> None:
        """The verified entry drops down the list, and the cursor stays with the queue."""
        position = self.table.currentIndex().row()
        following = self.table.values[position + 1 : position + 2]
        self._next = following[0].entry.id if following else None

    def _show_current(self) -> None:
        current = self.table.current
        self.pane.show_entry(*(current[:2] if current else (None, None)))
        self.pane.enable(self.handlers())
        self.commands_changed.emit()

    def handlers(self) -> Handlers:
        if not (current := self.table.current):
            return {}
        entry = current.entry
        return {
            "next": partial(self.table.step, 1),
            "previous": partial(self.table.step, -1),
            "verify": self.pane.evidence.setFocus,
            "edit": self.entry_action(entry, Correct) or self.file_editor(entry.file, entry.line),
            "archive": self.entry_action(entry, Archive),
            "open": self.own_editor(entry.file, entry.line),
        }

    def choices(self) -> list[Choice]:
        return self.entry_choices(self.table.current.entry if self.table.current else None)
