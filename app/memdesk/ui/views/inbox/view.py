"""The Inbox: what needs a decision, in any project?"""

from __future__ import annotations

from functools import cached_property, partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QApplication, QStackedWidget

from memdesk.errors import MemdeskError, Unconfirmed
from memdesk.model.plans import Plan
from memdesk.text.names import counted
from memdesk.ui.agent_check.dialog import check_them_all
from memdesk.ui.commands import Choice, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.decisions import ByStore
from memdesk.ui.recovery import RecoveryPage
from memdesk.ui.repair.pane import RepairPane
from memdesk.ui.views.base import ListView, splitter
from memdesk.ui.views.inbox.batches import Batches
from memdesk.ui.views.inbox.item_decisions import ItemDecisions
from memdesk.ui.views.inbox.item_pane import ItemPane
from memdesk.ui.views.inbox.listing import GROUPS, InboxRows, places, slot_of
from memdesk.ui.views.pane import Pane
from memdesk.ui.widgets.basics import Banner, Empty, button, column, frame, row
from memdesk.ui.widgets.form import fill_chooser
from memdesk.ui.widgets.table import Column, Table
from memdesk.worklist.inbox import what_is_known
from memdesk.worklist.rows import InboxRow

_SOON_MS = 600
_WHAT_COMES = "A new memory, or a commit that breaks an old one, appears here at once."


class InboxView(ListView[InboxRow]):
    spans_stores = True

    def __init__(self, controller: Controller) -> None:
        self._listing = InboxRows(controller)
        table = Table[InboxRow](
            "What needs a decision",
            lambda each: each.key,
            Column("", lambda each: self._listing.cell(each, self.search.text())),
            two_lines=True,
            ticks=True,
            revision=lambda each: (each.title, each.detail),
        )
        super().__init__(controller, table)
        self.where, self.group = self.filter_box("Project"), self.filter_box("Group", GROUPS)
        self.shown: InboxRow | None = None
        self._decided: list[str] = []  # The row of each decision, to which its undo returns.
        self._leaving = self._awaited = ""
        self._untouched = True

        self.items = ItemPane(self, self.show_current)
        self._decisions = ItemDecisions(self.items, self._decide)
        self._batches = Batches(self.editing, table, self.items)
        self._recovery = RecoveryPage(controller)
        self._check_all = button("Check them all…", partial(self.run, "check-all"), "primary")
        self.nothing, self._panes = Empty(self._check_all), QStackedWidget()
        for pane in (self.nothing, self.items, self._recovery):
            self._panes.addWidget(pane)
        self._reviewed = button("", partial(self.run, "accept-reviewed"))
        self._reviewed_bar = frame(row(self._reviewed, margins=6), "guide")
        bar = self.search_bar(below=((self.where, 1), (self.group, 1)))
        left = frame(column(bar, self._reviewed_bar, (table, 1), spacing=0))
        self._selected = Banner(button("Clear", lambda: table.set_ticked(()), "link"))
        right = frame(column(self._selected, (self._panes, 1), margins=(22, 14, 22, 12)))
        self.set_body(splitter("inbox", (left, 1), (right, 2)), table)

        table.reading_pane = lambda back: self.pane.to_scroll(back) if self.pane else None
        table.moved.connect(self._touch)
        QTimer.singleShot(_SOON_MS, self, lambda: self.repair)

    @cached_property
    def repair(self) -> RepairPane:
        """It is built after the first rows are shown, which keeps the start quick."""
        self._panes.addWidget(pane := RepairPane(self))
        pane.typed.connect(lambda: QTimer.singleShot(0, self, self.follow))
        return pane

    @property
    def pane(self) -> Pane | None:
        current = self._panes.currentWidget()
        return current if isinstance(current, Pane) else None

    def _touch(self) -> None:
        self._untouched, self._awaited = False, ""

    def reveal(self, target: str) -> None:
        """A project's folder or a store's key. Anything else shows them all."""
        self.where.setCurrentIndex(max(self.where.findData(target), 0))
        self.group.setCurrentIndex(0)
        self.search.clear()
        self.fill(from_top=True)
        self._untouched = True

    def rows(self) -> list[InboxRow]:
        return self._listing.rows(
            self.where.currentData(), self.group.currentData(), self.search.text()
        )

    def follow(self, own_write: Plan | None = None) -> None:
        """A dialog or an edit is about the row on screen, so that row stays until it ends."""
        if own_write:
            self._note(own_write)
        if QApplication.activeModalWidget() or (self.pane and self.pane.is_typing):
            return
        fill_chooser(self.where, places(self.controller))
        if self._untouched:  # Weights are provisional until the projects are checked.
            self._listing.sort_afresh()
        rows, shown = self.rows(), self.shown
        gone = shown is not None and all(each.key != shown.key for each in rows)
        heir = next((r for r in rows if shown and gone and slot_of(r) == slot_of(shown)), None)
        if (
            not rows
            or not (shown and shown.item)
            or (own_write and self._leaving in ("", shown.key))
        ):
            self.items.hold("")
        elif gone and shown.key != self._leaving and not self.items.held:
            changed = "This item changed on disk after it was shown."
            self.items.hold(changed if heir else "This item is no longer waiting.")
        # While the stores are first read, the cursor stays at the top. An item is decided by one
        # key, so it gives way only to something more harmful.
        worse = shown and rows and (not shown.item or rows[0].harm.rank < shown.harm.rank)
        with QSignalBlocker(self.list):
            self.list.fill(rows, from_top=bool(self._untouched and worse) and not self.items.held)
            if own_write:
                self.list.set_ticked(())
            if self.list.select(self._awaited):
                self._awaited = ""
            elif heir:
                self.list.select(heir.key)
        self._untouched &= bool(self.controller.unread)
        if own_write:
            self._leaving = ""
        (self.show_commands if self.items.held else self.show_current)()

    def _note(self, own_write: Plan) -> None:
        self._untouched = False
        if own_write.label.startswith("Undid"):
            self._awaited = self._decided.pop() if self._decided else ""
        elif key := self._leaving or (self.shown and self.shown.key):
            self._decided.append(key)

    def narrow(self) -> None:
        """The open row stays open if it matches, and an item that is held stays held."""
        self.list.fill(self.rows())
        self.show_commands()
        self.moved_to.emit()

    def show_row(self, current: InboxRow | None) -> None:
        if self.pane and not (current and self.shown and current.key == self.shown.key):
            self.pane.put_away()
        self.shown = current
        self.items.hold("")
        if self._listing.is_outdated:  # The person has moved before the latest scans were drawn.
            self.fill()
            return
        if not current:
            self._show_nothing()
            return
        self.controller.open(current.store.key)
        if lost := self.controller.scans[current.store.key].lost_history:
            self._panes.setCurrentWidget(self._recovery)
            self._recovery.show_loss(lost)
        elif current.item:
            self._panes.setCurrentWidget(self.items)
            self.items.show_item(current.item, current.where, self.search.text().split())
        else:
            self._panes.setCurrentWidget(self.repair)
            self.repair.show_row(current)

    def _show_nothing(self) -> None:
        controller, known = self.controller, what_is_known(self.controller.authorized_scans)
        if unread := controller.unread:
            self.nothing.say("Reading…", f"{counted(len(unread), 'store')} to go.")
        elif self.search.text() or self.group.currentData() or controller.inbox:
            elsewhere = counted(len(controller.inbox), "thing waits", "things wait")
            self.nothing.say("Nothing here", f"Outside this filter, {elsewhere}.")
        elif unchecked := sum(bool(scan.unchecked) for scan in controller.authorized_scans):
            stores = counted(unchecked, "store has", "stores have")
            self.nothing.say("Nothing is waiting so far", f"{stores} not been fully checked.")
        else:
            self.nothing.say("Nothing is waiting", f"{known}\n{_WHAT_COMES}")
        self._check_all.setVisible(not (unread or controller.inbox) and bool(controller.not_read))
        self._panes.setCurrentWidget(self.nothing)

    def show_commands(self) -> None:
        reviewed = self._batches.reviewed
        self._reviewed.setText(f"Promote {len(reviewed):,} that teammates reviewed")
        self._reviewed_bar.setVisible(bool(reviewed))
        ticked = counted(len(self.list.ticked), "row is", "rows are")
        self._selected.say(f"{ticked} selected. The buttons act on these." * bool(self.list.ticked))
        if pane := self.pane:
            self.buttons = pane.buttons
            pane.show_buttons(self.handlers(), pane.labels() | self._batches.labels())
        self.commands_changed.emit()

    @property
    def hints(self) -> Hints:  # type: ignore[override]
        if self.pane and self.pane.is_typing:
            return ()
        return ("next", "move"), *(self.pane.hints if self.pane else ()), ("undo", "undo")

    def handlers(self) -> Handlers:
        shown, pane = self.shown, self.pane
        own: Handlers = {"check-all": check_them_all(self, self.controller, every_project=True)}
        if pane and self.list.ticked:
            own |= self._batches.handlers()
        elif pane:
            own |= pane.handlers() | (self._decisions.handlers() if pane is self.items else {})
        if shown and shown.item and shown.item.members:
            own["unfold"] = partial(self._unfold, shown)
        own["accept-reviewed"] = self._batches.promote_reviewed if self._batches.reviewed else None
        own |= {"next-store": partial(self._step_place, 1)}
        own |= {"previous-store": partial(self._step_place, -1)}
        return super().handlers() | own

    def choices(self) -> list[Choice]:
        return self.pane.choices() if self.pane else []

    def _step_place(self, by: int) -> None:
        self.where.setCurrentIndex((self.where.currentIndex() + by) % self.where.count())
        self.narrow()

    def _unfold(self, commit: InboxRow) -> None:
        self._listing.unfolded ^= {slot_of(commit)}
        self.narrow()

    def _decide(self, intents: ByStore, seen: Plan | None = None) -> None:
        def refused(error: MemdeskError) -> None:
            if self.shown == following:
                self.list.select(self._leaving)
            self._leaving = ""
            self.show_commands()
            if not isinstance(error, Unconfirmed):  # The window asks about that itself.
                self.controller.failed.emit(error)

        decided = self.shown
        self._leaving = decided.key if decided else ""
        after = self.list.values[self.list.currentIndex().row() + 1 :][:1]
        if decided and len(decided.matters) == 1 and after and after[0].item:
            self.list.step(1)  # First, so that the next can be read while this one is written.
        following = self.shown
        self.controller.apply_together(intents, seen=seen, owner=self, failed=refused)
