"""Staleness: what can I still trust?"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton

from memdesk.editing.common import Archive, Correct, UpdateClaims
from memdesk.model.entries import Entry
from memdesk.model.notes import Tone
from memdesk.model.verification import Standing, Verification
from memdesk.scan.result import ScanResult
from memdesk.text.dates import days_in_words
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.ask_agent import MOST_DOUBTFUL, Scope, ask_agent, copy_request
from memdesk.ui.dialogs.palette import Choice
from memdesk.ui.views.agent_panel import AgentPanel
from memdesk.ui.views.base import Handlers, Hints, View, splitter
from memdesk.ui.views.evidence import EvidencePane
from memdesk.ui.widgets.basics import STRETCH, Badge, Text, button, card, column, frame, row
from memdesk.ui.widgets.charts import Bars
from memdesk.ui.widgets.table import Cell, Column, Table

NEEDING_A_LOOK = "stale"
_AGES = "Age since written or verified"
_TICK_PIXELS = 34


class Row(NamedTuple):
    entry: Entry
    trust: Verification


def _state_cell(each: Row) -> Cell:
    trust = each.trust
    badge, tone = trust.standing.badge
    if trust.standing is Standing.DUE:
        badge = trust.state.label
    if trust.facts is None:
        return Cell("", "Not checked yet", detail=" ")
    age = days_in_words(trust.age_days or 0)
    return Cell("", badge, tone, f"verified {trust.day}" if trust.day else f"{age}, never verified")


class Tile(QPushButton):
    def __init__(self, state: Standing) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setProperty("role", "tile")
        self.state, self.figure = state, Text(role="figure")
        self._body = column(self.figure, Badge(*state.badge), margins=(12, 9, 6, 11), spacing=3)
        self.setLayout(self._body)

    def show_count(self, count: int) -> None:
        self.figure.setText(f"{count:,}")
        self.setAccessibleName(f"{self.state.badge[0]}: {count}")
        self.setVisible(bool(count) or self.state is not Standing.UNASSESSED)

    def sizeHint(self) -> QSize:
        return self._body.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._body.minimumSize()


class StalenessView(View):
    hints: Hints = (
        ("next", "move"),
        ("next-claim", "next claim"),
        ("fix", "update"),
        ("verify", "still true"),
        ("edit", "correct"),
        ("archive", "archive"),
        ("ask-agent", "ask my agent"),
    )

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._rows: list[Row] = []
        self._ticked: set[str] = set()
        self.tiles = [Tile(state) for state in Standing]
        self._target = ""
        for tile in self.tiles:
            tile.clicked.connect(partial(self._narrow_to, tile))
        self.chart, self._interval = Bars(_AGES), Text(role="small")
        self.table = Table[Row](
            "Entries, the most doubtful first",
            lambda each: each.entry.id,
            Column("Most doubtful first", self._entry_cell),
            Column("State and age", _state_cell, 17, lambda each: each.trust.age_days or 0),
            two_lines=True,
        )
        self.pane = EvidencePane(controller, self.run, self.table)
        self.pane.verified.connect(self._move_on)
        self.table.moved.connect(self._show_current)
        self.table.clicked.connect(self._tick_if_aimed)
        self.agent = AgentPanel(controller)
        self.agent.inbox_wanted.connect(
            lambda: self.open_store.emit(controller.agent_run.key, "inbox", "")
        )
        controller.agent_run.changed.connect(self._show_commands)
        self._ask = button("Ask my agent to check…", partial(self.run, "ask-agent"))
        self._selected = Text(role="small")
        self._next: str | None = None
        self._unchecked = False

        self._ages = card(self.chart, (Text(_AGES, "strong"), 1), self._interval)
        self.chart.setFixedHeight(104)
        asking = row(self._ask, self._selected, STRETCH)
        panes = splitter(
            "staleness",
            (frame(column((card(self.table), 1), asking, self.agent, self._ages, spacing=10)), 2),
            (self.pane, 3),
            open_gap=True,
        )
        tiles = row(*((tile, 1) for tile in self.tiles), spacing=10)
        self.set_body(
            frame(column(tiles, (panes, 1), margins=(20, 18, 20, 18), spacing=14)), self.table
        )

    def _entry_cell(self, each: Row) -> Cell:
        return Cell(
            each.entry.title, detail=each.trust.reason, ticked=each.entry.id in self._ticked
        )

    def reset(self) -> None:
        self._rows, self._ticked = [], set()
        self.reveal("")

    def refresh(self, scan: ScanResult) -> None:
        self.agent.refresh()
        entries = scan.snapshot.by_id
        self._rows = [Row(entries[name], scan.trust[name]) for name in scan.by_doubt]
        for tile in self.tiles:
            tile.show_count(scan.standings[tile.state])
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
        self._fill(from_top=provisional and self.table.currentIndex().row() <= 0)
        if self._next:
            self.table.select(self._next)
            self._next = None
        self.show_empty(
            "" if self._rows else "No entries yet",
            "Once this store holds memories, this view shows which can still be trusted.",
        )

    def reveal(self, target: str) -> None:
        self._target = target
        for tile in self.tiles:
            tile.setChecked(tile.state == target)
        self._fill(from_top=True)

    def _narrow_to(self, tile: Tile) -> None:
        self.reveal(tile.state if tile.isChecked() else "")

    def _fill(self, *, from_top: bool = False) -> None:
        def wanted(trust: Verification) -> bool:
            if self._target == NEEDING_A_LOOK:
                return trust.needs_look
            return self._target in ("", trust.standing, trust.state)

        visible = [each for each in self._rows if wanted(each.trust)]
        self._ticked &= {each.entry.id for each in visible}  # What cannot be seen is never sent.
        self.table.fill(visible, from_top=from_top)
        self._show_current()

    def _move_on(self) -> None:
        """The verified entry drops down the list, and the cursor stays with the queue."""
        position = self.table.currentIndex().row()
        following = self.table.values[position + 1 : position + 2]
        self._next = following[0].entry.id if following else None

    def _show_current(self) -> None:
        current = self.table.current
        self.pane.show_entry(*(current or (None, None)))
        self._show_commands()

    def _show_commands(self) -> None:
        handlers = self.handlers()
        self.pane.enable(handlers)
        self._ask.setEnabled(bool(handlers.get("ask-agent")))
        self._selected.setText(f"{len(self._ticked):,} selected" if self._ticked else "")
        self._ages.setVisible(not self.controller.agent_run.entries)
        self.commands_changed.emit()

    def _tick(self, *, advance: bool = True) -> None:
        if current := self.table.current:
            self._ticked ^= {current.entry.id}
            self.table.viewport().update()
            self.table.step(advance)
            self._show_commands()

    def _tick_all(self) -> None:
        self._ticked = set() if self._ticked else {each.entry.id for each in self.table.values}
        self.table.viewport().update()
        self._show_commands()

    def _tick_if_aimed(self) -> None:
        if self.table.clicked_at < _TICK_PIXELS:
            self._tick(advance=False)

    def _scopes(self, current: Entry) -> list[Scope]:
        """What the agent could be asked about, the likeliest first."""
        ticked = tuple(each.entry.id for each in self.table.values if each.entry.id in self._ticked)
        selection = Scope(counted(len(ticked), "selected entry", "selected entries"), ticked)
        one = Scope(f"Only “{current.title}”", (current.id,))
        return [selection, one, MOST_DOUBTFUL] if ticked else [one, MOST_DOUBTFUL]

    def _ask_agent(self, current: Entry) -> None:
        ask_agent(self, self.controller, self._scopes(current))

    def _copy_request(self, current: Entry) -> None:
        copy_request(self, self.controller, self._scopes(current)[0])

    def handlers(self) -> Handlers:
        if not (current := self.table.current):
            return {}
        entry, facts = current.entry, current.trust.facts
        update = partial(
            self.act, UpdateClaims(entry=entry.id, revision=entry.revision), entry.title
        )
        claims = facts.claims if facts else ()
        may_update = self.file_editor(entry.file) and any(claim.update for claim in claims)
        running = self.controller.agent_run.running
        return {
            "ask-agent": None if running else partial(self._ask_agent, entry),
            "copy-request": partial(self._copy_request, entry),
            "select": self._tick,
            "select-all": self._tick_all,
            "next-claim": partial(self.pane.claims.step, 1) if claims else None,
            "previous-claim": partial(self.pane.claims.step, -1) if claims else None,
            "fix": update if may_update else None,
            "next": partial(self.table.step, 1),
            "previous": partial(self.table.step, -1),
            "verify": self.pane.evidence.setFocus,
            "edit": self.entry_action(entry, Correct) or self.file_editor(entry.file, entry.line),
            "archive": self.entry_action(entry, Archive),
            "open": self.own_editor(entry.file, entry.line),
        }

    def choices(self) -> list[Choice]:
        return self.entry_choices(self.table.current.entry if self.table.current else None)
