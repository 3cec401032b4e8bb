"""Confined, bounded reading of a store's folder, with unchanged files served from memory."""

from __future__ import annotations

import os
import stat
import unicodedata
from collections.abc import Callable, Collection
from functools import partial
from itertools import filterfalse
from pathlib import Path, PurePosixPath

from memdesk.errors import MemdeskError, Refused
from memdesk.model.store import LOCK_FILE, Sources, Spelling
from memdesk.storage.disk import Disk, just_changed, native, read_small, real_path, signature
from memdesk.storage.git import worktrees
from memdesk.text.encoding import is_binary, well_formed

MAX_NAMES = 20_000
MAX_DEPTH = 8
MAX_STORE_BYTES = 256 * 1024 * 1024
_SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__"}

Signature = tuple[int, ...]


class Folder:
    def __init__(self, root: Path, disk: Disk, links: Collection[Path] = ()) -> None:
        """`links` are the files outside it that its symbolic links may lead to."""
        self.root, self.disk, self.links = root, disk, links
        self.cache: dict[str, tuple[Signature | None, bytes]] = {}

    def require_present(self) -> None:
        if not self.root.is_dir():
            raise MemdeskError(
                f"The folder {self.root} is missing.",
                "Put it back, or forget this store and add its new place.",
            )

    def reading(self, *, careful: bool = False) -> FolderReader:
        """Start a pass. A careful one waits for writers, and is the only base for a commit."""
        self.require_present()
        return FolderReader(self, careful)

    def path_to_write(self, file: str) -> Path:
        """Where a write to `file` lands, once it is certain that this is inside the store."""
        parts = PurePosixPath(file).parts
        path = real_path(self.root / file) if "\0" not in file else self.root
        inside = path != self.root and path.is_relative_to(self.root)
        inside = inside or (path in self.links and (self.root / file).is_symlink())
        if not inside or ".." in parts or ".git" in parts or "\\" in file:
            raise Refused(f"{file!r} is outside the store.", "Nothing was written.")
        if os.path.lexists(path := Path(native(str(path)))) and not path.is_file():
            raise Refused(f"{file} is not a regular file.", "Move it away and try again.")
        return path


class FolderReader:
    """One pass over a folder: the `Reader` that a kind is handed."""

    def __init__(self, folder: Folder, careful: bool) -> None:
        self.root = folder.root
        self.files: dict[str, bytes] = {}
        self.unread: dict[str, str] = {}
        self.modified: dict[str, float] = {}
        self.modes: dict[str, int] = {}
        self.undecoded: dict[str, bytes] = {}
        self.folders: dict[str, bool] = {"": False}
        self.read_only = ""
        self.exported_to: dict[str, str] = {}
        self.polled: tuple[str, ...] = ()
        self.whole: set[str] = set()  # Known to have been read between writes.
        self._folder, self._careful = folder, careful
        self._names: set[str] = set()
        self._cache: dict[str, tuple[Signature | None, bytes]] = {}
        self._listed: dict[str, tuple[list[str], list[str]]] = {}
        self._bytes = 0
        self._prefix = os.path.join(self.root, "")

    def finish(self) -> Sources:
        self._folder.cache = self._cache
        names = frozenset(self._names.union(self.files, self.unread) - {LOCK_FILE})
        return Sources(
            files=self.files,
            unread=self.unread,
            names=names,
            spelling=_spelling(self._prefix, names),
            modified=self.modified,
            modes=self.modes,
            undecoded=self.undecoded,
            folders=self.folders,
            read_only=self.read_only,
            polled=self.polled,
            exported_to=self.exported_to,
        )

    def children(self, folder: str = "") -> tuple[list[str], list[str]]:
        files: list[str] = []
        folders: list[str] = []
        prefix = f"{folder}/" if folder else ""
        try:
            if not self._inside(folder):
                raise OSError(0, "Leads out of the store")
            with os.scandir(native(self._prefix + folder)) as listing:
                for child in listing:
                    name = prefix + child.name
                    if not name.isascii() and well_formed(name) != name:
                        self.unread[well_formed(name)] = "Its name is not valid UTF-8"
                    else:
                        (folders if child.is_dir(follow_symlinks=False) else files).append(name)
                    self._names.add(name)
                    if len(self._names) > MAX_NAMES:
                        raise _too_large(self.root, f"more than {MAX_NAMES:,} files")
            self.folders.setdefault(folder, False)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError) as error:
            self.unread[folder or "."] = _reason(error)
        return sorted(files), sorted(folders)

    def list_only(self, folder: str = "") -> tuple[list[str], list[str]]:
        if folder not in self._listed:  # Every kind asks, to detect its stores.
            aside = FolderReader(Folder(self.root, self._folder.disk), careful=False)
            self._listed[folder] = aside.children(folder)
        return self._listed[folder]

    def peek(self, file: str) -> bytes:
        return FolderReader(Folder(self.root, self._folder.disk), careful=False).take(file) or b""

    def take_tree(
        self, folder: str = "", suffix: str = "", leave: Callable[[str], object] | None = None
    ) -> None:
        waiting, wanted = [folder], []
        while waiting:  # List everything first, so that a wrong folder is refused unread.
            current = waiting.pop()
            if current.count("/") >= MAX_DEPTH:
                self.unread[current] = f"More than {MAX_DEPTH} folders deep"
                continue
            files, folders = self.children(current)
            if self.folders.pop(current, None) is not None and current == folder:
                self.folders[folder] = True
            if f"{current}/.git" in files and self._is_worktree(current):
                continue  # It is a copy of the whole store, and is reviewed as one.
            waiting += [f for f in folders if f.rpartition("/")[2] not in _SKIPPED_FOLDERS]
            wanted += [f for f in files if f.lower().endswith(suffix) or self._hides_files(f)]
        for file in sorted(filterfalse(leave, wanted) if leave else wanted):
            self._take(file)

    def _is_worktree(self, folder: str) -> bool:
        return any(each == self.root / folder for each, _ in worktrees.others(self.root))

    def take(self, file: str) -> bytes | None:
        if file in self.files or "\0" in file:
            return self.files.get(file)
        if not self._inside(file.rpartition("/")[0]):
            self.unread[file] = "Leads out of the store"
            return None
        return self._take(file)

    def give_up_on(self, file: str, reason: str) -> None:
        self.unread[file] = reason

    def _inside(self, name: str) -> bool:
        return not name or real_path(self.root / name).is_relative_to(self.root)

    def _hides_files(self, name: str) -> bool:
        """A link that loops, or leads to a folder elsewhere, may hold memory that is not seen."""
        path = self._prefix + name
        if not os.path.islink(path):
            return False
        return not os.path.exists(path) or (os.path.isdir(path) and not self._inside(name))

    def _take(self, file: str) -> bytes | None:
        try:
            data = self._read(file)
        except FileNotFoundError:
            return None
        except OSError as error:
            self.unread[file] = _reason(error)
            return None
        self._bytes += len(data)
        if self._bytes > MAX_STORE_BYTES:
            raise _too_large(self.root, "more than 256 MiB of Markdown")
        self.files[file] = data
        return data

    def _read(self, file: str) -> bytes:
        path = native(self._prefix + file)
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            if not self._inside(file) and Path(os.path.realpath(path)) not in self._folder.links:
                advice = "; `memdesk add --allow-link` allows that" if os.path.isfile(path) else ""
                raise OSError(0, f"A symbolic link that leads out of the store{advice}")
            if not os.path.exists(path):
                raise OSError(0, "A symbolic link that loops or leads nowhere")
            status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "Not a regular file")
        self.modified[file] = status.st_mtime
        self.modes[file] = stat.S_IMODE(status.st_mode)
        known = self._folder.cache.get(file)
        if known and known[0] == signature(status):
            self._cache[file] = known
            return known[1]

        racy = just_changed(status)
        data = read_small(path)
        if racy and self._careful and (again := self._folder.disk.read_whole(Path(path), 0.1)):
            data = again.data
            if again.whole:
                self.whole.add(file)
        if known and known[1] == data:
            data = known[1]  # The same object makes every later comparison free.
        elif is_binary(data):
            self.undecoded[file] = data
            raise OSError(0, "Binary, or UTF-16 without a byte-order mark")
        elif b"\n" not in data and b"\r" in data.rstrip():
            raise OSError(0, "Its lines end in CR alone; save it with LF or CRLF")
        self._cache[file] = (None if racy else signature(status), data)
        return data


def _spelling(prefix: str, names: Collection[str]) -> Spelling:
    """Tried on a name that is there, since it depends on the volume and not on the system."""

    def opens(*respellings: Callable[[str], str]) -> bool:
        others = (new for name in names for each in respellings if (new := each(name)) not in names)
        return (other := next(others, None)) is not None and os.path.lexists(prefix + other)

    composed, decomposed = (partial(unicodedata.normalize, form) for form in ("NFC", "NFD"))
    return Spelling(opens(str.swapcase), opens(composed, decomposed))


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def _too_large(root: Path, what: str) -> MemdeskError:
    return MemdeskError(
        f"{root} holds {what}, which is too much for a memory store.",
        "Choose the memory folder itself; `memdesk discover` lists the likely ones.",
    )
