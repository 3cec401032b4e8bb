"""The stored form of proposals, shelved entries and conflicts: versioned JSON."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.model.inbox import FileEdit, Proposal

VERSION = 1


@dataclass(frozen=True)
class Shelved:
    """Rejected or archived text, with the change that took it out of the store."""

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
    edits: tuple[FileEdit, ...] = ()
    proposal: str = ""  # The stored proposal, if it never was in the store.


@dataclass(frozen=True)
class Clash:
    """Two texts of one file: `before` is the agent's and `after` is ours."""

    edits: tuple[FileEdit, ...]
    at: str
    base: str | None = None  # The text from which both began, where it is known.

    @property
    def sides(self) -> FileEdit:
        return self.edits[0]


def as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def as_bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")


def dump(record: Proposal | Shelved | Clash) -> bytes:
    return json.dumps({"version": VERSION, **asdict(record)}, default=as_text).encode()


def load_proposal(data: bytes) -> Proposal:
    return Proposal(**_fields(data))


def load_shelved(data: bytes) -> Shelved:
    return Shelved(**_fields(data))


def load_clash(data: bytes) -> Clash:
    return Clash(**_fields(data))


def _fields(data: bytes) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(data)
    if fields.pop("version") > VERSION:
        raise MemdeskError("This store has records from a newer Memdesk.", "Upgrade Memdesk.")
    fields["edits"] = tuple(
        FileEdit(edit["file"], as_bytes(edit["before"]), as_bytes(edit["after"]))
        for edit in fields["edits"]
    )
    return fields
