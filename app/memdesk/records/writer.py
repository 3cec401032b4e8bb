"""The one way in which Memdesk changes a store.

Agents never take our lock, so a file is never overwritten: the new text is swapped in, and the
file that it displaced is examined once its writers are done. docs/safety.md gives the protocol.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from memdesk.errors import Locked, MemdeskError, Refused
from memdesk.kinds.protocol import Backend
from memdesk.model.plans import Area, Plan, Step
from memdesk.records import formats
from memdesk.records.database import Database, Phase
from memdesk.records.swap import PREFIX, Swap
from memdesk.storage import disk, lock
from memdesk.storage.folder import Folder
from memdesk.storage.mutex import mutex
from memdesk.text.lines import digest

_LOCK_TIMEOUT = 3.0
_QUEUE_TIMEOUT = 30.0  # Our own processes hold the mutex only while they make progress.
_WRITER_TIMEOUT = 5.0
# A writer may have found the old file by name and not yet opened it. Without leases, it may
# also hold the file open unseen.
_GRACE_SECONDS = {True: 0.015, False: 0.3}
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
        self._private = database.folder / "commit"
        self._token = ""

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
            self._token = mark + os.urandom(4).hex()
            try:
                lock.acquire(root, self._token, min(timeout, _LOCK_TIMEOUT))
                for operation, phase, token in self._database.unfinished():
                    self._recover(operation, phase, token)
                self._remove_strays(mark)
                yield
            finally:
                with suppress(OSError):  # The next call removes it.
                    lock.release(root, self._token)

    def _mark(self) -> str:
        """How the tokens of this database on this machine begin."""
        return digest(self._database.identity(), str(self._database.folder), lock.host_name())

    def _left_behind(self, mark: str) -> set[str]:
        """Our tokens that are still in the store: after a crash, or back from `git stash`."""
        root = self._folder.root
        holder = lock.holder_of(root)
        names = (name for name in os.listdir(root) if name.startswith(PREFIX))
        tokens = {name.split("-")[1] for name in names} | {holder.token if holder else ""}
        earlier = (self._database.get(Area.META, _VERSION_1_ATTEMPT) or b"").decode()
        return {token for token in tokens if token.startswith(mark) or token == earlier != ""}

    def _remove_strays(self, mark: str) -> None:
        in_use = tuple(PREFIX + token for *_, token in self._database.unfinished())
        for name in os.listdir(self._folder.root):
            if name.startswith(PREFIX + mark) and not name.startswith(in_use):
                disk.remove(self._folder.root / name)

    def recover(self) -> None:
        """Finish or roll back an interrupted commit, unless a live one is under way."""
        if self._database.unfinished() or self._left_behind(self._mark()):
            with suppress(Locked), self.locked(timeout=0):
                pass

    def commit(
        self, plan: Plan, actor: str, read_whole: Collection[str], written: Callable[[], object]
    ) -> int:
        """Carry out a plan made under the lock. `read_whole` names bases known not to be torn."""
        swaps = self._swaps(plan.steps, self._token)
        self._recheck(swaps, read_whole)
        operation = self._database.begin(plan, actor, self._token)
        try:
            for swap in swaps:
                if swap.step.after is not None:
                    swap.stage()
            self._recheck(swaps, [swap.step.key for swap in swaps])
            self._database.advance(operation, Phase.SWAPPING)
            self._tell_backend(plan.steps)
        except Exception as error:
            if isinstance(error, Moved | OSError | Refused):
                with suppress(OSError):  # The next call rolls it back.
                    self._roll_back(operation, swaps)
            raise
        try:
            self._finish(operation, plan.steps, swaps, resumed=False, written=written)
        except (OSError, Refused) as error:
            raise MemdeskError(
                f"The change was interrupted: {_cause(error)}.",
                "Nothing is lost. Once that is fixed, Memdesk finishes the change by itself.",
            ) from error
        return operation

    def _swaps(self, steps: tuple[Step, ...], token: str) -> list[Swap]:
        self._private.mkdir(mode=0o700, exist_ok=True)
        return [
            Swap(
                step,
                self._path(step.key),
                f"{PREFIX}{token}-{number}",
                self._private,
                self._folder.disk,
                hold=number < _MOST_HELD_OPEN,
            )
            for number, step in enumerate(steps)
            if step.area is Area.FILE and not (self._backend and self._backend.holds(step.key))
        ]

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
            current, whole = self._folder.disk.read_whole(swap.target, timeout=0.5)
            # A busy agent may never pause, so what it has appended is added to our new text.
            grown = file in read_whole and current and before and current.startswith(before)
            if not whole or not (current == before or grown):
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
        for folder in {self._private, *(swap.target.parent for swap in swaps)}:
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
            self._settle(operation, swaps, resumed=True)
        return None

    def _finish(
        self,
        operation: int,
        steps: tuple[Step, ...],
        swaps: list[Swap],
        *,
        resumed: bool,
        written: Callable[[], object] = lambda: None,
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
            written()
            self._settle(operation, swaps, resumed=resumed)
        finally:
            for swap in swaps:
                swap.close()

    def _settle(self, operation: int, swaps: list[Swap], *, resumed: bool) -> None:
        displaced = [path for swap in swaps for path in swap.own_files if swap.can_read(path)]
        if displaced:
            time.sleep(_GRACE_SECONDS[self._folder.disk.can_see_writers(displaced[0])])
        # A file that stays open is left for a later call, which finds this phase in the journal.
        timeout = 0.05 if resumed else _WRITER_TIMEOUT
        if all([self._examine(swap, timeout, resumed) for swap in swaps]):  # noqa: C419
            self._database.advance(operation, Phase.DONE)

    def _examine(self, swap: Swap, timeout: float, resumed: bool) -> bool:
        """Save whatever an agent wrote to the displaced files, then remove them."""
        base, first = swap.step.before or b"", True
        for found, whole in swap.displaced(timeout):
            if not whole:
                return False
            if found and found != base:
                self._rescue(swap, base, found, first=first, resumed=resumed)
                base = found
            first = False
        if swap.step.after is None:
            self._prune(swap.target.parent)
        return True

    def _rescue(self, swap: Swap, base: bytes, found: bytes, *, first: bool, resumed: bool) -> None:
        file, now = swap.step.key, datetime.now(UTC).isoformat(timespec="seconds")
        # In the instant when the name was vacant, an append starts a file of its own.
        started_afresh = not first and found.partition(b"\n")[0] != base.partition(b"\n")[0]
        if found.startswith(base) or started_afresh:
            tail = found.removeprefix(base)
            carried = formats.Conflict(file, now, tail)
            self._database.put(Area.CARRIED, {digest(file, tail): formats.dump(carried)})
            # An agent that read the old file may have saved it again, with this text in it.
            live, _ = self._folder.disk.read_whole(swap.target, timeout=0.05)
            if not (live and live.startswith(found)):
                _append_once(swap.target, tail, resumed, alone=self._folder.disk.native)
        else:
            conflict = formats.Conflict(file, now, found, swap.step.after, swap.step.before or b"")
            self._database.put(Area.CONFLICT, {digest(file, found): formats.dump(conflict)})

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self._folder.root and folder.is_relative_to(self._folder.root):
                folder.rmdir()
                folder = folder.parent


def _append_once(path: Path, data: bytes, resumed: bool, *, alone: bool = False) -> None:
    if data and not (resumed and path.exists() and data in path.read_bytes()):
        path.parent.mkdir(parents=True, exist_ok=True)
        disk.append(path, data, alone=alone)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror} in {Path(os.fsdecode(error.filename)).parent}"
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
