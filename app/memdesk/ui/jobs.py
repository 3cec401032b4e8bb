"""Runs the service on worker threads, and hands each result back on the UI thread."""

from __future__ import annotations

import gc
import itertools
import threading
from collections.abc import Callable
from contextlib import nullcontext
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

Result = TypeVar("Result")
_YOUNG_OBJECTS = 20_000
_COLLECTIONS_IDLE, _COLLECTIONS_IN_USE = 10, 500  # Of young objects, between two full ones.


class _Waiter(NamedTuple):
    owner: QObject
    then: Callable[[Any], object]
    failed: Callable[[Exception], object]


class Jobs(QObject):
    """Jobs in one queue run in order. A slow store has a queue of its own, and delays no other."""

    busy_changed = Signal()
    _finished = Signal(int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._queues: dict[str, SimpleQueue[tuple[int, Callable[[], Any], bool] | None]] = {}
        self._waiters: dict[int, _Waiter] = {}
        self._outcomes: dict[int, tuple[Any, Exception | None]] = {}
        self._numbers = itertools.count()
        self._writing = threading.Lock()
        self._announcing = threading.Lock()  # Deleting this object during an emit would crash.
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        # Collecting a Qt object on a worker thread can crash, so this thread does all collecting.
        gc.disable()
        self._collector = QTimer(self, interval=2000)
        self._collector.timeout.connect(_collect)
        self._collector.start()

    @property
    def busy(self) -> bool:
        return bool(self._waiters)

    def run(
        self,
        queue: str,
        owner: QObject,
        work: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[Exception], object],
        *,
        writes: bool = False,
    ) -> None:
        """The result is dropped if `owner` has been deleted by then."""
        if self._closed:
            return
        if queue not in self._queues:
            self._queues[queue] = SimpleQueue()
            threading.Thread(
                target=self._serve, args=(queue,), name="memdesk-worker", daemon=True
            ).start()
        number = next(self._numbers)
        self._waiters[number] = _Waiter(owner, then, failed)
        self._queues[queue].put((number, work, writes))
        self.busy_changed.emit()

    def close(self) -> None:
        """Wait for a write in progress. A scan is simply left behind."""
        with self._announcing:
            self._closed = True
        with self._writing:
            self._waiters.clear()
        for queue in self._queues.values():
            queue.put(None)
        self._collector.stop()

    def _serve(self, queue: str) -> None:
        while job := self._queues[queue].get():
            number, work, writes = job
            with self._writing if writes else nullcontext():
                if self._closed:
                    return
                try:
                    self._outcomes[number] = (work(), None)
                except Exception as error:
                    self._outcomes[number] = (None, error)
            with self._announcing:
                if not self._closed:
                    self._finished.emit(number)

    def _deliver(self, number: int) -> None:
        result, error = self._outcomes.pop(number)
        waiter = self._waiters.pop(number, None)
        if waiter and shiboken6.isValid(waiter.owner):
            if error:
                waiter.failed(error)
            else:
                waiter.then(result)
        self.busy_changed.emit()


def _collect() -> None:
    """A full collection stalls the window on a large store, so it waits until nobody looks."""
    young, collections, _ = gc.get_count()
    in_use = QGuiApplication.applicationState() is Qt.ApplicationState.ApplicationActive
    if collections > (_COLLECTIONS_IN_USE if in_use else _COLLECTIONS_IDLE):
        gc.collect()
    elif young > _YOUNG_OBJECTS:
        gc.collect(0)
