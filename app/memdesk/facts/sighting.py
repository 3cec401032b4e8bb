"""What a look-up is told of the entry that asks, and what it answers."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memdesk.model.claims import ClaimState
from memdesk.model.commits import Commit
from memdesk.storage.git.history import FileChange

NOT_THERE = "not in the project"


class Asker(NamedTuple):
    text: str
    folder: str  # Its own, within the repository; empty if it lies outside.
    project: str  # What the names of its project's files begin with.
    memory: Collection[str]  # Its store's files, by their paths in the repository.
    neighbours: Collection[str]  # The same, by their names in the store.
    since: float  # Commits that landed before this time are too old to concern it.
    discursive: bool

    def names(self, file: str) -> bool:
        return file.rpartition("/")[2] in self.text


class Sighting(NamedTuple):
    """Where the project has a thing, or how it lost it. No date or wording has a part in this."""

    state: ClaimState
    said: str
    file: str = ""
    line: int = 0
    commit: Commit | None = None  # That changed or removed it.
    now: str = ""
    update: str = ""
    weakness: str = ""  # Why it may not be the thing that the entry means.
    lacking: bool = False
    changes: Sequence[FileChange] = ()  # To a thing that is there, the newest first.


def place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file


def there(file: str, line: int = 0, changes: Sequence[FileChange] = ()) -> Sighting:
    return Sighting(ClaimState.FOUND, place(file, line), file, line, changes=changes)


def not_there(why: str = NOT_THERE) -> Sighting:
    return Sighting(ClaimState.UNKNOWN, why, lacking=True)


def unclear(why: str) -> Sighting:
    return Sighting(ClaimState.UNKNOWN, why)


def not_searched(why: str, file: str = "") -> Sighting:
    return Sighting(ClaimState.UNASSESSED, why, file)


def gone(change: FileChange, line: int = 0, weakness: str = "") -> Sighting:
    said = f"removed from {change.file}" if line else "removed"
    return Sighting(ClaimState.GONE, said, change.file, line, change.commit, weakness=weakness)
