"""A mutex between this user's Memdesk processes, which the system frees if its holder dies."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memdesk.errors import Locked, Refused


@contextmanager
def mutex(path: Path, timeout: float) -> Iterator[None]:
    """SQLite's lock on an empty file works on every platform, and between threads too."""
    deadline = time.monotonic() + timeout
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists() or path.stat().st_size:
            # Closing any descriptor drops a process's locks, so an empty file is left unopened.
            path.touch(0o600)
            path.write_bytes(b"")
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise Refused(f"Cannot use {path.parent}: {error}.", "Make it writable.") from None
    with closing(connection):
        while True:
            try:
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError:
                if time.monotonic() >= deadline:
                    raise Locked("Another Memdesk is still writing here.", "Try again.") from None
                time.sleep(0.002)
        yield
