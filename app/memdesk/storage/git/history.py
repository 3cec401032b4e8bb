"""Reads git's log: commits across all parents, with the files that each one changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memdesk.model.commits import Commit
from memdesk.storage.git import git

MAX_COMMITS = 20_000
_FORMAT = "%x01%H %as %at %ct %P%x01%aN%x01%s"
_NO_FILE = ("000000", "160000")  # The second is a submodule, whose content is not in this clone.


class FileChange(NamedTuple):
    """The ids of a file's content before and after a commit; empty where there was no file."""

    commit: Commit
    file: str
    before: str
    after: str
    other_name: str = ""  # Of a renamed file, which has one change under each name.
    similarity: int = 0  # Of a renamed file, in percent.


class Log(NamedTuple):
    commits: list[Commit]  # The newest first, and none after its parents.
    changes: list[FileChange]


def read_log(root: Path, *arguments: str) -> Log:
    output = git(
        root,
        *("log", "-z", "--raw", "--no-abbrev", "--no-ext-diff", "--root", "--no-relative"),
        *("--no-color", "--no-follow", "--encoding=UTF-8", f"--format={_FORMAT}", *arguments),
    )
    commits, changes = list[Commit](), list[FileChange]()
    words = iter(output.decode(errors="replace").split("\0"))
    for word in words:
        if (word := word.lstrip("\n")).startswith("\x01"):
            _, header, author, subject = word.split("\x01", 3)
            name, day, time, committed, *parents = header.split()
            times = (date.fromisoformat(day), int(time), int(committed))
            commits.append(Commit(name, author, subject, *times, tuple(parents)))
        elif word:
            # A mode and then an id for each parent and for the result, and last a status.
            *fields, status = word.lstrip(":").split(" ")
            sides, commit, file = len(fields) // 2, commits[-1], next(words)
            before = "" if fields[0] in _NO_FILE else fields[sides]
            after = "" if fields[sides - 1] in _NO_FILE else fields[-1]
            if status[0] == "R":
                new, similarity = next(words), int(status[1:])
                changes.append(FileChange(commit, file, before, "", new, similarity))
                changes.append(FileChange(commit, new, "", after, file, similarity))
            elif before or after:
                changes.append(FileChange(commit, file, before, after))
    return Log(commits, changes)


class History:
    def __init__(self, log: Log, *, shallow: bool) -> None:
        self.commits = log.commits
        self.order = {commit.id: position for position, commit in enumerate(log.commits)}
        self.complete = not shallow and len(log.commits) < MAX_COMMITS
        changes = defaultdict(list)
        for change in sorted(log.changes, key=lambda each: self.order[each.commit.id]):
            changes[change.file].append(change)
        self.changes: Mapping[str, Sequence[FileChange]] = dict(changes)  # The newest first.
        self._ancestors: dict[str, int] = {}

    def __getitem__(self, commit: str) -> Commit:
        return self.commits[self.order[commit]]

    def position(self, commit: Commit) -> int:
        """From 0 for the newest commit. What is not committed comes before that."""
        return self.order.get(commit.id, -1)

    @cached_property
    def mainline(self) -> list[Commit]:
        """Along the first parents, the newest first."""
        line = self.commits[:1]
        while line and line[-1].parents and line[-1].parents[0] in self.order:
            line.append(self[line[-1].parents[0]])
        return line

    @cached_property
    def landed(self) -> dict[str, int]:
        """When each commit reached this branch, which for a merged one is that of its merge."""
        times: dict[str, int] = {}
        for commit in reversed(self.mainline):
            waiting = [commit.id]
            while waiting:
                if (name := waiting.pop()) in self.order and name not in times:
                    times[name] = commit.committed
                    waiting += self[name].parents
        return times

    def contains(self, tip: str, commit: str) -> bool:
        """Whether `commit` is `tip` or one of its ancestors. Both must be in this history."""
        if not self._ancestors:
            found: dict[str, int] = {}  # With one bit for each commit, the oldest lowest.
            for bit, each in enumerate(reversed(self.commits)):
                found[each.id] = 1 << bit
                for parent in each.parents:
                    found[each.id] |= found.get(parent, 0)
            self._ancestors = found
        return bool(self._ancestors[tip] >> (len(self.commits) - 1 - self.order[commit]) & 1)

    @cached_property
    def cut(self) -> dict[str, Commit]:
        """The commits behind which history is hidden. Each seems to add all of its files."""
        ends = (c for c in self.commits if not c.parents or set(c.parents) - self.order.keys())
        return {} if self.complete else {commit.id: commit for commit in ends}

    @cached_property
    def first_with(self) -> dict[str, Commit]:
        """For each content, the commit that first gave it to any file."""
        changes = (change for own in self.changes.values() for change in own)
        newest_first = sorted(changes, key=lambda change: self.order[change.commit.id])
        return {change.after: change.commit for change in newest_first}

    def last_renamed_to(self, file: str) -> str:
        away = (change.other_name for change in self.changes.get(file, ()) if not change.after)
        return next(filter(None, away), "")

    def versions(self, file: str) -> list[FileChange]:
        """Under its earlier names too, the newest first."""
        found, waiting, seen = [], [file], {file, ""}
        while waiting:
            for change in self.changes.get(waiting.pop(), ()):
                if change.after:
                    found.append(change)
                    waiting += {change.other_name} - seen
                    seen.add(change.other_name)
        return sorted(found, key=lambda change: self.order[change.commit.id])
