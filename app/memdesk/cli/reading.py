"""Reads the stores that a command names."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.context import stores_of
from memdesk.errors import MemdeskError
from memdesk.model.findings import Severity
from memdesk.model.store import Store
from memdesk.scan.result import ScanResult
from memdesk.service.stores import root_of


def scans(options: Namespace, *, with_inbox: bool) -> list[ScanResult]:
    stores = stores_of(options)

    def scan_of(store: Store) -> ScanResult:
        if with_inbox:
            return stores.service(store).scan(recover=False)
        return stores.reader(store).assess()

    def scan_at(folder: Path) -> ScanResult:
        try:
            return scan_of(stores.find(folder, options.kind, options.project))
        except MemdeskError as problem:
            return stores.reader(Store(root_of(folder), options.kind or "hub")).failure(problem)

    if found := list(
        map(scan_at, options.folders) if options.folders else map(scan_of, stores.authorized())
    ):
        return found
    raise MemdeskError("No store is authorized yet.", "Name a folder, or use `memdesk add`.")


def name_unassessed(scan: ScanResult) -> int:
    """Name what could not be read, and return the exit code that says so."""
    for finding in scan.findings:
        if finding.severity is Severity.UNASSESSED:
            output.warn(f"{finding.place} is unassessed: {finding.message}.")
    return 2 if scan.severities[Severity.UNASSESSED] else 0
