"""Compares the stores that a command names with the merge base."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memdesk.cli.context import stores_of
from memdesk.cli.reading import stores_at
from memdesk.errors import MemdeskError
from memdesk.model.store import Store
from memdesk.service.comparison import Comparison
from memdesk.service.merge_base import MergeBase
from memdesk.service.stores import Stores, root_of


def comparisons(options: Namespace, folders: Sequence[Path]) -> list[Comparison]:
    if not folders:
        raise MemdeskError("--base needs a folder.", "Name a store or a project, such as `.`.")
    stores = stores_of(options)
    with MergeBase(stores, options.base) as base:
        found = [
            s for folder in folders for s in _stores_at(root_of(folder), stores, base, options)
        ]
        return list(map(base.compare, found))


def _stores_at(folder: Path, stores: Stores, base: MergeBase, options: Namespace) -> list[Store]:
    """With those that the branch removes. A store keeps the kind that it had."""
    own = (store.project for store in stores.authorized() if store.root == folder)
    project = options.project.resolve() if options.project else next(own, None)
    then = base.checkout_for(folder, project).place_of(folder)
    earlier = []
    with suppress(MemdeskError):
        earlier = [
            Store(
                folder / store.root.relative_to(then),
                store.kind,
                project or (folder if store.project else None),
            )
            for store in stores_at(stores, then, options.kind, None)
            if store.root.is_relative_to(then)
        ]
    try:
        present = stores_at(stores, folder, options.kind, project)
    except MemdeskError:
        if not earlier:
            raise
        present = []
    found = [*earlier, *(s for s in present if all(s.root != old.root for old in earlier))]
    inner = [store for store in found if store.root != folder]
    if not inner:
        return found
    # In a commit that has no store, the project's own Markdown files can look like one.
    itself = [
        s
        for s in found
        if s.root == folder and (s.kind != "hub" or (folder / "MEMORY.md").exists())
    ]
    if shared := [*itself, *(store for store in inner if base.is_shared(store, folder))]:
        return sorted(shared, key=lambda store: store.key)
    raise MemdeskError(
        f"No store of {folder} is kept in its repository.",
        "To see what the branch does to a private store, name that store and add --project.",
    )
