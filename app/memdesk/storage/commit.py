"""The one way in which Memdesk changes a store.

Agents never take our lock, so a file is never overwritten: the new text is swapped in, and the
file that it displaced is examined once its writers are done. docs/safety.md gives the protocol.
"""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from memdesk.errors import Locked, MemdeskError, Refused
from memdesk.model.plans import Area, Plan, Step
from memdesk.model.store import BEAD_PREFIX
from memdesk.storage import disk, lock, records
from memdesk.storage.bd import Bd
from memdesk.storage.folder import Folder
from memdesk.storage.ledger import Ledger, Phase
from memdesk.storage.mutex import mutex
from memdesk.text.lines import digest

_LOCK_PATIENCE = 3.0
_QUEUE_PATIENCE = 30.0  # Our own processes hold the mutex only while they make progress.
_WRITER_PATIENCE = 5.0
# A writer may have found the old file by name and not yet opened it. Without leases, it may
# also hold the file open unseen.
_GRACE_SECONDS = {True: 0.015, False: 0.3}
_ATTEMPT = "attempt"


class Moved(Exception):
    """A file changed between planning and writing. Plan again."""


@dataclass(frozen=True)
class _Swap:
    step: Step
    target: Path
    staged: Path

    def leftovers(self) -> list[Path]:
        """The staged file, or whatever was displaced, oldest first."""
        folder, prefix = self.staged.parent, f"{self.staged.name}."
        names = os.listdir(folder) if folder.is_dir() else ()
        found = (folder / name for name in names if name.startswith(prefix))
        asides = sorted(found, key=lambda path: int(path.suffix[1:]))
        return ([self.staged] if self.staged.exists() else []) + asides

    @property
    def waiting(self) -> bool:
        if self.step.after is None:
            return not self.leftovers()
        if not self.staged.exists() or self.staged.read_bytes() != self.step.after:
            return False
        return not (self.target.exists() and self.staged.samefile(self.target))


class Writer:
    def __init__(self, folder: Folder, ledger: Ledger, bd: Bd, outside: Collection[Path]) -> None:
        self._folder, self._ledger, self._bd = folder, ledger, bd
        self._outside = outside  # The host's settings files, which a person may choose to edit.
        self._token = ""

    @contextmanager
    def exclusive(self, patience: float = _QUEUE_PATIENCE) -> Iterator[None]:
        """Keep this user's other Memdesk processes away from our own records."""
        with mutex(self._ledger.folder / "writer", patience):
            yield

    @contextmanager
    def locked(self, patience: float = _QUEUE_PATIENCE) -> Iterator[None]:
        """Hold the store's lock, having first finished whatever was interrupted."""
        root = self._folder.root
        with self.exclusive(patience), _explained():
            # Holding the mutex proves that the process behind a recorded attempt is dead.
            if dead := self._ledger.get(Area.META, _ATTEMPT):
                lock.release(root, dead.decode())
            self._token = os.urandom(8).hex()
            self._ledger.put(Area.META, {_ATTEMPT: self._token.encode()})
            try:
                lock.acquire(root, self._token, min(patience, _LOCK_PATIENCE))
                for operation, phase, token in self._ledger.unfinished():
                    self._recover(operation, phase, token)
                yield
            finally:
                with suppress(OSError, Refused):  # If this fails, the attempt stays on record.
                    lock.release(root, self._token)
                    self._ledger.put(Area.META, {_ATTEMPT: None})

    def recover(self) -> None:
        """Finish or roll back an interrupted commit, unless a live one is under way."""
        if self._ledger.get(Area.META, _ATTEMPT) or self._ledger.unfinished():
            with suppress(Locked), self.locked(patience=0):
                pass

    def commit(self, plan: Plan, actor: str, read_whole: Collection[str]) -> int:
        """Carry out a plan made under the lock. `read_whole` names bases known not to be torn."""
        swaps = self._swaps(plan.steps, self._token)
        self._recheck(swaps, read_whole)
        # A file that only moves keeps its mode, so a script can still be run.
        leaving = {swap.step.before: swap.target for swap in swaps if swap.step.after is None}
        operation = self._ledger.begin(plan, actor, self._token)
        try:
            for swap in swaps:
                if swap.step.after is not None:
                    swap.target.parent.mkdir(parents=True, exist_ok=True)
                    origin = leaving.get(swap.step.after) if swap.step.before is None else None
                    disk.write_new(swap.staged, swap.step.after, like=origin or swap.target)
            self._recheck(swaps, [swap.step.key for swap in swaps])
            self._ledger.advance(operation, Phase.SWAPPING)
            self._bd.carry_out(plan.steps)
        except Exception as error:
            if isinstance(error, Moved | OSError | Refused):
                self._roll_back(operation, swaps)
            raise
        try:
            self._finish(operation, plan.steps, swaps, resumed=False)
        except (OSError, Refused) as error:
            raise MemdeskError(
                f"The change was interrupted: {_cause(error)}.",
                "Nothing is lost. Once that is mended, Memdesk finishes the change by itself.",
            ) from error
        return operation

    def _swaps(self, steps: tuple[Step, ...], token: str) -> list[_Swap]:
        swaps = []
        for number, step in enumerate(steps):
            if step.area is Area.FILE and not step.key.startswith(BEAD_PREFIX):
                target = self._path(step.key)
                swaps.append(_Swap(step, target, target.with_name(f".memdesk-{token}-{number}")))
        return swaps

    def _path(self, key: str) -> Path:
        if Path(key) in self._outside:
            return Path(key).resolve()
        return self._folder.path_to_write(key)

    def _recheck(self, swaps: list[_Swap], read_whole: Collection[str]) -> None:
        for swap in swaps:
            file, before = swap.step.key, swap.step.before
            current, whole = self._folder.disk.read_whole(swap.target, patience=0.5)
            # Waiting for a quiet moment would starve the curator, so a tail is carried instead.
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

    def _roll_back(self, operation: int, swaps: list[_Swap]) -> None:
        self._ledger.advance(operation, Phase.STAGING)
        for swap in swaps:
            if swap.staged.exists():
                swap.staged.unlink()
        self._ledger.abandon(operation)

    def _recover(self, operation: int, phase: Phase, token: str) -> None:
        steps = self._ledger.steps(operation)
        swaps = self._swaps(steps, token)
        if phase is Phase.STAGING:
            self._roll_back(operation, swaps)
        elif phase is Phase.SWAPPING:
            try:
                self._bd.carry_out(steps)
            except Refused:
                return self._roll_back(operation, swaps)
            self._finish(operation, steps, swaps, resumed=True)
        else:
            self._settle(operation, swaps, resumed=True)
        return None

    def _finish(
        self, operation: int, steps: tuple[Step, ...], swaps: list[_Swap], *, resumed: bool
    ) -> None:
        for swap in swaps:
            if resumed and not swap.waiting:
                continue
            if swap.step.after is None:
                disk.set_aside(swap.target, swap.staged)
            else:
                self._folder.disk.swap_in(swap.staged, swap.target)
        for folder in {swap.target.parent for swap in swaps}:
            disk.sync_folder(folder)
        for step in steps:
            if step.area is Area.LOG and step.after:
                _append_once(self._path(step.key), step.after, resumed)
        self._ledger.advance(operation, Phase.SETTLING, steps)
        self._settle(operation, swaps, resumed=resumed)

    def _settle(self, operation: int, swaps: list[_Swap], *, resumed: bool) -> None:
        displaced = [path for swap in swaps for path in swap.leftovers()]
        if displaced:
            time.sleep(_GRACE_SECONDS[self._folder.disk.can_see_writers(displaced[0])])
        # A file that stays open is left for a later call, which finds this phase in the journal.
        patience = 0.05 if resumed else _WRITER_PATIENCE
        if all([self._examine(swap, patience, resumed) for swap in swaps]):  # noqa: C419
            self._ledger.advance(operation, Phase.DONE)

    def _examine(self, swap: _Swap, patience: float, resumed: bool) -> bool:
        """Save whatever an agent wrote to the displaced files, then remove them."""
        base, first = swap.step.before or b"", True
        for path in swap.leftovers():
            if not (swap.target.exists() and path.samefile(swap.target)):
                found, whole = self._folder.disk.read_whole(path, patience)
                if not whole:
                    return False
                if found is not None and found not in (base, swap.step.after):
                    self._rescue(swap, base, found, first=first, resumed=resumed)
                    base = found
                first = False
            path.unlink()
        if swap.step.after is None:
            self._prune(swap.target.parent)
        return True

    def _rescue(
        self, swap: _Swap, base: bytes, found: bytes, *, first: bool, resumed: bool
    ) -> None:
        file, now = swap.step.key, datetime.now(UTC).isoformat(timespec="seconds")
        # In the instant when the name was vacant, an append starts a file of its own.
        started_afresh = not first and found.partition(b"\n")[0] != base.partition(b"\n")[0]
        if found.startswith(base) or started_afresh:
            tail = found.removeprefix(base)
            carried = records.Conflict(file, now, tail)
            self._ledger.put(Area.CARRIED, {digest(file, tail): records.dump(carried)})
            _append_once(swap.target, tail, resumed)
        else:
            conflict = records.Conflict(file, now, found, swap.step.after, swap.step.before or b"")
            self._ledger.put(Area.CONFLICT, {digest(file, found): records.dump(conflict)})

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self._folder.root and folder.is_relative_to(self._folder.root):
                folder.rmdir()
                folder = folder.parent


def _append_once(path: Path, data: bytes, resumed: bool) -> None:
    if data and not (resumed and path.exists() and data in path.read_bytes()):
        disk.append(path, data)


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
