"""A lock whose owner is gone."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import Unlock
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.model.store import LOCK_FILE
from memdesk.rules.checks import Context, StoreCheck
from memdesk.storage.lock import HOST_LOCK_FILE, holder_of

STALE_LOCK = Rule(
    "stale-lock",
    Severity.WARNING,
    "Stale lock",
    "Nothing is using this lock. Memdesk's lock blocks every write, and Claude Code's can "
    "stop it from tidying its memory.",
    when="The process that took a lock has ended, or it is unknown and the lock is old.",
    remedy="If the lock is Memdesk's, run `memdesk unlock`.",
)


@StoreCheck
def stale_locks(context: Context) -> Iterator[Finding]:
    for file in (LOCK_FILE, HOST_LOCK_FILE):
        if (holder := holder_of(context.store.root, file)) and holder.stale:
            message = str(holder)[0].upper() + str(holder)[1:]
            fix = Unlock() if file == LOCK_FILE else None
            yield STALE_LOCK.at(file, None, message, fix=fix, subject=file)
