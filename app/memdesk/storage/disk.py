"""The file-system moves on which a commit stands, each with a portable fallback."""

from __future__ import annotations

import errno
import itertools
import os
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_FILE_BYTES = 4 * 1024 * 1024
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_STILL_SECONDS = 0.05  # Without leases, a file this long unchanged is taken to be whole.
_AT_CURRENT_FOLDER, _SWAP = -100, 2


class Disk(NamedTuple):
    native: bool = True  # Use exchange and leases where the system has them.

    @classmethod
    def from_environment(cls) -> Disk:
        return cls(native=os.environ.get("MEMDESK_PORTABLE_WRITES", "0") in ("", "0"))

    def read_whole(self, path: Path, patience: float) -> tuple[bytes | None, bool]:
        """A file's bytes, and whether it was read between writes and not during one."""
        deadline = time.monotonic() + patience
        while True:
            try:
                data, whole = self._read_once(path, deadline)
            except FileNotFoundError:
                return None, True
            if whole or time.monotonic() >= deadline:
                return data, whole
            time.sleep(0.0003)

    def _read_once(self, path: Path, deadline: float) -> tuple[bytes, bool]:
        with open(os.open(path, _READ_FLAGS), "rb") as file:
            leased = _lease(file.fileno()) if self.native else None
            data = file.read()
            if leased is not None:
                return data, leased
            age = time.time() - os.fstat(file.fileno()).st_mtime
            if not 0 <= age < _STILL_SECONDS:
                return data, True
            # A rewrite in progress is empty or stops mid-line; only a finished file stays so.
            if data.endswith(b"\n"):
                time.sleep(0.001)
                file.seek(0)
                return data, file.read().startswith(data)
            time.sleep(min(0.002, max(deadline - time.monotonic(), 0)))
            return data, False

    def can_see_writers(self, path: Path) -> bool:
        with open(os.open(path, _READ_FLAGS), "rb") as file:
            return self.native and _lease(file.fileno()) is not None

    def swap_in(self, staged: Path, target: Path) -> None:
        """Give `staged` the target's name. What was there survives under a name beside `staged`."""
        with suppress(FileNotFoundError):
            if self.native and _exchange(staged, target):
                return
        # Replacing would destroy a file that an agent renamed in at the last moment. Moving it
        # aside cannot, at the price of the name being vacant for an instant.
        while True:
            set_aside(target, staged)
            with suppress(FileExistsError):
                place(staged, target)
                return


def set_aside(target: Path, staged: Path) -> None:
    names = (staged.with_name(f"{staged.name}.{number}") for number in itertools.count())
    aside = next(name for name in names if not name.exists())
    with suppress(FileNotFoundError):
        target.rename(aside)


def place(staged: Path, target: Path) -> None:
    """Rename, raising FileExistsError instead of overwriting."""
    try:
        os.link(staged, target)
    except OSError as error:
        if error.errno not in (*_UNSUPPORTED, errno.EPERM):
            raise
        write_new(target, staged.read_bytes(), like=staged)  # No hard links on this volume.
    staged.unlink()


def write_new(path: Path, data: bytes, like: Path | None = None) -> None:
    """Create and sync a file, with the mode and owner of `like` if that exists."""
    with path.open("xb") as file:
        if like and like.exists():
            model = like.stat()
            path.chmod(stat.S_IMODE(model.st_mode))
            if sys.platform != "win32":
                with suppress(OSError):
                    os.fchown(file.fileno(), model.st_uid, model.st_gid)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def append(path: Path, data: bytes) -> None:
    """Add whole lines at the end in one write, as agents do."""
    with path.open("a+b") as file:
        if (size := file.tell()) and data[:1] not in b"\r\n":
            file.seek(size - 1)  # Not from the end: an agent may truncate the file at any moment.
            data = data if file.read(1) in (b"\n", b"") else b"\n" + data
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network volumes cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_small(path: str | Path) -> bytes:
    """Read a regular file within the size limit. The OSError says why not."""
    descriptor = os.open(path, _READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        data = b""
        while len(data) <= MAX_FILE_BYTES >= status.st_size:
            if not (chunk := os.read(descriptor, max(status.st_size + 1, 4096))):
                return data
            data += chunk
        raise OSError(errno.EFBIG, "Larger than the limit of 4 MiB")
    finally:
        os.close(descriptor)


def _lease(descriptor: int) -> bool | None:
    """True if nobody has the file open for writing, and nobody will until it is closed."""
    if sys.platform != "linux":
        return None
    import fcntl
    import signal

    try:
        # Breaking a lease sends SIGIO, which would end this process; SIGURG is ignored.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return False if error.errno == errno.EAGAIN else None
    return True


def _exchange(one: Path, other: Path) -> bool:
    """Swap two names atomically; False where that is not supported."""
    if sys.platform == "win32":
        return False
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    first, second = os.fsencode(one), os.fsencode(other)
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(_AT_CURRENT_FOLDER, first, _AT_CURRENT_FOLDER, second, _SWAP)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(first, second, _SWAP)
    else:
        return False
    code = ctypes.get_errno()
    if failed and code not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code), str(other))
    return not failed
