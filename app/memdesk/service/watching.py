"""Tells a front when any of its stores is worth another scan."""

from __future__ import annotations

from collections.abc import Callable

from memdesk.model.review import Review
from memdesk.service.store_service import Workspace
from memdesk.service.stores import Home
from memdesk.storage.watcher import Interest, Watcher

__all__ = ["REGISTRY", "Interest", "Watching", "interest_in"]

REGISTRY = "registry"  # The key under which a change to the list of stores is reported.


def interest_in(workspace: Workspace, review: Review) -> Interest:
    """Call this where scans run: it waits for the workspace."""
    root = workspace.store.root
    folders = {root / name: deep for name, deep in review.snapshot.sources.folders.items()}
    files = () if review.problem else workspace.view().project.watch_files()
    files += tuple(root / name for name in review.snapshot.sources.polled)
    return Interest((folders or {root: False}) | {workspace.records_folder: False}, files)


class Watching:
    def __init__(self, home: Home, changed: Callable[[str], None]) -> None:
        self._watcher = Watcher(changed)
        self._watcher.watch(REGISTRY, Interest({}, (home.folders.config / "stores.json",)))

    def follow(self, key: str, interest: Interest | None) -> None:
        self._watcher.watch(key, interest)

    def stop(self) -> None:
        self._watcher.stop()
