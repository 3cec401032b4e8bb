"""One store, as the front ends use it. Each method is synchronous, and any thread may call it."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from memdesk.agent_check.checks import AgentChecks
from memdesk.branches.review import GitReview
from memdesk.editing.action import Intent
from memdesk.editing.intents import Values
from memdesk.errors import HistoryLost, MemdeskError, Refused, Stale, Unconfirmed
from memdesk.facts.project_check import ProjectCheck
from memdesk.facts.source_changes import Evidence, evidence_for
from memdesk.hosts.claude_code import project_files
from memdesk.model.claims import Claim
from memdesk.model.commits import Commit
from memdesk.model.findings import Finding
from memdesk.model.inbox import Change, FileEdit, Item, Proposal
from memdesk.model.plans import Area, Plan
from memdesk.model.store import LOCK_FILE, RECEIPTS_FOLDER, Sources, Store
from memdesk.records.app_dirs import AppDirs
from memdesk.review import planner, proposals, result, trends
from memdesk.review.available_actions import AvailableActions
from memdesk.review.claim_notes import claim_notes
from memdesk.review.item_preview import ItemPreview, ItemPreviewer
from memdesk.review.purge import Erasure
from memdesk.review.result import UNCHECKED, ScanResult
from memdesk.review.review_history import ReviewHistory
from memdesk.review.settings import earlier_versions
from memdesk.review.store_state import StoreState
from memdesk.review.transaction import Transaction
from memdesk.review.written_text import written_text
from memdesk.service.store_reader import StoreReader
from memdesk.storage import lock
from memdesk.text.merge import changed_lines
from memdesk.writer.writer import Moved, Writer

_BUSY_SECONDS, _FOLLOW_SECONDS = 10, 2


@dataclass(frozen=True)
class Applied:
    plan: Plan
    operation: int | None  # None if there was nothing to change.
    was_seen: bool = False


@dataclass(frozen=True)
class EditPreview:
    plan: Plan
    findings: tuple[Finding, ...]


class StoreService(StoreReader):
    def __init__(
        self, store: Store, folders: AppDirs, actor: str, today: date | None = None
    ) -> None:
        super().__init__(store, folders, actor, today)
        self.actions = AvailableActions(self.kind)
        may_write = partial(project_files.may_write, store)
        self._writer = Writer(self._folder, self._database, self._backend, may_write)
        self.history = ReviewHistory(store, self.kind, self._database, self._writer, self._sources)
        self._git = GitReview(store, self.kind, self._database)
        self._unfinished = ""  # Why an interrupted commit could not be finished.
        self.agent_checks = AgentChecks(store, self.assess, self._own_records)

    def begin_in_worktree(self) -> None:
        """A worktree's copy is authorized with its original, and gets records when first used."""
        if self.store.worktree and not self._git.has_started():
            with self._lock, self._writer.exclusive():
                if not self._git.has_started():
                    self._git.start(self._sources())

    def _sources(self) -> Sources:
        with self._lock:
            return self._read().finish()

    def _followed_sources(self) -> Sources:
        """A reading of the store, with the reviewed text brought in step with git first."""
        if not self._git.following(sources := self._sources()):
            return sources
        with suppress(Refused), self._writer.exclusive(timeout=_FOLLOW_SECONDS):
            sources = self._sources()  # Another Memdesk may have been writing.
            self._database.put_steps(self._git.following(sources))
        return sources

    def scan(
        self,
        *,
        recover: bool = True,
        with_project: bool = True,
        checked: ProjectCheck = UNCHECKED,
        earlier: ScanResult | None = None,
    ) -> ScanResult:
        """All that `assess` gives, with the Inbox and history. Finishes an interrupted commit.

        Without the project it is the fast pass, which goes by what was `checked` before.
        If the store and its records are as the `earlier` scan found them, that one is returned.
        """
        with self._lock:
            try:
                self.begin_in_worktree()
                self._unfinished = self._recover_commit() if recover else ""
                sources = self._followed_sources()
                state = self._read_state(sources, checked, with_project=with_project)
                if earlier and self._is_current(earlier, state):
                    return earlier
                self._cache.sweep()  # Not sooner: a scan that parses nothing would empty it.
                return self._judge(state)
            except MemdeskError as problem:
                return self.failure(problem)

    def log(self) -> ScanResult:
        """A scan with the history, for which neither the Inbox nor the project is looked at."""
        with self._lock:
            self.begin_in_worktree()
            unfinished, state = self._recover_commit(), self._read_state()
            scan = result.assessment(state)
            with suppress(Refused):
                trends.keep(state, scan)  # A host may later cut its own log short.
            return scan._replace(
                history=state.history,
                events=tuple(trends.events(state)),
                notices=(*filter(None, [unfinished]), *scan.notices),
            )

    def with_check(self, scan: ScanResult, checked: ProjectCheck) -> ScanResult:
        """That scan as a newer check of the project leaves it. The store is not read again."""
        with self._lock:
            try:
                return self._judge(scan.state.with_check(checked)) if scan.state else scan
            except MemdeskError as problem:
                return self.failure(problem)

    def _is_current(self, scan: ScanResult, state: StoreState) -> bool:
        """Locks, receipts and some notices are about files that no reading holds."""
        if not (scan.state and state.stands_on(scan.state.basis)):
            return False
        unread = (LOCK_FILE, lock.HOST_LOCK_FILE, RECEIPTS_FOLDER)
        return not (
            scan.notices != result.assessment(scan.state).notices
            or self._unfinished
            or self._git.notice
            or any(finding.file in unread for finding in scan.findings)
            or any(os.path.lexists(self.store.root / name) for name in unread)
        )

    def _judge(self, state: StoreState) -> ScanResult:
        scan = result.assessment(state)
        items, unreadable = self._git.with_origins(
            ItemPreviewer(state).with_warnings(),
            state.snapshot.sources,
            self._unreadable_receipts(),
        )
        scan = scan._replace(
            items=items,
            history=state.history,
            notices=(*filter(None, [self._unfinished, self._git.notice]), *scan.notices),
        )
        with suppress(Refused):  # A full disk must not stop anyone from reading.
            trends.keep(state, scan)
            if state.database and not state.database.file.backup_time():
                self.history.back_up()
        scan = scan._replace(trend=trends.trend(state, scan), events=tuple(trends.events(state)))
        return self._with_gaps(scan, unreadable)

    def _recover_commit(self) -> str:
        try:
            if self.store.authorized and self.store.root.is_dir():
                self._writer.recover()
        except HistoryLost:
            raise
        except MemdeskError as error:
            return f"An interrupted change is not finished yet. {error.problem}"
        return ""

    def _state_of(self, scan: ScanResult | None) -> StoreState:
        if scan and scan.state:
            return scan.state
        sources = self._followed_sources()
        return self._read_state(sources, with_project=scan is None, with_inbox=True)

    def preview_item(
        self, item: str, values: Values | None = None, scan: ScanResult | None = None
    ) -> ItemPreview:
        """The item as that scan found it, or else as it is now."""
        with self._lock:
            state = self._state_of(scan)
            preview = ItemPreviewer(state).preview_item(item, values or {}, self.actor)
        facts = state.checked.waiting.get(preview.item.text)
        if facts is None or preview.item.change in (Change.REMOVED, Change.CHECKED):
            return preview
        notes = claim_notes(facts, written_text(preview.item, state.snapshot))
        return replace(preview, notes=(*preview.notes, *notes))

    def preview_group(self, group: Item, scan: ScanResult) -> ItemPreview:
        with self._lock:
            return ItemPreviewer(self._state_of(scan)).preview_group(group)

    def commits_of(self, file: str) -> list[Commit]:
        with self._lock:
            return self._git.commits_of(file)

    def evidence(self, entry: str, claim: Claim, scan: ScanResult) -> Evidence:
        with self._lock:
            return evidence_for(claim, scan.trust[entry], self._state_of(scan).project)

    def edits_of(self, operation: int) -> tuple[FileEdit, ...]:
        return trends.edits(self._database.steps(operation))

    def earlier_versions(self, path: Path) -> list[bytes | None]:
        """What a settings file held before each write through this store, newest first."""
        return earlier_versions(self._database if self.store.authorized else None, path)

    def preview(self, *intents: Intent, checked: ProjectCheck = UNCHECKED) -> Plan:
        """What `apply` would do, worked out from the store as it is now."""
        with self._lock:
            yet_to_be_made = not self.store.authorized and not self.store.root.exists()
            sources = Sources() if yet_to_be_made else self._followed_sources()
            return planner.plan(
                Transaction(self._read_state(sources, checked), self.actor), intents
            )

    def preview_edit(self, intents: Sequence[Intent], scan: ScanResult | None) -> EditPreview:
        """The budgets and findings that an edit in progress would lead to."""
        with self._lock:
            transaction = Transaction(self._state_of(scan), self.actor)
            plan = planner.plan(transaction, intents)
            return EditPreview(plan, tuple(transaction.findings()))

    def apply(self, *intents: Intent, seen: Plan | None = None, confirmed: bool = False) -> Applied:
        """Commit `seen`, the preview of these intents, or else a plan made under the lock.

        If anything has changed since the preview, it plans again, and refuses any other edit.
        """
        self.require_authorized()
        self._folder.require_present()
        deadline = time.monotonic() + _BUSY_SECONDS
        with self._lock, self._writer.locked():
            while True:
                try:
                    applied = self._apply_once(intents, seen, confirmed)
                    break
                except Moved as moved:
                    seen = seen and seen._replace(basis=None)  # It may be a file outside the store.
                    if time.monotonic() > deadline:
                        raise Refused(
                            f"Another program keeps {moved} open or keeps rewriting it.",
                            "Nothing was changed. Try again when it has finished.",
                        ) from None
        self.history.back_up()
        return applied

    def _apply_once(self, intents: Sequence[Intent], seen: Plan | None, confirmed: bool) -> Applied:
        reading = self._read(careful=True)
        if reading.read_only:
            raise Refused(reading.read_only)
        if following := self._git.following(sources := reading.finish()):
            self._database.put_steps(following)
        state = self._read_state(sources)
        if seen and seen.basis and state.stands_on(seen.basis):
            plan, snapshot = seen, seen.basis.snapshot
        else:
            plan, snapshot = planner.plan(Transaction(state, self.actor), intents), state.snapshot
            if seen and _substance(seen) != _substance(plan):
                raise Stale("The store changed after the preview.", "Look at it again.")
        if not plan.steps and not plan.undoes:
            return Applied(plan, None)
        if plan.to_confirm and not confirmed:
            raise Unconfirmed(" ".join(plan.to_confirm), "Nothing was changed.")
        # Our own write must not make the rest of a file's text look new.
        files = {edit.file for edit in plan.edits}
        edited = (entry for entry in snapshot.active if entry.file in files)
        if plan.edits:
            facts = self.facts(snapshot)
            facts.note_first_seen(map(facts.subject_of, edited))
        if self.store.shares_reviews:
            signer = state.project.signer(self.actor)
            plan = self._git.with_receipt(plan, signer, state.records[Area.REVIEWED])
        operation = self._writer.commit(plan, self.actor, reading.whole)
        self._git.note_decision(plan)
        return Applied(plan, operation, seen is not None)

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
            yield self._read_state()
        self.history.back_up()

    def propose(self, proposal: Proposal) -> str:
        """Queue a proposal outside the store, and return its item's id."""
        with self._own_records() as state:
            return self._queue(state, self._filing(state, proposal))

    def preview_proposal(self, proposal: Proposal) -> ItemPreview:
        with self._lock:
            state = self._read_state()
            item = _with_filing(state, self._filing(state, proposal))
            return ItemPreviewer(state).preview_item(item, {}, self.actor)

    def _filing(self, state: StoreState, proposal: Proposal) -> Mapping[str, bytes | None]:
        checked = proposals.checked(state, proposal._replace(actor=proposal.actor or self.actor))
        return proposals.filing(state, checked, [])

    def hold(self, file: str, write: Callable[[list[bytes]], bytes], actor: str) -> str:
        """Queue an agent's own write. `write` gets the live text and the versions that wait."""
        self._folder.path_to_write(file)
        with self._own_records() as state:
            held, absorbed = proposals.held_write(state, file, write, actor)
            return self._queue(state, proposals.filing(state, held, absorbed))

    def _queue(self, state: StoreState, filing: Mapping[str, bytes | None]) -> str:
        self._database.put(Area.PROPOSAL, filing)
        return _with_filing(state, filing)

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
        if not dry_run:
            self.remove_displaced()
        with self._own_records() as state:
            purge = Erasure(state, self._database, name)
            if not dry_run:
                purge.run(self.actor)
                self.clear_caches()
        remaining = [*purge.still_live, *map(str, self._database.file.damaged_copies())]
        others = self._git.others()
        remaining += [f"the records of another worktree ({each.folder})" for each in others]
        return f"A secret of it may still be in {', '.join(remaining)}." if remaining else ""

    def clear_caches(self) -> None:
        self._disk_cache.clear()
        shutil.rmtree(self.records_folder / "cache", ignore_errors=True)  # Where 1.1.0 kept one.

    def remove_displaced(self) -> None:
        """Stop watching the old copies of files that commits have kept."""
        self.require_authorized()
        with self._lock:
            self._writer.remove_displaced()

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


def _with_filing(state: StoreState, filing: Mapping[str, bytes | None]) -> str:
    """Add the records to a state that has not built its Inbox yet, and return the new item's id."""
    for key, record in filing.items():
        state.records.put(Area.PROPOSAL, key, record)
    return next(item.id for item in state.items if filing.get(item.record))


def _substance(plan: Plan) -> dict[str, list[list[bytes]]]:
    """The lines that a plan removes and adds, wherever in their files they are."""
    return {
        edit.file: [
            sorted(filter(bytes.strip, side)) for side in changed_lines(edit.before, edit.after)
        ]
        for edit in plan.edits
    }
