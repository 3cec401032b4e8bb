"""Which rows the Inbox lists, in an order in which they do not move under the cursor."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime

from memdesk.model.harm import Harm
from memdesk.model.projects import by_project
from memdesk.model.store import Store
from memdesk.review.common_actions import NOT_A_PROBLEM
from memdesk.service.search import snippet
from memdesk.text.dates import age_words
from memdesk.text.names import mentions
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.table import Cell
from memdesk.worklist.findings import dismissed_rows, style_rows
from memdesk.worklist.inbox import rows_of
from memdesk.worklist.items import item_row
from memdesk.worklist.rows import InboxRow, merged

_ON_REQUEST = {"Style notes": style_rows, NOT_A_PROBLEM: dismissed_rows}
GROUPS = (
    ("", "All to decide"),
    *((harm.value, harm.label) for harm in Harm),
    *((name, name) for name in _ON_REQUEST),
)


def places(controller: Controller) -> list[tuple[str, str]]:
    """Each project, with its stores under it if it has several."""
    options = [("", "All projects")]
    stores = (service.store for service in controller.authorized.values())
    for name, _, members in by_project(stores, lambda store: store):
        options.append((members[0].project_key, name))
        options += [(s.key, f"    {s.name_in_project}") for s in members if len(members) > 1]
    return options


def slot_of(row: InboxRow) -> object:
    """An item that an agent changes gets a new id, and keeps its slot."""
    return (row.store.key, row.item.file, row.item.entry) if row.item else row.key


class InboxRows:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._places: dict[object, tuple[float, ...]] = {}
        self._nested: set[str] = set()
        self._source: list[InboxRow] = []
        self.unfolded: set[object] = set()

    @property
    def is_outdated(self) -> bool:
        return self._source is not self._controller.inbox

    def rows(self, where: str, group: str, query: str) -> list[InboxRow]:
        rows = self._source = self._controller.inbox
        if where or group in _ON_REQUEST:
            scans = (scan for scan in self._controller.listed_scans if _is_in(scan.store, where))
            rows = merged(row for scan in scans for row in _ON_REQUEST.get(group, rows_of)(scan))
        rows, self._nested = sorted(rows, key=self._place), set()
        wanted = (row for row in rows if group in ("", row.harm, *_ON_REQUEST))
        return [row for each in wanted for row in self._with_members(each) if _has(row, query)]

    def sort_afresh(self) -> None:
        self._places.clear()

    def _place(self, row: InboxRow) -> tuple[float, ...]:
        return self._places.setdefault((row.harm, slot_of(row)), (*row.place, len(self._places)))

    def _with_members(self, row: InboxRow) -> Iterator[InboxRow]:
        yield row
        for item in row.item.members if row.item and slot_of(row) in self.unfolded else ():
            yield (member := item_row(row.store, item))
            self._nested.add(member.key)

    def cell(self, row: InboxRow, query: str) -> Cell:
        item, several = row.item, len(self._controller.services) > 1
        found = snippet(item.text, query) if item else ""
        age = age_words((datetime.now(UTC) - item.at).total_seconds()) if item and item.at else ""
        detail = " · ".join(filter(None, (row.short_where * several, found or row.detail, age)))
        return Cell(row.title, row.badge, row.harm.tone, detail, nested=row.key in self._nested)


def _is_in(store: Store, where: str) -> bool:
    return where in ("", store.original.key, store.original.project_key)


def _has(row: InboxRow, query: str) -> bool:
    if not query:
        return True
    texts = (
        f"{m.item.title} {m.item.file} {m.item.commit} {m.item.text}"
        if m.item
        else f"{m.finding and (m.finding.rule.id, m.finding.place, m.finding.message)}"
        for m in row.matters
    )
    return mentions(" ".join([row.badge, row.title, row.where, row.detail, *texts]), query)
