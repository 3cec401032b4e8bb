"""One store, as the front ends use it. Every method is synchronous and safe to call from any thread."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from memdesk.errors import HistoryLost, MemdeskError, Refused, Stale
from memdesk.evidence.source_changes import Source, evidence_for
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.kinds.beads.bd_client import Bd
from memdesk.model.findings import Finding
from memdesk.model.inbox import FileEdit, Proposal
from memdesk.model.intents import Intent, Values
from memdesk.model.plans import Area, Plan
from memdesk.model.review import Recovery, ScanResult
from memdesk.model.store import LOCK_FILE, OWN_FILES, Sources, Store
from memdesk.operations import permissions, planner, proposals
from memdesk.operations.available_actions import AvailableActions
from memdesk.operations.item_preview import ItemPreview, ItemPreviewer
from memdesk.operations.purge import Purge
from memdesk.operations.transaction import Transaction
from memdesk.records.writer import Moved, Writer
from memdesk.scan import result, trends
from memdesk.scan.store_state import StoreState
from memdesk.service import moved_stores
from memdesk.service.store_reader import StoreReader
from memdesk.storage import lock
from memdesk.text.merge import changed_lines

_BUSY_SECONDS = 10


@dataclass(frozen=True)
class Applied:
    plan: Plan
    operation: int | None  # None if there was nothing to change.


@dataclass(frozen=True)
class EditPreview:
    plan: Plan
    findings: tuple[Finding, ...]


class StoreService(StoreReader):
    def __init__(self, store: Store, records: Path, actor: str, today: date | None = None) -> None:
        super().__init__(store, records, actor, today)
        self.actions = AvailableActions(self.kind)
        bd = Bd(store.root, actor, allowed=store.authorized)
        self._writer = Writer(
            self._folder, self._database, bd, partial(host_settings.may_write, store)
        )
        self._shown: ItemPreviewer | None = (
            None  # Of the last scan, which the curator has on screen.
        )

    def scan(self, *, recover: bool = True) -> ScanResult:
        """All that `assess` gives, with the Inbox and history. Finishes an interrupted commit."""
        with self._lock:
            self._shown = None
            try:
                return self._scan(recover)
            except MemdeskError as problem:
                return self.failure(problem)

    def _scan(self, recover: bool) -> ScanResult:
        trouble = self._recover_commit() if recover else ()
        self._cache.sweep()
        state = self._read_state()
        self._shown = ItemPreviewer(state)
        scan = result.assessment(state)
        scan = scan._replace(
            items=self._shown.with_warnings(),
            history=state.history,
            notices=(*trouble, *scan.notices),
        )
        with suppress(Refused):  # A full disk must not stop anyone from reading.
            trends.keep(state, scan)
            if state.database and not state.database.file.backup_time():
                self._back_up()
        return scan._replace(trend=trends.trend(state, scan), events=tuple(trends.events(state)))

    def _recover_commit(self) -> tuple[str, ...]:
        try:
            if self.store.authorized and self.store.root.is_dir():
                self._writer.recover()
        except HistoryLost:
            raise
        except MemdeskError as error:
            return (f"An interrupted change is not finished yet. {error.problem}",)
        return ()

    def _back_up(self, *, wait: float = 0) -> None:
        with suppress(Refused), self._writer.exclusive(wait):  # The next write tries again.
            self._database.file.back_up()

    def begin_review(self, *, review_all: bool, earlier: Callable[[Sources], Path | None]) -> None:
        """Find the records of a store that is being authorized, or else start them.

        `earlier` names the records that the store had in another place, if it has moved.
        """
        sources = self._read().finish()
        with self._lock, self._writer.exclusive():
            if self._database.exists():
                pass
            elif self._database.file.backup_time():
                self._database.restore_backup()
            elif records := earlier(sources):
                moved_stores.take_over(self._database, records)
            else:
                self._database.start(self._reviewable(sources))
            if review_all:
                reviewed = self._database.texts(Area.REVIEWED)[Area.REVIEWED]
                self._database.start({f: reviewed[f] for f in OWN_FILES if f in reviewed})
            moved_stores.note_place(self._database, self.store)
            self._database.put_steps(permissions.unrecorded(sources.modes, {}))
        self._back_up()

    def _reviewable(self, sources: Sources) -> dict[str, bytes]:
        return {
            f: data for f, data in sources.files.items() if f in OWN_FILES or self.kind.reviews(f)
        }

    def former_place(self) -> str:
        return moved_stores.former_place(self._database)

    def require_history(self) -> None:
        self._database.identity()

    def recover(self, choice: Recovery) -> None:
        """Go on after the history was lost. What is left of the old one is kept."""
        self.require_authorized()
        sources = self._read().finish()
        with self._lock, self._writer.exclusive():
            self._shown = None
            if choice is Recovery.FROM_BACKUP:
                self._database.restore_backup()
            elif self._database.exists():
                raise Refused("The history of this store is not lost.", "Nothing was changed.")
            elif choice is Recovery.ACCEPT and sources.read_only:
                raise Refused(sources.read_only)
            else:
                self._database.file.set_aside()
                self._database.file.keep_backup_aside()
                self._database.start(self._reviewable(sources) if choice is Recovery.ACCEPT else {})
            moved_stores.note_place(self._database, self.store)
        self._back_up()

    def _previewer(self) -> ItemPreviewer:
        with self._lock:
            self._shown = self._shown or ItemPreviewer(self._read_state())
            return self._shown

    def state(self) -> StoreState:
        return self._previewer().state

    def preview_item(self, item: str, values: Values | None = None) -> ItemPreview:
        with self._lock:
            return self._previewer().preview_item(item, values or {}, self.actor)

    def evidence(self, entry: str) -> tuple[Source, ...]:
        with self._lock:
            state = self.state()
            trust = state.verified[0].get(entry)
            return evidence_for(state.snapshot.by_id[entry], trust, state.project) if trust else ()

    def edits_of(self, operation: int) -> tuple[FileEdit, ...]:
        return trends.edits(self._database.steps(operation))

    def preview(self, *intents: Intent) -> Plan:
        """What `apply` would do, worked out from the store as it is now."""
        with self._lock:
            yet_to_be_made = not self.store.authorized and not self.store.root.exists()
            state = self._read_state(Sources() if yet_to_be_made else None)
            return planner.plan(Transaction(state, self.actor), intents)

    def preview_edit(self, intent: Intent) -> EditPreview:
        """The budgets and findings that an edit in progress would lead to."""
        with self._lock:
            transaction = Transaction(self.state(), self.actor)
            plan = planner.plan(transaction, [intent])
            return EditPreview(plan, transaction.findings())

    def apply(self, *intents: Intent, seen: Plan | None = None) -> Applied:
        """Plan under the lock and commit. With `seen`, refuse any edit but the one previewed."""
        self.require_authorized()
        self._folder.require_present()
        deadline = time.monotonic() + _BUSY_SECONDS
        with self._lock, self._writer.locked():
            while True:
                try:
                    applied = self._apply_once(intents, seen)
                    break
                except Moved as moved:
                    if time.monotonic() > deadline:
                        raise Refused(
                            f"Another program keeps {moved} open or keeps rewriting it.",
                            "Nothing was changed. Try again when it has finished.",
                        ) from None
        self._back_up()
        return applied

    def _apply_once(self, intents: Sequence[Intent], seen: Plan | None) -> Applied:
        reading = self._read(careful=True)
        if reading.read_only:
            raise Refused(reading.read_only)
        plan = planner.plan(Transaction(self._read_state(reading.finish()), self.actor), intents)
        if seen and _substance(seen) != _substance(plan):
            raise Stale("The store changed after the preview.", "Look at it again.")
        if not plan.steps and not plan.undoes:
            return Applied(plan, None)
        self._shown = None
        return Applied(plan, self._writer.commit(plan, self.actor, reading.whole))

    def require_authorized(self) -> None:
        if not self.store.authorized:
            raise Refused(
                f"{self.store.root} is not authorized, so Memdesk does not review or change it.",
                "Authorize it with `memdesk add`.",
            )

    @contextmanager
    def _own_records(self) -> Iterator[StoreState]:
        """For changes to Memdesk's records alone, which need no lock in the store."""
        self.require_authorized()
        with self._lock, self._writer.exclusive():
            self._shown = None
            yield self._read_state()
        self._back_up()

    def propose(self, proposal: Proposal, *, dry_run: bool = False) -> str:
        """Queue a proposal outside the store, and return its item's id."""
        with self._own_records() as state:
            proposal = proposals.checked(
                state, proposal._replace(actor=proposal.actor or self.actor)
            )
            return self._queue(state, proposals.filing(state, proposal, []), dry_run=dry_run)

    def hold(self, file: str, write: Callable[[list[bytes]], bytes], actor: str) -> str:
        """Queue an agent's own write. `write` gets the live text and the versions that wait."""
        self._folder.path_to_write(file)
        with self._own_records() as state:
            held, absorbed = proposals.held_write(state, file, write, actor)
            return self._queue(state, proposals.filing(state, held, absorbed), dry_run=False)

    def _queue(
        self, state: StoreState, filing: Mapping[str, bytes | None], *, dry_run: bool
    ) -> str:
        if not dry_run:
            self._database.put(Area.PROPOSAL, filing)
        for key, record in filing.items():
            state.records.put(Area.PROPOSAL, key, record)
        self._shown = ItemPreviewer(state)
        return next(item.id for item in state.items if filing.get(item.record))

    def record_outcome(self, entry: str, *, success: bool) -> None:
        with self._own_records() as state:
            if not any(each.id == entry for each in state.snapshot.active):
                raise MemdeskError(
                    f"There is no active entry {entry!r}.", "Use an id from a recall."
                )
            known = self._database.get(Area.OUTCOME, entry)
            counts = json.loads(known) if known else {"version": 1, "success": 0, "failure": 0}
            counts["success" if success else "failure"] += 1
            self._database.put(Area.OUTCOME, {entry: json.dumps(counts).encode()})

    def purge(self, name: str, *, dry_run: bool = False) -> str:
        """Erase an entry from our records for good, and say where its text may still be."""
        with self._own_records() as state:
            purge = Purge(state, self._database, name)
            if not dry_run:
                purge.run(self.actor)
        remaining = [*purge.still_live, *map(str, self._database.file.damaged_copies())]
        return f"A secret of it may still be in {', '.join(remaining)}." if remaining else ""

    def lock_holder(self) -> lock.Holder | None:
        return lock.holder_of(self.store.root)

    def unlock(self, seen: lock.Holder) -> None:
        """Remove the lock that a person was shown, and no other."""
        self.require_authorized()
        with self._writer.exclusive(timeout=3):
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
