"""The open stores and their latest scans. Views read here, and ask for changes here."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple, TypedDict, TypeVar, Unpack

import shiboken6
from PySide6.QtCore import QObject, QTimer, Signal

from memdesk.editing.action import Intent
from memdesk.errors import MemdeskError, Unconfirmed
from memdesk.model.plans import Plan
from memdesk.model.projects import by_project
from memdesk.model.store import Policy
from memdesk.model.verification import Status
from memdesk.review.result import UNCHECKED, ScanResult
from memdesk.service.store_service import Applied, StoreService
from memdesk.service.stores import Stores
from memdesk.service.watching import FILES_OF, REGISTRY, Interest, Watching, interest_in
from memdesk.ui.agent_check.run import AgentRun
from memdesk.ui.decisions import ByStore, Decision
from memdesk.ui.jobs import Jobs
from memdesk.ui.project_checks import ProjectChecks
from memdesk.worklist.health import Health
from memdesk.worklist.inbox import inbox_of, rows_of
from memdesk.worklist.rows import InboxRow

Result = TypeVar("Result")
_SETTLE_MS = 40  # An editor's save is several events; they make one scan.
_GATHER_MS = 150  # The scans of other stores are drawn together.
_DAY_CHECK_MS = 60_000
_log = logging.getLogger(__name__)


class _Scanned(NamedTuple):
    scan: ScanResult
    interest: Interest


class _How(TypedDict, total=False):
    seen: Plan | None
    confirmed: bool
    owner: QObject
    then: Callable[[], object]  # It is called just before the scan is drawn.
    failed: Callable[[MemdeskError], object]


class Controller(QObject):
    scanned = Signal(object)  # With the plan, if the scan follows our own write.
    decided = Signal(object)
    asking = Signal(str, object)  # A warning, and what to call if the curator goes on.
    stores_changed = Signal()
    opened = Signal()
    added = Signal()  # The wizard has ended.
    said = Signal(str)
    failed = Signal(object)
    _changed_on_disk = Signal(str)

    def __init__(self, stores: Stores, parent: QObject) -> None:
        super().__init__(parent)
        self.stores, self.jobs = stores, Jobs(self)
        self.services: dict[str, StoreService] = {}
        self.scans: dict[str, ScanResult] = {}
        self.key = ""
        self.checks = ProjectChecks(self.jobs, self)
        self.checks.changed.connect(self._take_check)
        self.checks.failed.connect(self.report)
        self.agent_run = AgentRun(self)
        self.agent_run.answered.connect(self.rescan)
        self.agent_run.ended.connect(lambda: self.said.emit(self.agent_run.summary))
        self._due: dict[str, bool] = {}  # True: even if the store and its records are the same.
        self._scanning: set[str] = set()
        self._to_check: dict[str, None] = {}
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._timer.timeout.connect(self._scan_due)
        self._gathering = QTimer(self, singleShot=True, interval=_GATHER_MS)
        self._gathering.timeout.connect(lambda: self.scanned.emit(None))
        self.decisions: list[Decision] = []
        self.writing = 0
        self._changed_on_disk.connect(self._notice)
        self._watching = Watching(stores, self._changed_on_disk.emit)
        clock = QTimer(self, interval=_DAY_CHECK_MS)
        clock.timeout.connect(self._rescan_if_aged)
        clock.start()

    @property
    def service(self) -> StoreService:
        return self.services[self.key]

    @property
    def scan(self) -> ScanResult | None:
        return self.scans.get(self.key)

    @property
    def authorized(self) -> dict[str, StoreService]:
        """Without the copies in other worktrees."""
        return {key: each for key, each in self.services.items() if not each.store.worktree}

    @property
    def listed(self) -> dict[str, StoreService]:
        """A worktree's copy is listed only while something waits in it, or it is open."""
        return {key: each for key, each in self.services.items() if self._is_listed(key)}

    @property
    def listed_scans(self) -> list[ScanResult]:
        return [self.scans[key] for key in self.listed if key in self.scans]

    @property
    def authorized_scans(self) -> list[ScanResult]:
        return [scan for scan in self.listed_scans if not scan.store.worktree]

    @cached_property
    def inbox(self) -> list[InboxRow]:
        return inbox_of(self.listed_scans)

    @property
    def unread(self) -> set[str]:
        """The stores that have yet to be scanned, or compared with their project."""
        waiting = (s for s in self.scans.values() if s.unchecked and s.checked is UNCHECKED)
        unchecked = {scan.store.key for scan in waiting} - self.checks.stopped
        return {key for key in self.authorized if key in unchecked or key not in self.scans}

    @property
    def not_read(self) -> int:
        """How many entries an agent could still read against the code."""
        return sum(s.statuses[Status.UNCHECKED] for s in self.authorized_scans if s.store.project)

    @property
    def of_project(self) -> list[StoreService]:
        """The open store, and the others that describe the same project."""
        project, own = self.service.store.project, self.service
        others = (each for each in self.authorized.values() if each is not own)
        return [own, *(each for each in others if project and each.store.project == project)]

    def _is_listed(self, key: str) -> bool:
        scan = self.scans.get(key)
        wanted = key == self.key or bool(scan and (scan.items or scan.problem))
        return wanted or not self.services[key].store.worktree

    @property
    def idle(self) -> bool:
        """Whether no work is running, and no scan is about to."""
        return not (self.jobs.busy or self._timer.isActive() or self._gathering.isActive())

    @property
    def near_percent(self) -> int:
        return (self.scan.snapshot.policy if self.scan else Policy()).near_percent

    def close(self) -> None:
        self._timer.stop()
        self._gathering.stop()
        self._watching.stop()
        self.checks.cancel_all()
        self.agent_run.close()
        self.jobs.close()

    def load_stores(self, preferred: str = "") -> None:
        watched = self.stores.watched()
        self._watching.follow_list()
        groups = by_project(watched, lambda store: store.original)
        stores = {store.key: store for group in groups for store in group.members}
        for key in self.services.keys() - stores.keys():
            self._watching.follow(key, None)
            self.scans.pop(key, None)
            if self.agent_run.run and key in self.agent_run.run.stores:
                self.agent_run.stop()
        known = {key: each for key, each in self.services.items() if each.store == stores.get(key)}
        for key in self.services.keys() - known.keys():
            self.checks.forget(key)
        self.services = {key: known.get(key) or self.stores.service(s) for key, s in stores.items()}
        self._due |= dict.fromkeys(stores.keys() - known.keys(), True)
        vars(self).pop("inbox", None)
        self.open(next((key for key in (preferred, self.key, *stores) if key in stores), ""))
        self.stores_changed.emit()

    def open(self, key: str) -> None:
        if key != self.key or not key:
            self.key = key
            self.opened.emit()
        self._scan_due()

    def _notice(self, what: str) -> None:
        if what == REGISTRY:
            self.load_stores()
        else:
            self.rescan(what.removeprefix(FILES_OF), in_any_case=what.startswith(FILES_OF))

    def rescan(self, key: str, *, in_any_case: bool = True) -> None:
        self._due[key] = in_any_case or self._due.get(key, False)
        if not self._timer.isActive():
            self._timer.start()

    def check_again(self) -> None:
        for key in {self.key, *self.checks.stopped}:
            self.checks.allow(key)
            self.rescan(key)

    def stop_checks(self) -> None:
        for key in self.unread | self.checks.running:
            self.checks.stop(key)
        self.scanned.emit(None)

    def _take_check(self, key: str) -> None:
        """Judge the latest scan by the latest check of the project, unless it already is."""
        scan, found = self.scans.get(key), self.checks.found(key)
        if not scan or scan.problem or scan.checked is found:
            return
        service = self.services[key]

        def take(scanned: _Scanned) -> None:
            if self.scans.get(key) is scan:
                self._show(key, scanned)
            else:
                self._take_check(key)

        self.ask(self, lambda: _prepared(service, service.with_check(scan, found)), take, queue=key)

    def _rescan_if_aged(self) -> None:
        """Ages change at midnight, and a database can change with no file to show for it."""
        for key, scan in self.scans.items():
            if scan.today != self.services[key].today or scan.snapshot.sources.polled:
                self.rescan(key)

    def _scan_due(self) -> None:
        """The open store goes first, and the others one at a time once it is on screen."""
        self._due = {key: due for key, due in self._due.items() if key in self.services}
        for key in sorted(self._due.keys() - self._scanning, key=lambda each: each != self.key):
            if key == self.key or (not self._scanning and self.scan):
                self._scanning.add(key)
                self._scan(key, None if self._due.pop(key) else self.scans.get(key))

    def _scan(self, key: str, earlier: ScanResult | None) -> None:
        """Most file events are the echo of our own write, and then the `earlier` scan stands."""

        def finish(outcome: _Scanned | Exception) -> None:
            if isinstance(outcome, Exception):
                self.report(outcome)
                self._start_check(key)
            elif outcome.scan is not earlier:
                self._take(key, outcome)
            self._after_views(key, self._release)

        self.jobs.run(key, self, partial(self._read, self.services[key], earlier), finish, finish)

    def _read(self, service: StoreService, earlier: ScanResult | None = None) -> _Scanned:
        """Runs on the store's worker thread."""
        found = self.checks.found(service.store.key)
        return _prepared(service, service.scan(with_project=False, checked=found, earlier=earlier))

    def _release(self, key: str) -> None:
        self._scanning.discard(key)
        if self._due:
            self._timer.start()

    def _take(self, key: str, scanned: _Scanned, own_write: Plan | None = None) -> None:
        if key in self.services:
            self._show(key, scanned, own_write)
            if self._is_listed(key):
                self._after_views(key, self._start_check)

    def _after_views(self, key: str, then: Callable[[str], object]) -> None:
        """Other work would slow down what the views have just asked of this store."""
        self.ask(self, lambda: None, lambda _: then(key), queue=key)

    def _show(self, key: str, scanned: _Scanned, own_write: Plan | None = None) -> None:
        self.scans[key] = scanned.scan
        self._watching.follow(key, scanned.interest)
        vars(self).pop("inbox", None)
        if own_write or key == self.key:
            self.scanned.emit(own_write)
        elif not self._gathering.isActive():
            self._gathering.start()

    def _start_check(self, key: str) -> None:
        """Every store is scanned first. That is quick, and shows what agents have changed."""
        self._to_check[key] = None
        while self._to_check and not (self._due.keys() | self._scanning) - self.scans.keys():
            del self._to_check[key := next(iter(self._to_check))]
            if (scan := self.scans.get(key)) and not scan.problem:
                self.checks.start(self.services[key], scan, self.services.values())

    def ask(
        self,
        owner: QObject,
        work: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[MemdeskError], object] | None = None,
        *,
        queue: str | None = None,
        writes: bool = False,
    ) -> None:
        """Run `work` off the UI thread, after whatever the open store is doing."""

        def explain(error: Exception) -> None:
            (failed or self.failed.emit)(in_words(error))

        self.jobs.run(
            self.key if queue is None else queue, owner, work, then, explain, writes=writes
        )

    def apply(self, *intents: Intent, **how: Unpack[_How]) -> None:
        self.apply_together({self.key: list(intents)}, **how)

    def apply_together(self, intents: ByStore, **how: Unpack[_How]) -> None:
        """One decision, in however many stores."""
        self.decisions.append(decision := Decision())
        for key, own in intents.items():
            self._apply(key, own, decision, how)

    def _apply(self, key: str, intents: list[Intent], decision: Decision, how: _How) -> None:
        """Write, then scan. If the owner closes meanwhile, the window still hears the outcome."""
        service, owner, seen = self.services[key], how.get("owner", self), how.get("seen")
        self._scanning.add(key)  # The write's own events must not put a scan before the next item.
        self.writing += 1

        def work() -> tuple[Applied, _Scanned]:
            applied = service.apply(*intents, seen=seen, confirmed=how.get("confirmed", False))
            return applied, self._read(service)

        def done(outcome: tuple[Applied, _Scanned]) -> None:
            decision[key], scanned = outcome
            self.writing -= 1
            self._release(key)
            if "then" in how and shiboken6.isValid(owner):
                how["then"]()
            self._take(key, scanned, decision[key].plan)
            self.decided.emit(decision)

        def refused(error: MemdeskError) -> None:
            self.writing -= 1
            self._release(key)
            if isinstance(error, Unconfirmed):
                again = partial(self._apply, key, intents, decision, {**how, "confirmed": True})
                self.asking.emit(error.problem, again)
            if "failed" in how and shiboken6.isValid(owner):
                how["failed"](error)
            elif not isinstance(error, Unconfirmed):
                self.failed.emit(error)
            self.rescan(key)

        self.ask(self, work, done, refused, queue=key, writes=True)

    def report(self, error: BaseException) -> None:
        self.failed.emit(in_words(error))


class Latest:
    """Requests of which only the latest counts. Holding a key down leaves many behind."""

    def __init__(self, controller: Controller, owner: QObject, queue: str | None = None) -> None:
        self._ask, self._failed = partial(controller.ask, owner, queue=queue), controller.failed
        self._number = 0

    def drop(self) -> None:
        self._number += 1

    def ask(
        self,
        work: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[MemdeskError], object] | None = None,
    ) -> None:
        self.drop()
        number = self._number

        def if_wanted(call: Callable[..., object]) -> Callable[..., object]:
            return lambda *outcome: call(*outcome) if number == self._number else None

        self._ask(if_wanted(work), if_wanted(then), if_wanted(failed or self._failed.emit))


def _prepared(service: StoreService, scan: ScanResult) -> _Scanned:
    _ = rows_of(scan), Health.of([scan]), scan.by_doubt  # Or they would hold up the UI thread.
    return _Scanned(scan, interest_in(service, scan))


def in_words(error: BaseException) -> MemdeskError:
    if isinstance(error, MemdeskError):
        return error
    _log.error("Unexpected error", exc_info=error)
    return MemdeskError(
        f"Memdesk had an internal error ({type(error).__name__}).",
        "Your memory files are safe, and you can carry on. The details are in memdesk.log, "
        "in Memdesk's state folder.",
    )
