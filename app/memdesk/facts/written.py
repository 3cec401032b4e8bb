"""When each part of an entry was written: by git, by Memdesk's own record, or by the file."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from functools import cached_property, lru_cache
from math import inf
from typing import NamedTuple

from memdesk.facts.mentions import Mention, mentions_in
from memdesk.facts.working_tree import LARGEST_FILE
from memdesk.hosts.memory import HUB
from memdesk.model.claims import Claim, Source
from memdesk.model.entries import Entry, Snapshot
from memdesk.storage.git.history import Commit, FileChange
from memdesk.storage.git.repository import Repository
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

_MOST_VERSIONS = 300  # Of one file.
_BULK_FILES = 5
_MARKER = re.compile(r"(?:(?:[-*+]|\d{1,9}[.)])\s+)?")
_FOLDERS = re.compile(r"(?<=\]\()(?:[^()\s/]*+/)++(?=[^()\s/]*\.md\b)")
_LINK_MARKS = re.compile(r"\]\([^()]*+\)|\]\[[^\[\]]*+\]|[\[\]`]")
_TOPIC_NAME = re.compile(
    r"\[[^\[\]]*+\]\((?=[^()]*\.md\b)[^()]*+\)|\[\[[^\[\]]*+\]\]|mem:[\w/-]++"
    r"|(?<![\w./-])[\w./-]+\.md\b"
)
# Memdesk writes such lines around the text that it moves: headings, fences and pointers.
_FRAME = re.compile(
    r"#{1,6} |\W*+$|\*\*Merged in:\*\* |- \[.*\.md\) — .* \([\d,]+ entr(?:y|ies)\)$"
)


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


@lru_cache(maxsize=1 << 16)
def _forms(line: str) -> tuple[str, ...]:
    """The line as written, and as it would still read after each thing that Memdesk does to it.

    Those are moving it to another file, taking a link out of it, and renaming what it links.
    """
    moved = _MARKER.sub("", line, count=1)
    if "[" not in moved and ".md" not in moved and "mem:" not in moved:
        return line, moved, moved.replace("`", "")
    moved = _FOLDERS.sub("", moved)
    return line, moved, _LINK_MARKS.sub("", moved), _TOPIC_NAME.sub("[]", moved)


def _lines_held(text: str) -> set[str]:
    """A wrapped bullet is also held as the one line that it may be joined into."""
    lines = [line.strip() for line in text.split("\n")]
    bullets: list[list[str]] = [[]]
    for line in lines:
        if not line or _is_bullet(line):
            bullets.append([])
        bullets[-1] += [line] * bool(line)
    return {*lines, *(" ".join(each) for each in bullets if each and _is_bullet(each[0]))} - {""}


def _is_bullet(line: str) -> bool:
    return _MARKER.sub("", line, count=1) != line


def _line_keys(line: str) -> list[str]:
    """A line is known in any file, so that it keeps its age wherever it is moved."""
    return [digest(form, length=12) for form in dict.fromkeys(_forms(line))]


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

    def key(self, claim: str) -> str:
        return digest(self.entry.id, claim, length=12)


def _file_time(entry: Entry, snapshot: Snapshot) -> float:
    modified = snapshot.sources.modified.get(entry.file)
    if entry.written and (modified is None or entry.end_line):  # The file's time is not its own.
        return min(datetime.combine(entry.written, time.max).timestamp(), modified or inf)
    return modified or datetime.now().timestamp()


def first_seen(entries: Iterable[Parts], snapshot: Snapshot) -> Iterator[tuple[list[str], float]]:
    """For Memdesk's record. Text that is new to it is as old as its file."""
    for parts in entries:
        time = _file_time(parts.entry, snapshot)
        yield from ((_line_keys(line), time) for line in _lines_held(parts.entry.body))
        yield from (([parts.key(claim.text)], time) for claim in parts.claims)
    if modified := snapshot.sources.modified.get(HUB):  # Its lines of links belong to no entry.
        hub = _lines_held(text_of(snapshot.files.get(HUB)))
        yield from ((_line_keys(line), modified) for line in hub)


def when_written(
    entries: Sequence[Parts],
    snapshot: Snapshot,
    repository: Repository | None,
    prefix: str,
    recorded: Mapping[str, float],
) -> list[Written]:
    """`repository` is the one that holds the store, at `prefix`."""
    committed, earliest = {}, {}
    if repository:
        texts: dict[str, set[str]] = defaultdict(set)
        for parts in entries:
            texts[prefix + parts.entry.file] |= parts.texts
        history = MemoryHistory(repository, (prefix + file for file in snapshot.files))
        committed = history.moments(texts)
        earliest = history.earliest(
            prefix, {f for p in entries for t in p.lines for f in _forms(t)}
        )

    def written(parts: Parts) -> Written:
        entry = parts.entry
        by_file = Moment(_file_time(entry, snapshot), Source.FILE)
        if not (committed or earliest or recorded):
            return Written(by_file)

        def moment(text: str, forms: Sequence[str] = ()) -> Moment:
            in_git = [committed.get((prefix + entry.file, text)), *map(earliest.get, forms)]
            if any(in_git):
                return min(filter(None, in_git), key=_order)
            keys = [digest(form, length=12) for form in set(forms)] or [parts.key(text)]
            seen = min(recorded.get(key, inf) for key in keys)
            return Moment(seen, Source.HISTORY) if seen < by_file.time else by_file

        lines, claims = entry.text.split("\n"), dict[str, Moment]()
        for claim in parts.claims:
            own, line = moment(claim.text), lines[claim.line].strip()
            naming = [line, *(form for form in _forms(line) if claim.text in form)]
            of_line = moment(line, naming) if line in parts.lines else own
            claims[claim.text] = min(own, of_line, claims.get(claim.text, own), key=_order)
        said = [line for line in parts.lines if not _FRAME.match(line)] or parts.lines
        moments = (moment(line, _forms(line)) for line in said)
        return Written(max(moments, key=_order, default=by_file), claims)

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

    def _texts(self, blobs: Iterable[str]) -> Iterator[tuple[str, str]]:
        sizes = self._repository.sizes(blobs)
        small = {blob: size for blob, size in sizes.items() if size <= 8 * LARGEST_FILE}
        return ((blob, text_of(data)) for blob, data in self._repository.contents(small))

    def _moment(self, version: FileChange) -> Moment:
        return Moment(version.commit.time, Source.GIT, version.commit, self._in_bulk(version))

    def earliest(self, prefix: str, forms: set[str]) -> dict[str, Moment]:
        """When the store first held each line, in any file, even one that has since gone."""
        versions = [version for each in self._versions.values() for version in each]
        for file, changes in self._repository.history.changes.items():
            if file.startswith(prefix) and file.endswith(".md"):
                versions += [each for each in changes[:_MOST_VERSIONS] if each.after]
        newest_first = sorted(versions, key=lambda version: version.commit.position)
        by_blob = {version.after: version for version in newest_first}
        found: dict[str, FileChange] = {}
        for blob, text in self._texts(by_blob):
            version = by_blob[blob]
            for form in forms.intersection(f for line in _lines_held(text) for f in _forms(line)):
                if version.commit.position >= found.get(form, version).commit.position:
                    found[form] = version
        return {form: self._moment(version) for form, version in found.items()}

    def moments(self, texts: Mapping[str, set[str]]) -> dict[tuple[str, str], Moment]:
        """For each file and text, the commit since which the file has held that text."""
        by_blob: dict[str, list[str]] = defaultdict(list)
        for file in texts.keys() & self._versions.keys():
            for version in self._versions[file]:
                by_blob[version.after].append(file)
        held: dict[tuple[str, str], set[str]] = {}
        for blob, content in self._texts(by_blob):
            lines = {line.strip() for line in content.split("\n")}
            for file in by_blob[blob]:
                held[file, blob] = {t for t in texts[file] if t in lines or t in content}
        found = {}
        for file in texts.keys() & self._versions.keys():
            remaining = texts[file]
            for version in self._versions[file]:
                remaining = remaining & held.get((file, version.after), set())
                moment = self._moment(version)
                found.update({(file, text): moment for text in remaining})
        return found
