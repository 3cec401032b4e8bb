"""The window's run of the person's agent. It goes on whichever view or store is open."""

from __future__ import annotations

import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from memdesk.agent_check.run import Outcome, Run
from memdesk.model.progress import Cancelled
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
        self._working = threading.Lock()
        self._arrived: list[Outcome] = []
        self.run: Run | None = None  # Until the person dismisses it.
        self.outcomes: list[Outcome] = []
        self.running = self.stopped = False
        self.error: Exception | None = None
        self.carry_on: Callable[[], object] = lambda: None  # Asks for the rest of the same entries.

    def start(self, run: Run, carry_on: Callable[[], object]) -> None:
        if self.running:
            return
        self.run, self.outcomes, self.carry_on = run, [], carry_on
        self.running, self.stopped, self.error = True, False, None
        self._arrived = arrived = list[Outcome]()
        working = self._working

        def work() -> None:
            with working:
                for outcome in run.outcomes():
                    arrived.append(outcome)

        self._jobs.run("agent", self, work, self._finish, self._finish)
        self._timer.start()
        self.changed.emit()

    @property
    def summary(self) -> str:
        if not (run := self.run):
            return ""
        if self.running and self.stopped:
            return "Stopping…"
        answered = sum(each.verdict is not None for each in self.outcomes)
        opening = "Stopped. " * bool(self.stopped or self.error)
        cost = "" if run.dollars is None else f", for ${run.dollars:.2f}"
        return f"{opening}{run.agent} has answered {answered:,} of {run.progress.total:,}{cost}"

    def stop(self) -> None:
        if self.run and self.running:
            self.run.progress.cancel()
            self.stopped = True
            self.changed.emit()

    def dismiss(self) -> None:
        self.run, self.outcomes, self.error = None, [], None
        self.changed.emit()

    def close(self) -> None:
        """Waits until the agent has been ended: it would outlive the program."""
        self._timer.stop()
        if self.run:
            self.run.progress.cancel()
        if self._working.acquire(timeout=_CLOSING_SECONDS):
            self._working.release()
        self._jobs.close()

    def _take_outcomes(self) -> None:
        if new := self._arrived[len(self.outcomes) :]:
            self.outcomes += new
            for store in {each.store for each in new}:
                self.answered.emit(store)
            self.changed.emit()

    def _finish(self, error: Exception | None) -> None:
        self._timer.stop()
        self._take_outcomes()
        self.running, self.error = False, None if isinstance(error, Cancelled) else error
        self.changed.emit()
        self.ended.emit()
