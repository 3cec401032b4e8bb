"""Opens a store's SQLite file, keeps a backup of it, and sets it aside when it is damaged."""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from memdesk.errors import HistoryLost, MemdeskError, Refused
from memdesk.records import chunks
from memdesk.records.app_dirs import DATABASE

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# Copying a large file after every decision would slow each one down.
_ALWAYS_COPIED_BYTES = 2 * 1024 * 1024
_COPY_EVERY_SECONDS = 300
VERSION = 2
_SINCE_VERSION_1 = (
    """CREATE TABLE texts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, area TEXT NOT NULL, key TEXT NOT NULL,
    value BLOB NOT NULL, UNIQUE (area, key))""",
    """CREATE TABLE operations (
    id INTEGER PRIMARY KEY, phase TEXT NOT NULL, token TEXT NOT NULL, op TEXT NOT NULL,
    label TEXT NOT NULL, at TEXT NOT NULL, actor TEXT NOT NULL, reason TEXT NOT NULL,
    files TEXT NOT NULL, entries TEXT NOT NULL, undoes INTEGER)""",
)
_STEPS = (
    """CREATE TABLE steps (
    operation INTEGER NOT NULL, area TEXT NOT NULL, key TEXT NOT NULL,
    before INTEGER, after INTEGER, old_mode INTEGER, new_mode INTEGER)""",
    "CREATE INDEX steps_by_operation ON steps (operation)",
    "CREATE INDEX steps_by_key ON steps (area, key)",
)


class DatabaseFile:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / DATABASE
        self.backup = folder.with_suffix(".backup")  # Outside the folder, which may go as a whole.

    @contextmanager
    def transaction(
        self, *, write: bool = False, create: bool = False
    ) -> Iterator[sqlite3.Connection]:
        with self._explained():
            if create:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.path.touch(0o600)
            elif not self.path.exists():
                raise self.lost("is damaged" if self.damaged_copies() else "was deleted")
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as db:
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA fullfsync = ON")  # Only macOS needs telling.
                version = _version_of(db)
                if version > VERSION:
                    raise MemdeskError(f"{self.path} is from a newer Memdesk.", "Upgrade Memdesk.")
                if not version and not create:
                    raise self.lost("is empty")
                if version < VERSION:
                    _upgrade(db)
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.commit()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                self.set_aside()
                raise self.lost("is damaged") from error
            raise self._unusable(error) from error

    def _unusable(self, error: Exception) -> Refused:
        return Refused(
            f"Memdesk's records in {self.folder} cannot be used: {error}.",
            "Free some space or make the folder writable, then try again.",
        )

    def lost(self, cause: str) -> HistoryLost:
        day = self.backup_time()
        restore = f"--from-backup to restore the backup of {day:%Y-%m-%d %H:%M}, " if day else ""
        return HistoryLost(
            f"The review history of this store is lost: {self.path} {cause}. The store itself is "
            "untouched, but what agents have changed in it is unknown.",
            f"Run `memdesk recover` with {restore}--review-all to review everything, "
            "or --accept to treat it all as reviewed.",
        )

    def set_aside(self) -> None:
        """Keep whatever is there under another name, for a person who wants to salvage it."""
        aside = self.path.with_name(f"ledger.damaged-{time.time_ns()}.sqlite")
        try:
            for suffix in ("-journal", ""):
                with suppress(FileNotFoundError):
                    if (part := Path(f"{self.path}{suffix}")).stat().st_size:
                        part.rename(f"{aside}{suffix}")
        except OSError as error:
            raise self._unusable(error) from error

    def damaged_copies(self) -> list[Path]:
        return sorted(self.folder.glob("ledger.damaged-*.sqlite"))

    def backup_time(self) -> datetime | None:
        with suppress(OSError):
            return datetime.fromtimestamp(self.backup.stat().st_mtime)
        return None

    def back_up(self, *, now: bool = False) -> None:
        """A copy replaces the last backup only once it is known to be sound."""
        last = self.backup_time()
        recent = last and 0 <= time.time() - last.timestamp() < _COPY_EVERY_SECONDS
        with self.transaction() as db:
            if not now and recent and self.path.stat().st_size > _ALWAYS_COPIED_BYTES:
                return
            staged = self.folder / "backup.new"
            staged.unlink(missing_ok=True)
            staged.touch(0o600)
            with closing(sqlite3.connect(staged)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                db.backup(copy)
                sound = copy.execute("PRAGMA quick_check").fetchone() == ("ok",)
            if not sound:
                staged.unlink()
                raise Refused(f"{self.path} is damaged, so its last backup is kept.")
            os.replace(staged, self.backup)

    def keep_backup_aside(self) -> None:
        """A new history must not overwrite the only copy of the old one."""
        with self._explained():
            if self.backup.exists():
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.backup.rename(self.folder / f"ledger.damaged-{time.time_ns()}.sqlite")

    def restore_backup(self) -> None:
        if not self.backup.exists():
            raise Refused("There is no backup.", "Use --review-all or --accept.")
        self.set_aside()
        with self._explained():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            staged = self.folder / "backup.new"
            staged.touch(0o600)
            staged.write_bytes(self.backup.read_bytes())
            os.replace(staged, self.path)

    def take_over(self, other: DatabaseFile) -> None:
        """Move another store's records here. This store must have none."""
        with self._explained():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path in sorted(other.folder.iterdir(), reverse=True):  # The database goes last.
                if path.name in ("ages", "cache"):  # Merely looking at a store makes these.
                    shutil.rmtree(self.folder / path.name, ignore_errors=True)
                if path.name != "writer":
                    path.replace(self.folder / path.name)
            if other.backup.exists():
                other.backup.replace(self.backup)


def _version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(db: sqlite3.Connection) -> None:
    """Bring an empty or older database to this version, in one transaction."""
    db.execute("BEGIN IMMEDIATE")
    version = _version_of(db)  # Another process may have done it while we waited.
    if version == 0:
        _run(db, *_SINCE_VERSION_1, *_STEPS)
        chunks.create_table(db)
    elif version == 1:
        _share_text_between_steps(db)
    db.execute(f"PRAGMA user_version = {VERSION}")
    db.commit()
    if version == 1:
        db.execute("VACUUM")


def _share_text_between_steps(db: sqlite3.Connection) -> None:
    """Version 1 held the whole text of a file before and after each step."""
    _run(db, "DROP INDEX steps_by_operation", "DROP INDEX steps_by_key")
    _run(db, "ALTER TABLE steps RENAME TO whole_steps", *_STEPS)
    chunks.create_table(db)
    texts = chunks.Chunks(db)
    for *step, before, after in db.execute("SELECT * FROM whole_steps ORDER BY rowid"):
        row = (*step, texts.put(before), texts.put(after))
        db.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, NULL, NULL)", row)
    db.execute("DROP TABLE whole_steps")


def _run(db: sqlite3.Connection, *statements: str) -> None:
    for statement in statements:
        db.execute(statement)
