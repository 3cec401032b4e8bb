"""Rejected and archived text, shown as entries although it is no longer in the store."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.plans import Area
from memdesk.records import formats as stored
from memdesk.records.working_copy import Records


class Archived(NamedTuple):
    key: str
    entry: Entry
    record: stored.ArchiveRecord


def archived(records: Records, snapshot: Snapshot) -> Iterator[Archived]:
    """Newest first. An entry keeps its id, unless a live or newer one has taken it."""
    taken: set[str] = set()
    for key, data in reversed(list(records[Area.ARCHIVE].items())):
        record = stored.load_archived(data)
        free = record.entry not in taken and record.entry not in snapshot.by_id
        taken.add(record.entry)
        facts = (
            (record.state.capitalize(), f"{record.at[:10]} by {record.actor}"),
            ("Reason", record.reason),
            *([("Bring it back if", record.restore_when)] if record.restore_when else []),
        )
        entry = Entry(
            id=record.entry if free else f"{record.entry}@{key[:6]}",
            file=record.file,
            title=record.title,
            text=record.text,
            body=record.text,
            revision=key,
            type=record.type,
            state=State(record.state),
            line=0,
            facts=facts,
        )
        yield Archived(key, entry, record)
