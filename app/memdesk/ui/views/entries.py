"""Entries: where is that memory?"""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QMenu

from memdesk.editing.common import Archive, Correct, New, Restore, Verify
from memdesk.markdown.links import resolve
from memdesk.model.entries import Entry, State
from memdesk.model.notes import Tone
from memdesk.model.plans import Plan
from memdesk.scan.result import ScanResult
from memdesk.service.search import matching
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.palette import Choice
from memdesk.ui.menus import fill_menu
from memdesk.ui.views.base import Handlers, Hints, View, splitter
from memdesk.ui.widgets.basics import STRETCH, Filter, Text, button, card, column, frame, row
from memdesk.ui.widgets.entry_tabs import EntryTabs
from memdesk.ui.widgets.form import chooser
from memdesk.ui.widgets.table import Cell, Column, Table


class EntriesView(View):
    hints: Hints = (
        ("next", "move"),
        ("filter", "search"),
        ("edit", "edit"),
        ("new", "new"),
        ("verify", "verify"),
        ("archive", "archive"),
    )

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.list = Table[Entry](
            "Entries", lambda entry: entry.id, Column("", self._cell), two_lines=True
        )
        self.search = Filter("Search", self._search, self.list, "filter")
        self._kind = chooser("Type or state")
        self._kind.activated.connect(self._search)
        self._kind.activated.connect(lambda: self.list.setFocus())
        self.title, self.facts = Text(role="title"), Text(role="muted", wrap=True)
        self.tabs = EntryTabs()
        self.links = Table[tuple[str, str]](
            "Links in and out", lambda link: link, Column("", self._link_cell)
        )
        self.tabs.preview.file_chosen.connect(self._follow_file)
        self.tabs.insertTab(2, card(self.links), "Links")
        self.links.chosen.connect(self._follow_link)
        self._buttons = self.command_buttons(
            {"edit": "Edit…", "verify": "Verify…", "archive": "Archive…", "restore": "Restore…"}
        )
        self._more, self._menu = button("More ▾", lambda: None), QMenu(self)
        self._more.setMenu(self._menu)
        self._menu.aboutToShow.connect(lambda: fill_menu(self._menu, self.choices()))
        self.list.moved.connect(self._show_current)
        self.list.chosen.connect(partial(self.run, "edit"))

        left = column(
            frame(row((self.search, 1), self._kind, margins=6), "bar"), self.list, spacing=0
        )
        new = button("New entry…", partial(self.run, "new"))
        right = column(
            column(self.title, self.facts, spacing=3),
            (self.tabs, 1),
            row(*self._buttons.values(), self._more, STRETCH, new),
            margins=(24, 18, 24, 18),
            spacing=10,
        )
        self.set_body(splitter("entries", (frame(left), 1), (frame(right), 2)), self.list)

    def _cell(self, entry: Entry) -> Cell:
        scan = self.controller.scan
        trust = scan.trust.get(entry.id) if scan and entry.line else None
        badge, tone = (
            ("", Tone.QUIET)
            if entry.state is State.ACTIVE
            else (entry.state.capitalize(), Tone.QUIET)
        )
        if trust and trust.out_of_date:
            badge, tone = trust.standing.badge
        elif trust and trust.state.needs_look:
            badge, tone = trust.state.label, trust.state.tone
        counts = entry.outcomes
        record = (
            f"{counts.success} worked, {counts.failure} failed"
            if counts and (counts.success or counts.failure)
            else ""
        )
        return Cell(
            entry.title, badge, tone, " · ".join(filter(None, (entry.type, record, entry.id)))
        )

    def reset(self) -> None:
        self.list.fill([])
        self._kind.clear()
        self.search.clear()

    def refresh(self, scan: ScanResult) -> None:
        chosen = self._kind.currentText()
        names = sorted({entry.type for entry in scan.entries} - {""}) + sorted(
            {e.state for e in scan.entries}
        )
        self._kind.clear()
        self._kind.addItems(["All", *names[:40]])
        self._kind.setCurrentText(chosen)
        self._search(from_top=False)

    def refresh_after(self, scan: ScanResult, own_write: Plan) -> None:
        known = {entry.id for entry in self.list.values}
        self.refresh(scan)
        if own_write.op in ("new", "rename"):
            self.list.select(next((e.id for e in scan.snapshot.active if e.id not in known), None))

    def reveal(self, target: str) -> None:
        if not self.list.select(target):
            self._kind.setCurrentIndex(0)
            self.search.clear()
            self._search()
            self.list.select(target)

    def _link_cell(self, link: tuple[str, str]) -> Cell:
        how, name = link
        entry = self.controller.scan.entry(name) if self.controller.scan else None
        return (
            Cell(entry.title, how, trailing=name, style="link")
            if entry
            else Cell(name, how, style="text")
        )

    def _follow_file(self, target: str) -> None:
        if (entry := self.list.current) and (file := resolve(entry.file, target)):
            self.reveal(file)

    def _follow_link(self) -> None:
        if link := self.links.current:
            self.reveal(link[1])

    def _search(self, *_: object, from_top: bool = True) -> None:
        if scan := self.controller.scan:
            chosen = self._kind.currentText() if self._kind.currentIndex() > 0 else None
            entries = (e for e in scan.entries if chosen in (None, e.type, e.state))
            self.list.fill(matching(entries, self.search.text()), from_top=from_top)
            self._show_current()

    def _show_current(self) -> None:
        entry, scan = self.list.current, self.controller.scan
        self.tabs.setVisible(entry is not None)
        self._more.setVisible(entry is not None)
        self.show_available(self._buttons)
        if not entry or not scan:
            self.title.setText("No entry matches" if scan and scan.entries else "No entries yet")
            self.facts.setText("Change the search, or add one with New entry.")
            return
        snapshot, trust = scan.snapshot, scan.trust.get(entry.id) if entry.line else None
        reach = snapshot.reach.get(entry.id, "") if entry.state is State.ACTIVE else entry.state
        summary = " · ".join(
            filter(None, (entry.id, entry.type, reach, trust.state.label.lower() if trust else ""))
        )
        self.title.setText(entry.title)
        self.facts.setText(
            "\n".join(
                [
                    summary,
                    *(
                        f"{label}: {value.replace(chr(10), '; ')[:400]}"
                        for label, value in entry.facts
                    ),
                ]
            )
        )
        self.tabs.show_text(
            entry.text,
            entry.line or 1,
            {each.line for each in scan.findings if each.line and each.entry == entry.id},
        )
        self.tabs.show_history(scan.history, entry.id)
        out = [("Leads to", name) for name in snapshot.links_out.get(entry.id, ())]
        into = [
            ("Comes from", name)
            for name, targets in snapshot.links_out.items()
            if entry.id in targets
        ]
        self.links.fill(out + into)
        self.tabs.setTabText(2, f"Links ({len(self.links.values)})")

    def handlers(self) -> Handlers:
        entry = self.list.current
        file, line = (entry.file, entry.line) if entry and entry.line else (None, None)
        return {
            "next": partial(self.list.step, 1),
            "previous": partial(self.list.step, -1),
            "filter": self.search.setFocus,
            "new": partial(self.act, New()),
            "edit": self.file_editor(file, line) or self.entry_action(entry, Correct),
            "open": self.own_editor(file, line),
            "verify": self.entry_action(entry, Verify),
            "archive": self.entry_action(entry, Archive),
            "restore": self.entry_action(entry, Restore),
        }

    def choices(self) -> list[Choice]:
        return self.entry_choices(self.list.current)
