"""Entries: where is that memory?"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from memdesk.editing.common import Correct, Restore, Verify
from memdesk.model.entries import Entry, State
from memdesk.model.notes import Tone
from memdesk.model.plans import Plan
from memdesk.model.verification import Status, Verification
from memdesk.review.result import ScanResult
from memdesk.service.search import matching, snippet
from memdesk.text.dates import days_in_words
from memdesk.text.ranking import whole_text
from memdesk.transcripts.wording import use_of
from memdesk.ui.commands import Choice, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.menus import fill_menu
from memdesk.ui.views.base import ListView, counting
from memdesk.ui.views.entry_tabs import EntryTabs
from memdesk.ui.views.origins import Origins
from memdesk.ui.widgets.basics import STRETCH, button, card, column, frame, row, scrolled
from memdesk.ui.widgets.form import fill_chooser
from memdesk.ui.widgets.table import Cell, Column, Table

_MOST_TYPES = 40
# Each order's label, and the figure of an active entry whose highest value comes first.
_ORDERS: dict[str, Callable[[ScanResult, Entry], float]] = {
    "Oldest first": lambda scan, entry: scan.trust[entry.id].age_days or 0,
    "Largest first": lambda scan, entry: len(entry.text.encode(errors="replace")),
    "Most doubtful first": lambda scan, entry: scan.doubts[entry.id],
    "Most read first": lambda scan, entry: scan.reads_of(entry.id) or 0,
}


class EntriesView(ListView[Entry]):
    hints: Hints = (
        ("next", "move"),
        ("filter", "search"),
        ("select", "select"),
        ("edit", ""),
        ("verify", ""),
        ("archive", ""),
    )

    def __init__(self, controller: Controller) -> None:
        table = Table[Entry](
            "Entries",
            lambda entry: entry.id,
            Column("", self._cell),
            two_lines=True,
            ticks=True,
            revision=lambda entry: entry.revision,
        )
        super().__init__(controller, table)
        self.group = self.filter_box("Which entries")
        self.order = self.filter_box("Order", [(o, o) for o in ("In the store's order", *_ORDERS)])
        self.tabs = EntryTabs(controller)
        self.tabs.related.entry_chosen.connect(self.entry_wanted)
        self.links = Table[tuple[str, str]](
            "Links in and out", lambda link: link, Column("", self._link_cell), as_links=True
        )
        self.tabs.insertTab(2, card(self.links), "Links")
        self.origins = Origins(controller, brief=False)
        self._origin_tab = self.tabs.addTab(card(scrolled(column(self.origins))), "Origin")
        self.tabs.link_chosen.connect(self._follow)
        self.links.chosen.connect(self._follow_listed)
        self.command_buttons(
            {
                "edit": "Edit…",
                "verify": "Verify…",
                "archive": "Archive…",
                "restore": "Restore…",
            }
        )
        self._more, self._menu = button("More ▾", lambda: None), QMenu(self)
        self._more.setMenu(self._menu)
        self._menu.aboutToShow.connect(lambda: fill_menu(self._menu, self.choices()))
        self.list.chosen.connect(partial(self.run, "edit"))
        self.list.reading_pane = self.tabs.to_scroll

        bar = self.search_bar(below=(self.group, self.order))
        self._new = button("New entry…", partial(self.run, "new"))
        buttons = row(*self.buttons.values(), self._more, STRETCH, self._new)
        self.lay_out("entries", (bar, (table, 1)), ((frame(column(self.tabs)), 1), buttons))

    def _trust(self, entry: Entry) -> Verification | None:
        scan = self.controller.scan
        return scan.trust.get(entry.id) if scan and entry.line else None

    def _cell(self, entry: Entry) -> Cell:
        trust = self._trust(entry)
        badge, tone = "" if entry.state is State.ACTIVE else entry.state.capitalize(), Tone.QUIET
        if trust and trust.status is not Status.UNCHECKED:
            badge, tone = trust.status.badge
        detail = snippet(entry.text, self.search.text())
        return Cell(entry.title, badge, tone, detail or _summary(entry, trust))

    def reset(self) -> None:
        self.group.clear()
        super().reset()

    def refresh(self, scan: ScanResult) -> None:
        types = sorted({entry.type for entry in scan.entries} - {""})[:_MOST_TYPES]
        names = (*types, *sorted({str(entry.state) for entry in scan.entries}))
        fill_chooser(self.group, [("", "All"), *((name, name) for name in names)])
        self.fill()

    def refresh_after(self, scan: ScanResult, own_write: Plan) -> None:
        known = {entry.id for entry in self.list.values}
        self.refresh(scan)
        if own_write.op in ("new", "rename"):
            self.list.select(next((e.id for e in scan.snapshot.active if e.id not in known), None))
        self.list.set_ticked(())

    @property
    def place(self) -> str:
        return self.list.current.id if self.list.current else ""

    def reveal(self, target: str) -> None:
        if not self.list.select(target):
            self.group.setCurrentIndex(0)
            self.search.clear()
            self.narrow()
            self.list.select(target)

    def _link_cell(self, link: tuple[str, str]) -> Cell:
        how, name = link
        entry = self.controller.scan.entry(name) if self.controller.scan else None
        return (
            Cell(entry.title, how, trailing=name, style="link")
            if entry
            else Cell(name, how, style="text")
        )

    def _follow(self, target: str) -> None:
        self.follow_link(self.list.current.file if self.list.current else "", target)

    def _follow_listed(self) -> None:
        if link := self.links.current:
            self.follow_link("", link[1])

    def rows(self) -> list[Entry]:
        if not (scan := self.controller.scan):
            return []
        chosen = self.group.currentData()
        entries = [e for e in scan.entries if not chosen or chosen in (e.type, e.state)]
        found = matching(entries, self.search.text())
        if figure := _ORDERS.get(self.order.currentData()):
            found.sort(key=lambda entry: -figure(scan, entry) if self._trust(entry) else 1)
        return found

    def show_commands(self) -> None:
        ticked = self.list.ticked
        self.buttons["archive"].setText(counting("Archive", ticked))
        self.buttons["verify"].setText("Verify the preferences" if ticked else "Verify…")
        self._more.setVisible(self.list.current is not None and not ticked)
        self.show_available(self.buttons | {"new": self._new})

    def show_row(self, entry: Entry | None) -> None:
        scan = self.controller.scan
        self.tabs.setVisible(entry is not None)
        self.tabs.related.show_for(whole_text(entry) if entry else "", entry and entry.id)
        if not entry or not scan:
            self.title.setText("No entry matches" if scan and scan.entries else "No entries yet")
            group = self.group.currentText() if self.group.currentData() else ""
            narrowed = f"Only “{group}” is listed. Choose “All” to search every entry."
            self.facts.setText(narrowed if group else "Change the search, or add an entry.")
            return
        snapshot, trust = scan.snapshot, self._trust(entry)
        reach = snapshot.reach.get(entry.id) if entry.state is State.ACTIVE else None
        standing = reach.label if reach else "" if entry.state is State.ACTIVE else entry.state
        summary = (entry.id, entry.type, standing, trust.status.badge[0] if trust else "")
        use = use_of(scan.checked.usage, entry.file) if trust else ""
        self.origins.show_for(entry)
        self.tabs.setTabVisible(self._origin_tab, scan.store.original.reads_transcripts)
        facts = (f"{label}: {value.replace(chr(10), '; ')[:400]}" for label, value in entry.facts)
        self.say(entry.title, "\n".join([" · ".join(filter(None, (*summary, use))), *facts]))
        faulty = {each.line for each in scan.findings if each.line and each.entry == entry.id}
        markdown = self.controller.service.kind.as_markdown(snapshot, entry.file, entry.text)
        sought = self.search.text().split()
        self.tabs.show_text(entry.text, entry.line or 1, faulty, sought, markdown)
        self.tabs.show_history(scan.history, entry.id, entry.file)
        out = [("Leads to", name) for name in snapshot.links_out.get(entry.id, ())]
        into = [("Comes from", name) for name, to in snapshot.links_out.items() if entry.id in to]
        self.links.fill(out + into)
        self.tabs.setTabText(2, f"Links ({len(self.links.values)})")

    def handlers(self) -> Handlers:
        entry, batch = None if self.list.ticked else self.list.current, self.list.batch
        file, line = (entry.file, entry.line) if entry and entry.line else (None, None)
        return super().handlers() | {
            "new": self.editing.creator(),
            "edit": self.editing.file_editor(file, line)
            or self.editing.entry_action(entry, Correct),
            "open": self.editing.own_editor(file, line),
            "verify": self.editing.entry_action(entry, Verify)
            if entry
            else self.editing.verifier(batch),
            "archive": self.editing.archiver(batch),
            "restore": self.editing.entry_action(entry, Restore),
        }

    def choices(self) -> list[Choice]:
        return self.editing.entry_choices(self.list.current)


def _summary(entry: Entry, trust: Verification | None) -> str:
    counts = entry.outcomes
    record = f"{counts.success} worked, {counts.failure} failed" if counts and any(counts) else ""
    age = days_in_words(trust.age_days) if trust and trust.age_days is not None else ""
    size = f"{len(entry.text.encode(errors='replace')) / 1000:.1f} kB"
    return " · ".join(filter(None, (entry.type, record, age, size, entry.id)))
