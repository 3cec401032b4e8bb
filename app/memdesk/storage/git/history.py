"""A project's commits along its first parents, with the files that each one changed."""

from __future__ import annotations

from collections.abc import Iterator, KeysView, Mapping, Sequence
from datetime import date
from typing import NamedTuple

MAX_COMMITS = 20_000
FORMAT = "%x01%H %cs %ct %P%x01%s"


class Commit(NamedTuple):
    id: str
    day: date
    subject: str
    time: int = 0
    position: int = -1  # From 0 for the newest.


UNCOMMITTED = Commit("", date.max, "Not committed yet")


class FileChange(NamedTuple):
    """The ids of a file's content before and after a commit; empty where there was no file."""

    commit: Commit
    file: str
    before: str
    after: str
    other_name: str = ""  # Of a renamed file, which has one change under each name.


class Log(NamedTuple):
    """What `git log` said, as plain values that are quick to store and load. Newest first.

    A change is “number before after other_name”. Commits are numbered from the oldest, so that
    new ones leave the earlier rows as they are.
    """

    commits: Sequence[Sequence[str]] = ()  # Each id, day, time and subject.
    changes: Mapping[str, Sequence[str]] = {}  # By file.

    @property
    def head(self) -> str:
        return self.commits[0][0] if self.commits else ""

    def continued(self, output: bytes) -> Log | None:
        """With the later commits that git printed; None if they do not follow on from these."""
        commits, rows, parent = list[Sequence[str]](), list[tuple[int, str, str]](), ""
        words = iter(output.decode(errors="replace").split("\0"))
        for word in words:
            if (word := word.lstrip("\n")).startswith("\x01"):
                _, header, subject = word.split("\x01", 2)
                commit, day, time, parent, *_ = header.split(" ")
                commits.append((commit, day, time, subject))
            elif word:
                *_, before, after, status = word.split(" ")
                file, count = next(words), len(commits)
                if status[0] == "R":
                    new = next(words)
                    rows += (count, file, f"{before}  {new}"), (count, new, f" {after} {file}")
                else:
                    before, after = "" if status == "A" else before, "" if status == "D" else after
                    rows.append((count, file, f"{before} {after} "))
        if self.commits and parent != self.head:
            return None
        changes, total = dict[str, list[str]](), len(self.commits) + len(commits)
        for count, file, row in rows:
            changes.setdefault(file, []).append(f"{total - count} {row}")
        for file in changes.keys() & self.changes.keys():
            changes[file] += self.changes[file]
        return Log([*commits, *self.commits], {**self.changes, **changes})


class Changes(Mapping[str, list[FileChange]]):
    """Each file's changes, newest first. They are unpacked only for the files asked about."""

    def __init__(self, rows: Mapping[str, Sequence[str]], timeline: Sequence[Commit]) -> None:
        self._rows, self._timeline = rows, timeline
        self._unpacked: dict[str, list[FileChange]] = {}

    def __getitem__(self, file: str) -> list[FileChange]:
        if file not in self._unpacked:
            self._unpacked[file] = [
                FileChange(self._timeline[-1 - int(number)], file, *rest)
                for number, *rest in (row.split(" ", 3) for row in self._rows[file])
            ]
        return self._unpacked[file]

    def __contains__(self, file: object) -> bool:
        return file in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def keys(self) -> KeysView[str]:
        return self._rows.keys()


class History:
    def __init__(self, log: Log, *, shallow: bool) -> None:
        self._log = log
        self.timeline = [  # Newest first.
            Commit(commit, date.fromisoformat(day), subject, int(time), position)
            for position, (commit, day, time, subject) in enumerate(log.commits)
        ]
        self.order = {commit.id: commit.position for commit in self.timeline}
        self.changes: Mapping[str, list[FileChange]] = Changes(log.changes, self.timeline)
        self.complete = not shallow and len(self.timeline) < MAX_COMMITS
        self.since = self.timeline[-1].day if self.timeline else date.max

    def commits_to(self, file: str) -> list[Commit]:
        return [change.commit for change in self.changes.get(file, ())]

    def last_renamed_to(self, file: str) -> str:
        away = (change.other_name for change in self.changes.get(file, ()) if not change.after)
        return next(filter(None, away), "")

    def files_changed_in(self, newest: int) -> set[str]:
        """In that many of the newest commits."""
        first, rows = len(self.timeline) - newest, self._log.changes.items() if newest else ()
        return {file for file, own in rows if int(own[0].partition(" ")[0]) >= first}
