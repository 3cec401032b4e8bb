"""Finds the Inbox items that a command names, also by their commit or in a worktree."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

from memdesk.cli.context import open_store, stores_of
from memdesk.errors import Refused
from memdesk.model.inbox import Item
from memdesk.service.store_service import StoreService

_SHORTEST_COMMIT = 7


def in_worktrees(options: Namespace, service: StoreService) -> list[StoreService]:
    stores = stores_of(options)
    return [stores.service(copy) for copy in stores.worktrees_of(service.store)]


def named(options: Namespace, names: Sequence[str]) -> tuple[StoreService, list[str]]:
    """The store in which the first name waits, and the ids there of all that the names mean."""
    original = open_store(options)
    original.require_authorized()
    services = (original, *in_worktrees(options, original))
    inboxes = [_Names(each.scan(recover=False, with_project=False).items) for each in services]
    for service, inbox in zip(services, inboxes, strict=True):
        if inbox.meant(names[0]):
            for name in names:
                if not inbox.meant(name) and any(other.meant(name) for other in inboxes):
                    problem = f"{names[0]} and {name} wait in different worktrees."
                    raise Refused(problem, "Decide them in separate commands.")
            return service, [each for name in names for each in inbox.meant(name) or [name]]
    return original, list(names)


class _Names:
    def __init__(self, items: Sequence[Item]) -> None:
        self._items = {item.id: item for item in items}

    def meant(self, name: str) -> list[str]:
        if name in self._items:
            return [name]
        items = self._items.values() if len(name) >= _SHORTEST_COMMIT else ()
        return [item.id for item in items if item.commit and item.commit.id.startswith(name)]
