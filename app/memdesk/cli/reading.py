"""Reads the stores that a command names."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdesk.cli import output
from memdesk.cli.opening import open_store, stores_of
from memdesk.errors import MemdeskError
from memdesk.hosts.registry import HOSTS
from memdesk.model.findings import Severity
from memdesk.model.progress import Progress
from memdesk.model.store import Store
from memdesk.review.result import ScanResult
from memdesk.service.store_reader import StoreReader, prepare_facts
from memdesk.service.stores import Stores, root_of, with_host
from memdesk.setup.loose_hubs import is_project
from memdesk.text.names import counted

if TYPE_CHECKING:
    from memdesk.service.store_service import StoreService


class Coverage(NamedTuple):
    stores: list[Store]
    unread: Sequence[str] = ()  # What could hide a store of the project.
    notices: tuple[str, ...] = ()  # What was left out on purpose.


def stores_at(
    stores: Stores, folder: Path, kind: str | None, project: Path | None, host: str | None = None
) -> Coverage:
    """The store in a folder, and if the folder is a project's, all of that project's stores."""
    root = root_of(folder)
    try:
        store = stores.find(folder, kind, project)
    except MemdeskError:
        if host and (topics := HOSTS[host].memory.topic_folder) and (root / topics).is_dir():
            return Coverage([stores.find(folder, "hub", project)])
        if (own := _of_project(stores, root)).stores:
            return own
        raise
    # A project's Markdown files can make its folder look like a store that lacks its hub.
    certain = store.authorized or store.kind != "hub" or (root / "MEMORY.md").exists()
    if kind or (certain and (host or not is_project(store))):
        return Coverage([store])
    own = _of_project(stores, root)
    if certain:
        return own._replace(stores=[store, *(s for s in own.stores if s.key != store.key)])
    return own if own.stores else own._replace(stores=[store])


def _of_project(stores: Stores, project: Path) -> Coverage:
    from memdesk.setup.discovery import Hosts

    if not project.is_dir() or project == Path.home().resolve():
        return Coverage([])
    hosts, known = Hosts(), {store.key: store for store in stores.authorized()}
    found = [known.get(store.key, store) for store in hosts.stores_of(project)]
    found = list(dict.fromkeys([*found, *(s for s in known.values() if s.project == project)]))
    left = [f for f in hosts.samples if all(store.root != f for store in found)]
    names = ", ".join(folder.relative_to(project).as_posix() for folder in left[:10])
    notice = (
        f"Not checked, as test data or examples: the {counted(len(left), 'hub')} in {names}"
        f"{' and elsewhere' * (len(left) > 10)}. Name such a folder to check it."
    )
    if left and not found:
        output.warn(notice)
    return Coverage(found, hosts.warnings() if found else (), (notice,) if left else ())


def services_at(options: Namespace) -> list[StoreService]:
    """Of the store that a command names, or of all the stores of the project that it names."""
    stores = stores_of(options)
    found, unread, _ = stores_at(stores, options.folder, options.kind, options.project)
    for why in unread:
        output.warn(why)
    if [store.root for store in found] == [root_of(options.folder)]:
        return [open_store(options)]  # It may be a worktree's copy.
    return list(map(stores.service, found))


def folders_of(options: Namespace) -> list[Path]:
    """`--project` alone stands for that project's stores."""
    return list(options.folders or filter(None, [options.project]))


def scans(options: Namespace, *, with_inbox: bool, with_facts: bool = True) -> list[ScanResult]:
    stores, host = stores_of(options), getattr(options, "host", None)

    def scans_of(found: Sequence[Store]) -> list[ScanResult]:
        found = [with_host(store, host) if store.kind == "hub" else store for store in found]
        services = list(map(stores.service, found)) if with_inbox else []
        readers: Sequence[StoreReader] = services or [stores.reader(store) for store in found]
        if with_facts and len(readers) > 1:
            prepare_facts(readers, Progress())
        if with_inbox:
            return [service.scan(recover=False) for service in services]
        return [reader.assess(with_facts=with_facts) for reader in readers]

    def scans_at(folder: Path) -> list[ScanResult]:
        itself = stores.reader(Store(root_of(folder), options.kind or "hub"))
        try:
            found, unread, notices = stores_at(stores, folder, options.kind, options.project, host)
            first, *others = scans_of(found)
            return [
                first._replace(notices=(*first.notices, *notices)),
                *others,
                *(itself.failure(MemdeskError(why)) for why in unread[:1]),
            ]
        except MemdeskError as problem:
            return [itself.failure(problem)]

    if folders := folders_of(options):
        return [scan for folder in folders for scan in scans_at(folder)]
    if found := scans_of(stores.authorized()):
        return found
    raise MemdeskError("No store is authorized yet.", "Name a folder, or use `memdesk add`.")


def name_unassessed(scan: ScanResult) -> int:
    """Name what could not be read, and return the exit code that says so."""
    for finding in scan.findings:
        if finding.severity is Severity.UNASSESSED:
            output.warn(f"{scan.store.root / finding.place} is unassessed: {finding.message}.")
    return 2 if scan.severities[Severity.UNASSESSED] else 0
