"""Watches the files that commits have swapped out.

Only a lease proves that no agent has such a file open. Without that proof it is kept, and each
later scan looks at it again.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from memdesk.model.plans import Area, Step
from memdesk.records import formats
from memdesk.records.database import Database
from memdesk.records.formats import Displaced
from memdesk.storage import disk
from memdesk.storage.disk import Reading
from memdesk.storage.folder import Folder
from memdesk.storage.git import worktrees
from memdesk.writer import late_writes

KEPT_SECONDS = 7 * 24 * 3600


class DisplacedFiles:
    def __init__(self, folder: Folder, database: Database) -> None:
        self._folder, self._database = folder, database

    def private_folders(self) -> list[Path]:
        """Where no agent reads, and `git clean` removes nothing."""
        root = self._folder.root
        checkouts = [folder for folder in (root, *root.parents) if (folder / ".git").exists()]
        in_git = (worktrees.list_folder(each).with_name("memdesk") for each in checkouts[:1])
        writable = (folder for folder in in_git if os.access(folder.parent, os.W_OK | os.X_OK))
        return [self._database.folder / "commit", *writable]

    def kept(self) -> dict[str, Displaced]:
        records = self._database.texts(Area.DISPLACED)[Area.DISPLACED]
        return {name: formats.load_displaced(data) for name, data in records.items()}

    def have_news(self) -> bool:
        return any(_has_news(path, known) for path, known in self._paths().items())

    def read_again(self) -> None:
        for path, known in self._paths().items():
            if _has_news(path, known):
                self._read(path, known, last_time=_is_finished(known))

    def remove_all(self) -> None:
        for path, known in self._paths().items():
            self._read(path, known, last_time=True)

    def _paths(self) -> dict[Path, Displaced]:
        kept = self.kept()
        private = self.private_folders() if kept else []
        found = {}
        for name, known in kept.items():
            paths = [folder / name for folder in private]
            paths.append(Path(os.path.realpath(self._folder.root / known.file)).with_name(name))
            found[next(filter(Path.exists, paths), paths[0])] = known
        return found

    def _read(self, path: Path, known: Displaced, *, last_time: bool) -> None:
        if reading := self._folder.disk.read_displaced(path, timeout=0.05):
            step = self._database.write_in(known.operation, known.file)
            self._database.put_steps(_records(path, known, step, reading))
        if not reading or reading.closed or (last_time and reading.whole):
            disk.remove(path)
            self._database.put(Area.DISPLACED, {path.name: None})


def first_records(path: Path, operation: int, step: Step, reading: Reading) -> list[Step]:
    return _records(path, Displaced(step.key, operation, time.time()), step, reading)


def _records(path: Path, known: Displaced, step: Step, reading: Reading) -> list[Step]:
    known, saved = late_writes.examine(known, step, reading)
    return [*saved, Step(Area.DISPLACED, path.name, None, formats.dump(known))]


def _is_finished(known: Displaced) -> bool:
    return known.closed or time.time() - known.since >= KEPT_SECONDS


def _has_news(path: Path, known: Displaced) -> bool:
    with suppress(FileNotFoundError):
        return _is_finished(known) or disk.content_mark(path.stat()) != known.signature
    return True
