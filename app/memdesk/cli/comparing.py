"""Compares the stores that a command names with the merge base."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.opening import stores_of
from memdesk.cli.reading import Coverage, stores_at
from memdesk.errors import MemdeskError
from memdesk.model.store import Store
from memdesk.pull_requests.comparison import Comparison
from memdesk.pull_requests.merge_base import MergeBase
from memdesk.service.stores import Stores, root_of


def comparisons(
    options: Namespace, folders: Sequence[Path], with_facts: bool = True
) -> list[Comparison]:
    if not folders:
        raise MemdeskError("--base needs a folder.", "Name a store or a project, such as `.`.")
    stores = stores_of(options)
    with MergeBase(stores, options.base) as base:
        found = [_stores_at(root_of(folder), stores, base, options) for folder in folders]
        first, *others = (
            base.compare(store, with_facts) for each in found for store in each.stores
        )
        notices = (notice for each in found for notice in each.notices)
        return [replace(first, notices=(*first.notices, *notices)), *others]


def _stores_at(folder: Path, stores: Stores, base: MergeBase, options: Namespace) -> Coverage:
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
            for store in stores_at(stores, then, options.kind, None).stores
            if store.root.is_relative_to(then)
        ]
    try:
        present, unread, notices = stores_at(stores, folder, options.kind, project)
    except MemdeskError:
        if not earlier:
            raise
        present, unread, notices = Coverage([])
    for warning in unread:
        output.warn(warning)
    found = [*earlier, *(s for s in present if all(s.root != old.root for old in earlier))]
    inner = [store for store in found if store.root != folder]
    if not inner:
        return Coverage(found, notices=notices)
    # In a commit that has no store, the project's own Markdown files can look like one.
    itself = [
        s
        for s in found
        if s.root == folder and (s.kind != "hub" or (folder / "MEMORY.md").exists())
    ]
    if shared := [*itself, *(store for store in inner if base.is_shared(store, folder))]:
        return Coverage(sorted(shared, key=lambda store: store.key), notices=notices)
    raise MemdeskError(
        f"No store of {folder} is kept in its repository.",
        "To see what the branch does to a private store, name that store and add --project.",
    )
