"""Watches folders and only says that a store should be scanned again."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Opening and closing are left out, so that reading never triggers a scan.
_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    events.EventsLostEvent,
]
_TEMPORARY = re.compile(r"\.memdesk-[0-9a-f]+-.*")
_CHECK_SECONDS = 1.0
_POLL_EVERY_CHECKS = 5

Identity = tuple[int, int] | None
# Any FUSE file system counts, as do the folders that virtual machines share with their host.
_REMOTE_TYPES = (
    *("nfs", "cifs", "smb", "afp", "afs", "webdav", "davfs", "ceph", "lustre", "gpfs"),
    *("fuse", "macfuse", "osxfuse", "9p", "drvfs", "virtiofs", "vboxsf", "vmhgfs", "prl_fs"),
)


@dataclass(frozen=True)
class Interest:
    folders: Mapping[Path, bool]  # True with subfolders.
    files: tuple[Path, ...] = ()  # Polled, not watched: a project is too large for that.


@dataclass
class _Watch:
    identity: Identity
    handle: ObservedWatch | None
    keys: set[str] = field(default_factory=set)


class _Relay(events.FileSystemEventHandler):
    def __init__(self, tell: Callable[[], None]) -> None:
        self._tell = tell

    def dispatch(self, event: events.FileSystemEvent) -> None:
        names = [os.path.basename(os.fsdecode(p)) for p in (event.src_path, event.dest_path) if p]
        if not names or not all(map(_TEMPORARY.fullmatch, names)):
            self._tell()


class Watcher:
    """Calls `changed(key)` from its own threads."""

    def __init__(self, changed: Callable[[str], None]) -> None:
        self._changed = changed
        self._observer = Observer()
        self._interests: dict[str, Interest] = {}
        self._watches: dict[tuple[Path, bool], _Watch] = {}
        self._stamps: dict[Path, Identity] = {}
        self._wake, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="memdesk-watcher", daemon=True)
        self._observer.start()
        self._thread.start()

    def watch(self, key: str, interest: Interest | None) -> None:
        if self._interests.get(key) != interest:
            others = {k: each for k, each in self._interests.items() if k != key}
            self._interests = others | ({key: interest} if interest else {})
            self._wake.set()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        self._thread.join()
        self._observer.stop()
        self._observer.join()

    def _run(self) -> None:
        checks = 0
        while not self._stopping:
            self._wake.clear()
            checks += 1
            self._check_folders(poll=checks % _POLL_EVERY_CHECKS == 0)
            self._check_files()
            self._wake.wait(_CHECK_SECONDS)

    def _check_folders(self, *, poll: bool) -> None:
        """A watch goes silent when its folder is renamed or recreated, so compare identities."""
        wanted: dict[tuple[Path, bool], set[str]] = {}
        for key, interest in self._interests.items():
            for spot in interest.folders.items():
                wanted.setdefault(spot, set()).add(key)
        for spot in self._watches.keys() - wanted.keys():
            self._drop(spot)
        changed: set[str] = set()
        for spot, keys in wanted.items():
            identity, watch = _identity(spot[0]), self._watches.get(spot)
            if watch is None or watch.identity != identity or self._died(watch):
                self._drop(spot)
                watch = self._watches[spot] = self._start(spot, identity)
                changed |= keys  # Whatever happened before the watch began was missed.
            elif poll and identity and watch.handle is None:
                changed |= keys  # A network folder, or the system is out of watches.
            watch.keys = keys
        for key in changed:
            self._changed(key)

    def _died(self, watch: _Watch) -> bool:
        """A folder deleted and recreated can get its old inode back, but not its emitter."""
        emitters = tuple(self._observer.emitters)
        return any(each.watch == watch.handle and not each.is_alive() for each in emitters)

    def _start(self, spot: tuple[Path, bool], identity: Identity) -> _Watch:
        watch = _Watch(identity, None)

        def tell() -> None:
            for key in watch.keys:
                self._changed(key)

        if identity and not is_remote(spot[0]):
            with suppress(OSError):
                watch.handle = self._observer.schedule(
                    _Relay(tell), str(spot[0]), recursive=spot[1], event_filter=_EVENTS
                )
        return watch

    def _drop(self, spot: tuple[Path, bool]) -> None:
        watch = self._watches.pop(spot, None)
        if watch and watch.handle:
            with suppress(KeyError, OSError):
                self._observer.unschedule(watch.handle)

    def _check_files(self) -> None:
        interests = self._interests
        stamps = {path: _stamp(path) for each in interests.values() for path in each.files}
        moved = {path for path, stamp in stamps.items() if self._stamps.get(path, stamp) != stamp}
        self._stamps = stamps
        for key, interest in interests.items():
            if not moved.isdisjoint(interest.files):
                self._changed(key)


def _identity(path: Path) -> Identity:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def _stamp(path: Path) -> Identity:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


def is_remote(folder: PurePath) -> bool:
    """In doubt, yes: polling a local folder only costs a little time."""
    import psutil  # Slow to import, and the window should not wait for it.

    if folder.drive.startswith("\\\\"):
        return True
    try:
        mounts = [
            m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)
        ]
    except OSError:
        return True
    mount = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    return not mount or mount.fstype.startswith(_REMOTE_TYPES) or "remote" in mount.opts.split(",")
