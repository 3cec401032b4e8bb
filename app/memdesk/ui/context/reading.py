"""Reads a folder's context in the background: first the files, then the fact check."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from memdesk.context.reader import ContextReader, starting_folders
from memdesk.context.repeats import memories_in
from memdesk.hosts.claude_code.auto_memory import subagent_of
from memdesk.hosts.start import Start
from memdesk.model.instructions import HostContext
from memdesk.model.progress import Progress
from memdesk.review.result import ScanResult
from memdesk.ui.controller import Controller, in_words


class Result(NamedTuple):
    start: Start
    folders: list[Path]
    contexts: list[HostContext]
    checked: bool = False


class ContextReading(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, controller: Controller, parent: QObject) -> None:
        super().__init__(parent)
        self._controller, self._jobs, self._reader = controller, controller.jobs, ContextReader()
        self.result: Result | None = None
        self._listed: Result | None = None
        self._running: Progress | None = None
        self._folder: Path | None = None
        self._waiting: Sequence[ScanResult] | None = None

    def forget(self) -> None:
        self._stop()
        self.result = self._listed = None

    def _stop(self) -> None:
        if self._running:
            self._running.cancel()
        self._running = self._waiting = None

    def read(self, folder: Path, scans: Sequence[ScanResult]) -> None:
        """Requests for the folder that is being read become one more reading after it."""
        if folder != self._folder:
            self._stop()
        if self._running:
            self._waiting = scans
            return
        self._folder, self._running = folder, Progress()
        store = self._controller.service.store

        def listed() -> Result:
            start = Start(folder, subagent=subagent_of(store, Start(folder)))
            memories = [each for scan in scans for each in memories_in(scan.store, scan.snapshot)]
            return Result(start, starting_folders(start), self._reader.listed(start, memories))

        self._run(listed, self._check)

    def _check(self, listed: Result) -> None:
        # The same files again would only make the fact check's marks flicker.
        if not self._listed or self._listed[1:] != listed[1:] or not self.result:
            self._listed = listed
            self._show(listed)
        progress = self._running or Progress()

        def checked() -> Result:
            contexts = self._reader.checked(listed.start, listed.contexts, progress)
            return listed._replace(contexts=contexts, checked=True)

        self._run(checked, self._finish)

    def _finish(self, result: Result) -> None:
        waiting, self._running, self._waiting = self._waiting, None, None
        self._show(result)
        if waiting is not None and self._folder:
            self.read(self._folder, waiting)

    def _show(self, result: Result) -> None:
        earlier, self.result = self.result, result
        if not earlier or earlier[1:] != result[1:] or earlier.start.folder != result.start.folder:
            self.changed.emit()

    def _run(self, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        progress = self._running

        def done(outcome: Result | Exception) -> None:
            if progress is not self._running:
                return
            if isinstance(outcome, Result):
                then(outcome)
            else:
                self.forget()
                self.failed.emit(str(in_words(outcome)))

        self._jobs.run("context", self, work, done, done)
