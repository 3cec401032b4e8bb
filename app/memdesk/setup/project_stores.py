"""The stores that a project's hook and server look after. Light enough for the hook to import."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from memdesk.model.store import Store
from memdesk.records.app_dirs import AppDirs
from memdesk.records.registry import Registry
from memdesk.storage import git
from memdesk.storage.disk import read_small
from memdesk.storage.git import worktrees

COMMITTED_FOLDERS = (".claude/memory", ".agents/memory")


def session_folder(named: str | Path, working_folder: str = "") -> Path:
    """A relative name counts from where the session started, since an agent can change folder."""
    start = os.environ.get("CLAUDE_PROJECT_DIR") or working_folder
    return Path(os.path.realpath(Path(start, os.path.expanduser(named))))


def authorized_around(folder: Path) -> list[Store]:
    """Those of the nearest project, from any of its worktrees."""
    stores = Registry(AppDirs.default().config).stores()
    for project in _projects_around(folder):
        if own := [store for store in stores if store.project == project]:
            return own
    return []


def served_around(folder: Path) -> list[Store]:
    """Someone who has authorized none of a project's stores gets those in its checkout."""
    if authorized := authorized_around(folder):
        return authorized
    project = git.repository_around(folder) or folder
    patterns = (*COMMITTED_FOLDERS, ".claude/agent-memory/*")
    hubs = (hub for pattern in patterns for hub in sorted(project.glob(f"{pattern}/MEMORY.md")))
    return [Store(hub.parent.resolve(), "hub", project) for hub in hubs]


def as_seen_from(folder: Path, working_folder: Path, named: str = "") -> list[Store]:
    """The named store, or else the project's. In a worktree, its code and its copies count."""
    stores, checkout = served_around(folder), git.repository_around(folder)
    entered = git.repository_around(Path(os.path.realpath(folder / working_folder)))
    if checkout and entered not in (None, checkout):
        is_own = any(entered == other for other, _ in worktrees.others(checkout))
        checkout = entered if is_own else checkout
    if named:
        root = Path(os.path.realpath(os.path.expanduser(named).removesuffix("MEMORY.md")))
        stores = [each for each in stores if each.root == root] or [Store(root, "hub", checkout)]

    def seen(store: Store) -> Store:
        home = store.project and git.repository_around(store.project)
        if not (checkout and home and store.project) or home == checkout:
            return store
        project = checkout / store.project.relative_to(home)
        copy = copy_around(store, checkout)
        return Store(copy, store.kind, project) if copy else store._replace(project=project)

    return [store for store in map(seen, stores) if store.root.is_dir()]


def _projects_around(folder: Path) -> Iterator[Path]:
    root = git.repository_around(folder)
    own = [each for each in (folder, *folder.parents) if not root or each.is_relative_to(root)]
    yield from own
    if root and (main := git.main_worktree(root)):
        yield from (main / each.relative_to(root) for each in own)


def copy_around(store: Store, path: Path) -> Path | None:
    """The store's folder in the other worktree of its repository that `path` lies in."""
    home, other = git.repository_around(store.root), git.repository_around(path)
    if not home or not other or home == other:
        return None
    copy = other / store.root.relative_to(home)
    related = path.is_relative_to(copy) or copy.is_relative_to(path)  # Cheaper than asking git.
    return copy if related and _shared_folder(other) == _shared_folder(home) else None


@lru_cache(maxsize=8)
def _shared_folder(worktree: Path) -> Path:
    return git.shared_folder(worktree).resolve()


def worktree_name(path: Path) -> str:
    return (git.repository_around(path) or path).name


def worktree_file(path: Path) -> bytes | None:
    return read_small(path) if path.exists() else None
