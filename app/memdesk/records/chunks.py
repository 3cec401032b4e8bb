"""Keeps every version of every text in a table that grows with the changes, not with the files.

A text is cut into runs of lines at places that its content decides, so two versions share all
runs but the changed ones. The list of a text's runs is stored in the same way, and is shared too.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from hashlib import blake2b
from zlib import crc32

from memdesk.errors import MemdeskError

_FEWEST_LINES, _MOST_LINES = 3, 32
_CUT_ONE_IN = 4


def create_table(db: sqlite3.Connection, table: str = "chunks") -> None:
    db.execute(
        f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,"
        " data BLOB, parts INTEGER)"
    )


class Chunks:
    """A row holds either a text's `data`, or in `parts` the id of the list of its pieces."""

    def __init__(self, db: sqlite3.Connection, table: str = "chunks") -> None:
        self._db, self._table = db, table
        self._pieces: dict[int, bytes] = {}

    def put(self, data: bytes | None) -> int | None:
        if data is None:
            return None
        digest = _digest(data)
        query = f"SELECT id FROM {self._table} WHERE digest = ?"
        if known := self._db.execute(query, (digest,)).fetchone():
            return int(known[0])
        row: tuple[bytes | None, int | None] = (data, None)
        if len(pieces := list(_cut(data))) > 1:
            row = (None, self.put("".join(f"{self.put(piece)}\n" for piece in pieces).encode()))
        query = f"INSERT INTO {self._table} VALUES (NULL, ?, ?, ?)"
        return self._db.execute(query, (digest, *row)).lastrowid

    def get(self, chunk: int | None) -> bytes | None:
        return None if chunk is None else self._read(chunk)

    def _read(self, chunk: int) -> bytes:
        if chunk in self._pieces:
            return self._pieces[chunk]
        query = f"SELECT digest, data, parts FROM {self._table} WHERE id = ?"
        digest, data, parts = self._db.execute(query, (chunk,)).fetchone() or (b"", b"", None)
        if parts is not None:
            data = b"".join(self._read(int(piece)) for piece in self._read(parts).split())
        if _digest(data) != digest:
            raise MemdeskError(
                "This part of the history is damaged, so it is not used.", "Nothing was changed."
            )
        if parts is None:
            self._pieces[chunk] = data
        return bytes(data)


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=12).digest()


def _cut(data: bytes) -> Iterator[bytes]:
    run: list[bytes] = []
    for line in data.splitlines(keepends=True):
        run.append(line)
        if len(run) == _MOST_LINES or (len(run) >= _FEWEST_LINES and not crc32(line) % _CUT_ONE_IN):
            yield b"".join(run)
            run = []
    if run:
        yield b"".join(run)
