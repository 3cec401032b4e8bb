"""The copies of a store in its repository's other worktrees."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memdesk.model.store import Store, Worktree
from memdesk.storage import git_worktrees
from memdesk.storage.git import repository_around


def list_of_worktrees(store: Store) -> Path | None:
    """The folder in which git lists them."""
    home = _checkout_of(store)
    return git_worktrees.list_folder(home) if home else None


def copies_of(store: Store) -> Iterator[Store]:
    """With those whose folder does not exist yet, since an agent may make it."""
    if not (home := _checkout_of(store)):
        return
    for folder, identity in git_worktrees.others(home):
        root = Path(os.path.realpath(folder / store.root.relative_to(home)))
        project = store.project
        if project and project.is_relative_to(home):
            project = folder / project.relative_to(home)
        if root.is_relative_to(folder):
            worktree = Worktree(folder, store, identity)
            yield store._replace(root=root, project=project, worktree=worktree)


def _checkout_of(store: Store) -> Path | None:
    """A database such as beads is shared by all worktrees, and so has no copies."""
    return repository_around(store.root) if store.kind != "beads" else None
