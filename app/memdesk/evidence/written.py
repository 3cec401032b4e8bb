"""When each part of an entry was written: by git, by Memdesk's own record, or by the file."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from functools import cached_property
from math import inf
from typing import NamedTuple

from memdesk.evidence.mentions import Mention, mentions_in
from memdesk.evidence.working_tree import LARGEST_FILE
from memdesk.model.claims import Claim, Source
from memdesk.model.entries import Entry, Snapshot
from memdesk.storage.git import Repository
from memdesk.storage.git_log import Commit, FileChange
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

_MOST_VERSIONS = 300  # Of one file.
_BULK_FILES = 5


class Moment(NamedTuple):
    time: float
    source: Source
    commit: Commit | None = None
    late: bool = False  # It was committed with much else, so it may be a good deal older.


class Written(NamedTuple):
    latest: Moment  # Of the entry's newest line.
    claims: Mapping[str, Moment] = {}  # By their text.

    def of(self, mention: Mention) -> Moment:
        return self.claims.get(mention.claim.text, self.latest)


class Parts(NamedTuple):
    """What is dated in an entry. A claim keeps its age when the rest of its line is edited."""

    entry: Entry
    lines: set[str]
    claims: Sequence[Claim]

    @classmethod
    def of(cls, entry: Entry, *, with_claims: bool = True) -> Parts:
        lines = {line.strip() for line in entry.body.split("\n")} - {""}
        return cls(entry, lines, [m.claim for m in mentions_in(entry.text)] if with_claims else ())

    @property
    def texts(self) -> set[str]:
        return self.lines | {claim.text for claim in self.claims}

    def key(self, text: str) -> str:
        """A line is known in any file, so that it keeps its age through a rename or a merge."""
        return digest(*(() if text in self.lines else (self.entry.id,)), text, length=12)


def _file_time(entry: Entry, snapshot: Snapshot) -> float:
    modified = snapshot.sources.modified.get(entry.file)
    if entry.written and (modified is None or entry.end_line):  # The file's time is not its own.
        return min(datetime.combine(entry.written, time.max).timestamp(), modified or inf)
    return modified or datetime.now().timestamp()


def first_seen(entries: Iterable[Parts], snapshot: Snapshot) -> Iterator[tuple[str, float]]:
    """For Memdesk's record. Text that is new to it is as old as its file."""
    for parts in entries:
        time = _file_time(parts.entry, snapshot)
        yield from ((parts.key(text), time) for text in parts.texts)


def when_written(
    entries: Sequence[Parts],
    snapshot: Snapshot,
    repository: Repository | None,
    prefix: str,
    recorded: Mapping[str, float],
) -> list[Written]:
    """`repository` is the one that holds the store, at `prefix`."""
    committed = {}
    if repository:
        texts: dict[str, set[str]] = defaultdict(set)
        for parts in entries:
            texts[prefix + parts.entry.file] |= parts.texts
        committed = MemoryHistory(repository, (prefix + f for f in snapshot.files)).moments(texts)

    def written(parts: Parts) -> Written:
        entry = parts.entry
        by_file = Moment(_file_time(entry, snapshot), Source.FILE)
        if not (committed or recorded):
            return Written(by_file)

        def moment(text: str) -> Moment:
            if in_git := committed.get((prefix + entry.file, text)):
                return in_git
            seen = recorded.get(parts.key(text), inf)
            return Moment(seen, Source.HISTORY) if seen < by_file.time else by_file

        moments, lines = {text: moment(text) for text in parts.texts}, entry.text.split("\n")
        claims: dict[str, Moment] = {}
        for claim in parts.claims:
            own = moments[claim.text]
            of_line = moments.get(lines[claim.line].strip(), own)
            claims[claim.text] = min(own, of_line, claims.get(claim.text, own), key=_order)
        return Written(
            max(map(moments.__getitem__, parts.lines), key=_order, default=by_file), claims
        )

    return list(map(written, entries))


def _order(moment: Moment) -> tuple[float, int]:
    return moment.time, -moment.commit.position if moment.commit else 1


def _sort_of(file: str) -> tuple[str, str]:
    """Its folder and its ending."""
    return posixpath.dirname(file), posixpath.splitext(file)[1]


def _is_new(change: FileChange) -> bool:
    return not (change.before or change.other_name)


class MemoryHistory:
    """The committed versions of memory files, following moves."""

    def __init__(self, repository: Repository, files: Iterable[str]) -> None:
        self._repository = repository
        self._versions = {file: self._follow(file) for file in files if file in repository.tracked}

    @cached_property
    def _added(self) -> Counter[tuple[str, str, str]]:
        """How many files like these each commit added, whether or not they are still there."""
        changes = self._repository.history.changes
        sorts = {_sort_of(versions[-1].file) for versions in self._versions.values() if versions}
        folders = tuple({folder for folder, _ in sorts})
        alike = (file for file in changes if file.startswith(folders) and _sort_of(file) in sorts)
        return Counter(
            (change.commit.id, *_sort_of(file))
            for file in alike
            for change in changes[file]
            if _is_new(change)
        )

    def _in_bulk(self, change: FileChange) -> bool:
        added = self._added[change.commit.id, *_sort_of(change.file)]
        return _is_new(change) and added >= _BULK_FILES

    def _follow(self, file: str) -> list[FileChange]:
        versions: list[FileChange] = []
        while file:
            newest = versions[-1].commit.position if versions else -1
            changes, file = self._repository.history.changes.get(file, []), ""
            for change in (each for each in changes if each.commit.position > newest):
                if change.after:
                    versions.append(change)
                if not change.before:
                    file = change.other_name
                    break
        return versions[:_MOST_VERSIONS]

    def moments(self, texts: Mapping[str, set[str]]) -> dict[tuple[str, str], Moment]:
        """For each file and text, the commit since which the file has held that text."""
        by_blob: dict[str, list[str]] = defaultdict(list)
        for file in texts.keys() & self._versions.keys():
            for version in self._versions[file]:
                by_blob[version.after].append(file)
        sizes = self._repository.sizes(by_blob)
        held: dict[tuple[str, str], set[str]] = {}
        for blob, data in self._repository.contents(
            {blob: size for blob, size in sizes.items() if size <= 8 * LARGEST_FILE}
        ):
            content = text_of(data)
            lines = {line.strip() for line in content.split("\n")}
            for file in by_blob[blob]:
                held[file, blob] = {t for t in texts[file] if t in lines or t in content}
        found = {}
        for file in texts.keys() & self._versions.keys():
            remaining = texts[file]
            for version in self._versions[file]:
                remaining = remaining & held.get((file, version.after), set())
                moment = Moment(
                    version.commit.time, Source.GIT, version.commit, self._in_bulk(version)
                )
                found.update({(file, text): moment for text in remaining})
        return found
