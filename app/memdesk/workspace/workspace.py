"""One store, as the fronts use it. Every method is synchronous and safe to call from any thread."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.kinds.catalog import kind_named
from memdesk.kinds.memo import Memo
from memdesk.model.findings import Finding
from memdesk.model.inbox import FileEdit, Proposal
from memdesk.model.intents import Intent, Values
from memdesk.model.plans import Area, Plan
from memdesk.model.review import Review
from memdesk.model.store import LOCK_FILE, Sources, Store
from memdesk.storage import lock
from memdesk.storage.bd import Bd
from memdesk.storage.commit import Moved, Writer
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder
from memdesk.storage.ledger import Damaged, Ledger
from memdesk.text.merge import changed_lines
from memdesk.workspace import chronicle, planner, proposals, reviews
from memdesk.workspace.connections import settings_files
from memdesk.workspace.evidence import Source, evidence_for
from memdesk.workspace.examine import Examination, Examiner
from memdesk.workspace.inbox import OWN_FILES
from memdesk.workspace.offers import Offers
from memdesk.workspace.purge import Purge
from memdesk.workspace.sitting import Sitting
from memdesk.workspace.view import View

_BUSY_SECONDS = 10


@dataclass(frozen=True)
class Applied:
    plan: Plan
    operation: int | None  # None if there was nothing to change.


@dataclass(frozen=True)
class Rehearsal:
    plan: Plan
    findings: tuple[Finding, ...]


class Workspace:
    def __init__(self, store: Store, records: Path, actor: str, today: date | None = None) -> None:
        self.store, self.actor, self.records_folder = store, actor, records
        self.kind = kind_named(store.kind)
        self.offers = Offers(self.kind)
        self._today = today
        bd = Bd(store.root, actor, allowed=store.authorized)
        self._folder = Folder(store.root, Disk.from_environment(), bd.read_into)
        self._ledger = Ledger(records)
        self._writer = Writer(self._folder, self._ledger, bd, settings_files(store))
        self._memo = Memo()
        self._turn = threading.RLock()
        self._view: View | None = None
        self._examiner: Examiner | None = None

    # Reading

    def assess(self) -> Review:
        """Budgets, findings and verification. Needs no set-up, and writes nothing to the store."""
        with self._turn:
            try:
                return reviews.assessment(self._look())
            except MemdeskError as problem:
                return reviews.failure(self.store, self.kind, self.today, problem)

    def scan(self, *, mend: bool = True) -> Review:
        """All that `assess` gives, with the Inbox and history. Mends an interrupted commit."""
        with self._turn:
            try:
                try:
                    return self._scan(mend)
                except Damaged:
                    return self._scan(mend)
            except MemdeskError as problem:
                self._view = self._examiner = None
                return reviews.failure(self.store, self.kind, self.today, problem)

    def _scan(self, mend: bool) -> Review:
        trouble = []
        if mend and self.store.authorized and self.store.root.is_dir():
            try:
                self._writer.recover()
            except Damaged:
                raise
            except MemdeskError as error:
                trouble.append(f"An interrupted change is not finished yet. {error.problem}")
        self._memo.sweep()
        view = self._look()
        self._examiner = Examiner(view)
        review = reviews.full(view, self._examiner, trouble)
        if view.ledger:
            with suppress(Refused):  # A full disk must not stop anyone from reading.
                chronicle.keep(view, review)
        return replace(
            review, trend=chronicle.trend(view, review), events=tuple(chronicle.events(view))
        )

    @property
    def today(self) -> date:
        return self._today or date.today()

    def view(self) -> View:
        """The latest reading, which is what the curator has on screen."""
        with self._turn:
            return self._view or self._look()

    def examine(self, item: str, values: Values | None = None) -> Examination:
        with self._turn:
            self._examiner = self._examiner or Examiner(self.view())
            return self._examiner.examine(item, values or {}, self.actor)

    def evidence(self, entry: str) -> tuple[Source, ...]:
        with self._turn:
            view = self.view()
            state = view.verified[0].get(entry)
            return evidence_for(view.snapshot.by_id[entry], state, view.project) if state else ()

    def edits_of(self, operation: int) -> tuple[FileEdit, ...]:
        return chronicle.edits(self._ledger.steps(operation))

    def _read(self, *, careful: bool = False) -> tuple[Sources, set[str]]:
        reading = self._folder.reading(careful=careful)
        self.kind.gather(reading)
        for file in OWN_FILES:
            reading.take(file)
        return reading.finish(), reading.whole

    def _look(self, sources: Sources | None = None) -> View:
        sources = sources or self._read()[0]
        ledger = self._ledger if self.store.authorized else None
        if ledger:
            with suppress(Damaged):
                ledger.get(Area.META, "found")
            if ledger.get(Area.META, "found") is None:
                self._count_as_found(sources, review_all=False)
        view = View(self.store, self.kind, sources, ledger, self._memo, self.today, self._view)
        self._view, self._examiner = view, None
        return view

    def take_stock(self, *, review_all: bool) -> None:
        """Record what the store holds as it is authorized. Earlier records stay in force."""
        sources = self._read()[0]
        if review_all:
            self._count_as_found(sources, review_all=True)
        self._look(sources)

    def _count_as_found(self, sources: Sources, *, review_all: bool) -> None:
        found = {
            f: d
            for f, d in sources.files.items()
            if f in OWN_FILES or (self.kind.reviews(f) and not review_all)
        }
        earlier = dict.fromkeys(self._ledger.texts(Area.REVIEWED)[Area.REVIEWED])
        self._ledger.put(Area.REVIEWED, earlier | found)
        self._ledger.put(Area.META, {"found": os.urandom(8)})

    # Writing

    def preview(self, *intents: Intent) -> Plan:
        """What `apply` would do, worked out from the store as it is now."""
        with self._turn:
            yet_to_be_made = not self.store.authorized and not self.store.root.exists()
            view = self._look(Sources() if yet_to_be_made else None)
            return planner.plan(Sitting(view, self.actor), intents)

    def rehearse(self, intent: Intent) -> Rehearsal:
        """The budgets and findings that an edit in progress would lead to."""
        with self._turn:
            sitting = Sitting(self.view(), self.actor)
            plan = planner.plan(sitting, [intent])
            return Rehearsal(plan, sitting.findings())

    def apply(self, *intents: Intent, seen: Plan | None = None) -> Applied:
        """Plan under the lock and commit. With `seen`, refuse any edit but the one previewed."""
        self.require_authorized()
        deadline = time.monotonic() + _BUSY_SECONDS
        with self._turn:
            self._folder.reading()  # Says so if the folder is missing.
            with self._writer.locked():
                while True:
                    sources, read_whole = self._read(careful=True)
                    if sources.read_only:
                        raise Refused(sources.read_only)
                    plan = planner.plan(Sitting(self._look(sources), self.actor), intents)
                    if seen and _substance(seen) != _substance(plan):
                        raise Stale("The store changed after the preview.", "Look at it again.")
                    try:
                        operation = (
                            self._writer.commit(plan, self.actor, read_whole)
                            if plan.steps or plan.undoes
                            else None
                        )
                        return Applied(plan, operation)
                    except Moved as moved:
                        if time.monotonic() > deadline:
                            raise Refused(
                                f"Another program keeps {moved} open or keeps rewriting it.",
                                "Nothing was changed. Try again when it has finished.",
                            ) from None
                    finally:
                        self._view = self._examiner = None

    def require_authorized(self) -> None:
        if not self.store.authorized:
            raise Refused(
                f"{self.store.root} is not authorized, so Memdesk keeps no records of it and does not write to it.",
                "Authorize it with `memdesk add`.",
            )

    def propose(self, proposal: Proposal, *, dry_run: bool = False) -> str:
        """Queue a proposal outside the store, and return its item's id."""
        return self._file(
            lambda view: (
                proposals.checked(view, replace(proposal, actor=proposal.actor or self.actor)),
                [],
            ),
            dry_run,
        )

    def hold(
        self, file: str, write: Callable[[list[bytes], bytes | None], bytes], actor: str
    ) -> str:
        """Queue an agent's own write. `write` gets the versions that wait, and the live one."""
        self._folder.path_to_write(file)

        def held(view: View) -> tuple[Proposal, list[str]]:
            live = view.snapshot.files.get(file)
            if file in view.snapshot.sources.unread or not (
                self.kind.reviews(file) or file in OWN_FILES
            ):
                raise Refused(f"{file} is not a file that the Inbox can hold.")
            return proposals.held_write(
                view, FileEdit(file, live, write(proposals.held_text(view, file), live)), actor
            )

        return self._file(held, dry_run=False)

    def _file(self, make: Callable[[View], tuple[Proposal, list[str]]], dry_run: bool) -> str:
        self.require_authorized()
        with self._turn, self._writer.exclusive():
            view = self._look()
            filing = proposals.filing(view, *make(view))
            key = next(iter(filing))
            if dry_run:
                view.records.put(Area.PROPOSAL, key, filing[key])
            else:
                self._ledger.put(Area.PROPOSAL, filing)
                view = self._look(view.snapshot.sources)
            return next(item.id for item in view.items if item.record == key)

    def record_outcome(self, entry: str, *, success: bool) -> None:
        self.require_authorized()
        with self._turn, self._writer.exclusive():
            if not any(each.id == entry for each in self._look().snapshot.active):
                raise MemdeskError(
                    f"There is no active entry {entry!r}.", "Use an id from a recall."
                )
            known = self._ledger.get(Area.OUTCOME, entry)
            counts = json.loads(known) if known else {"version": 1, "success": 0, "failure": 0}
            counts["success" if success else "failure"] += 1
            self._ledger.put(Area.OUTCOME, {entry: json.dumps(counts).encode()})

    def purge(self, name: str, *, dry_run: bool = False) -> str:
        """Erase an entry from our records for good, and say where its text may still be."""
        self.require_authorized()
        with self._turn, self._writer.exclusive():
            purge = Purge(self._look(), self._ledger, name)
            if not dry_run:
                purge.run(self.actor)
            self._view = self._examiner = None
        remaining = [*purge.still_live, *map(str, self._ledger.damaged_copies())]
        return f"A secret of it may still be in {', '.join(remaining)}." if remaining else ""

    def lock_holder(self) -> lock.Holder | None:
        return lock.holder_of(self.store.root)

    def unlock(self, seen: lock.Holder) -> None:
        """Remove the lock that a person was shown, and no other."""
        self.require_authorized()
        with self._writer.exclusive(patience=3):
            holder = self.lock_holder()
            if holder and (holder.owner, holder.token) != (seen.owner, seen.token):
                raise Stale("Someone else holds the lock now.", "Look at it again.")
            try:
                (self.store.root / LOCK_FILE).unlink(missing_ok=True)
            except OSError as error:
                raise Refused(f"The lock cannot be removed: {error.strerror}.") from None


def _substance(plan: Plan) -> dict[str, list[list[bytes]]]:
    """The lines that a plan removes and adds, wherever in their files they are."""
    return {
        edit.file: [
            sorted(filter(bytes.strip, side)) for side in changed_lines(edit.before, edit.after)
        ]
        for edit in plan.edits
    }
