"""The file operations that a commit needs, each with a portable fallback."""

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from memdesk.errors import Refused

MIB = 1024 * 1024
MAX_FILE_BYTES = 4 * MIB
_MOST_RESCUED_BYTES = 256 * MIB
_SHARING_SECONDS = 5.0
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_STILL_SECONDS = 0.05  # Without leases, a file this long unchanged is taken to be whole.
_DRAFT_SECONDS = 0.5  # No program takes longer between writing a draft and renaming it.
_AT_CURRENT_FOLDER, _SWAP = -100, 2
_DELETE, _SHARING_VIOLATION = 0x10000, 32
_LONG_PATH = 200  # The limit is 260, and a staged file's name is longer than its target's.


class Reading(NamedTuple):
    data: bytes
    signature: str
    whole: bool  # It was read between writes, and not during one.
    closed: bool = False  # A lease proved that nobody has it open for writing.


class Disk(NamedTuple):
    exchanges: bool = True  # Each is used where the system has it.
    leases: bool = True

    @classmethod
    def from_environment(cls) -> Disk:
        portable = os.environ.get("MEMDESK_PORTABLE_WRITES") or "0"
        return cls(exchanges=portable in ("0", "exchange"), leases=portable == "0")

    def read_whole(self, path: Path, timeout: float) -> Reading | None:
        """Wait for a moment between writes. None if there is no such file."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                reading = self._read_once(path)
            except FileNotFoundError:
                return None
            if reading.whole or time.monotonic() >= deadline:
                return reading
            time.sleep(0.0003)

    def read_displaced(self, path: Path, timeout: float) -> Reading | None:
        """A writer may keep such a file open for days, so a pause will do if it is not closed."""
        reading = self.read_whole(path, timeout)
        if self.leases and reading and not reading.whole:
            return self._replace(leases=False).read_whole(path, timeout)
        return reading

    def _read_once(self, path: Path) -> Reading:
        with open(_open_to_read(path), "rb") as file:
            leased = _lease(file.fileno()) if self.leases else None
            mark = content_mark(os.fstat(file.fileno()))
            file.seek(0)  # On macOS, /dev/fd shares its position with the descriptor.
            data = read_at_most(file, _MOST_RESCUED_BYTES)
            if leased is not None:
                return Reading(data, mark, whole=leased, closed=leased)
            if not _changed_within(os.fstat(file.fileno()), _STILL_SECONDS):
                return Reading(data, mark, whole=True)
            # A rewrite in progress is empty or stops mid-line; only a finished file stays so.
            time.sleep(0.001)
            file.seek(0)
            return Reading(data, mark, data.endswith(b"\n") and file.read().startswith(data))

    def exchange(self, one: Path, other: Path) -> bool:
        """Swap two names atomically; False where that is not supported."""
        return self.exchanges and _exchange(one, other)


def on_windows() -> bool:
    return sys.platform == "win32"


def native(path: str) -> str:
    """Windows says that a long path does not exist, unless it is given in this form."""
    if sys.platform != "win32" or len(path) < _LONG_PATH or path.startswith("\\\\?\\"):
        return path
    path = os.path.abspath(path)
    return f"\\\\?\\UNC{path[1:]}" if path.startswith("\\\\") else f"\\\\?\\{path}"


def real_path(path: Path) -> Path:
    """Without links, and never in the form for long paths, so that it can be compared."""
    real = os.path.realpath(native(str(path)))
    return Path(real.replace("\\\\?\\UNC", "\\", 1).removeprefix("\\\\?\\"))


def is_held(path: Path) -> bool:
    """Whether another program has it open in a way that stops Windows from replacing it."""
    if sys.platform != "win32":
        return False
    import _winapi

    try:
        opened = _winapi.CreateFile(str(path), _DELETE, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    except OSError as error:
        return error.winerror == _SHARING_VIOLATION
    _winapi.CloseHandle(opened)
    return False


def rename(old: Path, new: Path) -> None:
    _when_readers_allow(lambda: old.rename(new))


def link(path: Path, second_name: Path) -> bool:
    """False on a volume that has no hard links."""
    try:
        os.link(path, second_name)
    except OSError as error:
        if error.errno not in (*_UNSUPPORTED, errno.EPERM):
            raise
        return False
    return True


def replace_if_still(staged: Path, target: Path, known_as: Path) -> bool:
    """Rename over a file, unless another program is renaming files over it too.

    No system call does this in one step, and a file that arrived in between would be destroyed.
    So the name must have led to the same file for a while, with no draft of the next beside it.
    """
    if _changed_within(known_as.stat(), _STILL_SECONDS):
        time.sleep(_STILL_SECONDS)
    if _has_draft(target) or not known_as.samefile(target):
        time.sleep(0.01)
        return False
    try:
        staged.replace(target)
    except PermissionError:
        if not on_windows():  # There, it means that another program has the file open.
            raise
        time.sleep(0.01)
        return False
    return True


def _has_draft(target: Path) -> bool:
    for name in os.listdir(target.parent):
        if (target.stem in name or "tmp" in name) and not name.endswith(target.suffix):
            with suppress(FileNotFoundError):
                if _changed_within((target.parent / name).lstat(), _DRAFT_SECONDS):
                    return True
    return False


def _changed_within(status: os.stat_result, seconds: float) -> bool:
    return 0 <= time.time() - status.st_mtime < seconds


def remove(path: Path) -> None:
    _when_readers_allow(lambda: path.unlink(missing_ok=True))


def _when_readers_allow(change: Callable[[], object]) -> None:
    """Windows will not rename or delete a file while another program has it open."""
    deadline = time.monotonic() + _SHARING_SECONDS
    while True:
        try:
            change()
            return
        except PermissionError:
            if not on_windows() or time.monotonic() >= deadline:
                raise
            time.sleep(0.01)


def place(staged: Path, target: Path) -> None:
    """Rename, raising FileExistsError instead of overwriting."""
    if not link(staged, target):
        write_new(target, staged.read_bytes(), mode_of(staged))
    remove(staged)


def mode_of(path: Path) -> int | None:
    with suppress(FileNotFoundError):
        return stat.S_IMODE(path.stat().st_mode)
    return None


def create(path: Path, mode: int | None) -> BinaryIO:
    """A new, empty file that is at no time more open to others than `mode`."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    return open(os.open(path, flags, 0o666 if mode is None else mode | 0o600), "wb")


def write_new(path: Path, data: bytes, mode: int | None = None) -> None:
    with create(path, mode) as file:
        fill(file, data, mode)


def save_own_file(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace one of Memdesk's settings files whole. The caller holds its mutex."""
    staged = path.with_suffix(".new")
    try:
        staged.unlink(missing_ok=True)
        write_new(staged, data, mode)
        _when_readers_allow(lambda: os.replace(staged, path))
    except OSError as error:
        if is_held(path):
            raise Refused(f"Another program has {path} open.", "Close it, and try again.") from None
        problem = f"{path} cannot be written: {error.strerror}."
        raise Refused(problem, "Free some space or make it writable.") from None


def fill(file: BinaryIO, data: bytes, mode: int | None, owned_like: Path | None = None) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # Only root may give a file away.
            if owned_like:
                owner = owned_like.stat()
                os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
        if mode is not None:
            os.fchmod(file.fileno(), mode)
    file.write(data)
    file.flush()
    _sync(file.fileno())


def append(path: Path, data: bytes) -> None:
    """Add whole lines to a log, in one write."""
    with path.open("a+b") as file:
        if (size := file.seek(0, os.SEEK_END)) and data[:1] not in b"\r\n":
            file.seek(size - 1)  # Not from the end: an agent may truncate the file at any moment.
            data = data if file.read(1) in (b"\n", b"") else b"\n" + data
        file.write(data)
        file.flush()
        _sync(file.fileno())


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # There, `fsync` leaves the data in the drive's own cache.
        import fcntl

        with suppress(OSError):  # A network volume may not have it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network volumes cannot sync a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _open_to_read(path: str | Path) -> int:
    """Does not wait for the writer of a named pipe, but does wait for a lease to end."""
    while True:
        try:
            return os.open(native(os.fspath(path)), _READ_FLAGS)
        except BlockingIOError:
            time.sleep(0.001)


def read_small(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a regular file within the size limit. The OSError says why not."""
    descriptor = _open_to_read(path)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Not a regular file")
        data = b""
        while len(data) <= limit >= status.st_size:
            if not (chunk := os.read(descriptor, max(status.st_size + 1, 4096))):
                return data
            data += chunk
        raise _too_large(limit)
    finally:
        os.close(descriptor)


def read_known(path: str, size: int) -> bytes:
    """For a file that has just been measured. `open` would make twice as many system calls."""
    descriptor = _open_to_read(path)
    try:
        data = os.read(descriptor, size + 1)
        if len(data) != size:  # It has changed since, or the system gave only a part.
            data += b"".join(iter(partial(os.read, descriptor, MIB), b""))
        return data
    finally:
        os.close(descriptor)


def read_at_most(stream: BinaryIO, limit: int) -> bytes:
    """Read a file or a pipe to its end, giving up as soon as it is past the limit."""
    pieces, size = [], 0
    while piece := stream.read(64 * 1024):
        pieces.append(piece)
        if (size := size + len(piece)) > limit:
            raise _too_large(limit)
    return b"".join(pieces)


def _too_large(limit: int) -> OSError:
    size = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // 1024} KiB"
    return OSError(errno.EFBIG, f"Larger than the limit of {size}")


def signature(status: os.stat_result) -> tuple[int, ...]:
    """Differs after any write. On Windows `st_ctime` is the creation time, so both times count."""
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def content_mark(status: os.stat_result) -> str:
    """Differs after a write, but not after the file gains or loses a name."""
    return f"{status.st_size} {status.st_mtime_ns}"


def settled_before() -> float:
    """A file that changed after this time could change again and keep its signature."""
    return time.time() - 2


def just_changed(status: os.stat_result) -> bool:
    return max(status.st_ctime, status.st_mtime) > settled_before()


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
