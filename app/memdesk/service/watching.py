"""Tells a front end when any of its stores is worth another scan."""

from __future__ import annotations

from collections.abc import Callable

from memdesk.branches.worktrees import copies_of, list_of_worktrees
from memdesk.review.result import ScanResult
from memdesk.service.store_service import StoreService
from memdesk.service.stores import Stores
from memdesk.storage.watcher import Interest, Watcher

__all__ = ["FILES_OF", "REGISTRY", "Interest", "Watching", "interest_in"]

REGISTRY = "registry"  # The key under which a change to the list of stores is reported.
FILES_OF = "files of "  # Before a store's key, for what changes outside its folders and records.


def interest_in(service: StoreService, scan: ScanResult) -> Interest:
    root = service.store.root
    folders = {root / name: deep for name, deep in scan.snapshot.sources.folders.items()}
    files = scan.checked.watch_files
    files += tuple(root / name for name in scan.snapshot.sources.polled)
    files += service.store.links
    if not service.store.worktree:  # The original reports a copy that has gone.
        files += tuple(copy.root for copy in copies_of(service.store))
    return Interest((folders or {root: False}) | {service.records_folder: False}, files)


class Watching:
    def __init__(self, stores: Stores, changed: Callable[[str], None]) -> None:
        self._watcher, self._stores = Watcher(changed), stores

    def follow_list(self) -> None:
        """The list of stores, and wherever a copy of one may appear in a worktree."""
        files = [self._stores.folders.config / "stores.json"]
        for store in self._stores.authorized():
            files += filter(None, [list_of_worktrees(store)])
            files += [copy.root for copy in copies_of(store)]
        self._watcher.watch(REGISTRY, Interest({}, tuple(dict.fromkeys(files))))

    def follow(self, key: str, interest: Interest | None) -> None:
        self._watcher.watch(key, interest and Interest(interest.folders))
        self._watcher.watch(FILES_OF + key, interest and Interest({}, interest.files))

    def stop(self) -> None:
        self._watcher.stop()
