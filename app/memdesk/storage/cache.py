"""Files that only save time. Any of them may be missing, damaged or deleted at any moment."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from memdesk.storage import disk
from memdesk.text.lines import digest
from memdesk.version import __version__

VERSION = 1
MAX_FILES, MAX_BYTES = 400, 200 * disk.MIB  # Of all stores together.
_ROWS_A_PIECE = 250


class Cache:
    """One store's values, by key. Its folder lies beside those of the other stores.

    Values are kept as JSON, so a tuple comes back as a list. With no folder, nothing is kept.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def read(self, key: str) -> Any | None:
        if self.folder:
            with suppress(OSError):
                header, _, data = (self.folder / _name(key)).read_bytes().partition(b"\n")
                if header == _header(data):
                    return json.loads(data)
        return None

    def write(self, key: str, value: object) -> None:
        if not self.folder:
            return
        data = _json(value).encode()
        staged = self.folder / f"new-{os.urandom(8).hex()}.cache"
        with suppress(OSError):
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            with disk.create(staged, 0o600) as file:
                file.write(_header(data) + b"\n" + data)
            staged.replace(self.folder / _name(key))
            _remove_oldest(self.folder.parent)
        _remove(staged)

    def clear(self) -> None:
        for file in list(self.folder.glob("*.cache")) if self.folder else ():
            _remove(file)


def _json(value: object) -> str:
    """A large table goes in pieces, since no other thread can run during one call of `dumps`."""
    if not isinstance(value, dict) or len(value) <= _ROWS_A_PIECE:
        return json.dumps(value, separators=(",", ":"))
    rows = list(value.items())
    pieces = (dict(rows[at : at + _ROWS_A_PIECE]) for at in range(0, len(rows), _ROWS_A_PIECE))
    return "{" + ",".join(_json(piece)[1:-1] for piece in pieces) + "}"


def _name(key: str) -> str:
    return f"{digest(key, length=32)}.cache"


def _header(data: bytes) -> bytes:
    """With a checksum, since damage that is still JSON could give a wrong answer."""
    versions = {"version": VERSION, "memdesk": __version__, "code": _installed_code()}
    return json.dumps({**versions, "checksum": crc32(data)}).encode()


@cache
def _installed_code() -> str:
    """Differs after an edit or a reinstall, and after a change of Python or of a library."""
    paths = [sys.executable, *(each for each in sys.path if each.endswith("-packages"))]
    for folder, folders, files in os.walk(Path(__file__).parents[1]):
        folders[:] = [name for name in folders if name != "__pycache__"]
        paths += [f"{folder}/{name}" for name in files]
    marks = []
    for path in paths:
        with suppress(OSError):
            marks.append(disk.signature(os.stat(path)))
    return digest(repr(sorted(marks)))


def _remove_oldest(all_stores: Path) -> None:
    files = [(file.stat(), file) for file in all_stores.glob("*/*.cache")]
    files.sort(key=lambda each: each[0].st_mtime_ns, reverse=True)
    size = 0
    for count, (status, file) in enumerate(files, 1):
        size += status.st_size
        if count > MAX_FILES or size > MAX_BYTES:
            _remove(file)


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
        file.parent.rmdir()  # Only if that was its last file.
