"""Finds many texts at once in a project's files, now and in their earlier versions.

The search runs here and not in git, so no memory text ever reaches a command line.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from typing import NamedTuple
from zlib import crc32

from memdesk.facts.file_roles import is_prose
from memdesk.facts.working_tree import LARGEST_FILE, WorkingTree
from memdesk.model.progress import Progress
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.history import UNCOMMITTED, Commit, FileChange

MOST_HISTORY_BYTES = 2 << 30
_COMMON_FILES = 30  # A text in more files of code than this is found, and is followed no further.
_MOST_FILES = 2 * _COMMON_FILES  # It is looked for a while longer, in case some of those files go.
_MOST_LINES, _LONGEST_LINE = 30, 600
_WORD = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


class Line(NamedTuple):
    number: int
    text: str


Hits = dict[str, list[Line]]  # By key.


class LineChange(NamedTuple):
    """The lines of one file that hold a text, before and after a commit."""

    commit: Commit
    file: str
    before: list[Line]
    after: list[Line]


class _Matcher:
    def __init__(self, keys: Iterable[str], fold_case: bool) -> None:
        from ahocorasick_rs import BytesAhoCorasick  # A check answered from the cache needs none.

        self.keys, self._fold_case = sorted(keys), fold_case
        self._automaton = BytesAhoCorasick([key.encode(errors="replace") for key in self.keys])

    def lines(self, data: bytes) -> Hits:
        found: Hits = {}
        if b"\0" in data[:8000]:
            return found
        searched, number, counted = data.lower() if self._fold_case else data, 1, 0
        for key, start, end in self._automaton.find_matches_as_indexes(searched, overlapping=True):
            if (start and data[start - 1] in _WORD and data[start] in _WORD) or (
                end < len(data) and data[end] in _WORD and data[end - 1] in _WORD
            ):
                continue
            lines = found.setdefault(self.keys[key], [])
            if len(lines) < _MOST_LINES:
                number, counted = number + data.count(b"\n", counted, end), end
                head = data[max(start - _LONGEST_LINE, 0) : start].rpartition(b"\n")[2]
                tail = data[start : end + _LONGEST_LINE].partition(b"\n")[0]
                lines.append(Line(number, (head + tail).decode(errors="replace").strip()))
        return found


class CodeSearch:
    def __init__(
        self,
        tree: WorkingTree,
        keys: Mapping[str, int],
        wanted: Callable[[str], bool],
        progress: Progress,
        *,
        fold_case: bool = False,
    ) -> None:
        """Each key comes with the number of commits through which it is followed, or -1."""
        self.now: dict[str, dict[str, list[Line]]] = defaultdict(dict)
        self.changes: dict[str, list[LineChange]] = defaultdict(list)  # Newest first.
        self.common: set[str] = set()
        # Each file that has or had the text, with a checksum of the lines that hold it now.
        self.seen_in: dict[str, dict[str, int]] = defaultdict(dict)
        # Each version that this clone lacks, with the newest commit that cannot be shown for it.
        self.lacking: dict[str, Commit] = {}
        self._tree, self._progress, self._fold_case = tree, progress, fold_case
        self._edited: list[str] = []
        if keys:
            files = sorted(filter(wanted, tree.files))
            self._search_present(keys.keys(), files)
            if followed := {k: n for k, n in keys.items() if k not in self.common and n >= 0}:
                self._search_past(followed, wanted, files)

    def _search_present(self, keys: Set[str], files: list[str]) -> None:
        tree, repository = self._tree, self._tree.repository
        matcher, spread = _Matcher(keys, self._fold_case), Counter[str]()
        sparse = tree.not_checked_out.intersection(files, repository.tracked)
        sizes = _small(repository.sizes(repository.tracked[file] for file in sparse))
        in_git_only = {blob: matcher.lines(data) for blob, data in repository.contents(sizes)}
        for done, file in enumerate(files):
            if done % 500 == 0:
                self._progress.report(done, 2 * len(files))
                sought = [key for key in matcher.keys if spread[key] <= _MOST_FILES]
                if len(sought) < len(matcher.keys):
                    matcher = _Matcher(sought, self._fold_case)
            if (data := tree.read(file)) is None:
                hits = in_git_only.get(repository.tracked[file], {}) if file in sparse else {}
            else:
                hits = matcher.lines(data)
                self._edited += [file] if tree.is_edited(file, data) else []
            for key, lines in hits.items():
                if spread[key] <= _COMMON_FILES:
                    self.now[key][file] = lines
                if spread[key] <= _MOST_FILES:
                    self.seen_in[key][file] = crc32("\n".join([n.text for n in lines]).encode())
                    spread[key] += not is_prose(file)
        self.common = {key for key, count in spread.items() if count > _COMMON_FILES}

    def _search_past(
        self, keys: Mapping[str, int], wanted: Callable[[str], bool], files: list[str]
    ) -> None:
        tree, repository, oldest = self._tree, self._tree.repository, max(keys.values())
        tracked = repository.tracked
        ever = {*filter(wanted, {*repository.history.changes, *tracked})}.difference(tree.memory)
        changes = [FileChange(UNCOMMITTED, f, tracked.get(f, ""), f) for f in self._edited]
        changes += (c for f in sorted(ever) for c in tree.changes(f) if c.commit.position < oldest)
        # The present text of a file has been searched already, whatever it is known by.
        present = {file: tracked.get(file, "") for file in files} | {f: f for f in self._edited}
        hits: dict[str, Hits] = {name: {} for name in ("", *present.values())}
        for key in keys:
            for file, lines in self.now.get(key, {}).items():
                hits[present[file]][key] = lines
        blobs = dict.fromkeys(b for c in changes for b in (c.before, c.after) if b not in hits)
        small = _small(sizes := repository.sizes(blobs))
        if sum(small.values()) > MOST_HISTORY_BYTES:
            raise ProjectUnreadable(f"its history has over {MOST_HISTORY_BYTES >> 30} GB of text")
        matcher = _Matcher(keys, self._fold_case)
        for done, (blob, data) in enumerate(repository.contents(small)):
            self._progress.report(len(small) + done, 2 * len(small))
            hits[blob] = matcher.lines(data)
        for change in sorted(changes, key=lambda each: (each.commit.position, each.file)):
            before, after = hits.get(change.before), hits.get(change.after)
            if before is not None and after is not None and (before or after):
                self._take_change(change, before, after)
            for blob in (change.before, change.after):
                if blob not in hits and blob not in sizes:
                    self.lacking.setdefault(blob, change.commit)

    def _take_change(self, change: FileChange, before: Hits, after: Hits) -> None:
        for key in before.keys() | after.keys():
            self.seen_in[key].setdefault(change.file, 0)
            old, new = before.get(key, []), after.get(key, [])
            if [line.text for line in old] != [line.text for line in new]:
                self.changes[key].append(LineChange(change.commit, change.file, old, new))


def _small(sizes: Mapping[str, int]) -> dict[str, int]:
    return {blob: size for blob, size in sizes.items() if size <= LARGEST_FILE}
