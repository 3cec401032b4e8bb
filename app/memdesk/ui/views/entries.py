"""Entries: where is that memory?"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from memdesk.editing.common import Correct, Restore, Verify
from memdesk.facts.doubt import doubt_of
from memdesk.model.entries import Entry, State
from memdesk.model.notes import Tone
from memdesk.model.plans import Plan
from memdesk.model.verification import Status, Verification
from memdesk.review.finished_work import finished_work
from memdesk.review.first_review import STILL_PREFERRED, ReviewStep, entries_in
from memdesk.review.result import ScanResult
from memdesk.service.search import matching, snippet
from memdesk.text.dates import days_in_words
from memdesk.text.ranking import whole_text
from memdesk.ui.commands import Choice, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.menus import fill_menu
from memdesk.ui.views.base import ListView, counting
from memdesk.ui.views.entry_tabs import EntryTabs
from memdesk.ui.widgets.basics import STRETCH, button, card, column, frame, row
from memdesk.ui.widgets.table import Cell, Column, Table

_MOST_TYPES = 40
_GROUPS = {f":{step}": step for step in (ReviewStep.FINISHED, ReviewStep.PREFERENCES)}
# Each order's label, and the figure whose highest value comes first.
_ORDERS: dict[str, Callable[[Entry, Verification | None], float]] = {
    "Oldest first": lambda entry, trust: trust.age_days or 0 if trust else -1,
    "Largest first": lambda entry, trust: len(entry.text.encode(errors="replace")),
    "Most doubtful first": lambda entry, trust: doubt_of(entry, trust) if trust else -1,
}


class EntriesView(ListView[Entry]):
    hints: Hints = (
        ("next", "move"),
        ("filter", "search"),
        ("select", "select"),
        ("edit", ""),
        ("still-preferred", ""),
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
        self.tabs, self.related = EntryTabs(controller), self.related_entries()
        self.links = Table[tuple[str, str]](
            "Links in and out", lambda link: link, Column("", self._link_cell), as_links=True
        )
        self.tabs.insertTab(2, card(self.links), "Links")
        self.tabs.link_chosen.connect(self._follow)
        self.links.chosen.connect(self._follow_listed)
        self.command_buttons(
            {
                "edit": "Edit…",
                "still-preferred": STILL_PREFERRED,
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
        left = bar, (table, 1), frame(column(self.related), "footer")
        self.lay_out("entries", left, ((frame(column(self.tabs)), 1), buttons))

    def _trust(self, entry: Entry) -> Verification | None:
        scan = self.controller.scan
        return scan.trust.get(entry.id) if scan and entry.line else None

    def _cell(self, entry: Entry) -> Cell:
        trust, scan = self._trust(entry), self.controller.scan
        badge, tone = "" if entry.state is State.ACTIVE else entry.state.capitalize(), Tone.QUIET
        if trust and trust.status is not Status.UNCHECKED:
            badge, tone = trust.status.badge
        detail = snippet(entry.text, self.search.text())
        if not detail and scan and self._shows_finished:
            detail = scan.snapshot.derived(finished_work).get(entry.id, "")
        return Cell(entry.title, badge, tone, detail or _summary(entry, trust))

    @property
    def _shows_finished(self) -> bool:
        return _GROUPS.get(self.group.currentData()) is ReviewStep.FINISHED

    def reset(self) -> None:
        self.group.clear()
        super().reset()

    def show_everything(self) -> None:
        if self.group.currentData() in _GROUPS:
            self.list.set_ticked(())
            self.group.setCurrentIndex(0)
            self.fill()

    def refresh(self, scan: ScanResult) -> None:
        chosen = self.group.currentData()
        names = sorted({entry.type for entry in scan.entries} - {""})[:_MOST_TYPES]
        self.group.clear()
        self.group.addItem("All", "")
        for key, step in _GROUPS.items():
            self.group.addItem(f"{step.label} ({len(entries_in(step, scan)):,})", key)
        for name in (*names, *sorted({entry.state for entry in scan.entries})):
            self.group.addItem(name, str(name))
        self.group.setCurrentIndex(max(self.group.findData(chosen), 0))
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
        """An entry's id, or a step of the first review."""
        if self.list.select(target):
            return
        self.group.setCurrentIndex(max(self.group.findData(f":{target}"), 0))
        self.search.clear()
        self.narrow()
        self.list.set_ticked(self.list.values if target == ReviewStep.FINISHED else ())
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
        if step := _GROUPS.get(chosen := self.group.currentData() or ""):
            entries = [scan.snapshot.by_id[name] for name in entries_in(step, scan)]
        else:
            entries = [e for e in scan.entries if not chosen or chosen in (e.type, e.state)]
        found = matching(entries, self.search.text())
        if figure := _ORDERS.get(self.order.currentData()):
            found.sort(key=lambda entry: -figure(entry, self._trust(entry)))
        return found

    def show_commands(self) -> None:
        ticked = self.list.ticked
        preferences = f" ({len(self.editing.preferences_among(ticked))})" if ticked else ""
        self.buttons["archive"].setText(counting("Archive", ticked))
        self.buttons["still-preferred"].setText(STILL_PREFERRED + preferences)
        self._more.setVisible(self.list.current is not None and not ticked)
        self.show_available(self.buttons | {"new": self._new})

    def show_row(self, entry: Entry | None) -> None:
        scan = self.controller.scan
        self.tabs.setVisible(entry is not None)
        self.related.show_for(whole_text(entry) if entry else "", entry and entry.id)
        if not entry or not scan:
            self.title.setText("No entry matches" if scan and scan.entries else "No entries yet")
            group = self.group.currentText() if self.group.currentData() else ""
            narrowed = f"Only “{group}” is listed. Choose “All” to search every entry."
            self.facts.setText(narrowed if group else "Change the search, or add an entry.")
            return
        snapshot, trust = scan.snapshot, self._trust(entry)
        reach = snapshot.reach.get(entry.id) if entry.state is State.ACTIVE else None
        standing = reach.label if reach else "" if entry.state is State.ACTIVE else entry.state
        summary = (entry.id, entry.type, standing, trust.state.label.lower() if trust else "")
        facts = (f"{label}: {value.replace(chr(10), '; ')[:400]}" for label, value in entry.facts)
        self.say(entry.title, "\n".join([" · ".join(filter(None, summary)), *facts]))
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
            "verify": self.editing.entry_action(entry, Verify),
            "still-preferred": self.editing.confirmer(batch, partial(self.list.step, bool(entry))),
            "archive": self.editing.archiver(
                batch, ReviewStep.FINISHED.label * self._shows_finished
            ),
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
