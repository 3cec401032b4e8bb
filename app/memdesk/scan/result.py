"""Packs a reading of a store into the `Review` that the fronts show."""

from __future__ import annotations

from datetime import date

from memdesk.errors import MemdeskError
from memdesk.kinds import rules
from memdesk.kinds.protocol import Kind
from memdesk.model.entries import Snapshot
from memdesk.model.review import Review
from memdesk.model.store import Policy, Sources, Store
from memdesk.scan.store_state import View
from memdesk.storage.lock import HOST_LOCK_FILE, holder_of


def assessment(view: View) -> Review:
    notices = [*view.snapshot.notices, *filter(None, [view.snapshot.sources.read_only])]
    if view.policy_waits:
        notices.append(
            "The policy was changed outside Memdesk. "
            "The reviewed one stays in force until you decide in the Inbox."
        )
    if (holder := holder_of(view.store.root, HOST_LOCK_FILE)) and holder.alive:
        notices.append(f"The host may be consolidating this memory: its lock was {holder}.")
    for copy in view.ledger.file.damaged_copies()[-1:] if view.ledger else ():
        notices.append(
            f"Earlier records of this store, which may be damaged, are set aside as {copy}. "
            "Move that file away to clear this notice."
        )
    return Review(
        view.store,
        view.snapshot,
        view.today,
        view.kind.label,
        *view.judged,
        trust=view.verified[0],
        shelved=tuple(each.entry for each in view.shelf),
        notices=tuple(notices),
    )


def failure(store: Store, kind: Kind, today: date, problem: MemdeskError) -> Review:
    finding = rules.UNASSESSED.at(".", None, str(problem).rstrip("."))
    return Review(
        store, Snapshot(Sources(), Policy()), today, kind.label, (finding,), problem=str(problem)
    )
