"""Replaces one file of a commit, trusting none of its own temporary files.

`git clean` and `git stash -u` remove unknown files at any moment. So ours are kept in the first
private folder that is on the store's file system. With none, they lie beside the target, and
whichever goes missing is made again from the journal or read through an open descriptor.
"""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from memdesk.model.plans import Step
from memdesk.storage import disk
from memdesk.storage.disk import Disk, Reading
from memdesk.text.merge import bare, byte_lines

PREFIX = ".memdesk-"
_ATTEMPTS = 200
_BUSY_SECONDS = 5.0
_UNFINISHED = ".new"


class Swap:
    def __init__(
        self,
        step: Step,
        target: Path,
        name: str,
        private: Sequence[Path],
        system: Disk,
        *,
        hold: bool,
    ) -> None:
        self.step, self.target, self.name = step, target, name
        self.own_files: list[Path] = []  # Staged or displaced, oldest first.
        self.folders = (*private, target.parent)
        self._disk = system
        self.follows: Path | None = None  # A file that goes, whose name may be this one's too.
        self._may_hold = hold
        self.staged: Path | None = None
        self._held: dict[Path, int] = {}
        self._number = 0

    def adopt(self, found: Iterable[Path]) -> None:
        """Take over the files that an interrupted commit left."""
        for path in sorted(found, key=_number_of):
            if path.suffix == _UNFINISHED:
                disk.remove(path)
            else:
                self.own_files.append(path)
                self._number = _number_of(path) + 1

    def is_carried_out(self) -> bool:
        """Decided from what files hold. That a name is absent proves nothing."""
        before, after = self.step.before, self.step.after
        live = self._content(self.target)
        if live is None or live == before:
            return live == after
        own = [self._content(path) for path in self.own_files if not self._is_live(path)]
        if after is not None and after in own and len(own) > 1:
            return False  # The old file got its second name, but the new one is still staged.
        if any(content not in (None, after, b"") for content in own):
            return True  # A displaced file.
        if after is None:
            return False
        if live.startswith(after):
            return not (before and len(before) > len(after) and live.startswith(before))
        old, new, now = (set(bare(byte_lines(data))) for data in (before, after, live))
        return old != new and new - old <= now and now.isdisjoint(old - new)

    def stage(self) -> None:
        for _ in range(_ATTEMPTS):
            with suppress(FileNotFoundError):
                self.staged = self._write()
                return
        raise self._disturbed()

    def _write(self) -> Path:
        # Made beside the target, so that it inherits that folder's group and access list.
        self.target.parent.mkdir(parents=True, exist_ok=True)
        path = self.target.with_name(self.name + _UNFINISHED)
        disk.remove(path)
        disk.create(path, self._mode).close()
        path = self._in_first_folder(partial(disk.rename, path), path.name)
        with path.open("r+b") as file:
            disk.fill(file, self.step.after or b"", self._mode, owned_like=self.target)
        staged = path.with_name(self._next_name())
        disk.rename(path, staged)
        self.own_files.append(staged)
        return staged

    @property
    def _mode(self) -> int | None:
        return self.step.new_mode or disk.mode_of(self.target) or self.step.old_mode

    def _next_name(self) -> str:
        self._number += 1
        return f"{self.name}.{self._number - 1}"

    def _in_first_folder(self, make: Callable[[Path], object], name: str) -> Path:
        for folder in self.folders[:-1]:
            try:
                folder.mkdir(mode=0o700, exist_ok=True)
                make(folder / name)
                return folder / name
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
        make(self.target.with_name(name))
        return self.target.with_name(name)

    def carry_out(self) -> None:
        """Whatever had the target's name survives as one of `own_files`."""
        if self.step.after is None:
            self._set_aside()
            return
        deadline = time.monotonic() + _BUSY_SECONDS
        while time.monotonic() < deadline:
            staged = self._sound_staged_file()
            if not os.path.lexists(self.target):
                with suppress(FileExistsError):
                    self._place(staged)
                    return
            with suppress(FileNotFoundError):
                if self._exchange(staged) or self._replace(staged):
                    return
        raise self._disturbed()

    def _exchange(self, staged: Path) -> bool:
        self._hold(self.target, staged)
        try:
            exchanged = self._disk.exchange(staged, self.target)
        except FileNotFoundError:
            self._release(staged)
            raise
        if exchanged:
            self._hold(staged, staged)
        else:
            self._release(staged)
        return exchanged

    def _replace(self, staged: Path) -> bool:
        """Give the old file a second name, and then its first name to the new file."""
        aside = staged.with_name(self._next_name())
        if not disk.link(self.target, aside):
            # Here only moving it can keep it, at the price of its name being vacant for an instant.
            self._set_aside()
            with suppress(FileExistsError):
                self._place(staged)
                return True
            return False
        replaced = False
        try:
            self._hold(aside, aside)
            replaced = disk.replace_if_still(staged, self.target, known_as=aside)
        finally:
            if replaced:
                self.own_files.append(aside)
                self._hold(aside, aside)
            else:
                self._release(aside)
                disk.remove(aside)
        return replaced

    def _sound_staged_file(self) -> Path:
        if self.staged and self._content(self.staged) != self.step.after:
            disk.remove(self.staged)
            self.staged = None
        if self.staged is None:
            self.stage()
        assert self.staged
        return self.staged

    def _place(self, staged: Path) -> None:
        try:
            disk.place(staged, self.target)
        except FileNotFoundError:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            disk.write_new(self.target, self.step.after or b"", self._mode)

    def _set_aside(self) -> None:
        name = self._next_name()
        beside = self.target.with_name(name)
        self._hold(self.target, beside)
        try:
            aside = self._in_first_folder(partial(disk.rename, self.target), name)
        except FileNotFoundError:
            self._release(beside)
            return
        self.own_files.append(aside)
        self._hold(aside, aside)

    def _hold(self, path: Path, displaced_to: Path) -> None:
        """Keep a file open, so that it can be read even if its new name is removed."""
        # Windows cannot move an open file, so there it is held once it is displaced.
        too_soon = disk.on_windows() and not (path == displaced_to and path in self.own_files)
        if self._may_hold and not too_soon and displaced_to.parent == self.target.parent:
            with suppress(FileNotFoundError):
                descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
                self._release(displaced_to)
                self._held[displaced_to] = descriptor

    def _release(self, displaced_to: Path) -> None:
        if displaced_to in self._held:
            os.close(self._held.pop(displaced_to))

    def close(self) -> None:
        for path in list(self._held):
            self._release(path)

    def can_read(self, path: Path) -> bool:
        return path in self._held or path.exists()

    def displaced(self, timeout: float) -> Iterator[tuple[Path, Reading]]:
        """Each file that may yet give us an agent's text. The others are removed."""
        for path in self.own_files:
            reading = None if self._is_live(path) else self._disk.read_displaced(path, timeout)
            if reading is None and path in self._held and not path.exists():
                reading = self._disk.read_displaced(Path(f"/dev/fd/{self._held[path]}"), timeout)
            untouched = reading and reading.closed and reading.data == self.step.before
            if reading is None or untouched or reading.data == self.step.after:
                self._release(path)
                disk.remove(path)
            else:
                yield path, reading

    def _is_live(self, path: Path) -> bool:
        """A crash after a link was made leaves the live file with two names."""
        with suppress(FileNotFoundError):
            return path.samefile(self.target)
        return False

    def discard(self) -> None:
        unfinished = (f / (self.name + _UNFINISHED) for f in self.folders)
        for path in (*unfinished, *self.own_files):
            if path.exists():
                disk.remove(path)

    def _content(self, path: Path) -> bytes | None:
        reading = self._disk.read_whole(path, timeout=0.05)
        return reading.data if reading else None

    def _disturbed(self) -> OSError:
        cause = f"Another program holds or keeps replacing {self.target.name}"
        return OSError(errno.EBUSY, cause, str(self.target))


def _number_of(path: Path) -> int:
    """Version 1 gave its staged file no number."""
    return int(path.suffix[1:]) if path.suffix[1:].isdecimal() else -1
