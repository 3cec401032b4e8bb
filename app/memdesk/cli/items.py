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
    inboxes = [each.scan(recover=False, with_project=False).items for each in services]
    for service, items in zip(services, inboxes, strict=True):
        if _meant(names[0], items):
            for name in names:
                if not _meant(name, items) and any(_meant(name, other) for other in inboxes):
                    problem = f"{names[0]} and {name} wait in different worktrees."
                    raise Refused(problem, "Decide them in separate commands.")
            return service, [each for name in names for each in _meant(name, items) or [name]]
    return original, list(names)


def _meant(name: str, items: Sequence[Item]) -> list[str]:
    of_commit = [item.id for item in items if item.commit and item.commit.id.startswith(name)]
    own = [item.id for item in items if item.id == name]
    return own or (of_commit if len(name) >= _SHORTEST_COMMIT else [])
