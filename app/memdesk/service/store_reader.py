"""The reading half of a workspace. `memdesk check` needs no more, and so starts quickly."""

from __future__ import annotations

import threading
from datetime import date
from pathlib import Path

from memdesk.errors import HistoryLost, MemdeskError
from memdesk.evidence.cited_files import Project
from memdesk.kinds.parse_cache import Memo
from memdesk.kinds.registry import kind_named
from memdesk.model.review import LostHistory, Review
from memdesk.model.store import OWN_FILES, Sources, Store
from memdesk.records.database import Ledger
from memdesk.scan import result
from memdesk.scan.store_state import View
from memdesk.service.halves import in_halves
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder, Reading


class Assessor:
    def __init__(self, store: Store, records: Path, actor: str, today: date | None = None) -> None:
        self.store, self.actor, self.records_folder = store, actor, records
        self.kind = kind_named(store.kind)
        self._today = today
        self._folder = Folder(store.root, Disk.from_environment(), self._read_beads)
        self._ledger = Ledger(records)
        self._memo = Memo(in_halves)
        self._turn = threading.RLock()
        self._project: Project | None = None

    @property
    def today(self) -> date:
        return self._today or date.today()

    def assess(self) -> Review:
        """Budgets, findings and verification. Needs no set-up, and writes nothing to the store."""
        with self._turn:
            try:
                try:
                    return result.assessment(self._look())
                except HistoryLost as lost:
                    review = result.assessment(self._look(with_records=False))
                    return review._replace(findings=self.failure(lost).findings + review.findings)
            except MemdeskError as problem:
                return self.failure(problem)

    def failure(self, problem: MemdeskError) -> Review:
        review = result.failure(self.store, self.kind, self.today, problem)
        if isinstance(problem, HistoryLost):
            return review._replace(lost_history=LostHistory(self._ledger.file.backup_time()))
        return review

    def _read_beads(self, reading: Reading) -> None:
        from memdesk.kinds.beads.bd_client import Bd

        Bd(self.store.root, self.actor, allowed=self.store.authorized).read_into(reading)

    def _read(self, *, careful: bool = False) -> Reading:
        reading = self._folder.reading(careful=careful)
        self.kind.gather(reading)
        for file in OWN_FILES:
            reading.take(file)
        return reading

    def _look(self, sources: Sources | None = None, *, with_records: bool = True) -> View:
        sources = sources or self._read().finish()
        ledger = self._ledger if self.store.authorized and with_records else None
        self._project = project = Project(self.store, sources.files, self._project)
        return View(self.store, self.kind, sources, ledger, self._memo, self.today, project)
