"""A project's files as they are now, with the changes that led there, committed or not."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from memdesk.model.commits import UNCOMMITTED
from memdesk.storage import disk
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.history import FileChange
from memdesk.storage.git.repository import Repository
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

MOST_FILES, _MOST_NEW_FILES = 100_000, 2000
_MOST_KEPT_BYTES = 32 * disk.MIB
ON_DISK = "disk:"  # With a file's name, it stands for the id of content that is not committed.


class WorkingTree:
    def __init__(self, repository: Repository) -> None:
        self.repository, self._root = repository, f"{repository.root}/"
        listed = repository.working_files()
        if len(listed) > MOST_FILES:
            raise ProjectUnreadable(f"it has over {MOST_FILES:,} files")
        self.not_checked_out = {file for file, there in listed.items() if not there}
        self._settled_before = disk.settled_before()
        self._status: dict[str, os.stat_result] = {}
        self._edits: dict[str, bool] = {}
        self._blobs: dict[str, bytes | None] = {"": b""}
        self._room = _MOST_KEPT_BYTES
        self.locked: dict[str, str] = {}  # Files that could not be read, each with the cause.
        for file in listed:
            try:
                self._status[file] = os.lstat(self._path(file))
            except OSError as error:
                self._note(file, error)

    def _path(self, file: str) -> str:
        return disk.native(self._root + file)

    def _note(self, file: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.locked[file] = f"{file} cannot be read ({error.strerror})"

    def state(self, apart_from: Collection[str]) -> str:
        """Differs whenever a file does. Empty just after a write, when file times cannot tell."""
        names = [file for file in self._status if file not in apart_from]
        marks = [
            (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(self._status.get, names) if s
        ]
        if marks and max(max(mark[1:]) for mark in marks) >= self._settled_before * 1e9:
            return ""
        head, sparse = self.repository.head + self.repository.shallow_from, self.not_checked_out
        return digest(head, "\0".join([*names, *sorted(sparse)]), repr(marks), length=24)

    @cached_property
    def files(self) -> frozenset[str]:
        """A file that this clone never received has not been deleted."""
        tracked = self.repository.tracked
        absent = tracked.keys() - self._status.keys()
        received = self.repository.sizes(tracked[file] for file in absent - self.not_checked_out)
        unreceived = (file for file in absent if tracked[file] not in received)
        return frozenset({*self._status, *self.locked, *unreceived})

    def searched(self) -> Collection[str]:
        """The files, present or past, in which names and values are looked for."""
        return {*self.files, *self.repository.tracked, *self.repository.history.changes}

    def is_on_disk(self, file: str) -> bool:
        """Even if git ignores it."""
        return os.path.lexists(self._path(file))

    def modified(self, file: str) -> float:
        status = self._status.get(file)
        return status.st_mtime if status else 0

    def read(self, file: str, most_bytes: int = disk.MAX_FILE_BYTES) -> bytes | None:
        """None for a link, a large or locked file, and one that is not on the disk."""
        status = self._status.get(file)
        if status and stat.S_ISREG(status.st_mode) and status.st_size <= most_bytes:
            try:
                return disk.read_known(self._root + file, status.st_size)
            except OSError as error:
                self._note(file, error)
        return None

    def content_digest(self, file: str) -> str:
        """Names a file's content, the same under any line endings; empty if it is gone."""
        path, root = Path(self._path(file)), self.repository.root
        try:
            inside = disk.real_path(root / file).is_relative_to(root)
            if file in self._status and inside and path.is_file():
                if path.stat().st_size > disk.MAX_FILE_BYTES:
                    return digest(self.repository.id_of_file(path))
                return digest(path.read_bytes().replace(b"\r\n", b"\n"))
        except OSError as error:
            self._note(file, error)
        if file in self.locked:
            raise ProjectUnreadable(self.locked[file])
        return ""

    def is_edited(self, file: str, data: bytes | None = None) -> bool:
        """Whether the file is not what HEAD has, line endings aside. Pass `data` if it is read."""
        if file not in self._edits:
            if (data := self.read(file) if data is None else data) is None:
                return False
            committed, id_of = self.repository.tracked.get(file, ""), self.repository.id_of
            differs = committed != id_of(data)
            self._edits[file] = differs and committed != id_of(data.replace(b"\r\n", b"\n"))
        return self._edits[file]

    def changes(self, file: str) -> list[FileChange]:
        """The newest first."""
        blob = self.repository.tracked.get(file, "")
        committed = self.repository.history.changes.get(file, ())
        if file not in self.files and blob:
            moved = self._new_files.get(blob, "")
            return [FileChange(UNCOMMITTED, file, blob, "", moved, 100 * bool(moved)), *committed]
        if self.is_edited(file):
            return [FileChange(UNCOMMITTED, file, blob, ON_DISK + file), *committed]
        return list(committed)

    @cached_property
    def _new_files(self) -> dict[str, str]:
        """By the id of their content, which shows a move that is not committed yet."""
        new = sorted(self._status.keys() - self.repository.tracked.keys())[:_MOST_NEW_FILES]
        return {self.repository.id_of(data): file for file in new if (data := self.read(file))}

    def keep(self, blob: str, data: bytes) -> None:
        """While there is room, so that git need not be asked for it again."""
        if len(data) <= self._room:
            self._blobs[blob], self._room = data, self._room - len(data)

    def fetch(self, blobs: Iterable[str]) -> None:
        """Reads, in one call of git, versions for which `text` is about to be asked."""
        new = {blob for blob in blobs if blob not in self._blobs and not blob.startswith(ON_DISK)}
        if new:
            self._blobs |= dict.fromkeys(new) | dict(self.repository.contents(new))

    def text(self, blob: str) -> str | None:
        """None if it is too large, or not in this clone."""
        self.fetch([blob])
        on_disk = blob.startswith(ON_DISK)
        data = self.read(blob.removeprefix(ON_DISK)) if on_disk else self._blobs[blob]
        return None if data is None else text_of(data)
