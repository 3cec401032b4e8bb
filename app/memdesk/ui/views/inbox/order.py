"""The order of the Inbox on screen, in which rows never move under the cursor."""

from __future__ import annotations

from collections.abc import Sequence

from memdesk.model.inbox import Item
from memdesk.text.names import mentions


class Queue:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.successors: dict[str, str] = {}  # For each item that has just changed, its new id.
        self.returned: list[str] = []  # Items that were decided, and have just come back.
        self._ranks: dict[str, int] = {}

    def update(self, items: Sequence[Item]) -> None:
        """A changed item takes its old row, an undone one gets its own back, new ones go last."""
        ids, shown = {item.id for item in items}, {item.id for item in self.items}
        gone = {(old.file, old.entry): old.id for old in self.items if old.id not in ids}
        self.successors, self.returned = {}, []
        for item in (each for each in items if each.id not in shown):
            if old := gone.pop((item.file, item.entry), None):
                self.successors[old], self._ranks[item.id] = item.id, self._ranks[old]
            elif item.id in self._ranks:
                self.returned.append(item.id)
            else:
                self._ranks[item.id] = len(self._ranks)
        self.items = sorted(items, key=lambda item: self._ranks[item.id])

    def matching(self, query: str, queue: str) -> list[Item]:
        """`queue` is "pending", "live", or empty for both."""
        wanted = [item for item in self.items if queue in ("", "live" if item.live else "pending")]
        if not query:
            return wanted
        return [
            item
            for item in wanted
            if mentions(f"{item.change} {item.title} {item.file} {item.commit} {item.text}", query)
        ]
