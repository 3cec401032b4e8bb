"""Gives a topic its old time when it gets its old text back, as after an undo or a rename.

Claude Code tells its agent how old a topic is by that time, and a new one would vouch for it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from memdesk.hosts.memory import HUB
from memdesk.model.plans import Area, Step
from memdesk.records.database import Database
from memdesk.writer.swap import Swap


def keep_times(swaps: Iterable[Swap], database: Database) -> list[Step]:
    """Dates the staged files, and returns the records of those that they are about to replace."""
    topics = [each for each in swaps if each.target.suffix == ".md" and each.target.name != HUB]
    times = {}
    for swap in topics:
        with suppress(OSError):
            if swap.step.before and (status := swap.target.stat()).st_size == len(swap.step.before):
                times[_key(swap.step.before)] = b"%d" % status.st_mtime_ns
    for swap in topics:
        key = _key(swap.step.after or b"")
        if swap.staged and (time := times.get(key) or database.get(Area.TIME, key)):
            with suppress(OSError):
                os.utime(swap.staged, ns=(int(time), int(time)))
    return [Step(Area.TIME, key, None, time) for key, time in times.items()]


def _key(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
