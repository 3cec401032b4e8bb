"""Replaces one file of a commit, trusting none of its own temporary files.

`git clean` and `git stash -u` remove unknown files at any moment. So ours are kept in Memdesk's
own folder when that is on the store's file system. Otherwise they lie beside the target, and
whichever goes missing is made again from the journal or read through an open descriptor.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memdesk.model.plans import Step
from memdesk.storage import disk
from memdesk.storage.disk import Disk
from memdesk.text.merge import bare, byte_lines

PREFIX = ".memdesk-"
_ATTEMPTS = 200
_UNFINISHED = ".new"


class Swap:
    def __init__(
        self, step: Step, target: Path, name: str, private: Path, system: Disk, *, hold: bool
    ) -> None:
        self.step, self.target, self.name = step, target, name
        self.own_files: list[Path] = []  # Staged or displaced, oldest first.
        self._private, self._disk = private, system
        self._may_hold = hold and not disk.on_windows()  # There, an open file cannot be renamed.
        self._staged: Path | None = None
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
        if any(self._content(path) not in (None, after, b"") for path in self.own_files):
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
                self._staged = self._write()
                return
        raise self._disturbed()

    def _write(self) -> Path:
        # Made beside the target, so that it inherits that folder's group and access list.
        self.target.parent.mkdir(parents=True, exist_ok=True)
        path = self.target.with_name(self.name + _UNFINISHED)
        disk.remove(path)
        disk.create(path, self._mode).close()
        try:
            disk.rename(path, self._private / path.name)
            path = self._private / path.name
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
        with path.open("r+b") as file:
            disk.fill(file, self.step.after or b"", self._mode, owned_like=self.target)
        staged = self._next_name(path.parent)
        disk.rename(path, staged)
        self.own_files.append(staged)
        return staged

    @property
    def _mode(self) -> int | None:
        return self.step.new_mode or disk.mode_of(self.target) or self.step.old_mode

    def _next_name(self, folder: Path) -> Path:
        self._number += 1
        return folder / f"{self.name}.{self._number - 1}"

    def carry_out(self) -> None:
        """Whatever had the target's name survives as one of `own_files`."""
        if self.step.after is None:
            self._set_aside()
            return
        for _ in range(_ATTEMPTS):
            staged = self._sound_staged_file()
            try:
                self._hold(self.target, staged)
                if self._disk.exchange(staged, self.target):
                    self._hold(staged, staged)
                    return
                # Replacing would destroy a file that an agent renamed in at the last moment.
                # Moving it aside cannot, at the price of the name being vacant for an instant.
                self._release(staged)
                self._set_aside()
            except FileNotFoundError:
                self._release(staged)
            with suppress(FileExistsError):
                self._place(staged)
                return
        raise self._disturbed()

    def _sound_staged_file(self) -> Path:
        if self._staged and self._content(self._staged) != self.step.after:
            disk.remove(self._staged)
            self._staged = None
        if self._staged is None:
            self.stage()
        assert self._staged
        return self._staged

    def _place(self, staged: Path) -> None:
        try:
            disk.place(staged, self.target)
        except FileNotFoundError:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            disk.write_new(self.target, self.step.after or b"", self._mode)

    def _set_aside(self) -> None:
        for folder in (self._private, self.target.parent):
            aside = self._next_name(folder)
            try:
                self._hold(self.target, aside)
                disk.rename(self.target, aside)
                self.own_files.append(aside)
                self._hold(aside, aside)
            except FileNotFoundError:
                self._release(aside)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                continue
            return

    def _hold(self, path: Path, displaced_to: Path) -> None:
        """Keep a file open, so that it can be read even if its new name is removed."""
        if self._may_hold and displaced_to.parent != self._private:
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

    def displaced(self, timeout: float) -> Iterator[tuple[bytes, bool]]:
        """The text of each displaced file, and whether its writers are done.

        A file is removed once the caller has asked for the next.
        """
        for path in self.own_files:
            if not self._is_live(path):
                found, whole = self._disk.read_whole(path, timeout)
                if found is None and path in self._held:
                    open_file = Path(f"/dev/fd/{self._held[path]}")
                    found, whole = self._disk.read_whole(open_file, timeout)
                if found is not None and (found != self.step.after or not whole):
                    yield found, whole
            disk.remove(path)

    def _is_live(self, path: Path) -> bool:
        """A crash between linking a staged file and unlinking it leaves it with two names."""
        with suppress(FileNotFoundError):
            return path.samefile(self.target)
        return False

    def discard(self) -> None:
        unfinished = (f / (self.name + _UNFINISHED) for f in (self._private, self.target.parent))
        for path in (*unfinished, *self.own_files):
            if path.exists():
                disk.remove(path)

    def _content(self, path: Path) -> bytes | None:
        return self._disk.read_whole(path, timeout=0.05)[0]

    def _disturbed(self) -> OSError:
        cause = "Another program keeps removing or replacing files"
        return OSError(errno.EBUSY, cause, str(self.target))


def _number_of(path: Path) -> int:
    """Version 1 gave its staged file no number."""
    return int(path.suffix[1:]) if path.suffix[1:].isdecimal() else -1
