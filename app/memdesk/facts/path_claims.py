"""Judges paths and `file:line` references."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from memdesk.facts.cited_files import Tails
from memdesk.facts.mentions import Mention
from memdesk.facts.tense import Tense, may_say_absent
from memdesk.facts.verdicts import changed, found, gone, lacking, unknown
from memdesk.facts.working_tree import LARGEST_FILE, WorkingTree
from memdesk.model.claims import Claim
from memdesk.storage.git.history import UNCOMMITTED, FileChange

_MEANINGFUL_LINE = 12  # A shorter line, such as a bracket, cannot be followed.


def _with_folders(files: Iterable[str]) -> set[str]:
    paths = set(files)
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder and folder not in paths:
            paths.add(folder)
            folder = folder.rpartition("/")[0]
    return paths


class PathJudge:
    def __init__(self, tree: WorkingTree, project_prefix: str) -> None:
        self._tree, self._prefix = tree, project_prefix
        self._paths = _with_folders([*tree.files, *tree.memory])
        self._present = Tails(self._paths, project_prefix)
        self._old_texts: dict[str, bytes] = {}

    @cached_property
    def _departed(self) -> Tails:
        ever = _with_folders(self._tree.repository.history.changes)
        return Tails(ever - self._paths, self._prefix)

    @cached_property
    def _endings(self) -> set[str]:
        return {file.rpartition(".")[2] for file in self._tree.files}

    def looks_like_one(self, path: str) -> bool:
        """As opposed to `config.fog`, where no file of the project ends so."""
        return "/" in path or path.rpartition(".")[2] in self._endings

    def _readings(self, mention: Mention, beside: str) -> list[str]:
        path = mention.key.rstrip("/").rpartition(".../")[2]
        if path.startswith(("./", "../")):
            relative = posixpath.normpath(posixpath.join(beside, path))
            return [relative, path.rpartition("./")[2]]
        return [path]

    def place(self, mention: Mention, beside: str) -> str:
        """The one present file or folder that is meant, if there is one."""
        return next(filter(None, map(self._present.one, self._readings(mention, beside))), "")

    def names_in(self, mention: Mention, beside: str) -> set[str]:
        """What a file or folder must be called to be the one that is meant."""
        return {path.rpartition("/")[2] for path in self._readings(mention, beside)}

    def has_departed(self, mention: Mention, beside: str) -> bool:
        readings = self._readings(mention, beside)
        return not self.place(mention, beside) and any(map(self._departed.all, readings))

    def judge(self, mention: Mention, since: int, beside: str) -> Claim:
        """`beside` is the folder of the entry, within the project."""
        readings = self._readings(mention, beside)
        if place := self.place(mention, beside):
            if may_say_absent(mention.source, mention.claim.end) and mention.tense is Tense.NOT_YET:
                return self._arrived(mention, place, since)
            return found(mention, place)
        if any(map(self._present.all, readings)):
            return unknown(mention, "several files have this name")
        for path in readings:
            if left := [each for old in self._departed.all(path) for each in self._removals(old)]:
                last = min(left, key=lambda each: each.commit.position)
                # Otherwise archiving one entry would put those that name it out of date.
                if beside and last.file.endswith(".md") and posixpath.dirname(last.file) == beside:
                    return unknown(mention, "another memory, which has gone")
                if last.commit.position >= since:
                    return lacking(mention, "it had gone before this was written")
                return self._left(mention, path, left, last)
        return lacking(mention)

    def _under(self, path: str) -> list[str]:
        changes = self._tree.repository.history.changes
        return [path] if path in changes else sorted(f for f in changes if f.startswith(f"{path}/"))

    def _removals(self, path: str) -> list[FileChange]:
        latest = (next(self._tree.changes(file)) for file in self._under(path))
        return [change for change in latest if not change.after]

    def _arrived(self, mention: Mention, place: str, since: int) -> Claim:
        firsts = [list(self._tree.changes(file))[-1].commit for file in self._under(place)]
        first = max(firsts, key=lambda commit: commit.position, default=UNCOMMITTED)
        if first.position >= since:
            return unknown(mention, "it was there when this was written")
        return changed(mention, first, place, 0, place, said="it exists now")

    def _new_name(self, file: str) -> str:
        seen = set()
        while file and file not in self._tree.files and file not in seen:
            seen.add(file)
            file = next(self._tree.changes(file)).other_name if self._under(file) else ""
        return file if file in self._tree.files else ""

    def _left(self, mention: Mention, path: str, left: list[FileChange], last: FileChange) -> Claim:
        def new_place(old: str) -> str:
            below = f"/{old}/".partition(f"/{path}/")[2].rstrip("/")
            new = self._new_name(old)
            return new.removesuffix(below).rstrip("/") if new.endswith(below) else ""

        together = [each.file for each in left if each.commit == last.commit]
        new, votes = Counter(map(new_place, together)).most_common(1)[0]
        if not new or 2 * votes <= len(together):
            return gone(mention, last.commit, last.file, 0)

        climb = mention.key[: mention.key.rfind("../") + 3] if "../" in mention.key else ""
        spelled = climb + (new if climb else new.removeprefix(self._prefix))
        spelled += "/" * mention.key.endswith("/")
        update = spelled + mention.claim.text[len(mention.key) :]
        return changed(mention, last.commit, last.file, 0, new, update=update)

    def _blob_at(self, file: str, since: int) -> str:
        return next((c.after for c in self._tree.changes(file) if c.commit.position >= since), "")

    def fetch(self, wanted: Iterable[tuple[str, int]]) -> None:
        """Read, in one call, the earlier versions that `judge_line` will need."""
        repository = self._tree.repository
        sizes = repository.sizes({self._blob_at(*each) for each in wanted} - {""})
        small = {blob: size for blob, size in sizes.items() if size <= LARGEST_FILE}
        self._old_texts.update(repository.contents(small))

    def judge_line(self, mention: Mention, file: str, since: int) -> Claim:
        """Line numbers drift in sound entries too, so only one past the file's end is refuted."""
        number, data = int(mention.value), self._tree.read(file)
        then = _lines(self._old_texts.get(self._blob_at(file, since), b""))
        if data is None or not 0 < number <= len(then):
            return found(mention, file)
        now, text = _lines(data), then[number - 1]
        if now[number - 1 : number] == [text] or len(text) < _MEANINGFUL_LINE:
            return found(mention, file, min(number, len(now)))
        later = [c.commit for c in self._tree.changes(file) if c.commit.position < since]
        commit = later[0] if later else UNCOMMITTED
        moved = now.index(text) + 1 if now.count(text) == 1 else 0
        if number > len(now) and moved:
            update = mention.claim.text.removesuffix(mention.value) + str(moved)
            return changed(mention, commit, file, moved, update, update=update, said="it moved")
        if number > len(now):
            return gone(mention, commit, file, number)
        if moved:
            claim = found(mention, file, moved, f"that line is now line {moved}")
            return claim._replace(now=f"{file}:{moved}")
        return found(mention, file, number, "" if text in now else "that line was rewritten")


def _lines(data: bytes) -> list[bytes]:
    return [line.strip() for line in data.splitlines()]
