"""Reads the stores that a command names."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.context import stores_of
from memdesk.errors import MemdeskError
from memdesk.model.findings import Severity
from memdesk.model.store import Store
from memdesk.scan.result import ScanResult
from memdesk.service.stores import Stores, root_of, with_host


def stores_at(
    stores: Stores,
    folder: Path,
    kind: str | None,
    project: Path | None,
    unread: Callable[[str], object] = output.warn,
) -> list[Store]:
    """The store in a folder, or else every store of the project there.

    `unread` is told of each thing that could hide a store of the project.
    """
    root = root_of(folder)
    try:
        store = stores.find(folder, kind, project)
    except MemdeskError:
        if own := _stores_of_project(stores, root, unread):
            return own
        raise
    # A project's Markdown files can make its folder look like a store that lacks its hub.
    certain = kind or store.authorized or store.kind != "hub" or (root / "MEMORY.md").exists()
    return [store] if certain else _stores_of_project(stores, root, unread) or [store]


def _stores_of_project(
    stores: Stores, project: Path, unread: Callable[[str], object]
) -> list[Store]:
    from memdesk.setup.discovery import Hosts

    if not project.is_dir() or project == Path.home().resolve():
        return []
    hosts, known = Hosts(), {store.key: store for store in stores.authorized()}
    found = [known.get(store.key, store) for store in hosts.stores_of(project)]
    for warning in hosts.warnings() if found else ():
        unread(warning)
    return list(dict.fromkeys([*found, *(s for s in known.values() if s.project == project)]))


def scans(options: Namespace, *, with_inbox: bool) -> list[ScanResult]:
    stores = stores_of(options)

    def scan_of(store: Store) -> ScanResult:
        if store.kind == "hub":
            store = with_host(store, getattr(options, "host", None))
        if with_inbox:
            return stores.service(store).scan(recover=False)
        return stores.reader(store).assess()

    def scans_at(folder: Path) -> list[ScanResult]:
        itself, unread = stores.reader(Store(root_of(folder), options.kind or "hub")), list[str]()
        try:
            found = stores_at(stores, folder, options.kind, options.project, unread.append)
            return [
                *map(scan_of, found),
                *(itself.failure(MemdeskError(why)) for why in unread[:1]),
            ]
        except MemdeskError as problem:
            return [itself.failure(problem)]

    if options.folders:
        return [scan for folder in options.folders for scan in scans_at(folder)]
    if found := list(map(scan_of, stores.authorized())):
        return found
    raise MemdeskError("No store is authorized yet.", "Name a folder, or use `memdesk add`.")


def name_unassessed(scan: ScanResult) -> int:
    """Name what could not be read, and return the exit code that says so."""
    for finding in scan.findings:
        if finding.severity is Severity.UNASSESSED:
            output.warn(f"{finding.place} is unassessed: {finding.message}.")
    return 2 if scan.severities[Severity.UNASSESSED] else 0
