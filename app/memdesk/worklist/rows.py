"""A row of the Inbox, and the one list that the rows of every store make."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memdesk.model.findings import Finding
from memdesk.model.harm import Harm
from memdesk.model.inbox import Item
from memdesk.model.store import Store
from memdesk.review.never_read import NEVER_READ
from memdesk.text.names import counted

ONE_A_PROJECT = (Harm.CONFIRMED, Harm.FINISHED)


class Matter(NamedTuple):
    """One thing to decide: an item that waits, or a finding."""

    store: Store
    item: Item | None = None
    finding: Finding | None = None
    entry: str = ""


class InboxRow(NamedTuple):
    key: str  # It stays the same while the row is partly decided.
    harm: Harm
    badge: str
    title: str
    detail: str
    matters: tuple[Matter, ...]
    item: Item | None = None  # If it is one item, or the items of one commit.
    weight: float = 0  # Within its group, the heaviest comes first.

    @property
    def store(self) -> Store:
        return self.matters[0].store

    @property
    def entry(self) -> str:
        """If it is about the truth of one entry."""
        return self.matters[0].entry if self.harm is Harm.LEAD else ""

    @property
    def where(self) -> str:
        """A store's name, or its project's if the row spans several."""
        store = self.store
        spans = self.harm in ONE_A_PROJECT and store.project
        return store.project.name if spans and store.project else store.name

    @property
    def short_where(self) -> str:
        """A row about a whole store needs that store's name. An entry's title tells it apart."""
        of_a_store = self.store.worktree or not (self.item or self.entry)
        return self.where if of_a_store else self.where.partition(" · ")[0]

    @property
    def place(self) -> tuple[int, float]:
        return self.harm.rank, -self.weight


def bundle(harm: Harm, matters: Sequence[Matter]) -> InboxRow:
    """All that holds in a project, all of its finished work, or all that is never read."""
    (store, _, finding, _), count = matters[0], len(matters)
    key, badge, detail = f"{harm} {store.project_key}", harm.label, "to archive"
    if harm is Harm.CONFIRMED:
        title, detail = (
            counted(count, "entry holds", "entries hold"),
            "going by your agent's evidence",
        )
    elif finding and finding.rule == NEVER_READ:
        key, badge = f"{key} unread", NEVER_READ.title
        title = f"{counted(count, 'topic')} that no agent has opened"
    else:
        title = f"{counted(count, 'record')} of finished work"
    return InboxRow(key, harm, badge, title, detail, tuple(matters), weight=count)


def merged(rows: Iterable[InboxRow]) -> list[InboxRow]:
    """The most harmful first. Each store's own order settles a tie."""
    by_key: dict[str, InboxRow] = {}
    for row in rows:
        earlier = by_key.setdefault(row.key, row)
        if earlier is not row and row.harm in ONE_A_PROJECT:
            by_key[row.key] = bundle(row.harm, earlier.matters + row.matters)
    return sorted(by_key.values(), key=lambda row: row.place)
