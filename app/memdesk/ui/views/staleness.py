"""Staleness: what can I still trust?"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QTabWidget

from memdesk.agent_check.checks import Wanted
from memdesk.editing.common import Correct, UpdateClaims
from memdesk.facts.doubt import reason_for
from memdesk.model.entries import Entry
from memdesk.model.notes import Tone
from memdesk.model.plans import Plan
from memdesk.model.verification import Status, Verification
from memdesk.review.result import ScanResult
from memdesk.service.search import matching, snippet
from memdesk.text.dates import days_in_words
from memdesk.text.names import counted
from memdesk.text.ranking import whole_text
from memdesk.ui.agent_check.dialog import EntryChoice, ask_agent, check_them_all, whole_project
from memdesk.ui.commands import Choice, Handler, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.views.base import ListView, splitter
from memdesk.ui.views.evidence import EvidencePane
from memdesk.ui.widgets.basics import STRETCH, Badge, Text, button, card, column, frame, row
from memdesk.ui.widgets.charts import Bars
from memdesk.ui.widgets.table import Cell, Column, Table

NEEDING_A_LOOK = "stale"
_AGES = "Age since written or verified"


class StalenessRow(NamedTuple):
    entry: Entry
    trust: Verification


def _state_cell(each: StalenessRow) -> Cell:
    trust = each.trust
    badge, tone = trust.status.badge
    if trust.facts is None:
        return Cell("", "Not checked yet", detail=" ")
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

    def show_count(self, count: int) -> None:
        self.figure.setText(f"{count:,}")
        self.setAccessibleName(f"{self.state.badge[0]}: {count}")
        self.setVisible(bool(count) or self.state is not Status.UNASSESSED)

    def sizeHint(self) -> QSize:
        return self._body.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._body.minimumSize()


class StalenessView(ListView[StalenessRow]):
    hints: Hints = (
        ("next", "move"),
        ("next-claim", "next claim"),
        ("fix", ""),
        ("still-preferred", ""),
        ("verify", ""),
        ("edit", ""),
        ("archive", ""),
        ("select", "select"),
        ("ask-agent", "ask my agent"),
    )

    def __init__(self, controller: Controller) -> None:
        table = Table[StalenessRow](
            "Entries, the most doubtful first",
            lambda each: each.entry.id,
            Column("Most doubtful first", self._entry_cell),
            Column("Status and age", _state_cell, 15, lambda each: each.trust.age_days or 0),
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
        self.related = self.related_entries(titled=False)
        self.pane = EvidencePane(controller, self.run, table, self.title, self.facts)
        self.pane.verified.connect(self._move_on)
        self.list.reading_pane = lambda back: self.pane.text
        self.pane.link_chosen.connect(self._follow)
        controller.agent_run.changed.connect(self.show_commands)
        self._ask = button("Check them all…", partial(check_them_all, self, controller), "link")
        self.buttons |= self.pane.buttons
        self._next: str | None = None
        self._unchecked = False

        ages = column(row((Text(_AGES, "muted"), 1), self._interval, margins=(12, 8, 12, 0)))
        ages.addWidget(self.chart, 1)
        self._context = QTabWidget()
        self._context.setProperty("role", "tight")
        self._context.tabBar().setAccessibleName("Beside the list")
        self._context.addTab(self.related, "Related entries")
        self._context.addTab(frame(ages), "Ages")
        self._context.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.chart.setFixedHeight(96)
        listing = card(self.list, (self.search, 1), self._ask)
        panes = splitter(
            "staleness",
            (frame(column((listing, 1), self._context, spacing=6)), 2),
            (self.pane, 3),
            open_gap=True,
        )
        tiles = row(*((tile, 1) for tile in self.tiles), spacing=10)
        self.set_body(
            frame(column(tiles, (panes, 1), margins=(20, 14, 20, 14), spacing=12)), self.list
        )

    def _entry_cell(self, each: StalenessRow) -> Cell:
        found = snippet(each.entry.text, self.search.text())
        return Cell(each.entry.title, detail=found or reason_for(each.trust))

    def _follow(self, target: str) -> None:
        self.follow_link(self.list.current.entry.file if self.list.current else "", target)

    def reset(self) -> None:
        self._rows = []
        self.search.clear()
        self.reveal("")

    def show_everything(self) -> None:
        self.list.set_ticked(())
        self.search.clear()
        self.reveal("")

    def refresh(self, scan: ScanResult) -> None:
        entries, names = scan.snapshot.by_id, list(scan.by_doubt)
        if scan.unchecked:  # An edited entry has no rank yet, and must not move twice.
            earlier = {each.entry.id: at for at, each in enumerate(self._rows)}
            names.sort(key=lambda name: earlier.get(name, len(earlier)))
        self._rows = [StalenessRow(entries[name], scan.trust[name]) for name in names]
        for tile in self.tiles:
            tile.show_count(scan.statuses[tile.state])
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
        untouched = self.list.currentIndex().row() <= 0 and not self.pane.evidence.hasFocus()
        self.fill(from_top=provisional and untouched)
        if self._next:
            self.list.select(self._next)
            self._next = None
        self.show_empty(
            "" if self._rows else "No entries yet",
            "Once this store holds memories, this view shows which can still be trusted.",
        )

    def refresh_after(self, scan: ScanResult, own_write: Plan) -> None:
        self.refresh(scan)
        self.list.set_ticked(())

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
            if self._target == NEEDING_A_LOOK:
                return trust.needs_look
            return self._target in ("", trust.status, trust.state)

        found = {e.id for e in matching((each.entry for each in self._rows), self.search.text())}
        return [each for each in self._rows if wanted(*each) and each.entry.id in found]

    def _move_on(self) -> None:
        """The verified entry drops down the list, and the cursor stays with the queue."""
        position = self.list.currentIndex().row()
        following = self.list.values[position + 1 : position + 2]
        self._next = following[0].entry.id if following else None

    def show_row(self, current: StalenessRow | None) -> None:
        entry, trust = current or (None, None)
        self.pane.show_entry(entry, trust)
        if not current:
            self.say("No entry matches" if self.search.text() else "No entry is in this state")
        self.pane.text.show_matches(self.search.text().split())
        self.related.show_for(whole_text(entry) if entry else "", entry and entry.id)

    def show_commands(self) -> None:
        handlers = self.handlers()
        self.pane.enable(handlers, [each.trust for each in self.list.ticked])
        self._ask.setEnabled(not self.controller.agent_run.running)
        self.commands_changed.emit()

    def _ask_agent(self) -> None:
        entries, service = [each.entry for each in self.list.batch], self.controller.service
        label = f"Only “{entries[0].title}”" if len(entries) == 1 else f"{len(entries)} selected"
        own = EntryChoice(label, [service], Wanted([entry.id for entry in entries]))
        ask_agent(self, self.controller, [own, *whole_project(self.controller)])

    def _updater(self, rows: list[StalenessRow]) -> Handler | None:
        able = [
            r.entry for r in rows if r.trust.updatable and self.editing.file_editor(r.entry.file)
        ]
        if not able:
            return None
        what = able[0].title if len(rows) == 1 else counted(len(able), "entry", "entries")
        actions = (UpdateClaims(entry=entry.id, revision=entry.revision) for entry in able)
        return partial(self.editing.preview, f"{UpdateClaims.label}: {what}", *actions)

    def handlers(self) -> Handlers:
        if not (current := self.list.current):
            return super().handlers()
        entry, facts, batch = current.entry, current.trust.facts, self.list.batch
        entries, claims = [each.entry for each in batch], facts.claims if facts else ()
        running = self.controller.agent_run.running
        on_any: Handlers = {
            **super().handlers(),
            "ask-agent": None if running else self._ask_agent,
            "next-claim": partial(self.pane.claims.step, 1) if claims else None,
            "previous-claim": partial(self.pane.claims.step, -1) if claims else None,
            "fix": self._updater(batch),
            "still-preferred": self.editing.confirmer(entries, self._move_on),
            "archive": self.editing.archiver(entries),
        }
        on_one: Handlers = {
            "verify": self.pane.evidence.setFocus if self.editing.writable else None,
            "edit": self.editing.entry_action(entry, Correct)
            or self.editing.file_editor(entry.file, entry.line),
            "open": self.editing.own_editor(entry.file, entry.line),
        }
        return on_any if self.list.ticked else on_any | on_one

    def choices(self) -> list[Choice]:
        return self.editing.entry_choices(self.list.current.entry if self.list.current else None)
