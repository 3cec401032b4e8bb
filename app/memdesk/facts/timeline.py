"""Tells which of a project's commits came after a text was written, or verified."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from memdesk.facts.ages import Age
from memdesk.model.commits import Commit
from memdesk.model.entries import Stamp
from memdesk.storage.git.history import FileChange
from memdesk.storage.git.repository import Repository
from memdesk.text.dates import date_or_none


class Timeline:
    def __init__(self, repository: Repository) -> None:
        self._history, self._is_shallow = repository.history, bool(repository.shallow_from)

    def is_after(self, commit: Commit, age: Age) -> bool:
        """Whether the writer cannot have known of it."""
        if not commit.id:
            return True
        if age.commit in self._history.order:
            # A rebase puts later commits behind the text's own, but leaves their times.
            return commit.time > age.time or self.lacks(age.commit, commit)
        return self._history.landed[commit.id] > age.time

    def lacks(self, tip: str, commit: Commit) -> bool:
        """False if `tip` is not in this history."""
        known = tip in self._history.order
        return known and not (commit.id and self._history.contains(tip, commit.id))

    def since(self, age: Age, changes: Iterable[FileChange]) -> list[FileChange]:
        own = (c for c in changes if not (c.commit.is_merge or c.commit.id in self._history.cut))
        return [change for change in own if self.is_after(change.commit, age)]

    def is_unverified(self, commit: Commit, stamp: Stamp | None) -> bool:
        if not stamp:
            return True
        if not commit.id:
            return not stamp.hash  # The verifier may have seen it. The stamp's sources tell.
        if stamp.commit in self._history.order:
            return self.lacks(stamp.commit, commit)
        return self.day_of(commit) > (date_or_none(stamp.day) or date.min)

    def day_of(self, commit: Commit) -> date:
        return date.fromtimestamp(self._history.landed[commit.id])

    def cut_after(self, time: float) -> str:
        """Why the history after that time cannot all be seen, if it cannot."""
        last = max(self._history.cut.values(), key=lambda commit: commit.committed, default=None)
        what = "this shallow clone has" if self._is_shallow else "Memdesk reads"
        return f"{what} no history before {last.day}" if last and last.committed > time else ""

    def gap(self, age: Age, stamp: Stamp | None, unread: Iterable[FileChange]) -> str:
        """Why the project may have lost something, unseen, since it was written or verified."""
        history = self._history
        if stamp and stamp.hash and stamp.commit in history.order:
            age = Age(history[stamp.commit].time, age.source, stamp.commit)
        elif age.commit in history.cut:
            return self.cut_after(0)
        elif age.commit not in history.order and (cut := self.cut_after(age.time)):
            return cut
        return "this clone lacks earlier versions of some files" if self.since(age, unread) else ""
