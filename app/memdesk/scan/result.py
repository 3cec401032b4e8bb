"""Packs a reading of a store into the `ScanResult` that the front ends show."""

from __future__ import annotations

from datetime import date

from memdesk.errors import MemdeskError
from memdesk.kinds import rules
from memdesk.kinds.protocol import Kind
from memdesk.model.entries import Snapshot
from memdesk.model.review import ScanResult
from memdesk.model.store import Policy, Sources, Store
from memdesk.scan.store_state import StoreState
from memdesk.storage.lock import HOST_LOCK_FILE, holder_of


def assessment(state: StoreState) -> ScanResult:
    notices = [*state.snapshot.notices, *filter(None, [state.snapshot.sources.read_only])]
    if state.policy_waits:
        notices.append(
            "The policy was changed outside Memdesk. "
            "The reviewed one stays in force until you decide in the Inbox."
        )
    if (holder := holder_of(state.store.root, HOST_LOCK_FILE)) and holder.alive:
        notices.append(f"The host may be consolidating this memory: its lock was {holder}.")
    for copy in state.database.file.damaged_copies()[-1:] if state.database else ():
        notices.append(
            f"Earlier records of this store, which may be damaged, are set aside as {copy}. "
            "Move that file away to clear this notice."
        )
    return ScanResult(
        state.store,
        state.snapshot,
        state.today,
        state.kind.label,
        *state.judged,
        trust=state.verified[0],
        archived=tuple(each.entry for each in state.archive),
        notices=tuple(notices),
    )


def failure(store: Store, kind: Kind, today: date, problem: MemdeskError) -> ScanResult:
    finding = rules.UNASSESSED.at(".", None, str(problem).rstrip("."))
    return ScanResult(
        store, Snapshot(Sources(), Policy()), today, kind.label, (finding,), problem=str(problem)
    )
