"""The reading half of a store's service. `memdesk check` needs no more, and so starts quickly."""

from __future__ import annotations

import threading
from datetime import date
from pathlib import Path

from memdesk.errors import HistoryLost, MemdeskError
from memdesk.evidence.cited_files import Project
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.registry import kind_named
from memdesk.model.review import LostHistory, ScanResult
from memdesk.model.store import OWN_FILES, Sources, Store
from memdesk.records.database import Database
from memdesk.scan import result
from memdesk.scan.store_state import StoreState
from memdesk.service.halves import in_halves
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder, FolderReader


class StoreReader:
    def __init__(self, store: Store, records: Path, actor: str, today: date | None = None) -> None:
        self.store, self.actor, self.records_folder = store, actor, records
        self.kind = kind_named(store.kind)
        self._today = today
        self._folder = Folder(store.root, Disk.from_environment(), self._read_beads)
        self._database = Database(records)
        self._cache = ParseCache(in_halves)
        self._lock = threading.RLock()
        self._project: Project | None = None

    @property
    def today(self) -> date:
        return self._today or date.today()

    def assess(self) -> ScanResult:
        """Budgets, findings and verification. Needs no set-up, and writes nothing to the store."""
        with self._lock:
            try:
                try:
                    return result.assessment(self._read_state())
                except HistoryLost as lost:
                    scan = result.assessment(self._read_state(with_records=False))
                    return scan._replace(findings=self.failure(lost).findings + scan.findings)
            except MemdeskError as problem:
                return self.failure(problem)

    def failure(self, problem: MemdeskError) -> ScanResult:
        scan = result.failure(self.store, self.kind, self.today, problem)
        if isinstance(problem, HistoryLost):
            return scan._replace(lost_history=LostHistory(self._database.file.backup_time()))
        return scan

    def _read_beads(self, reading: FolderReader) -> None:
        from memdesk.kinds.beads.bd_client import Bd

        Bd(self.store.root, self.actor, allowed=self.store.authorized).read_into(reading)

    def _read(self, *, careful: bool = False) -> FolderReader:
        reading = self._folder.reading(careful=careful)
        self.kind.gather(reading)
        for file in OWN_FILES:
            reading.take(file)
        return reading

    def _read_state(
        self, sources: Sources | None = None, *, with_records: bool = True
    ) -> StoreState:
        sources = sources or self._read().finish()
        database = self._database if self.store.authorized and with_records else None
        self._project = project = Project(self.store, sources.files, self._project)
        return StoreState(
            self.store, self.kind, sources, database, self._cache, self.today, project
        )
