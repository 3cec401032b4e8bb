"""The one way in which Memdesk changes a store.

Agents never take our lock, so a file is never overwritten: the new text is swapped in, and the
file that it displaced is examined once its writers are done. docs/safety.md gives the protocol.
"""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memdesk.errors import Locked, MemdeskError, Refused
from memdesk.kinds.protocol import Backend
from memdesk.model.plans import Area, Plan, Step
from memdesk.model.store import LOOSEST_SPELLING
from memdesk.records.database import Database, Phase
from memdesk.storage import disk, lock
from memdesk.storage.folder import Folder
from memdesk.storage.mutex import mutex
from memdesk.text.lines import digest
from memdesk.writer import late_writes
from memdesk.writer.displaced import DisplacedFiles, first_records
from memdesk.writer.file_times import keep_times
from memdesk.writer.swap import PREFIX, Swap

_LOCK_TIMEOUT = 3.0
_QUEUE_TIMEOUT = 30.0  # Our own processes hold the mutex only while they make progress.
_WRITER_TIMEOUT = 0.3
_GRACE_SECONDS = 0.015  # A writer may have found the old file by name and not yet opened it.
_CARRY_ROUNDS = 3  # Each swap can displace more text. What is left waits for the next scan.
_MOST_HELD_OPEN = 100
_VERSION_1_ATTEMPT = "attempt"  # The token of a lock that version 1 was about to take.


class Moved(Exception):
    """A file changed between planning and writing. Plan again."""


class Writer:
    def __init__(
        self,
        folder: Folder,
        database: Database,
        backend: Backend | None,
        may_write_outside: Callable[[Path], bool],
    ) -> None:
        self._folder, self._database, self._backend = folder, database, backend
        self._may_write_outside = may_write_outside
        self._displaced = DisplacedFiles(folder, database)

    @contextmanager
    def exclusive(self, timeout: float = _QUEUE_TIMEOUT) -> Iterator[None]:
        """Keep this user's other Memdesk processes away from our own records."""
        with mutex(self._database.folder / "writer", timeout):
            yield

    @contextmanager
    def locked(self, timeout: float = _QUEUE_TIMEOUT) -> Iterator[None]:
        """Hold the store's lock, having first finished whatever was interrupted."""
        root = self._folder.root
        with self.exclusive(timeout), _explained():
            # Holding the mutex proves that whoever took one of our tokens before is done or dead.
            mark = self._mark()
            for token in self._left_behind(mark):
                lock.release(root, token)
            own = _new_token(mark)
            try:
                lock.acquire(root, own, min(timeout, _LOCK_TIMEOUT))
                for operation, phase, token in self._database.unfinished():
                    self._recover(operation, phase, token)
                self._remove_strays(mark)
                yield
            finally:
                with suppress(OSError):  # The next call removes it.
                    lock.release(root, own)

    def _mark(self) -> str:
        """How the tokens of this database on this machine begin."""
        return digest(self._database.identity(), str(self._database.folder), lock.host_name())

    def _left_behind(self, mark: str) -> set[str]:
        """Our tokens that are still in the store: after a crash, or back from `git stash`."""
        root = self._folder.root
        holder = lock.holder_of(root)
        tokens = {name.split("-")[1] for name in self._strays()} | {holder.token if holder else ""}
        earlier = (self._database.get(Area.META, _VERSION_1_ATTEMPT) or b"").decode()
        return {token for token in tokens if token.startswith(mark) or token == earlier != ""}

    def _strays(self) -> set[str]:
        names = {name for name in os.listdir(self._folder.root) if name.startswith(PREFIX)}
        return names - self._displaced.kept().keys() if names else names

    def _remove_strays(self, mark: str) -> None:
        for name in self._strays():
            if name.startswith(PREFIX + mark):
                disk.remove(self._folder.root / name)

    def recover(self) -> None:
        """Finish an interrupted commit and save late writes, unless a commit is under way."""
        if (
            self._database.unfinished()
            or self._left_behind(self._mark())
            or self._displaced.have_news()
            or late_writes.files_to_carry_to(self._database)
        ):
            with suppress(Locked), self.locked(timeout=0):
                self._save_late_writes()

    def commit(self, plan: Plan, actor: str, read_whole: Collection[str]) -> int:
        """Carry out a plan made under the lock. `read_whole` names bases known not to be torn."""
        operation = self._commit(plan, actor, read_whole)
        with suppress(OSError, MemdeskError):  # The next scan tries again, and says why not.
            self._save_late_writes()
        return operation

    def _commit(self, plan: Plan, actor: str, read_whole: Collection[str]) -> int:
        token = _new_token(self._mark())
        swaps = self._swaps(plan.steps, token)
        self._recheck(swaps, read_whole)
        operation = self._database.begin(plan, actor, token)
        try:
            for swap in swaps:
                if swap.step.after is not None:
                    swap.stage()
            self._recheck(swaps, [swap.step.key for swap in swaps])
            self._database.advance(operation, Phase.SWAPPING, keep_times(swaps, self._database))
            self._tell_backend(plan.steps)
        except Exception as error:
            if isinstance(error, Moved | OSError | Refused):
                with suppress(OSError):  # The next call rolls it back.
                    self._roll_back(operation, swaps)
            raise
        try:
            self._finish(operation, plan.steps, swaps, resumed=False)
        except (OSError, Refused) as error:
            raise MemdeskError(
                f"The change was interrupted: {_cause(error)}.",
                "Nothing is lost. Once that is fixed, Memdesk finishes the change by itself.",
            ) from error
        return operation

    def _swaps(self, steps: tuple[Step, ...], token: str) -> list[Swap]:
        private = self._displaced.private_folders()
        swaps = [
            Swap(
                step,
                self._path(step.key),
                f"{PREFIX}{token}-{number}",
                private,
                self._folder.disk,
                hold=number < _MOST_HELD_OPEN,
            )
            for number, step in enumerate(steps)
            if step.area is Area.FILE and not (self._backend and self._backend.holds(step.key))
        ]
        # Where two spellings of a name are one file, the old one has to go first.
        going = {LOOSEST_SPELLING.key(s.step.key): s for s in swaps if s.step.after is None}
        for swap in swaps:
            if swap.step.before is None and (old := going.get(LOOSEST_SPELLING.key(swap.step.key))):
                swap.follows = old.target
                swap.target = swap.target.with_name(Path(swap.step.key).name)
        return sorted(swaps, key=lambda swap: swap.follows is not None)

    def _tell_backend(self, steps: tuple[Step, ...]) -> None:
        if self._backend:
            self._backend.carry_out(steps)

    def _path(self, key: str) -> Path:
        if Path(key).is_absolute() and self._may_write_outside(Path(key)):
            return Path(key).resolve()
        return self._folder.path_to_write(key)

    def _recheck(self, swaps: list[Swap], read_whole: Collection[str]) -> None:
        for swap in swaps:
            file, before = swap.step.key, swap.step.before
            if swap.follows and swap.target.exists() and swap.target.samefile(swap.follows):
                continue
            if disk.is_held(swap.target):
                raise Moved(file)
            reading = self._folder.disk.read_whole(swap.target, timeout=0.5)
            current = reading.data if reading else None
            # A busy agent may never pause, so what it has appended is added to our new text.
            grown = file in read_whole and current and before and current.startswith(before)
            if (reading and not reading.whole) or not (current == before or grown):
                raise Moved(file)
            if swap.step.after is None and (self._folder.root / file).is_symlink():
                raise Refused(
                    f"{file} is a symbolic link, which undo could not bring back.",
                    "Remove the link yourself.",
                )
            if current is not None and not os.access(swap.target, os.W_OK):
                raise Refused(f"{file} is read-only.", "Make it writable and try again.")

    def _roll_back(self, operation: int, swaps: list[Swap]) -> None:
        self._database.advance(operation, Phase.STAGING)
        for swap in swaps:
            swap.discard()
        self._database.abandon(operation)

    def _recover(self, operation: int, phase: Phase, token: str) -> None:
        steps = self._database.steps(operation)
        swaps = self._swaps(steps, token)
        found: dict[str, list[Path]] = {}
        for folder in {folder for swap in swaps for folder in swap.folders}:
            for path in folder.glob(f"{PREFIX}{token}-*"):
                found.setdefault(path.stem, []).append(path)
        for swap in swaps:
            swap.adopt(found.get(swap.name, ()))
        if phase is Phase.STAGING:
            self._roll_back(operation, swaps)
        elif phase is Phase.SWAPPING:
            try:
                self._tell_backend(steps)
            except Refused:
                return self._roll_back(operation, swaps)
            self._finish(operation, steps, swaps, resumed=True)
        else:
            self._settle(operation, swaps)
        return None

    def _finish(
        self, operation: int, steps: tuple[Step, ...], swaps: list[Swap], *, resumed: bool
    ) -> None:
        try:
            for swap in swaps:
                if not (resumed and swap.is_carried_out()):
                    swap.carry_out()
            for folder in {swap.target.parent for swap in swaps}:
                disk.sync_folder(folder)
            for step in steps:
                if step.area is Area.LOG and step.after:
                    _append_once(self._path(step.key), step.after, resumed)
            self._database.advance(operation, Phase.SETTLING, steps)
            self._settle(operation, swaps)
        finally:
            for swap in swaps:
                swap.close()

    def _settle(self, operation: int, swaps: list[Swap]) -> None:
        """Record what agents wrote to the displaced files, and which of those stay watched."""
        if any(swap.can_read(path) for swap in swaps for path in swap.own_files):
            time.sleep(_GRACE_SECONDS)
        records: list[Step] = []
        for swap in swaps:
            for path, reading in swap.displaced(_WRITER_TIMEOUT):
                records += first_records(path, operation, swap.step, reading)
            if swap.step.after is None:
                self._prune(swap.target.parent)
        self._database.advance(operation, Phase.DONE, records)

    def _save_late_writes(self) -> None:
        for _ in range(_CARRY_ROUNDS):
            self._displaced.read_again()
            if not (files := late_writes.files_to_carry_to(self._database)):
                return
            for file in sorted(files):
                live = self._folder.disk.read_whole(self._path(file), _WRITER_TIMEOUT)
                if live is None or live.whole:
                    plan = late_writes.carrying(self._database, file, live.data if live else None)
                    with suppress(Moved):
                        self._commit(plan, "", [file])

    def remove_displaced(self) -> None:
        """Read each kept file for the last time."""
        with self.exclusive(), _explained():
            self._displaced.remove_all()

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self._folder.root and folder.is_relative_to(self._folder.root):
                folder.rmdir()
                folder = folder.parent


def _new_token(mark: str) -> str:
    return mark + os.urandom(4).hex()


def _append_once(path: Path, data: bytes, resumed: bool) -> None:
    if not (resumed and path.exists() and data in path.read_bytes()):
        path.parent.mkdir(parents=True, exist_ok=True)
        disk.append(path, data)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.errno != errno.EBUSY:
        if disk.is_held(path := Path(os.fsdecode(error.filename))):
            return f"another program has {path} open"
        return f"{error.strerror} in {path.parent}"
    return str(getattr(error, "problem", None) or getattr(error, "strerror", error)).rstrip(".")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(
            f"The store cannot be written to: {_cause(error)}.",
            "Nothing was changed. Free some space or make the folder writable, then try again.",
        ) from error
