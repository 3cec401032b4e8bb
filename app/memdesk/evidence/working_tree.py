"""A project's files as they are now, with the changes that led there, committed or not."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator
from functools import cached_property

from memdesk.storage import disk
from memdesk.storage.git import UNCOMMITTED, FileChange, ProjectUnreadable, Repository
from memdesk.text.lines import digest

MOST_FILES = 100_000
LARGEST_FILE = 1 << 20  # Larger ones are data, and are not searched.


class WorkingTree:
    def __init__(self, repository: Repository, memory: Collection[str]) -> None:
        self.repository, self.memory = repository, memory
        listed = repository.working_files()
        if len(listed) > MOST_FILES:
            raise ProjectUnreadable(f"it has over {MOST_FILES:,} files")
        self.not_checked_out = {file for file, there in listed.items() if not there}
        self._status: dict[str, os.stat_result] = {}
        for file in listed:
            if file not in memory:
                try:
                    self._status[file] = os.lstat(f"{repository.root}/{file}")
                except (FileNotFoundError, NotADirectoryError):
                    continue
                except OSError as error:
                    raise ProjectUnreadable(f"{file} cannot be read ({error.strerror})") from None

    @cached_property
    def version(self) -> str:
        """Differs whenever a file does. Empty just after a write, when file times cannot tell."""
        statuses = self._status.values()
        if statuses and disk.just_changed(max(statuses, key=lambda each: each.st_mtime)):
            return ""
        marks = [
            (file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in self._status.items()
        ]
        return digest(self.repository.head, str(self.repository.shallow), repr(marks), length=24)

    def mark_of(self, file: str) -> str:
        """Like `version`, for one file."""
        status = self._status.get(file)
        if not status or disk.just_changed(status):
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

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

    def changes(self, file: str) -> Iterator[FileChange]:
        """Newest first. An uncommitted deletion counts, but not an uncommitted edit."""
        if file not in self.files and (blob := self.repository.tracked.get(file)):
            yield FileChange(UNCOMMITTED, file, blob, "")
        yield from self.repository.history.changes.get(file, ())
