"""One person's Memdesk: the stores that they have authorized, and the way into any folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memdesk.branches.worktrees import copies_of
from memdesk.errors import MemdeskError, Refused
from memdesk.hosts.registry import host_of
from memdesk.kinds import registry
from memdesk.model.store import Store
from memdesk.records import moved_stores
from memdesk.records.app_dirs import AppDirs
from memdesk.records.database import Database
from memdesk.records.registry import Registry
from memdesk.service.store_reader import StoreReader
from memdesk.storage import git
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder
from memdesk.storage.lock import user_name

if TYPE_CHECKING:
    from memdesk.service.store_service import StoreService


class Stores:
    def __init__(self, folders: AppDirs, today: date | None = None, actor: str = "") -> None:
        self.folders, self.today = folders, today
        # Finds the project of a store that lies outside it. That takes discovery, which is above.
        self.project_of: Callable[[Path], Path | None] = lambda root: None
        self.actor = actor or user_name()
        self._registry = Registry(folders.config)

    @classmethod
    def default(cls, today: date | None = None, actor: str = "") -> Stores:
        return cls(AppDirs.default(), today, actor)

    def authorized(self) -> list[Store]:
        return list(map(self._placed, self._registry.stores()))

    def _placed(self, store: Store) -> Store:
        # A home folder can be a repository, but is not the project of what hosts keep there.
        if store.project or git.repository_around(store.root) not in (None, Path.home().resolve()):
            return store
        return store._replace(project=self.project_of(store.root))

    def watched(self) -> list[Store]:
        """The authorized stores, each followed by its copies in other worktrees."""
        stores = self.authorized()
        return [each for store in stores for each in (store, *self.worktrees_of(store, stores))]

    def worktrees_of(self, store: Store, authorized: Sequence[Store] = ()) -> list[Store]:
        own = {each.key for each in authorized or self.authorized()}
        copies = copies_of(store) if store.authorized and not store.worktree else ()
        return [each for each in copies if each.root.is_dir() and each.key not in own]

    def has_history(self, store: Store) -> bool:
        return Database(self.folders.records_of(store)).exists()

    def reader(self, store: Store) -> StoreReader:
        return StoreReader(store, self.folders, self.actor, self.today)

    def service(self, store: Store) -> StoreService:
        from memdesk.service.store_service import StoreService  # Commands that only read skip this.

        return StoreService(store, self.folders, self.actor, self.today)

    def open(
        self, path: Path, kind: str | None = None, project: Path | None = None
    ) -> StoreService:
        store = self.find(path, kind, project)
        copies = () if store.authorized else self.watched()
        service = self.service(next((each for each in copies if each.key == store.key), store))
        service.begin_in_worktree()
        return service

    def find(self, path: Path, kind: str | None = None, project: Path | None = None) -> Store:
        """The authorized store at `path`, or else whatever the folder turns out to be."""
        root = root_of(path)
        if project and not project.is_dir():
            raise MemdeskError(f"The project {project} is not a folder.", "Check --project.")
        store = next(
            (s for s in self.authorized() if s.root == root and kind in (None, s.kind)), None
        )
        store = store or self._placed(Store(root, kind or kinds_in(root)[0], project))
        return store._replace(project=project.resolve() if project else store.project)

    def authorize(
        self, store: Store, *, review_all: bool = False, history_from: Path | None = None
    ) -> StoreService:
        """Allow writes. A new store's text is treated as reviewed, unless `review_all` is set."""
        if store.root in (Path.home().resolve(), Path(store.root.anchor)):
            raise MemdeskError(f"{store.root} is not a memory folder.", "Choose one inside it.")
        if self.folders.state.resolve().is_relative_to(store.root) and store.kind == "hub":
            raise Refused(
                f"Memdesk's own records are inside {store.root}, where an agent could read them.",
                "Choose the memory folder itself, or set MEMDESK_HOME to another place.",
            )
        project = store.project or git.repository_around(store.root)
        if store.kind == "hub" and not store.authorized:
            store = store._replace(host=host_of(store).id)
        service = self.service(store._replace(project=project, authorized=True))
        others = self.authorized()
        if history_from:
            earlier = self.folders.records_of(Store(root_of(history_from), store.kind))
            moved_stores.take_over_named(service.records_folder, earlier, history_from)
        elif any(other.key == store.key for other in others):
            service.history.require()
        service.history.begin(
            review_all=review_all,
            earlier=partial(moved_stores.earlier_records, store, self.folders, others),
        )
        self._registry.add(service.store)
        return service

    def forget(self, store: Store) -> None:
        """Its files and its history both stay."""
        if not store.authorized:
            raise Refused(f"{store.root} is not an authorized store.", "See `memdesk stores`.")
        with suppress(MemdeskError):  # With no history, there is nothing to find after a move.
            moved_stores.note_place(Database(self.folders.records_of(store)), store)
            self.service(store).remove_displaced()
        self._registry.remove(store)
        self.service(store).clear_caches()
        if store.project and all(each.project != store.project for each in self.authorized()):
            self.allow_transcripts(store.project, False)

    def allow_transcripts(self, project: Path, allowed: bool) -> None:
        """Taking it back also deletes what was counted."""
        self._registry.allow_transcripts(project, allowed)
        if not allowed:
            self.folders.tally_of(project).unlink(missing_ok=True)


def with_host(store: Store, host: str | None) -> Store:
    if host and store.kind != "hub":
        raise MemdeskError(
            f"Only a hub has a host, and this is a {store.kind} store.", "Leave --host out."
        )
    return store._replace(host=host or store.host)


def root_of(path: Path) -> Path:
    path = Path(os.path.expanduser(path)).absolute()
    if path.name == ".beads" or (path.name == "MEMORY.md" and not path.is_dir()):
        path = path.parent
    return Path(os.path.realpath(path))


def kinds_in(root: Path) -> list[str]:
    """Every kind of store in a folder, the likeliest first. There is at least one."""
    if not root.is_dir():
        what = "is not a folder" if root.exists() else "is missing"
        raise MemdeskError(f"{root} {what}.", "Name a store's folder, or its MEMORY.md.")
    if found := registry.kinds_in(Folder(root, Disk()).reading()):
        return found
    raise MemdeskError(
        f"{root} is not a memory store.",
        "Name the folder that holds MEMORY.md, or pass --kind. "
        "`memdesk discover --project DIR` lists a project's stores.",
    )
