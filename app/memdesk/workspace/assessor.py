"""The reading half of a workspace. `memdesk check` needs no more, and so starts quickly."""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from datetime import date
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.kinds.catalog import kind_named
from memdesk.kinds.memo import Memo
from memdesk.model.plans import Area
from memdesk.model.review import Review
from memdesk.model.store import OWN_FILES, Sources, Store
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder, Reading
from memdesk.storage.ledger import Damaged, Ledger
from memdesk.workspace import reviews
from memdesk.workspace.halves import in_halves
from memdesk.workspace.project import Project
from memdesk.workspace.view import View

_FOUND = "found"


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
                return reviews.assessment(self._look())
            except MemdeskError as problem:
                return self.failure(problem)

    def failure(self, problem: MemdeskError) -> Review:
        return reviews.failure(self.store, self.kind, self.today, problem)

    def take_stock(self, *, review_all: bool) -> None:
        """Record what the store holds as it is authorized. Earlier records stay in force."""
        sources = self._read().finish()
        if review_all:
            self._count_as_found(sources, review_all=True)
        self._look(sources)

    def _read_beads(self, reading: Reading) -> None:
        from memdesk.storage.bd import Bd

        Bd(self.store.root, self.actor, allowed=self.store.authorized).read_into(reading)

    def _read(self, *, careful: bool = False) -> Reading:
        reading = self._folder.reading(careful=careful)
        self.kind.gather(reading)
        for file in OWN_FILES:
            reading.take(file)
        return reading

    def _look(self, sources: Sources | None = None) -> View:
        sources = sources or self._read().finish()
        ledger = self._ledger if self.store.authorized else None
        if ledger and not self._has_records():
            self._count_as_found(sources, review_all=False)
        self._project = project = Project(self.store, sources.files, self._project)
        return View(self.store, self.kind, sources, ledger, self._memo, self.today, project)

    def _has_records(self) -> bool:
        with suppress(Damaged):
            return self._ledger.get(Area.META, _FOUND) is not None
        return False

    def _count_as_found(self, sources: Sources, *, review_all: bool) -> None:
        found: dict[str, bytes | None] = dict.fromkeys(
            self._ledger.texts(Area.REVIEWED)[Area.REVIEWED]
        )
        for file, data in sources.files.items():
            if file in OWN_FILES or (self.kind.reviews(file) and not review_all):
                found[file] = data
        self._ledger.put(Area.REVIEWED, found)
        self._ledger.put(Area.META, {_FOUND: os.urandom(8)})
