"""The reading half of a store's service. `memdesk check` needs no more, and so starts quickly."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from memdesk.branches.worktrees import lost_copies
from memdesk.errors import HistoryLost, MemdeskError
from memdesk.facts.first_seen import FirstSeen
from memdesk.facts.project import Project
from memdesk.facts.project_check import LEFT_OUT, ProjectCheck, check_project
from memdesk.facts.store_facts import StoreFacts, compare_together, hub_as_entry
from memdesk.facts.tree import WorkingTree
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.registry import kind_named
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.inbox import Item
from memdesk.model.progress import Progress
from memdesk.model.store import OWN_FILES, RECEIPTS_FOLDER, STAMPS_FOLDER, Sources, Store
from memdesk.model.trends import Trend
from memdesk.model.usage import Origin
from memdesk.records.app_dirs import AppDirs
from memdesk.records.database import Database
from memdesk.records.recalls import Recall, RecallLog
from memdesk.review import result
from memdesk.review.result import UNCHECKED, LostHistory, ScanResult
from memdesk.review.store_state import StoreState
from memdesk.review.written_text import written_text
from memdesk.rules.unassessed import UNASSESSED
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder, FolderReader
from memdesk.storage.git import ProjectUnreadable

if TYPE_CHECKING:
    from memdesk.transcripts.conversations import Conversations


class StoreReader:
    def __init__(
        self, store: Store, folders: AppDirs, actor: str, today: date | None = None
    ) -> None:
        records = folders.records_of(store)
        self.store, self.actor, self.records_folder = store, actor, records
        self._folders, self._disk_cache = folders, folders.cache_of(store.root)
        self.kind = kind_named(store.kind).for_store(store)
        self._today = today
        self._folder = Folder(store.root, Disk.from_environment(), store.links)
        self._backend = self.kind.backend(store, actor)
        self._database = Database(records)
        self._lock = threading.RLock()
        # Kept from one scan to the next.
        self._cache = ParseCache(self._disk_cache)

    @property
    def today(self) -> date:
        return self._today or date.today()

    def assess(self, *, with_facts: bool = True) -> ScanResult:
        """Budgets, findings and verification. Needs no set-up, and writes nothing to the store."""
        checked = UNCHECKED if with_facts else LEFT_OUT
        with self._lock:
            try:
                try:
                    scan = result.assessment(
                        self._read_state(None, checked, with_project=with_facts)
                    )
                    return self._with_gaps(scan, self._unreadable_receipts())
                except HistoryLost as lost:
                    scan = result.assessment(
                        self._read_state(None, checked, with_project=with_facts, with_records=False)
                    )
                    return scan._replace(findings=self.failure(lost).findings + scan.findings)
            except MemdeskError as problem:
                return self.failure(problem)

    def _unreadable_receipts(self) -> dict[str, str]:
        if not os.path.lexists(self.store.root / RECEIPTS_FOLDER):
            return {}
        from memdesk.branches.receipts import unreadable_receipts

        return unreadable_receipts(self.store.root)

    def _with_gaps(self, scan: ScanResult, receipts: Mapping[str, str]) -> ScanResult:
        """Adds what the review could not read beside the store's text."""
        gaps = {}
        if receipts:
            more = f" (and {len(receipts) - 1:,} more)" if len(receipts) > 1 else ""
            gaps[max(receipts)] = (
                f"This receipt{more} cannot be read: {receipts[max(receipts)]}. "
                "It may withdraw a review, so no earlier one counts"
            )
        if self.store.authorized and not self.store.worktree:
            gaps |= {str(root): why for root, why in lost_copies(self.store, self.records_folder)}
        if not gaps:
            return scan
        sources = scan.snapshot.sources
        sources = sources._replace(unread={**sources.unread, **gaps})
        found = (
            UNASSESSED.at("." if os.path.isabs(file) else file, None, why)
            for file, why in gaps.items()
        )
        return scan._replace(
            snapshot=scan.snapshot._replace(sources=sources), findings=(*found, *scan.findings)
        )

    def snapshot(self) -> Snapshot:
        """The store's text and entries, with no rule run."""
        with self._lock:
            return self._read_state(with_records=False).snapshot

    def _project(self) -> Project:
        first_seen = FirstSeen(self.records_folder) if self.store.authorized else None
        return Project(self.store, self._disk_cache, first_seen)

    def facts(self, snapshot: Snapshot) -> StoreFacts:
        return StoreFacts(snapshot, self._project())

    def check_project(
        self, snapshot: Snapshot, progress: Progress, items: Iterable[Item] = ()
    ) -> ProjectCheck:
        """The slow stage, which takes no lock."""
        live = {entry.text for entry in snapshot.active}
        waiting = [
            Entry(item.id, "", item.title, item.text, item.text, item.id)
            for item in items
            if item.text and item.text not in live
        ]
        if self.store.authorized and (hub := hub_as_entry(snapshot)):
            waiting.append(hub)
        checked = check_project(self.facts(snapshot), snapshot.active, waiting, progress)
        try:
            talks = self._conversations(progress)
        except MemdeskError as error:
            return checked._replace(failures=(*checked.failures, str(error).rstrip(".")))
        return checked._replace(usage=talks.usage(snapshot.files) if talks else None)

    def assess_some(
        self, wanted: Callable[[Entry], bool], tree: WorkingTree | None = None
    ) -> ScanResult:
        """The statuses of these entries, and no findings."""
        with self._lock:
            state = self._read_state()
            entries = list(filter(wanted, state.snapshot.active))
            project = state.project.seen_as(tree) if tree else state.project
            facts = StoreFacts(state.snapshot, project)
            state.checked = check_project(facts, entries, (), Progress())
            return ScanResult(
                self.store, state.snapshot, self.today, trust=state.trust, state=state
            )

    def _conversations(self, progress: Progress) -> Conversations | None:
        if not self.store.original.reads_transcripts:
            return None
        from memdesk.transcripts.conversations import conversations_of

        return conversations_of(self.store, self._folders, progress)

    def origins(self, subject: Entry | Item, snapshot: Snapshot) -> list[Origin] | None:
        """None where transcripts are not read. It takes no lock."""
        if not (talks := self._conversations(Progress())):
            return None
        if isinstance(subject, Entry):
            whole = subject.end_line is None
            return talks.origins(subject.file, subject.text, whole_file=whole, every=whole)
        is_new_file = any(p.file == subject.file and p.old is None for p in subject.patches)
        return talks.origins(subject.file, written_text(subject, snapshot), whole_file=is_new_file)

    def trend(self, scan: ScanResult, progress: Progress) -> Trend:
        """Slow the first time at each commit. It takes no lock."""
        from memdesk.review import git_trend, trends

        try:
            past = git_trend.git_trend(scan.state, self._project(), progress) if scan.state else []
        except ProjectUnreadable as error:
            return Trend(trends.with_past(scan, []), f"git's history is unassessed: {error.cause}")
        return Trend(trends.with_past(scan, past))

    def count_recall(self, recall_id: str, found: int, out_of_date: int) -> None:
        if self.store.authorized:
            RecallLog(self.records_folder).add(Recall(recall_id, found, out_of_date), self.today)

    def recalls(self) -> list[Recall]:
        log = RecallLog(self.records_folder)
        return list(log.recent(self.today)) if self.store.authorized else []

    def failure(self, problem: MemdeskError) -> ScanResult:
        scan = result.failure(self.store, self.kind, self.today, problem)
        if isinstance(problem, HistoryLost):
            return scan._replace(lost_history=LostHistory(self._database.file.backup_time()))
        return scan

    def _read(self, *, careful: bool = False) -> FolderReader:
        reader = self._folder.reading(careful=careful)
        self.kind.gather(reader)
        if self._backend:
            self._backend.read_into(reader)
        for file in OWN_FILES:
            reader.take(file)
        reader.take_tree(STAMPS_FOLDER, ".toml")
        return reader

    def _read_state(
        self,
        sources: Sources | None = None,
        checked: ProjectCheck = UNCHECKED,
        *,
        with_project: bool = False,
        with_inbox: bool = False,
        with_records: bool = True,
    ) -> StoreState:
        sources = sources or self._read().finish()
        database = self._database if self.store.authorized and with_records else None
        state = StoreState(
            self.store,
            self.kind,
            sources,
            database,
            self._cache,
            self.today,
            self._project(),
            checked,
        )
        if with_project:
            items = state.items if with_inbox else ()
            state.checked = self.check_project(state.snapshot, Progress(), items)
        return state


def prepare_facts(readers: Iterable[StoreReader], progress: Progress) -> None:
    """Checks the stores of each project in one reading of it, so that their scans need none."""
    stores = []
    for reader in readers:
        with suppress(MemdeskError):  # Its own scan says why.
            stores.append(reader.facts(reader.snapshot()))
    compare_together(stores, progress)
