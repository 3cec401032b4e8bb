"""Finds many things at once in a project's files, now and in their earlier versions.

The search runs here and not in git, so no memory text ever reaches a command line.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile
from math import inf
from typing import NamedTuple, Protocol

from memdesk.facts.source import Purpose, is_program, purpose_of
from memdesk.facts.tree import ON_DISK, WorkingTree
from memdesk.model.progress import Progress
from memdesk.storage.disk import MAX_FILE_BYTES, MIB
from memdesk.storage.git.history import FileChange
from memdesk.text.encoding import text_of
from memdesk.text.phrases import matcher

_MOST_HISTORY_BYTES, _LARGEST_VERSION, _LARGEST_PROGRAM = 2048 * MIB, MIB, 32 * MIB
_COMMON_FILES = 30  # What more files of code have is found, and is followed no further.
_MOST_LINES, _LONGEST_LINE = 30, 600
_WORD = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


class Hit(NamedTuple):
    number: int
    text: str
    value: str = ""  # Where the finder knows it.


Hits = dict[str, list[Hit]]  # By key.


class HitChange(NamedTuple):
    """The lines of one file that hold a key, before and after a commit."""

    change: FileChange
    before: Sequence[Hit]
    after: Sequence[Hit]


class Finder(Protocol):
    keys: list[str]

    def reads(self, file: str) -> bool: ...

    def hits(self, file: str, data: bytes) -> Hits: ...

    def narrow(self, keys: Iterable[str]) -> None: ...


class TextFinder:
    """Finds texts as whole words."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.narrow(keys)

    def narrow(self, keys: Iterable[str]) -> None:
        self.keys = sorted(keys)
        self._matches = matcher([key.encode(errors="replace") for key in self.keys])

    def reads(self, file: str) -> bool:
        return purpose_of(file) is not Purpose.OTHER

    def hits(self, file: str, data: bytes) -> Hits:
        found: Hits = {}
        number, counted = 1, 0
        for key, start, end in self._matches(data):
            if (start and data[start - 1] in _WORD and data[start] in _WORD) or (
                end < len(data) and data[end] in _WORD and data[end - 1] in _WORD
            ):
                continue
            lines = found.setdefault(self.keys[key], [])
            if len(lines) < _MOST_LINES:
                number, counted = number + data.count(b"\n", counted, end), end
                head = data[max(start - _LONGEST_LINE, 0) : start].rpartition(b"\n")[2]
                tail = data[start : end + _LONGEST_LINE].partition(b"\n")[0]
                lines.append(Hit(number, (head + tail).decode(errors="replace").rstrip()))
        return found


class Search:
    def __init__(
        self, tree: WorkingTree, finder: Finder, progress: Progress, since: float = inf
    ) -> None:
        """Earlier versions are read for the commits that landed after `since`."""
        self.now: dict[str, dict[str, list[Hit]]] = defaultdict(dict)  # By key and file.
        self.changes: dict[str, list[HitChange]] = defaultdict(list)  # The newest first.
        self.common: set[str] = set()
        self.unread: set[str] = set()  # Present files that could not be searched.
        self.in_locked: dict[str, str] = {}  # Keys that such a file had when it was committed.
        self.too_large: list[FileChange] = []
        self.out_of_reach: list[FileChange] = []  # This clone lacks them, or there are too many.
        self._tree, self._finder, self._progress = tree, finder, progress
        if finder.keys:
            files = sorted(filter(finder.reads, tree.searched()))
            self._search_present([file for file in files if file in tree.files])
            if finder.keys and since < inf:
                self._search_past(
                    [f for f in files if purpose_of(f) is not Purpose.DOCUMENT], since
                )

    def _hits(self, file: str, data: bytes) -> Hits | None:
        if b"\0" not in data[:8000]:  # As git tells binary files. UTF-16 looks like one.
            return self._finder.hits(file, data)
        text = text_of(data)  # A program may have a stray NUL, but not one for each character.
        is_text = text.count("\0") * 100 < len(text) and (is_program(file) or "\0" not in text)
        return self._finder.hits(file, text.encode()) if is_text else None

    def _search_present(self, files: list[str]) -> None:
        tree, tracked, spread = self._tree, self._tree.repository.tracked, Counter[str]()
        sparse = {f: tracked[f] for f in tree.not_checked_out.intersection(files, tracked)}
        in_git_only = dict(tree.repository.contents(sparse.values()))
        for done, file in enumerate(files):
            if done % 500 == 0:
                self._progress.report(done, 2 * len(files))
                self._drop_common()
            most_bytes = _LARGEST_PROGRAM if is_program(file) else MAX_FILE_BYTES
            if (data := tree.read(file, most_bytes)) is not None:
                tree.is_edited(file, data)  # While it is at hand.
            elif file in tree.locked and file in tracked:
                self._note_locked(file, tree.text(tracked[file]) or "")
            data = in_git_only.get(sparse.get(file, ""), data)
            if data is None or (hits := self._hits(file, data)) is None:
                self.unread.add(file)
                continue
            if hits and file in tracked and not tree.is_edited(file):
                tree.keep(tracked[file], data)
            for key in hits.keys() - self.common:
                self.now[key][file] = hits[key]
                spread[key] += purpose_of(file) is Purpose.CODE
                if spread[key] > _COMMON_FILES:
                    self.common.add(key)
        self._drop_common()

    def _note_locked(self, file: str, committed: str) -> None:
        self.in_locked |= dict.fromkeys(self._finder.hits(file, committed.encode()), file)

    def _drop_common(self) -> None:
        if self.common.intersection(self._finder.keys):
            self._finder.narrow(set(self._finder.keys) - self.common)

    def _search_past(self, files: list[str], since: float) -> None:
        tree, repository = self._tree, self._tree.repository
        history = repository.history
        changes = [
            change
            for file in files
            for change in tree.changes(file)
            if history.landed.get(change.commit.id, inf) > since
        ]
        changes.sort(key=lambda change: (history.position(change.commit), change.file))
        hits = self._present_hits(files)
        wanted = {b: c.file for c in changes for b in (c.after, c.before) if b not in hits}
        sizes = repository.sizes(blob for blob in wanted if not blob.startswith(ON_DISK))
        small = [blob for blob, size in sizes.items() if size <= _LARGEST_VERSION]
        totals = takewhile(_MOST_HISTORY_BYTES.__ge__, accumulate(map(sizes.__getitem__, small)))
        read = {blob: sizes[blob] for blob, _ in zip(small, totals, strict=False)}
        for done, (blob, data) in enumerate(repository.fetch(read)):
            self._progress.report(len(read) + done, 2 * len(read))
            hits[blob] = self._hits(wanted[blob], data)
            if hits[blob]:
                tree.keep(blob, data)
        for change in changes:
            before, after = hits.get(change.before), hits.get(change.after)
            if before is None or after is None:
                lacked = (
                    b not in hits and sizes.get(b, 0) <= _LARGEST_VERSION for b in change[2:4]
                )
                (self.out_of_reach if any(lacked) else self.too_large).append(change)
            if before is not None:
                self._note(change, before, after or {})

    def _present_hits(self, files: Iterable[str]) -> dict[str, Hits | None]:
        """By the id of each content, which need not be searched again."""
        tree, tracked = self._tree, self._tree.repository.tracked
        blobs = {
            file: ON_DISK + file if tree.is_edited(file) else tracked.get(file, ON_DISK + file)
            for file in tree.files.intersection(files)
        }
        hits: dict[str, Hits | None] = {
            b: None if f in self.unread else {} for f, b in blobs.items()
        }
        for key in self._finder.keys:
            for file, lines in self.now.get(key, {}).items():
                if (own := hits.get(blobs.get(file, ""))) is not None:
                    own[key] = lines
        return hits | {"": {}}

    def _note(self, change: FileChange, before: Hits, after: Hits) -> None:
        for key in before.keys() | after.keys():
            old, new = before.get(key, ()), after.get(key, ())
            if [hit.text for hit in old] != [hit.text for hit in new]:
                self.changes[key].append(HitChange(change, old, new))
