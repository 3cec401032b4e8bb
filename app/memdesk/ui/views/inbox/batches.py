"""Decides several rows of the Inbox in one step."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from memdesk.editing.intents import Promote, Reject
from memdesk.model.inbox import Item
from memdesk.review.common_actions import NOT_A_PROBLEM
from memdesk.text.names import counted, shorten
from memdesk.ui.commands import CommandId, Handlers, WhyNot
from memdesk.ui.decisions import by_store
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.editing import Editing
from memdesk.ui.repair.repairs import set_aside
from memdesk.ui.views.inbox.dialogs import ask_reason
from memdesk.ui.views.inbox.item_pane import ItemPane
from memdesk.ui.widgets.table import Table
from memdesk.worklist.items import warning_words
from memdesk.worklist.rows import InboxRow

_ONE_STORE = WhyNot("One preview shows one store. Select rows of a single store")


class Batches:
    def __init__(self, editing: Editing, table: Table[InboxRow], pane: ItemPane) -> None:
        self._chosen_for = pane.chosen_for
        self._editing, self._controller, self._table = editing, editing.controller, table

    @staticmethod
    def _items(rows: Iterable[InboxRow]) -> list[tuple[str, Item]]:
        """Each once, though a commit and its change may both be selected."""
        items = ((m.store.key, m.item) for row in rows for m in row.matters if m.item)
        return list({(key, item.id): (key, item) for key, item in items}.values())

    @property
    def reviewed(self) -> list[tuple[str, Item]]:
        rows = (row for row in self._table.values if row.item and row.item.commit)
        return [(key, item) for key, item in self._items(rows) if item.accepted_unread]

    def promote_reviewed(self) -> None:
        if not self._controller.writing:
            self._controller.apply_together(by_store((k, Promote(i.id)) for k, i in self.reviewed))

    def labels(self) -> dict[CommandId, str]:
        if not (rows := self._table.ticked):
            return {}
        items, entries = len(self._items(rows)), sum(bool(row.entry) for row in rows)
        findings = sum(bool(matter.finding) for row in rows for matter in row.matters)
        return {
            "promote": f"Promote {items:,}…",
            "reject": f"Reject {items:,}…",
            "archive": f"Archive {counted(entries, 'entry', 'entries')}…",
            "dismiss": f"{NOT_A_PROBLEM} ({counted(findings, 'finding')})",
        }

    def handlers(self) -> Handlers:
        rows = self._table.ticked
        items, leads = self._items(rows), [row for row in rows if row.entry]
        findings = [matter for row in rows for matter in row.matters if matter.finding]
        several = len({row.store.key for row in leads}) > 1
        return {
            "promote": partial(self._promote, items) if items else None,
            "reject": partial(self._reject, items) if items else None,
            "archive": _ONE_STORE if several else partial(self._archive, leads) if leads else None,
            "dismiss": set_aside(self._controller, findings),
        }

    def _open(self, key: str) -> None:
        self._table.select(next(row.key for row in self._table.ticked if row.store.key == key))

    def _promote(self, items: list[tuple[str, Item]]) -> None:
        """No one diff on screen covers a batch, so it gets a preview of its own."""
        warned_first = sorted((item for _, item in items), key=lambda item: not item.warnings)
        titles = shorten("; ".join(map(_with_warnings, warned_first)), 600)
        intents = by_store((key, Promote(item.id, self._chosen_for(item))) for key, item in items)
        verb = f"Promote {counted(len(items), 'item')}"
        if len(intents) > 1:  # A preview shows one store.
            confirm(self._table, titles, verb, partial(self._controller.apply_together, intents))
        else:
            self._open(key := items[0][0])
            self._editing.preview(verb, *intents[key], lead=titles)

    def _reject(self, items: list[tuple[str, Item]]) -> None:
        def write(why: str) -> None:
            self._controller.apply_together(by_store((k, Reject(i.id, why)) for k, i in items))

        ask_reason(self._table, f"Reject {counted(len(items), 'item')}", write)

    def _archive(self, rows: list[InboxRow]) -> None:
        self._open(rows[0].store.key)
        by_id = self._controller.scans[rows[0].store.key].snapshot.by_id
        if archive := self._editing.archiver([by_id[row.entry] for row in rows]):
            archive()


def _with_warnings(item: Item) -> str:
    warnings = ", ".join(map(warning_words, item.warnings[:3]))
    return f"“{item.title}”" + f" ({warnings})" * bool(warnings)
