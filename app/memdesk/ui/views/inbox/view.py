"""The Inbox: what do I let in?"""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSignalBlocker

from memdesk.agent_check.disagreement import OTHER, OWN
from memdesk.editing.action import Intent
from memdesk.editing.intents import Promote, Reject
from memdesk.errors import MemdeskError, Unconfirmed
from memdesk.model.inbox import Change, Item
from memdesk.model.plans import Plan
from memdesk.review.item_groups import decided_by, with_groups
from memdesk.review.result import ScanResult
from memdesk.text.names import counted, shorten
from memdesk.ui.commands import Choice, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.editing import open_outside
from memdesk.ui.views.base import ListView
from memdesk.ui.views.inbox.dialogs import Drafts, PartsDialog, ask_reason
from memdesk.ui.views.inbox.item_pane import ItemPane
from memdesk.ui.views.inbox.rows import Queue, in_a_batch, item_cell, origin, unassessed
from memdesk.ui.widgets.basics import STRETCH, Banner, button, column, frame, row
from memdesk.ui.widgets.table import Cell, Column, Table

_WHEN_EMPTY = "When an agent proposes, adds, changes or removes a memory, it appears here at once."
_OVER_BUDGET = "This breaks a budget, so the agent may then not load all of its memory."


class InboxView(ListView[Item]):
    hints: Hints = (
        ("next", "move"),
        ("promote", ""),
        ("keep-part", ""),
        ("keep-left", ""),
        ("keep-right", ""),
        ("unfold", ""),
        ("reject", ""),
        ("edit", ""),
        ("select", "select"),
        ("accept-reviewed", ""),
    )

    def __init__(self, controller: Controller) -> None:
        table = Table[Item](
            "Items that wait",
            lambda item: item.id,
            Column("", self._cell),
            two_lines=True,
            ticks=True,
        )
        super().__init__(controller, table)
        self._queue = Queue()
        self._drafts = Drafts(self, controller)
        self._deciding = False
        self._decided: Item | None = None  # On screen at a decision whose scan is not drawn yet.
        self._nested: set[str] = set()
        self._unfolded: set[str] = set()
        queues = ("", "All"), ("pending", "Pending"), ("live", "Already live")
        self.queue, self.related = self.filter_box("Queue", queues), self.related_entries()
        self.pane = ItemPane(controller, self.show_current)
        self.promote_button = button("Promote", self._promote, "primary")
        self.edit_button = button("Edit first…", partial(self.run, "edit"))
        self.reject_button = button("Reject…", self._reject)
        self.buttons |= {
            "promote": self.promote_button,
            "keep-part": button("Keep a part…", self._keep_part),
            "keep-left": button("Keep the left…", partial(self.run, "keep-left")),
            "keep-right": button("Keep the right…", partial(self.run, "keep-right")),
            "unfold": button("List them", partial(self.run, "unfold")),
            "edit": self.edit_button,
            "edit-right": button("Edit the right…", partial(self.run, "edit-right")),
            "reject": self.reject_button,
        }
        decisions = list(self.buttons.values())
        self.buttons["accept-reviewed"] = button("", self._accept_reviewed)
        self._accept_bar = frame(row(self.buttons["accept-reviewed"], margins=6), "guide")
        self.pane.tabs.link_chosen.connect(self._follow)
        self.list.reading_pane = self.pane.to_scroll
        self.pane.form.chosen.connect(self.list.setFocus)
        self.pane.changed.connect(self.show_commands)

        related = frame(column(self.related), "footer")
        buttons = row(*decisions, STRETCH, button("Skip", partial(table.step, 1)))
        self._gaps = Banner()
        left = self.search_bar(self.queue), self._accept_bar, (table, 1), related
        self.lay_out("inbox", left, (self._gaps, (self.pane, 1), buttons))

    def _cell(self, item: Item) -> Cell:
        nested, has_draft = item.id in self._nested, item in self._drafts
        return item_cell(item, self.search.text(), nested=nested, has_draft=has_draft)

    def _follow(self, target: str) -> None:
        self.follow_link(self.pane.item.file if self.pane.item else "", target)

    def reset(self) -> None:
        self._queue, self._deciding, self._decided = Queue(), False, None
        self.pane.show_item(None)
        super().reset()

    def refresh(self, scan: ScanResult) -> None:
        self._draw(scan, own=False)

    def refresh_after(self, scan: ScanResult, own_write: Plan) -> None:
        self._draw(scan, own=True)
        self._decided = None

    def _draw(self, scan: ScanResult, *, own: bool) -> None:
        queue = self._queue
        shown = self.pane.item
        queue.update(scan.items)
        successor = queue.successors.get(shown.id) if shown else None
        rows = self.rows()
        if shown and shown.members:
            same = (r for r in rows if (r.commit, r.title) == (shown.commit, shown.title))
            successor = next((r.id for r in same if r.members), None)
        vanished = shown is not None and all(each.id != shown.id for each in (*scan.items, *rows))
        # Another item may be on screen by now, and an agent may have changed that one.
        moved_on = bool(shown and self._decided and shown.id != self._decided.id)
        if (own and not moved_on) or not scan.items:
            self.pane.hold("")
        elif vanished and not self.pane.held and (moved_on or not self._deciding):
            changed = "This item changed on disk after it was shown."
            self.pane.hold(changed if successor else "This item is no longer waiting.")
        with QSignalBlocker(self.list):
            self.list.fill(rows)
            if wanted := (queue.returned[0] if own and queue.returned else successor):
                self.list.select(wanted)
        if self.pane.held:
            self.show_commands()
        else:
            self.show_current()
        gaps = unassessed(scan.snapshot.sources.unread)
        self._gaps.say(gaps)
        title = "Part of the store is unassessed" if gaps else "Nothing is waiting"
        self.show_empty("" if scan.items else title, gaps or _WHEN_EMPTY)

    def rows(self) -> list[Item]:
        items = self._queue.matching(self.search.text(), self.queue.currentData())
        rows = with_groups(items, self._unfolded)
        self._nested = {item.id for each in rows for item in each.members}
        return rows

    def narrow(self) -> None:
        """The open item stays open if it matches, and one that is held stays held."""
        self.list.fill(self.rows())
        self.show_commands()

    def show_row(self, item: Item | None) -> None:
        self.say(*((item.title, origin(item)) if item else ("No item matches the search", "")))
        self.pane.hold("")
        self.pane.show_item(item, self.search.text().split())
        self.related.show_for(f"{item.title}\n{item.text}" if item else "", item and item.entry)

    def show_commands(self) -> None:
        item, batch, reviewed = self.pane.item, decided_by(self.list.ticked), self._reviewed
        self.buttons["accept-reviewed"].setText(f"Accept {len(reviewed)} that teammates reviewed")
        self._accept_bar.setVisible(bool(reviewed))
        verbs = {each.verbs for each in batch or filter(None, [item])}
        keep, turn_away = verbs.pop() if len(verbs) == 1 else ("Promote", "Reject")
        count = f" {len(batch)}" if batch else ""
        asks = "…" if batch else " anyway…" if self.pane.over_budget else ""
        self.promote_button.setText(keep + count + asks)
        disagree, handlers = bool(self.pane.sides) and not batch, self.handlers()
        self.reject_button.setText(turn_away if disagree else f"{turn_away}{count}…")
        for each in (self.promote_button, self.reject_button):
            each.setEnabled(self.pane.ready and not self._deciding)
        self.edit_button.setText("Edit the left…" if disagree else "Edit first…")
        self.edit_button.setEnabled(bool(handlers.get("edit")))
        self.edit_button.setVisible(disagree or not (item and item.change is Change.CHECKED))
        self.promote_button.setVisible(not disagree)
        listed = item and item.title in self._unfolded
        self.buttons["unfold"].setText("Fold them" if listed else "List them")
        for command in ("keep-part", "keep-left", "keep-right", "edit-right", "unfold"):
            self.buttons[command].setVisible(bool(handlers.get(command)))
        self.commands_changed.emit()

    @property
    def _editable(self) -> bool:
        item = self.pane.item
        return bool(
            item
            and self.pane.ready
            and not self.list.ticked
            and not (item.answer or item.members)
            and not (item.proposal and item.proposal.about)
        )

    def handlers(self) -> Handlers:
        item = self.pane.item
        if item is None:
            return super().handlers()
        line = item.candidate.line if item.candidate else None
        folds = item.members and not item.commit
        own: Handlers = {
            "unfold": partial(self._unfold, item.title) if folds else None,
            "keep-part": self._keep_part if self.pane.divisible and not self.list.ticked else None,
            "promote": self._promote,
            "accept-reviewed": self._accept_reviewed if self._reviewed else None,
            "reject": self._reject,
            "edit": self._edit if self._editable else None,
            "compare": self.pane.comparison(),
            "open": self.editing.own_editor(item.file, line),
        }
        return super().handlers() | own | self._between_two(item)

    def _between_two(self, item: Item) -> Handlers:
        scan = self.controller.scan
        if len(self.pane.sides) < 2 or self.list.ticked or not scan or not self.pane.ready:
            return {}
        left, right = self.pane.sides
        own, other = (scan.snapshot.by_id.get(side.file) for side in (left, right))
        project = scan.store.project or scan.store.root
        return {
            "promote": None,
            # Memdesk edits no instruction file.
            "keep-left": partial(self._keep_one, item, OWN, left.file) if other else None,
            "keep-right": partial(self._keep_one, item, OTHER, right.file),
            "edit": self.editing.file_editor(own and own.file, left.quoted.start),
            "edit-right": self.editing.file_editor(other.file, right.quoted.start)
            if other
            else partial(open_outside, project / right.file, right.quoted.start),
        }

    def _keep_one(self, item: Item, keep: str, name: str) -> None:
        service, scan, values = self.controller.service, self.controller.scan, {"keep": keep}
        self.controller.ask(
            self,
            lambda: service.preview_item(item.id, values, scan).fields[1:],
            lambda how: PlanDialog(
                self, self.controller, f"Keep {name}", Promote(item.id, values), more_fields=how
            ).open(),
        )

    def _unfold(self, title: str) -> None:
        self._unfolded ^= {title}
        self.narrow()

    def choices(self) -> list[Choice]:
        item, scan = self.pane.item, self.controller.scan
        if entry := item and scan and scan.entry(item.entry):
            return self.editing.entry_choices(entry)
        if not item or item.members:
            return []
        return [Choice("Purge from Memdesk's records…", partial(self.editing.purge, item.id))]

    def _may_decide(self) -> bool:
        """Nothing is decided unseen: on a changed item, the first press shows the new text."""
        if self.pane.held:
            self.show_current()
            return False
        return self.pane.ready and not self._deciding

    def _promote(self) -> None:
        if not self._may_decide() or not (item := self.pane.item):
            return
        if batch := decided_by(self.list.ticked):
            # No one diff on screen covers a batch, so it gets a preview of its own.
            intents = (Promote(each.id, self.pane.chosen_for(each)) for each in batch)
            warned_first = sorted(batch, key=lambda each: not each.warnings)
            titles = shorten("; ".join(map(in_a_batch, warned_first)), 600)
            self.editing.preview(counted(len(batch), "item"), *intents, lead=titles)
        elif item.members:
            self._decide(*(Promote(each.id) for each in item.members))
        elif self.pane.over_budget:
            intent = Promote(item.id, self.pane.values, allow_over_budget=True)
            decide = partial(self._decide, intent, seen=self.pane.plan)
            confirm(self, _OVER_BUDGET, "Promote anyway", decide)
        else:
            self._decide(Promote(item.id, self.pane.values), seen=self.pane.plan)

    @property
    def _reviewed(self) -> list[Item]:
        return [item for item in decided_by(self.list.values) if item.accepted_unread]

    def _accept_reviewed(self) -> None:
        if not self._deciding:
            self._decide(*(Promote(item.id) for item in self._reviewed))

    def _keep_part(self) -> None:
        if self._may_decide() and (preview := self.pane.divisible):
            item = preview.item.id
            PartsDialog(
                self, preview, lambda rest: self._decide(Promote(item, reverted=rest))
            ).open()

    def _reject(self) -> None:
        if not self._may_decide() or not (item := self.pane.item):
            return
        if self.pane.sides and not self.list.ticked:
            self._decide(Reject(item.id, "Both stand"))
            return
        items = decided_by(self.list.ticked or [item])
        verb = self.reject_button.text().rstrip("… 0123456789")
        title = f"{verb}: {counted(len(items), 'item') if self.list.ticked else item.title}"
        ask_reason(
            self,
            title,
            verb,
            lambda reason: self._decide(*(Reject(each.id, reason) for each in items)),
        )

    def _decide(self, *intents: Intent, seen: Plan | None = None) -> None:
        def finished() -> None:
            self._deciding = False

        def refused(error: MemdeskError) -> None:
            if decided and self.pane.item == following:
                self.list.select(decided.id)
            self._deciding, self._decided = False, None
            self.show_commands()
            if not isinstance(error, Unconfirmed):  # The window asks about that itself.
                self.controller.failed.emit(error)

        self._deciding, self._decided = True, (decided := self.pane.item)
        if len(intents) == 1 and not self.list.ticked:
            self.list.step(1)  # The next can be read while this one is written.
        following = self.pane.item
        self.controller.apply(*intents, seen=seen, owner=self, then=finished, failed=refused)

    def _edit(self) -> None:
        if not self._editable or not (item := self.pane.item):
            return
        values = self.pane.values
        if form := self.pane.edit_form:
            title, intent = f"Edit first: {item.title}", Promote(item.id, values)
            dialog = PlanDialog(self, self.controller, title, intent, more_fields=form)
            dialog.apply_button.setText(item.verbs[0])
            dialog.open()
            return
        self._drafts.edit(item, values)
