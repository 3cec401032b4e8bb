"""A project as one turn of an agent's work has changed it.

Its history starts with that turn, and only the files that hold what the turn took out are searched.
So a check against it is quick, and is right only about the leads that the turn has `caused`.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from memdesk.facts.manifests import ManifestFinder
from memdesk.facts.tree import WorkingTree
from memdesk.model.claims import IN_MANIFESTS, Claim, ClaimKind
from memdesk.model.entries import Entry
from memdesk.storage import git
from memdesk.storage.git.history import History, Log, read_log
from memdesk.storage.git.repository import Repository
from memdesk.text.encoding import text_of

_UNTOLD_TURN_SECONDS = 3600  # How far back changes count, where the turn's start is not known.
_CLOCK_SLACK = 0.05  # A file's time comes from a coarser clock.
_MOST_COMMITS = 200
_WORD = re.compile(r"\w{2,}")


class _WithCheckpoint(Repository):
    """It also has the contents that were never committed."""

    uncommitted: Mapping[str, bytes] = {}

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        own = (wanted := set(blobs)) & self.uncommitted.keys()
        return super().sizes(wanted - own) | {blob: len(self.uncommitted[blob]) for blob in own}

    def fetch(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
        yield from ((blob, data) for blob, data in self.uncommitted.items() if blob in sizes)
        yield from super().fetch({b: n for b, n in sizes.items() if b not in self.uncommitted})


class TurnTree(WorkingTree):
    def __init__(
        self, whole: Repository, began: float | None, earlier: Mapping[str, bytes]
    ) -> None:
        """`earlier` has files as they were when the turn `began`. Others were as committed."""
        self._began = (began or time.time() - _UNTOLD_TURN_SECONDS) - _CLOCK_SLACK
        limits = (f"--max-age={int(self._began)}", f"--max-count={_MOST_COMMITS}", whole.head, "--")
        commits, changes = read_log(whole.root, "-M", *limits)
        # What was pulled or rebased in this turn was written before it, or by a clock that is fast.
        self._commits = {c.id for c in commits if int(self._began) <= c.time <= time.time()}
        changes = [change for change in changes if change.commit.id in self._commits]
        ids = {file: whole.id_of(data) for file, data in earlier.items()}
        first = {change.file: change for change in changes}  # The oldest stays.
        changes = [
            c._replace(before=ids.get(c.file, c.before)) if first[c.file] is c else c
            for c in changes
        ]
        repository = _WithCheckpoint(whole.root, whole.head, whole.shallow_from)
        repository.uncommitted = {ids[file]: data for file, data in earlier.items()}
        repository.tracked = whole.tracked | {f: blob for f, blob in ids.items() if f not in first}
        repository.history = History(Log(commits, changes), shallow=False)
        super().__init__(repository)
        self._before = {f: blob for f, blob in repository.tracked.items() if self._is_touched(f)}
        self._before |= {change.file: change.before for change in changes}
        self._committed = whole.tracked.keys()
        self._keys, self._holders = set[str](), set[str]()

    def _is_touched(self, file: str) -> bool:
        """For a file that is gone, its folder tells."""
        status = self._status.get(file)
        while not status:
            file = os.path.dirname(file)
            status = os.stat(self._root + file) if os.path.isdir(self._root + file) else None
        return max(status.st_mtime, status.st_ctime) >= self._began

    def is_edited(self, file: str, data: bytes | None = None) -> bool:
        return file in self.touched and super().is_edited(file, data)

    @cached_property
    def touched(self) -> set[str]:
        new = self._status.keys() - self.repository.tracked.keys()
        return {*self._before, *filter(self._is_touched, new)}

    @cached_property
    def _losses(self) -> dict[str, tuple[str, str]]:
        """For each file that has lost lines: those, and what it has now."""
        now = {file: self.read(file) or b"" for file, blob in self._before.items() if blob}
        now = {f: data for f, data in now.items() if self.repository.id_of(data) != self._before[f]}
        self.fetch(map(self._before.__getitem__, now))
        losses = {}
        for file, text in ((file, text_of(data)) for file, data in now.items()):
            old = self.text(self._before[file]) or ""
            if (lost := set(old.splitlines()) - set(text.splitlines())) or not text:
                losses[file] = "\n".join(lost), text
        return losses

    @property
    def has_lost_anything(self) -> bool:
        return bool(self._losses)

    @cached_property
    def _gone(self) -> str:
        return "\n".join(file for file in self._losses if file not in self.files)

    @cached_property
    def _words(self) -> set[str]:
        lines = "\n".join(lost for lost, _ in self._losses.values())
        return set(_WORD.findall(f"{lines}\n{self._gone}".lower()))

    @cached_property
    def _manifests(self) -> list[str]:
        return list(filter(ManifestFinder(()).reads, self.files))

    def may_concern(self, entry: Entry) -> bool:
        """Ask it of every entry before the check, since this notes what to search for."""
        from memdesk.facts.mentions import document_of, mentions_in

        if self._words.isdisjoint(_WORD.findall(entry.text.lower())):
            return False
        mentions = mentions_in(entry.text, document_of(entry.text))
        lost = [each for each in mentions if each.key and self._has_lost(each.kind, each.key)]
        self._keys.update(each.key for each in lost if not each.is_path)
        if any(each.kind in IN_MANIFESTS for each in lost):
            self._holders.update(self._manifests)
        return bool(lost)

    def _has_lost(self, kind: ClaimKind, key: str) -> bool:
        if kind in (ClaimKind.PATH, ClaimKind.LINE):
            files = self._gone if kind is ClaimKind.PATH else "\n".join(self._losses)
            return os.path.basename(key.rstrip("/")) in files
        if kind is ClaimKind.NAME:
            word = re.compile(rf"(?<!\w){re.escape(key)}(?!\w)")
            return any(key in lost and not word.search(now) for lost, now in self._losses.values())
        if kind in IN_MANIFESTS:
            return bool(self._gone) or any(map(ManifestFinder(()).reads, self._losses))
        return any(key in lost for lost, _ in self._losses.values())

    def searched(self) -> Collection[str]:
        """The keys go by standard input, so no memory text reaches a command line."""
        if keys := "\n".join(self._keys).encode(errors="replace"):
            search = ("grep", "-lzF", "--no-textconv", "--no-color", "--threads=1", "-f", "-")
            found = git.git(self.repository.root, *search, stdin=keys, fine=(0, 1))
            self._holders.update(git.names_in(found))
            self._keys.clear()
        new = self._status.keys() - self._committed
        return {*self.touched, *self._holders, *new}

    def caused(self, claim: Claim) -> bool:
        if claim.commit:
            return claim.commit in self._commits
        # On Windows, a file that is moved keeps both of its times.
        return claim.file in self.touched or claim.file not in self._committed
