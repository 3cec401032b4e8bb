"""A project's files as they are now, with the changes that led there, committed or not."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator
from functools import cached_property

from memdesk.storage import disk
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.history import UNCOMMITTED, FileChange
from memdesk.storage.git.repository import Repository
from memdesk.text.lines import digest

MOST_FILES = 100_000
LARGEST_FILE = 1 << 20  # Larger ones are data, and are not searched.
_NOT_CHECKED_OUT = 1


class WorkingTree:
    def __init__(self, repository: Repository, memory: Collection[str]) -> None:
        self.repository, self.memory = repository, memory
        listed = repository.working_files()
        if len(listed) > MOST_FILES:
            raise ProjectUnreadable(f"it has over {MOST_FILES:,} files")
        self.not_checked_out = {file for file, there in listed.items() if not there}
        self._status: dict[str, os.stat_result] = {}
        root = str(repository.root)
        for file in listed:
            if file not in memory:
                try:
                    self._status[file] = os.lstat(f"{root}/{file}")
                except (FileNotFoundError, NotADirectoryError):
                    continue
                except OSError as error:
                    raise ProjectUnreadable(f"{file} cannot be read ({error.strerror})") from None

    @cached_property
    def marks(self) -> dict[str, int]:
        """For each file, a number that differs after a write. 0 while file times cannot tell."""
        settled = disk.settled_before()
        return {
            file: hash((s.st_size, s.st_mtime_ns, s.st_ctime_ns))
            if max(s.st_mtime, s.st_ctime) < settled
            else 0
            for file, s in self._status.items()
        } | dict.fromkeys(self.not_checked_out - self._status.keys(), _NOT_CHECKED_OUT)

    @cached_property
    def version(self) -> str:
        """Differs whenever a file does. Empty just after a write."""
        state = repr((self.repository.head, self.repository.shallow_from, self.marks))
        return digest(state, length=24) if all(self.marks.values()) else ""

    @cached_property
    def files(self) -> frozenset[str]:
        """A file that this clone never received has not been deleted."""
        tracked = self.repository.tracked
        absent = tracked.keys() - self._status.keys() - set(self.memory)
        received = self.repository.sizes(tracked[file] for file in absent - self.not_checked_out)
        return frozenset({*self._status, *(f for f in absent if tracked[f] not in received)})

    def read(self, file: str) -> bytes | None:
        """None for a link, a large file, and one that is not on the disk."""
        status = self._status.get(file)
        if not status or not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
            return None
        try:
            with open(f"{self.repository.root}/{file}", "rb", buffering=0) as opened:
                return opened.read(LARGEST_FILE)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise ProjectUnreadable(f"{file} cannot be read ({error.strerror})") from None

    def is_edited(self, file: str, data: bytes | None) -> bool:
        """Whether what was read from the file is not what HEAD has, line endings aside."""
        if data is None:
            return False
        forms = (data, data.replace(b"\r\n", b"\n")) if b"\r\n" in data else (data,)
        return self.repository.tracked.get(file, "") not in map(self.repository.id_of, forms)

    def changes(self, file: str) -> Iterator[FileChange]:
        """Newest first. An uncommitted deletion counts, but not an uncommitted edit."""
        if file not in self.files and (blob := self.repository.tracked.get(file)):
            yield FileChange(UNCOMMITTED, file, blob, "")
        yield from self.repository.history.changes.get(file, ())
