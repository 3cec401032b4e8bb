"""The tables of a store's database, and the upgrade from each released version."""

from __future__ import annotations

import sqlite3

from memdesk.records import chunks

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


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def upgrade(db: sqlite3.Connection) -> None:
    """Bring an empty or older database to this version, in one transaction."""
    db.execute("BEGIN IMMEDIATE")
    version = version_of(db)  # Another process may have done it while we waited.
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
