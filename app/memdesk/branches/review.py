"""Connects one store's review with git. If git fails, changes simply wait in the Inbox."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from memdesk.branches.checkouts import checkouts
from memdesk.branches.decisions import Decisions
from memdesk.branches.departures import Departures
from memdesk.branches.follow import following
from memdesk.branches.line_keys import (
    ChangedKeys,
    in_part,
    keys_of,
    line_change,
    same_order,
    without_strays,
)
from memdesk.branches.origins import with_origins
from memdesk.branches.position import Position
from memdesk.branches.receipts import committed_receipts, receipt_for
from memdesk.errors import HistoryLost, Refused
from memdesk.kinds.changes import differing
from memdesk.kinds.protocol import Kind
from memdesk.model.commits import Commit
from memdesk.model.entries import Snapshot
from memdesk.model.inbox import FileEdit, Item
from memdesk.model.plans import Area, Plan, Step
from memdesk.model.store import Policy, Sources, Store, own_file_title
from memdesk.records.app_dirs import WORKTREES
from memdesk.records.database import Database
from memdesk.records.working_copy import Records
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.store_log import StoreLog

_STARTED = "worktree-start"  # Absent where a worktree began with whatever its commit held.


class GitReview:
    def __init__(self, store: Store, kind: Kind, database: Database) -> None:
        self._store, self._kind, self._database = store, kind, database
        self._known_log: StoreLog | None = None
        self.notice = ""

    @property
    def _log(self) -> StoreLog | None:
        self._known_log = self._known_log or StoreLog.around(self._store.root)
        return self._known_log

    def _reviews(self, file: str) -> bool:
        return self._kind.reviews(file) or bool(own_file_title(file))

    def following(self, sources: Sources) -> list[Step]:
        """The steps that bring the reviewed text in step with what git has done."""
        self.notice = ""
        if not (self._store.authorized and (log := self._log)) or sources.read_only:
            return []
        records = Records(self._database, sources.files)
        departures = {file: Departures.load(data) for file, data in records[Area.LEFT].items()}
        edits = self._edits(sources, records[Area.REVIEWED], departures)
        try:
            if not (edits and (head := log.commit_of("HEAD"))):
                return []
            files = [edit.file for edit in edits]
            sources_away = {each.source for own in departures.values() for each in own.away}
            git = Position(log, head, files, sources_away, self._trusted_tip(log))
            decisions = Decisions(self._database, self.others())
            return list(following(edits, departures, git, decisions))
        except ProjectUnreadable as error:
            self._failed(error)
            return []

    def _edits(
        self, sources: Sources, reviewed: Mapping[str, bytes], departures: Mapping[str, Departures]
    ) -> list[FileEdit]:
        """The files that differ from their reviewed text, and those with lines that are away."""
        edits = {e.file: e for e in differing(Snapshot(sources, Policy()), reviewed, self._reviews)}
        for file, stored in departures.items():
            if stored.away and not sources.is_unread(file):
                edits[file] = FileEdit(file, reviewed.get(file), sources.files.get(file))
        return list(edits.values())

    def _trusted_tip(self, log: StoreLog) -> str:
        ref = self._store.trusted_ref
        tip = ref and log.commit_of(ref)
        if ref and not tip:
            self.notice = f"The trusted ref {ref} is gone, so every change is reviewed."
        return tip

    def note_decision(self, plan: Plan) -> None:
        """A checkout or a stash from before a decision must not explain a change after it."""
        files = [step.key for step in plan.steps if step.area is Area.REVIEWED]
        with suppress(ProjectUnreadable, Refused):  # The decision itself has been made.
            if files and (log := self._log) and (head := log.commit_of("HEAD")):
                git = Position(log, head, trusted_tip=self._trusted_tip(log))
                stored = self._database.texts(Area.LEFT)[Area.LEFT]
                noted = {f: git.noted(Departures.load(stored.get(f)).away).dump() for f in files}
                if changed := dict(noted.items() - stored.items()):
                    self._database.put(Area.LEFT, changed)

    def with_origins(
        self, items: Sequence[Item], sources: Sources, unreadable: Mapping[str, str]
    ) -> tuple[tuple[Item, ...], Mapping[str, str]]:
        """Also gives the `unreadable` receipts of the folder together with those of the commit."""
        log = self._log if any(item.patches for item in items) else None
        try:
            if log and (head := log.commit_of("HEAD")):
                receipts, faults = committed_receipts(log, head, unreadable)
                unreadable = {**faults, **unreadable}
                return with_origins(items, sources.files, log, head, receipts), unreadable
        except ProjectUnreadable as error:
            self._failed(error)
        return tuple(items), unreadable

    def _failed(self, error: ProjectUnreadable) -> None:
        self.notice = f"The Inbox cannot tell which changes came through git: {error.cause}."

    def commits_of(self, file: str) -> list[Commit]:
        head = self._log.commit_of("HEAD") if self._log else ""
        return self._log.commits(head, file) if self._log and head else []

    def with_receipt(self, plan: Plan, signer: str, reviewed: Mapping[str, bytes]) -> Plan:
        undone = self._database.steps(plan.undoes) if plan.undoes else ()
        receipt = receipt_for(plan, signer, datetime.now(UTC), undone, reviewed)
        return plan._replace(steps=(*plan.steps, receipt)) if receipt else plan

    @cached_property
    def _original_records(self) -> Path:
        folder = self._database.folder
        return folder.parents[1] if self._store.worktree else folder

    def others(self) -> list[Database]:
        """The records of this store in the repository's other worktrees, present and past."""
        folders = [self._original_records, *sorted(self._original_records.glob(f"{WORKTREES}/*"))]
        others = (Database(folder) for folder in folders if folder != self._database.folder)
        return [each for each in others if each.exists()]

    def has_started(self) -> bool:
        """Of a worktree's copy. If its records are damaged, reading them says so."""
        database = self._database
        with suppress(HistoryLost):
            return database.file.path.exists() and bool(database.get(Area.META, _STARTED))
        return True

    def start(self, sources: Sources) -> None:
        """Give a worktree's copy its reviewed text."""
        worktree, log, database = self._store.worktree, self._log, self._database
        original = StoreLog.around(worktree.original.root) if worktree else None
        assert log and original
        heads = (original.commit_of("HEAD"), log.commit_of("HEAD"))
        # A reset from before Memdesk first saw the worktree must show like any other.
        visited = checkouts(log.moves_of_head()).since if all(heads) else []
        parting = log.common_commit(*heads, *visited) if all(heads) else ""
        records = Database(self._original_records)
        reviewed = records.texts(Area.REVIEWED)[Area.REVIEWED]
        files = sorted(filter(self._reviews, {*reviewed, *log.tree(parting)}))
        git = Position(log, parting, files)
        decisions = Decisions(
            records, [each for each in self.others() if each.folder != records.folder]
        )
        texts = dict(_starting_text(files, reviewed, sources.files, git, decisions))
        if database.file.path.exists():
            own = database.texts(Area.REVIEWED)[Area.REVIEWED]
            decisions = Decisions(database, self.others())
            database.put(Area.REVIEWED, dict(_corrected(files, own, texts, git, decisions)))
        else:
            database.start(texts)
        database.put(Area.META, {_STARTED: b"2"})


def _starting_text(
    files: Collection[str],
    reviewed: Mapping[str, bytes],
    live: Mapping[str, bytes],
    git: Position,
    decisions: Decisions,
) -> Iterator[tuple[str, bytes]]:
    """The original's reviewed text, taken back to the commit at which the two parted.

    As when an older branch is checked out, that commit may lack lines that were let in since, and
    hold lines that were reviewed until the person took them out. It vouches for nothing else.
    """
    for file in files:
        edit = FileEdit(file, reviewed.get(file), git.text(git.head, file))
        added, removed = change = line_change(*edit)
        allowed = ChangedKeys(
            added and added & decisions.on(file).anywhere.removed,
            removed and removed - git.ever_removed(git.head, file) - keys_of(file, live.get(file)),
        )
        if any(change) and allowed == change and same_order(edit):
            text = edit.after
        else:
            pieced = FileEdit(file, in_part(edit, allowed), live.get(file))
            text = without_strays(pieced, keys_of(file, edit.before) | allowed.added)
        if text is not None:
            yield file, text


def _corrected(
    files: Collection[str],
    reviewed: Mapping[str, bytes],
    start: Mapping[str, bytes],
    git: Position,
    decisions: Decisions,
) -> Iterator[tuple[str, bytes | None]]:
    """For a copy that an earlier Memdesk started with its commit. Decisions since then stand."""
    for file in files:
        added, removed = line_change(file, git.text(git.head, file), start.get(file))
        if added or removed:
            decided = decisions.on(file).anywhere
            wrong = ChangedKeys(added - decided.removed, removed - decided.added)
            yield file, in_part(FileEdit(file, reviewed.get(file), start.get(file)), wrong)
