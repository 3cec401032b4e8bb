"""A project at one commit: its files, their contents and its history."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cached_property
from hashlib import file_digest, sha1, sha256
from itertools import accumulate, groupby
from pathlib import Path
from typing import Protocol

from memdesk.storage import disk
from memdesk.storage.git import ProjectUnreadable, git, names_in, repository_around
from memdesk.storage.git.history import FORMAT, MAX_COMMITS, History, Log
from memdesk.text.lines import digest

_COMMITS_WORTH_KEEPING = 50  # Asking git for fewer is quicker than saving the whole log again.
_BATCH_BYTES = 24 << 20


class LogCache(Protocol):
    """Keeps a project's log between runs, so that git is asked only for newer commits."""

    def log(self) -> Log: ...

    def keep_log(self, log: Log) -> None: ...


class Repository:
    """A project at one commit. Each answer is fetched when first needed, and only once."""

    def __init__(
        self, root: Path, head: str, shallow_from: str, cache: LogCache | None = None
    ) -> None:
        """`shallow_from` is the oldest commit of a shallow clone, and empty for a full one."""
        self.root, self.head, self.shallow_from, self._cache = root, head, shallow_from, cache
        self._digests: dict[str, tuple[tuple[int, ...] | None, str]] = {}

    @classmethod
    def open(
        cls, project: Path | None, known: Repository | None, cache: LogCache | None = None
    ) -> Repository | str:
        """The repository, reusing `known` if HEAD has not moved; or why there is none."""
        root = repository_around(project) if project else None
        if root is None:
            return "no git repository is tied to this store"
        question = ("rev-parse", "--is-shallow-repository", "--verify", "--quiet", "HEAD")
        shallow, _, head = git(root, *question, fine=(0, 1)).decode().strip().partition("\n")
        if not head:
            git(root, "for-each-ref", "--count=1")
            git(root, "symbolic-ref", "HEAD")  # Either fails if HEAD is damaged and not just new.
            return "the project has no commit yet"
        oldest = ("rev-list", "--first-parent", "--max-parents=0", head, "--")
        shallow_from = git(root, *oldest).decode().strip() if shallow == "true" else ""
        if known and (known.root, known.head, known.shallow_from) == (root, head, shallow_from):
            return known
        return cls(root, head, shallow_from, cache)

    @cached_property
    def _tree(self) -> list[str]:
        """Each row is a mode, a type, an id and a name."""
        return names_in(git(self.root, "ls-tree", "-rz", self.head))

    @cached_property
    def tracked(self) -> dict[str, str]:
        """Each file of HEAD with the id of its content."""
        start = len("100644 blob ")
        end = start + len(self.head)
        return {row[end + 1 :]: row[start:end] for row in self._tree if row.startswith("100")}

    @cached_property
    def submodules(self) -> tuple[str, ...]:
        return tuple(row.partition("\t")[2] + "/" for row in self._tree if row[:3] == "160")

    def _log_after(self, earlier: Log, renames: str = "-M") -> Log | None:
        if earlier.head == self.head:
            return earlier
        output = git(
            self.root,
            *("log", "-z", "--raw", "--no-abbrev", renames, "--no-ext-diff", "--root"),
            *("-m", "--first-parent", "--no-relative", "--no-color"),
            *(f"--max-count={MAX_COMMITS - len(earlier.commits)}", f"--format={FORMAT}"),
            *("--encoding=UTF-8", f"{earlier.head}..{self.head}".lstrip("."), "--"),
        )
        return earlier.continued(output)

    def _log(self) -> Log:
        """Where history is cut off, its oldest commit can change, so that log is not kept."""
        cache, log = None if self.shallow_from else self._cache, None
        if (earlier := cache.log() if cache else Log()).commits:
            with suppress(ProjectUnreadable):  # That commit may be gone.
                log = self._log_after(earlier)
        if log and len(log.commits) < len(earlier.commits) + _COMMITS_WORTH_KEEPING:
            return log
        try:
            log = log or self._log_after(Log()) or Log()
        except ProjectUnreadable:  # A partial clone lacks old contents, and this needs none.
            return self._log_after(Log(), "-M100%") or Log()
        if cache and len(log.commits) < MAX_COMMITS:
            cache.keep_log(log)
        return log

    @cached_property
    def history(self) -> History:
        return History(self._log(), shallow=bool(self.shallow_from))

    def working_files(self) -> dict[str, bool]:
        """Tracked and new files, each with whether it is checked out. Ignored ones are left out."""
        listing = git(self.root, "ls-files", "-z", "-t", "-co", "--exclude-standard")
        return {row[2:]: row[0] != "S" for row in names_in(listing)}

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Leaves out those that this clone lacks."""
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        rows = (
            git(self.root, "cat-file", "--batch-check", "--buffer", stdin=asked) if asked else b""
        )
        found = (row.split() for row in rows.decode().splitlines())
        return {row[0]: int(row[2]) for row in found if row[1] == "blob"}

    def contents(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
        """Fetched a batch at a time, which bounds the memory that is used."""
        batches = zip(sizes, accumulate(sizes.values()), strict=True)
        for _, batch in groupby(batches, lambda pair: pair[1] // _BATCH_BYTES):
            blobs = [blob for blob, _ in batch]
            asked = "\n".join(blobs).encode() + b"\n"
            output, end = git(self.root, "cat-file", "--batch", "--buffer", stdin=asked), -1
            for blob in blobs:
                start = output.index(b"\n", end + 1) + 1
                end = start + sizes[blob]
                yield blob, output[start:end]

    def id_of(self, data: bytes) -> str:
        return (sha1 if len(self.head) == 40 else sha256)(
            b"blob %d\0%b" % (len(data), data)
        ).hexdigest()

    def _status(self, file: str) -> os.stat_result | None:
        """None if the project has no such file."""
        path = self.root / file
        try:
            inside = "\0" not in file and Path(os.path.realpath(path)).is_relative_to(self.root)
            return path.stat() if inside and path.is_file() else None
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                return None
            raise _unreadable(file, error) from None

    def has(self, file: str) -> bool:
        return self._status(file) is not None

    def read(self, file: str) -> bytes | None:
        """A working file; None if it is gone or too large to read."""
        status = self._status(file)
        try:
            small = status and status.st_size <= disk.MAX_FILE_BYTES
            return disk.read_small(self.root / file) if small else None
        except OSError as error:
            raise _unreadable(file, error) from None

    def _blob_id(self, file: str, size: int) -> str:
        """The id that git would give a working file, which is read a piece at a time."""
        hasher = (sha1 if len(self.head) == 40 else sha256)(b"blob %d\0" % size)
        try:
            with (self.root / file).open("rb") as opened:
                return file_digest(opened, lambda: hasher).hexdigest()
        except OSError as error:
            raise _unreadable(file, error) from None

    def content_digest(self, file: str) -> str | None:
        """Names a working file's content, the same under any line endings; None if it is gone."""
        if (status := self._status(file)) is None:
            return None
        if self._digests.get(file, (None,))[0] != disk.signature(status):
            data = self.read(file)
            known = (
                self._blob_id(file, status.st_size)
                if data is None
                else data.replace(b"\r\n", b"\n")
            )
            settled = None if disk.just_changed(status) else disk.signature(status)
            self._digests[file] = (settled, digest(known))
        return self._digests[file][1]

    def edited_after(self, file: str, day: date) -> bool:
        """Whether the working file has uncommitted edits that are later than `day`."""
        if (status := self._status(file)) is None:
            return file in self.tracked
        committed = self.tracked.get(file, "")
        if date.fromtimestamp(status.st_mtime) <= day:
            return False
        if self._blob_id(file, status.st_size) == committed:
            return False
        plain = (self.read(file) or b"").replace(b"\r\n", b"\n")
        return self.id_of(plain) != committed

    def read_at(self, commit: str, file: str) -> bytes | None:
        """None if that commit has no such file."""
        listing = git(self.root, "ls-tree", "-lz", commit, "--", f":(literal){file}")
        if not listing:
            return None
        *_, blob, size = listing.partition(b"\t")[0].decode().split()
        if not size.isdecimal() or int(size) > disk.MAX_FILE_BYTES:
            raise ProjectUnreadable(f"the earlier {file} is too large, or not in this clone")
        return git(self.root, "cat-file", "blob", blob)


def _unreadable(file: str, error: OSError) -> ProjectUnreadable:
    return ProjectUnreadable(f"{file} cannot be read ({error.strerror})")
