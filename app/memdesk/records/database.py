"""A store's own SQLite file: the journal, the history, and all text that waits outside it."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from memdesk.errors import HistoryLost
from memdesk.model.plans import CARRY, Area, Operation, Plan, Step
from memdesk.records.chunks import Chunks, create_table
from memdesk.records.database_file import DatabaseFile

_IDENTITY = "found"  # A random value, written when the store's text is first taken as reviewed.
_STEP = "area, key, before, after, old_mode, new_mode"


class Phase(StrEnum):
    STAGING = "staging"  # Nothing live has changed: recovery rolls back.
    SWAPPING = "swapping"  # Files are changing: recovery rolls forward.
    SETTLING = "settling"  # In effect; displaced files are still to be looked at.
    DONE = "done"


class Database:
    """Every method but `start` raises `HistoryLost` if the database is gone or damaged."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, DatabaseFile(folder)
        self._open = self.file.transaction
        self._values: dict[Area, dict[int, tuple[str, bytes]]] = {}
        self._epoch = b""
        self._operations: tuple[object, dict[int, Operation]] = (None, {})

    def exists(self) -> bool:
        try:
            return bool(self.identity())
        except HistoryLost:
            return False

    def identity(self) -> bytes:
        with self._open() as db:
            return self._identity(db)

    def _identity(self, db: sqlite3.Connection) -> bytes:
        query = "SELECT value FROM texts WHERE area = 'meta' AND key = ?"
        if row := db.execute(query, (_IDENTITY,)).fetchone():
            return bytes(row[0])
        raise self.file.lost("is empty")

    def start(self, reviewed: Mapping[str, bytes]) -> None:
        """Take exactly these texts as reviewed. Other records stay."""
        with self._open(write=True, create=True) as db:
            db.execute("DELETE FROM texts WHERE area = ?", (Area.REVIEWED,))
            _store(db, (Step(Area.REVIEWED, file, None, data) for file, data in reviewed.items()))
            _renew_identity(db)

    def restore_backup(self) -> None:
        self.file.restore_backup()
        with self._open(write=True) as db:
            # A commit that was under way then must not be made again now.
            db.execute("DELETE FROM operations WHERE phase IN ('staging', 'swapping')")
            db.execute("DELETE FROM steps WHERE operation NOT IN (SELECT id FROM operations)")
            _renew_identity(db)

    def texts(self, *areas: Area) -> dict[Area, dict[str, bytes]]:
        """One consistent view. A rewritten row gets a new id, so known ids need no reading."""
        with self._open() as db:
            epoch = self._identity(db)
            if epoch != self._epoch:
                self._values, self._epoch = {}, epoch
            for area in areas:
                known = self._values.get(area, {})
                query = "SELECT count(*), coalesce(max(id), 0) FROM texts WHERE area = ?"
                if db.execute(query, (area,)).fetchone() == (len(known), next(reversed(known), 0)):
                    continue
                ids = [row[0] for row in db.execute("SELECT id FROM texts WHERE area = ?", (area,))]
                fresh = db.execute(
                    "SELECT id, key, value FROM texts WHERE id > ? AND +area = ?",
                    (max(known, default=0), area),
                )
                known = known | {row_id: (key, value) for row_id, key, value in fresh}
                self._values[area] = {row_id: known[row_id] for row_id in sorted(ids)}
        return {area: dict(self._values.get(area, {}).values()) for area in areas}

    def get(self, area: Area, key: str) -> bytes | None:
        with self._open() as db:
            query = "SELECT value FROM texts WHERE area = ? AND key = ?"
            row = db.execute(query, (area, key)).fetchone()
        return bytes(row[0]) if row else None

    def put(self, area: Area, values: Mapping[str, bytes | None]) -> None:
        self.put_steps(Step(area, key, None, value) for key, value in values.items())

    def put_steps(self, steps: Iterable[Step]) -> None:
        with self._open(write=True) as db:
            _store(db, steps)

    def begin(self, plan: Plan, actor: str, token: str) -> int:
        """Journal the whole plan before anything is touched."""
        touched = [s.key for s in plan.steps if s.area in (Area.FILE, Area.REVIEWED)]
        at = datetime.now(UTC).isoformat(timespec="seconds")
        header = (Phase.STAGING, token, plan.op, plan.label, at, actor, plan.reason)
        lists = (json.dumps(list(dict.fromkeys(touched))), json.dumps(plan.entries))
        with self._open(write=True) as db:
            query = "INSERT INTO operations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            operation = db.execute(query, (*header, *lists, plan.undoes)).lastrowid or 0
            texts = Chunks(db)
            for area, key, before, after, *modes in plan.steps:
                row = (operation, area, key, texts.put(before), texts.put(after), *modes)
                db.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return operation

    def advance(self, operation: int, phase: Phase, steps: Iterable[Step] = ()) -> None:
        """Enter a phase and, in the same transaction, carry out the steps on our own records."""
        with self._open(write=True) as db:
            db.execute("UPDATE operations SET phase = ? WHERE id = ?", (phase, operation))
            _store(db, (step for step in steps if step.area.is_record))

    def abandon(self, operation: int) -> None:
        with self._open(write=True) as db:
            db.execute("DELETE FROM operations WHERE id = ?", (operation,))
            db.execute("DELETE FROM steps WHERE operation = ?", (operation,))

    def unfinished(self) -> list[tuple[int, Phase, str]]:
        with self._open() as db:
            rows = db.execute("SELECT id, phase, token FROM operations WHERE phase != 'done'")
            return [(operation, Phase(phase), token) for operation, phase, token in rows]

    def operations(self) -> tuple[Operation, ...]:
        """Newest first. One counts as undone unless its undo was itself undone."""
        with self._open() as db:
            # Only `scrub` rewrites an operation in effect, and it changes the schema's version.
            epoch = (self._identity(db), db.execute("PRAGMA schema_version").fetchone()[0])
            known = self._operations[1] if epoch == self._operations[0] else {}
            fresh = db.execute(
                "SELECT id, op, label, at, actor, reason, files, entries, undoes FROM operations"
                " WHERE phase IN ('settling', 'done') AND op != ? AND id > ? ORDER BY id",
                (CARRY, next(reversed(known), 0)),
            )
            known = known | {row[0]: _operation(row) for row in fresh}
            # An operation that is under way may come into effect behind a later one.
            query = "SELECT 1 FROM operations WHERE phase IN ('staging', 'swapping')"
            if not db.execute(query).fetchone():
                self._operations = (epoch, known)
        undone: set[int] = set()
        operations = []
        for operation in reversed(known.values()):
            if operation.id in undone:
                operation = operation._replace(undone=True)
            elif operation.undoes:
                undone.add(operation.undoes)
            operations.append(operation)
        return tuple(operations)

    def steps(self, operation: int) -> tuple[Step, ...]:
        return tuple(step for _, step in self._steps("operation = ? ORDER BY rowid", operation))

    def write_in(self, operation: int, file: str) -> Step:
        condition = "operation = ? AND area = ? AND key = ?"
        [(_, step)] = self._steps(condition, operation, Area.FILE, file)
        return step

    def steps_under(self, area: Area, key: str) -> list[Step]:
        """The steps whose key is `key`, a colon and a file, each with that file as its key."""
        found = self._steps(
            "area = ? AND key > ? AND key < ? ORDER BY rowid", area, f"{key}:", f"{key};"
        )
        return [step._replace(key=step.key.partition(":")[2]) for _, step in found]

    def writes_to(
        self, files: Iterable[str], limit: int, area: Area = Area.FILE
    ) -> dict[str, list[tuple[int, Step]]]:
        """The latest writes to each file, newest first."""
        condition = "area = ? AND key = ? ORDER BY rowid DESC LIMIT ?"
        return {file: list(self._steps(condition, area, file, limit)) for file in files}

    def _steps(self, condition: str, *values: object) -> Iterator[tuple[int, Step]]:
        with self._open() as db:
            texts = Chunks(db)
            rows = db.execute(f"SELECT operation, {_STEP} FROM steps WHERE {condition}", values)
            for operation, area, key, before, after, *modes in rows:
                yield operation, Step(Area(area), key, texts.get(before), texts.get(after), *modes)

    def everything(self) -> Iterator[tuple[Area, str, bytes]]:
        with self._open() as db:
            for area, key, value in db.execute("SELECT area, key, value FROM texts"):
                yield Area(area), key, value
            texts = Chunks(db)
            for area, key, chunk in _journalled(db):
                yield Area(area), key, texts.get(chunk) or b""

    def scrub(
        self, clean: Callable[[Area, str, bytes], bytes | None], clean_words: Callable[[str], str]
    ) -> None:
        """Pass every stored text through `clean`. No old page stays, here or in the backup."""
        with self._open(write=True) as db:
            rows = db.execute("SELECT area, key, value FROM texts").fetchall()
            cleaned = (Step(Area(a), key, old, clean(Area(a), key, old)) for a, key, old in rows)
            _store(db, (step for step in cleaned if step.after != step.before))
            create_table(db, "cleaned")
            old, new = Chunks(db), Chunks(db, "cleaned")
            moved = {
                (area, key, chunk): new.put(clean(Area(area), key, old.get(chunk) or b""))
                for area, key, chunk in _journalled(db)
            }
            db.create_function("moved", 3, lambda *step: moved.get(step))
            db.create_function("words", 1, clean_words)
            db.execute(
                "UPDATE steps SET before = moved(area, key, before),"
                " after = moved(area, key, after)"
            )
            db.execute("DROP TABLE chunks")
            db.execute("ALTER TABLE cleaned RENAME TO chunks")
            db.execute("UPDATE operations SET label = words(label), reason = words(reason)")
            db.commit()
            db.execute("VACUUM")
        self._values.clear()
        self._operations = (None, {})
        self.file.back_up(now=True)


def _operation(row: tuple[Any, ...]) -> Operation:
    number, op, label, at, actor, reason, files, entries, undoes = row
    lists = (tuple(json.loads(files)), tuple(json.loads(entries)))
    return Operation(number, op, label, datetime.fromisoformat(at), actor, reason, *lists, undoes)


def _journalled(db: sqlite3.Connection) -> list[tuple[str, str, int]]:
    return db.execute(
        "SELECT area, key, before FROM steps WHERE before IS NOT NULL UNION"
        " SELECT area, key, after FROM steps WHERE after IS NOT NULL"
    ).fetchall()


def _renew_identity(db: sqlite3.Connection) -> None:
    _store(db, [Step(Area.META, _IDENTITY, None, os.urandom(8))])


def _store(db: sqlite3.Connection, steps: Iterable[Step]) -> None:
    for step in steps:
        if step.after is None:
            db.execute("DELETE FROM texts WHERE area = ? AND key = ?", (step.area, step.key))
        else:
            db.execute(
                "REPLACE INTO texts VALUES (NULL, ?, ?, ?)", (step.area, step.key, step.after)
            )
