"""The copies of a store in its repository's other worktrees."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memdesk.model.store import Store, Worktree
from memdesk.storage.disk import read_small
from memdesk.storage.git import repository_around
from memdesk.text.lines import digest


def list_of_worktrees(store: Store) -> Path | None:
    """The folder in which git lists them. A database such as beads is shared by all of them."""
    home = repository_around(store.root) if store.kind != "beads" else None
    return home / ".git/worktrees" if home else None


def copies_of(store: Store) -> Iterator[Store]:
    """With those whose folder does not exist yet, since an agent may make it."""
    listing = list_of_worktrees(store)
    for record in sorted(listing.glob("*")) if listing else ():
        with suppress(OSError, ValueError):
            yield _copy(store, record)


def _copy(store: Store, record: Path) -> Store:
    home, folder = record.parents[2], _named_in(record / "gitdir").parent
    root = Path(os.path.realpath(folder / store.root.relative_to(home)))
    if _named_in(folder / ".git") != record.resolve() or not root.is_relative_to(folder):
        raise ValueError("It is no worktree of this repository.")
    inside = store.project and store.project.is_relative_to(home)
    project = (
        folder / store.project.relative_to(home) if store.project and inside else store.project
    )
    # A later worktree in the same place must not inherit this one's reviews.
    identity = digest(str(root), str((record / "commondir").stat().st_mtime_ns), length=16)
    return store._replace(root=root, project=project, worktree=Worktree(folder, store, identity))


def _named_in(file: Path) -> Path:
    named = os.fsdecode(read_small(file)).removeprefix("gitdir:").strip()
    return (file.parent / named).resolve()
