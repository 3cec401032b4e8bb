"""The copies of a store in its repository's other worktrees."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memdesk.model.plans import Area
from memdesk.model.store import Store, Worktree
from memdesk.records.app_dirs import WORKTREES
from memdesk.records.database import Database
from memdesk.storage.git import ProjectUnreadable, repository_around, tracks, worktrees


def list_of_worktrees(store: Store) -> Path | None:
    """The folder in which git lists them."""
    home = _checkout_of(store)
    return worktrees.list_folder(home) if home else None


def copies_of(store: Store) -> Iterator[Store]:
    """With those whose folder does not exist yet, since an agent may make it."""
    return (copy for copy, worktree in _copies(store) if copy.root.is_relative_to(worktree.folder))


def _copies(store: Store) -> Iterator[tuple[Store, Worktree]]:
    if not (home := _checkout_of(store)):
        return
    for folder, identity in worktrees.others(home):
        root = Path(os.path.realpath(folder / store.root.relative_to(home)))
        project = store.project
        if project and project.is_relative_to(home):
            project = folder / project.relative_to(home)
        worktree = Worktree(folder, store, identity)
        yield store._replace(root=root, project=project, worktree=worktree), worktree


def lost_copies(store: Store, records: Path) -> Iterator[tuple[Path, str]]:
    """Each copy that a worktree should have and that cannot be reviewed, with the reason."""
    for copy, worktree in _copies(store):
        subject = f"The store's copy in the worktree {worktree.folder.name}"
        try:
            if not copy.root.is_relative_to(worktree.folder):
                if copy.root != store.root:
                    yield copy.root, f"{subject} is a link to this folder, which is not reviewed"
            elif not os.path.isdir(copy.root) and _was_there(copy, worktree, records):
                advice = "put it back, or make an empty folder to review the loss"
                yield copy.root, f"{subject} is missing; {advice}"
        except ProjectUnreadable as error:
            yield copy.root, f"{subject} is missing, and {error.cause}"


def _was_there(copy: Store, worktree: Worktree, records: Path) -> bool:
    """A branch from before the store lacks it, and so does any if git does not track the store."""
    from memdesk.storage.git.store_log import StoreLog  # Most checks never get this far.

    log = StoreLog(worktree.folder, copy.root)
    if (head := log.commit_of("HEAD")) and log.ever_held_store(head):
        return not log.is_sparse()
    database = Database(records / WORKTREES / worktree.id)
    reviewed = database.exists() and database.texts(Area.REVIEWED)[Area.REVIEWED]
    return bool(reviewed) and not tracks(worktree.original.root)


def _checkout_of(store: Store) -> Path | None:
    """A database such as beads is shared by all worktrees, and so has no copies."""
    return repository_around(store.root) if store.kind != "beads" else None
