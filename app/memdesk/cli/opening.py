"""Opens the store that a command names."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from memdesk.cli import output
from memdesk.errors import MemdeskError
from memdesk.review.result import ScanResult
from memdesk.service.stores import Stores
from memdesk.setup.placing import default_stores

if TYPE_CHECKING:
    from memdesk.service.store_service import StoreService


def stores_of(options: Namespace) -> Stores:
    return default_stores(options.today, options.actor)


def open_store(options: Namespace, folder: Path | None = None) -> StoreService:
    return stores_of(options).open(folder or options.folder, options.kind, options.project)


def open_authorized(options: Namespace) -> StoreService:
    service = open_store(options)
    service.require_authorized()
    return service


def readable(scan: ScanResult) -> ScanResult:
    if scan.problem:
        raise MemdeskError(scan.problem)
    return scan


def scanned(
    options: Namespace, service: StoreService | None = None
) -> tuple[StoreService, ScanResult]:
    """An authorized store's full scan, with its notices printed."""
    service = service or open_store(options)
    service.require_authorized()
    scan = readable(service.scan())
    for notice in scan.notices:
        output.warn(notice)
    return service, scan
