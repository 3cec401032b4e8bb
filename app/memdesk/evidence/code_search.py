"""Finds many texts at once in a project's files, now and in their earlier versions.

The search runs here and not in git, so no memory text ever reaches a command line.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from memdesk.evidence.file_roles import is_prose
from memdesk.evidence.searched import Hits, Line, Searched, Seen
from memdesk.evidence.working_tree import LARGEST_FILE, WorkingTree
from memdesk.model.progress import Progress
from memdesk.storage.git import UNCOMMITTED, Commit, FileChange, ProjectUnreadable

MOST_HISTORY_BYTES = 2 << 30
_COMMON_FILES = 30  # A text in more files of code than this is found, and is followed no further.
_MOST_LINES, _LONGEST_LINE = 30, 600
_WORD = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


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

    def lines(self, data: bytes) -> dict[str, list[Line]]:
        found: dict[str, list[Line]] = {}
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
        earlier: Searched | None = None,
    ) -> None:
        """Each key comes with the position of the commit back to which it is followed, or -1."""
        self.now: dict[str, dict[str, list[Line]]] = defaultdict(dict)
        self.changes: dict[str, list[LineChange]] = defaultdict(list)  # Newest first.
        self.common: set[str] = set()
        self.unread: Commit | None = None  # The newest change that this clone cannot show.
        self._tree, self._progress, self._fold_case = tree, progress, fold_case
        self.edited: set[str] = set()
        if keys:
            self._searched, files = earlier or Searched(), sorted(filter(wanted, tree.files))
            self._searched.prepare_for(keys.keys())
            self._search_present(files)
            if not self._searched.given_up <= self.common:  # A skipped text has become rare.
                self._searched.forget()
                self._search_present(files)
            if followed := {
                k: back for k, back in keys.items() if k not in self.common and back >= 0
            }:
                self._search_past(followed, wanted, self.edited)

    def _search_present(self, files: list[str]) -> None:
        repository, searched = self._tree.repository, self._searched
        matcher, spread = _Matcher(searched.keys, self._fold_case), Counter[str]()
        self.now, self.common = defaultdict(dict), set()
        dropped: set[str] = set()

        def take(file: str, content: str, data: bytes | None) -> None:
            if content not in searched.hits:
                hits = matcher.lines(data or b"")
                searched.hits[content] = {key: hits[key] for key in hits.keys() - dropped}
            for key, lines in searched.hits[content].items():
                if key not in self.common:
                    self.now[key][file] = lines
                spread[key] += not is_prose(file)
                if spread[key] > _COMMON_FILES:
                    self.common.add(key)
                if spread[key] > 2 * _COMMON_FILES:  # So that it stays common if a few files go.
                    dropped.add(key)

        for done, file in enumerate(files):
            if done % 500 == 0:
                self._progress.report(done, 2 * len(files))
                if len(matcher.keys) > len(searched.keys) - len(dropped):
                    matcher = _Matcher(searched.keys - dropped, self._fold_case)
            ids, data = self._content_of(file)
            if ids:
                take(file, ids[0], data)
                if repository.tracked.get(file) not in ids:
                    self.edited.add(file)
        sparse = self._tree.not_checked_out.intersection(files, repository.tracked)
        names = {repository.tracked[file]: file for file in sparse}
        for blob, data in repository.contents(_small(repository.sizes(names))):
            take(names[blob], blob, data)
        searched.given_up |= dropped

    def _content_of(self, file: str) -> tuple[list[str], bytes | None]:
        """The ids of a working file's content, and that content unless it is known already."""
        mark, seen = self._tree.mark_of(file), self._searched.files.get(file)
        if mark and seen and seen.mark == mark and seen.ids[0] in self._searched.hits:
            return seen.ids, None
        if (data := self._tree.read(file)) is None:
            return [], None
        forms = (data, data.replace(b"\r\n", b"\n")) if b"\r\n" in data else (data,)
        seen = self._searched.files[file] = Seen(
            mark, list(map(self._tree.repository.id_of, forms))
        )
        return seen.ids, data

    def _search_past(
        self, keys: Mapping[str, int], wanted: Callable[[str], bool], edited: set[str]
    ) -> None:
        tree, repository, oldest = self._tree, self._tree.repository, max(keys.values())
        files = (repository.history.changes.keys() | repository.tracked.keys()) - set(tree.memory)
        changes = [FileChange(UNCOMMITTED, f, repository.tracked.get(f, ""), f) for f in edited]
        changes += (
            change
            for file in sorted(filter(wanted, files))
            for change in tree.changes(file)
            if change.commit.position < oldest
        )
        # The present text of a file has been searched already, whatever it is known by.
        present = {file: file for file in edited} | {
            file: repository.tracked.get(file, "") for file in tree.files - edited
        }
        hits: dict[str, Hits] = {name: {} for name in ("", *present.values())}
        for key in keys:
            for file, lines in self.now.get(key, {}).items():
                hits[present[file]][key] = lines
        blobs = dict.fromkeys(b for c in changes for b in (c.before, c.after) if b not in hits)
        known = self._searched.hits
        sizes = repository.sizes(blob for blob in blobs if blob not in known)
        small = _small(sizes)
        matcher = _Matcher(self._searched.keys - self._searched.given_up, self._fold_case)
        if sum(small.values()) > MOST_HISTORY_BYTES:
            raise ProjectUnreadable(f"its history has over {MOST_HISTORY_BYTES >> 30} GB of text")
        for done, (blob, data) in enumerate(repository.contents(small)):
            self._progress.report(len(small) + done, 2 * len(small))
            known[blob] = matcher.lines(data)
        for blob in blobs.keys() & known.keys():
            hits[blob] = {key: lines for key, lines in known[blob].items() if key in keys}
        for change in sorted(changes, key=lambda each: each.commit.position):
            if change.before in hits and change.after in hits:
                if hits[change.before] or hits[change.after]:
                    self._take_change(change, hits[change.before], hits[change.after])
            elif not all(b in hits or b in sizes for b in (change.before, change.after)):
                self.unread = self.unread or change.commit

    def _take_change(self, change: FileChange, before: Hits, after: Hits) -> None:
        for key in before.keys() | after.keys():
            old, new = before.get(key, []), after.get(key, [])
            if [line.text for line in old] != [line.text for line in new]:
                self.changes[key].append(LineChange(change.commit, change.file, old, new))


def _small(sizes: Mapping[str, int]) -> dict[str, int]:
    return {blob: size for blob, size in sizes.items() if size <= LARGEST_FILE}
