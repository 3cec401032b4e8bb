"""The stored form of proposals, archived entries and late writes: versioned JSON."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from memdesk.errors import MemdeskError
from memdesk.model.inbox import FileEdit, Proposal

VERSION = 1
_EDITS = {"edits", "reviewed_edits"}


class ArchiveRecord(NamedTuple):
    """Rejected or archived text."""

    entry: str
    file: str
    title: str
    type: str
    state: str
    text: str
    reason: str
    restore_when: str
    actor: str
    at: str
    # Only in records from a version 1 database. The journal holds those of later ones.
    edits: tuple[FileEdit, ...] = ()
    reviewed_edits: tuple[FileEdit, ...] = ()
    proposal: str = ""  # The stored proposal, if it never was in the store.


class Conflict(NamedTuple):
    """An agent's write that collided with ours. With no `base`, it is text that it appended."""

    file: str
    at: str
    theirs: bytes
    ours: bytes | None = None
    base: bytes | None = None  # The text from which both began.


class Tail(NamedTuple):
    """Appended text that is still to be added to the live file."""

    file: str
    copies: int  # How often the file had that text already.


class Displaced(NamedTuple):
    """A file that an operation swapped out, as it was last read."""

    file: str
    operation: int
    since: float
    signature: str = ""
    appended: bytes = b""  # All that has been saved from its end.
    conflict: str = ""  # The key under which its rewritten text was saved.
    closed: bool = False  # A lease has proved that nobody has it open.


def as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def as_bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")


def dump(record: Proposal | ArchiveRecord | Conflict | Tail | Displaced) -> bytes:
    fields = record._asdict()
    for name in fields.keys() & _EDITS:
        fields[name] = [edit._asdict() for edit in fields[name]]
    return json.dumps({"version": VERSION, **fields}, default=as_text).encode()


def load_proposal(data: bytes) -> Proposal:
    return Proposal(**_fields(data))


def load_archived(data: bytes) -> ArchiveRecord:
    return ArchiveRecord(**_fields(data))


def load_conflict(data: bytes) -> Conflict:
    return Conflict(**_fields(data))


def load_tail(data: bytes) -> Tail:
    return Tail(**_fields(data))


def load_displaced(data: bytes) -> Displaced:
    return Displaced(**_fields(data))


def _fields(data: bytes) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(data)
        version = fields.pop("version")
    except (ValueError, KeyError):
        problem = "One of Memdesk's records of this store is damaged."
        raise MemdeskError(problem, "Use `memdesk recover --from-backup`.") from None
    if version > VERSION:
        raise MemdeskError("This store has records from a newer Memdesk.", "Upgrade Memdesk.")
    for name in fields.keys() & {"theirs", "ours", "base", "appended"}:
        fields[name] = as_bytes(fields[name])
    for name in fields.keys() & _EDITS:
        fields[name] = tuple(
            FileEdit(edit["file"], as_bytes(edit["before"]), as_bytes(edit["after"]))
            for edit in fields[name]
        )
    return fields
