"""Finds the records of a moved store. A store carries no mark, so it is known by its text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.model.plans import Area
from memdesk.model.store import Sources, Store
from memdesk.records.app_dirs import AppDirs
from memdesk.records.database import Database
from memdesk.storage.mutex import mutex

_PLACE, _FORMER_PLACE = "store", "former store"
_TELLING = 12  # Shorter lines, and headings, are the same in many stores.


def note_place(database: Database, store: Store) -> None:
    database.put(Area.META, {_PLACE: os.fsencode(store.key)})


def take_over(database: Database, records: Path) -> None:
    with mutex(records / "writer", timeout=10):
        database.file.take_over(Database(records).file)
    database.put(
        Area.META, {_FORMER_PLACE: database.get(Area.META, _PLACE) or b":its former place"}
    )


def former_place(database: Database) -> str:
    return os.fsdecode(database.get(Area.META, _FORMER_PLACE) or b"").partition(":")[2]


def take_over_named(records: Path, earlier: Path, former_root: Path) -> None:
    if earlier == records or not Database(earlier).exists():
        raise MemdeskError(f"Memdesk has no history of {former_root}.", "Name its former place.")
    database = Database(records)
    with mutex(records / "writer", timeout=10):
        database.file.set_aside()
        take_over(database, earlier)


def earlier_records(
    store: Store, folders: AppDirs, authorized: Iterable[Store], sources: Sources
) -> Path | None:
    """The records of the one vanished store that had reviewed most of this text."""
    present = _lines(sources.files)
    shares: dict[Path, float] = {}
    for database in _of_vanished_stores(store.kind, folders, authorized) if present else ():
        reviewed = _lines(database.texts(Area.REVIEWED)[Area.REVIEWED])
        shares[database.folder] = len(reviewed & present) / max(len(reviewed), 1)
    best = [folder for folder, share in shares.items() if 0.5 < share == max(shares.values())]
    return best[0] if len(best) == 1 else None


def _of_vanished_stores(
    kind: str, folders: AppDirs, authorized: Iterable[Store]
) -> Iterator[Database]:
    keys = {folders.records_of(store): store.key for store in authorized}
    for path in (folders.state / "stores").glob("*/ledger.sqlite"):
        database = Database(path.parent)
        with suppress(MemdeskError):  # That store says so when it is opened.
            key = keys.get(path.parent) or os.fsdecode(database.get(Area.META, _PLACE) or b"")
            its_kind, _, root = key.partition(":")
            if its_kind == kind and _is_vacant(Path(root)) and database.exists():
                yield database


def _is_vacant(root: Path) -> bool:
    """A host makes its memory folder again, empty, at the next session."""
    try:
        return not os.listdir(root)
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def _lines(files: Mapping[str, bytes]) -> set[tuple[str, bytes]]:
    lines = ((file, line.strip()) for file, data in files.items() for line in data.splitlines())
    return {(f, line) for f, line in lines if len(line) >= _TELLING and line[:1] not in b"#<"}
