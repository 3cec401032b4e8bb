"""A store's own SQLite file: the journal, the history, and all text that waits outside it."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from memdesk.errors import MemdeskError, Refused
from memdesk.model.plans import Area, Operation, Plan, Step

VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, area TEXT NOT NULL, key TEXT NOT NULL,
    value BLOB NOT NULL, UNIQUE (area, key));
CREATE TABLE IF NOT EXISTS operations (
    id INTEGER PRIMARY KEY, phase TEXT NOT NULL, token TEXT NOT NULL, op TEXT NOT NULL,
    label TEXT NOT NULL, at TEXT NOT NULL, actor TEXT NOT NULL, reason TEXT NOT NULL,
    files TEXT NOT NULL, entries TEXT NOT NULL, undoes INTEGER);
CREATE TABLE IF NOT EXISTS steps (
    operation INTEGER NOT NULL, area TEXT NOT NULL, key TEXT NOT NULL, before BLOB, after BLOB);
CREATE INDEX IF NOT EXISTS steps_by_operation ON steps (operation);
CREATE INDEX IF NOT EXISTS steps_by_key ON steps (area, key);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_IN_STORE = (Area.FILE, Area.LOG)


class Phase(StrEnum):
    STAGING = "staging"  # Nothing live has changed: recovery rolls back.
    SWAPPING = "swapping"  # Files are changing: recovery rolls forward.
    SETTLING = "settling"  # In effect; displaced files are still to be looked at.
    DONE = "done"


class Damaged(Refused):
    """The file was unreadable and has been set aside. The next call starts a new one."""


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "ledger.sqlite"
        self._values: dict[Area, dict[int, tuple[str, bytes]]] = {}
        self._epoch = b""

    @contextmanager
    def _open(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(0o600)
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as db:
                db.execute("PRAGMA secure_delete = ON")
                self._check_version(db)
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.commit()
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise self._set_aside() from error
            raise Refused(
                f"Memdesk's records in {self.folder} cannot be used: {error}.",
                "Free some space or make the folder writable, then try again.",
            ) from error

    def _check_version(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            db.executescript(_SCHEMA)
        elif version > VERSION:
            raise MemdeskError(f"{self.path} is from a newer Memdesk.", "Upgrade Memdesk.")

    def _set_aside(self) -> Damaged:
        aside = self.path.with_name(f"ledger.damaged-{time.time_ns()}.sqlite")
        for suffix in ("-journal", ""):
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
        self._values.clear()
        return Damaged(
            f"Memdesk's records for this store were damaged, and are kept as {aside}.",
            "The store is untouched. History starts again, and what it holds counts as found.",
        )

    def damaged_copies(self) -> list[Path]:
        return sorted(self.folder.glob("ledger.damaged-*.sqlite"))

    def texts(self, *areas: Area) -> dict[Area, dict[str, bytes]]:
        """One consistent view. A rewritten row gets a new id, so known ids need no reading."""
        with self._open() as db:
            found = db.execute("SELECT value FROM texts WHERE area = 'meta' AND key = 'found'")
            epoch = (found.fetchone() or (b"",))[0]
            if epoch != self._epoch:
                self._values, self._epoch = {}, epoch
            for area in areas:
                known = self._values.get(area, {})
                ids = [row[0] for row in db.execute("SELECT id FROM texts WHERE area = ?", (area,))]
                fresh = db.execute(
                    "SELECT id, key, value FROM texts WHERE id > ? AND +area = ?",
                    (max(known, default=0), area),
                )
                known = known | {row_id: (key, value) for row_id, key, value in fresh}
                self._values[area] = {row_id: known[row_id] for row_id in sorted(ids)}
        return {area: dict(self._values[area].values()) for area in areas}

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
            rows = ((operation, s.area, s.key, s.before, s.after) for s in plan.steps)
            db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?)", rows)
        return operation

    def advance(self, operation: int, phase: Phase, steps: Iterable[Step] = ()) -> None:
        """Enter a phase and, in the same transaction, carry out the steps on our own records."""
        with self._open(write=True) as db:
            db.execute("UPDATE operations SET phase = ? WHERE id = ?", (phase, operation))
            _store(db, (step for step in steps if step.area not in _IN_STORE))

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
            rows = db.execute(
                "SELECT id, op, label, at, actor, reason, files, entries, undoes FROM operations"
                " WHERE phase IN ('settling', 'done') ORDER BY id DESC"
            ).fetchall()
        undone: set[int] = set()
        operations = []
        for number, op, label, at, actor, reason, files, entries, undoes in rows:
            if undoes and number not in undone:
                undone.add(undoes)
            lists = (tuple(json.loads(files)), tuple(json.loads(entries)))
            header = (number, op, label, datetime.fromisoformat(at), actor, reason)
            operations.append(Operation(*header, *lists, undoes, number in undone))
        return tuple(operations)

    def steps(self, operation: int) -> tuple[Step, ...]:
        with self._open() as db:
            query = "SELECT area, key, before, after FROM steps WHERE operation = ? ORDER BY rowid"
            rows = db.execute(query, (operation,)).fetchall()
        return tuple(Step(Area(area), *rest) for area, *rest in rows)

    def writes_to(self, files: Iterable[str], limit: int) -> dict[str, list[tuple[int, Step]]]:
        """The latest writes to each file, newest first."""
        query = (
            "SELECT operation, before, after FROM steps WHERE area = 'file' AND key = ?"
            " ORDER BY rowid DESC LIMIT ?"
        )
        with self._open() as db:
            return {
                file: [(n, Step(Area.FILE, file, *t)) for n, *t in db.execute(query, (file, limit))]
                for file in files
            }

    def everything(self) -> Iterator[tuple[Area, str, bytes]]:
        with self._open() as db:
            rows = db.execute(
                "SELECT area, key, value FROM texts UNION ALL"
                " SELECT area, key, before FROM steps WHERE before IS NOT NULL UNION ALL"
                " SELECT area, key, after FROM steps WHERE after IS NOT NULL"
            )
            yield from ((Area(area), key, value) for area, key, value in rows)

    def scrub(
        self, clean: Callable[[Area, str, bytes], bytes | None], clean_words: Callable[[str], str]
    ) -> None:
        """Pass every stored text through `clean`, and leave no old page in the file."""

        def cleaned(area: str, key: str, value: bytes | None) -> bytes | None:
            return None if value is None else clean(Area(area), key, value)

        with self._open(write=True) as db:
            db.create_function("clean", 3, cleaned)
            db.create_function("words", 1, clean_words)
            rows = db.execute(
                "SELECT area, key, clean(area, key, value) AS new FROM texts WHERE new IS NOT value"
            ).fetchall()
            _store(db, (Step(Area(area), key, None, value) for area, key, value in rows))
            db.execute(
                "UPDATE steps SET before = clean(area, key, before),"
                " after = clean(area, key, after)"
            )
            db.execute("UPDATE operations SET label = words(label), reason = words(reason)")
            db.commit()
            db.execute("VACUUM")
        self._values.clear()


def _store(db: sqlite3.Connection, steps: Iterable[Step]) -> None:
    for step in steps:
        if step.after is None:
            db.execute("DELETE FROM texts WHERE area = ? AND key = ?", (step.area, step.key))
        else:
            db.execute(
                "REPLACE INTO texts VALUES (NULL, ?, ?, ?)", (step.area, step.key, step.after)
            )
