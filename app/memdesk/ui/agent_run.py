"""The window's run of the person's agent. It goes on whichever view or store is open."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from memdesk.agent_check.answers import Brief
from memdesk.agent_check.own_agent import Launch
from memdesk.agent_check.run import Outcome, run_agent
from memdesk.model.progress import Cancelled, Progress
from memdesk.service.store_service import StoreService
from memdesk.ui.jobs import Jobs

_POLL_MS, _CLOSING_SECONDS = 150, 5


class AgentRun(QObject):
    changed = Signal()
    answered = Signal(str)  # The store.
    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = Jobs(self)  # Apart from the stores' jobs, or the window would look busy.
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._take_outcomes)
        self._progress, self._working = Progress(), threading.Lock()
        self._arrived: list[Outcome] = []
        self.key = self.agent = ""
        self.entries: list[str] = []
        self.outcomes: list[Outcome] = []
        self.running = self.cancelled = False
        self.error: Exception | None = None

    def start(self, service: StoreService, launch: Launch, briefs: Sequence[Brief]) -> None:
        if self.running:
            return
        self._progress, self._arrived = progress, arrived = Progress(), list[Outcome]()
        self.key, self.agent = service.store.key, launch.name
        self.entries, self.outcomes = [brief.entry for brief in briefs], []
        self.running, self.cancelled, self.error = True, False, None
        working = self._working

        def work() -> None:
            with working:
                for outcome in run_agent(service.agent_checks, launch, briefs, progress):
                    arrived.append(outcome)

        self._jobs.run("agent", self, work, self._finish, self._finish)
        self._timer.start()
        self.changed.emit()

    @property
    def summary(self) -> str:
        total = len(self.entries)
        if self.running:
            at = min(len(self.outcomes) + 1, total)
            return "Stopping…" if self.cancelled else f"{self.agent} is checking {at} of {total}"
        answered = sum(each.verdict is not None for each in self.outcomes)
        opening = "Cancelled. " if self.cancelled else "Stopped. " if self.error else ""
        return f"{opening}{self.agent} answered {answered} of {total}"

    def cancel(self) -> None:
        self._progress.cancel()
        self.cancelled = True
        self.changed.emit()

    def dismiss(self) -> None:
        self.entries, self.outcomes, self.error = [], [], None
        self.changed.emit()

    def close(self) -> None:
        """Waits until the agent has been ended: it would outlive the program."""
        self._timer.stop()
        self._progress.cancel()
        if self._working.acquire(timeout=_CLOSING_SECONDS):
            self._working.release()
        self._jobs.close()

    def _take_outcomes(self) -> None:
        if len(self._arrived) > len(self.outcomes):
            self.outcomes = list(self._arrived)
            self.answered.emit(self.key)
            self.changed.emit()

    def _finish(self, error: Exception | None) -> None:
        self._timer.stop()
        self._take_outcomes()
        self.running, self.error = False, None if isinstance(error, Cancelled) else error
        self.changed.emit()
        self.ended.emit()
