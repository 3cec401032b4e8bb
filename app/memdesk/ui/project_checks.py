"""Runs each store's project check in the background, one at a time: more would stall the window."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from memdesk.facts.project_check import ProjectCheck
from memdesk.model.progress import Cancelled, Progress
from memdesk.review.result import UNCHECKED, ScanResult
from memdesk.service.store_reader import prepare_facts
from memdesk.service.store_service import StoreService
from memdesk.ui.jobs import Jobs


class ProjectChecks(QObject):
    changed = Signal(str)  # A check of this store has ended.
    moved = Signal()  # A check has begun or ended.
    failed = Signal(object)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._running: dict[str, Progress] = {}
        self._next: dict[str, tuple[StoreService, ScanResult]] = {}
        self._found: dict[str, ProjectCheck] = {}
        self._prepared: set[str] = set()
        self.stopped: set[str] = set()  # By the curator, so they do not start again unasked.

    @property
    def running(self) -> set[str]:
        return set(self._running)

    def found(self, key: str) -> ProjectCheck:
        return self._found.get(key, UNCHECKED)

    def start(
        self, service: StoreService, scan: ScanResult, others: Iterable[StoreService] = ()
    ) -> None:
        """The first check reads the project once, also for those `others` that describe it."""
        key, project = service.store.key, service.store.project
        if key in self.stopped:
            return
        if key in self._running:
            self._next[key] = (service, scan)
            return
        progress = self._running[key] = Progress()
        earlier, passed = self.found(key), self._prepared | self.stopped
        new = [s for s in others if s.store.project == project and s.store.key not in passed]
        self._prepared.update(each.store.key for each in new)

        def work() -> ProjectCheck:
            if project and len(new) > 1:
                prepare_facts(new, progress)
            found = service.check_project(scan.snapshot, progress, scan.items)
            # Too slow a comparison for the UI thread.
            return earlier if found == earlier else found

        def finish(outcome: ProjectCheck | Exception) -> None:
            del self._running[key]
            if isinstance(outcome, ProjectCheck):
                self._found[key] = outcome
                self.changed.emit(key)
            elif not isinstance(outcome, Cancelled):
                self.stopped.add(key)
                self.failed.emit(outcome)
            if waiting := self._next.pop(key, None):
                self.start(*waiting)
            self.moved.emit()

        self._jobs.run("projects", self, work, finish, finish)
        self.moved.emit()

    def stop(self, key: str) -> None:
        self.stopped.add(key)
        self.cancel(key)

    def allow(self, key: str) -> None:
        self.stopped.discard(key)

    def cancel(self, key: str) -> None:
        self._next.pop(key, None)
        if progress := self._running.get(key):
            progress.cancel()

    def forget(self, key: str) -> None:
        self.cancel(key)
        self._found.pop(key, None)

    def cancel_all(self) -> None:
        for key in self._running:
            self.cancel(key)
