"""Where a checkout stands in git, and what its commits say about a store's lines."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, cached_property
from typing import NamedTuple

from memdesk.branches.checkouts import Checkouts, checkouts
from memdesk.branches.departures import Departure, Departures
from memdesk.branches.line_keys import ChangedKeys, Keys, keys_of, line_change
from memdesk.model.commits import Commit
from memdesk.model.inbox import FileEdit
from memdesk.storage.git.store_log import Stash, StoreLog, Texts

_MOST_SOURCES = 12  # Of stashes, and of branches.
_MOST_VISITED = 20


class PutAside(NamedTuple):
    """A stash, or the commit at which a branch was left."""

    id: str
    base: Texts  # What it began with.
    texts: Texts

    def change(self, file: str) -> ChangedKeys:
        return line_change(file, self.base.get(file), self.texts.get(file))


class Trusted(NamedTuple):
    common: str  # As much of the trusted ref as this branch has.
    tip: str


class Position:
    """Git is asked only when an answer is first needed, and then about all of `files` at once."""

    def __init__(
        self,
        log: StoreLog,
        head: str,
        files: Collection[str] = (),
        earlier_sources: Collection[str] = (),
        trusted_tip: str = "",
    ) -> None:
        self._log, self.head, self._files = log, head, files
        self._earlier_sources, self._trusted_tip = earlier_sources, trusted_tip
        self._commit_of = cache(log.commit_of)
        self._texts: dict[str, Texts] = {}
        self._edits: dict[str, dict[str, list[tuple[Commit, FileEdit]]]] = {}

    def text(self, commit: str, file: str) -> bytes | None:
        return self._texts_at(commit).get(file)

    def keys(self, commit: str, file: str) -> Keys:
        return keys_of(file, self.text(commit, file))

    def _texts_at(self, commit: str) -> Texts:
        if commit not in self._texts:
            self._texts[commit] = self._log.texts(commit, self._files)
        return self._texts[commit]

    def removed_between(self, earlier: str, commit: str, file: str) -> Keys:
        """If there is no such earlier commit, all of the history counts."""
        span = f"{earlier}..{commit}" if commit and earlier and self._commit_of(earlier) else commit
        return self.ever_removed(span, file)

    def ever_removed(self, commit: str, file: str) -> Keys:
        """The lines that this commit or one before it took out. It may also be a range."""
        if commit not in self._edits:
            self._edits[commit] = self._log.edits(commit, self._files) if commit else {}
        edits = self._edits[commit].get(file, ())
        return ChangedKeys.union(line_change(*edit) for _, edit in edits).removed

    def since_checkout(self, file: str) -> list[Keys]:
        """The file's lines at each commit that this branch has been at since it was checked out."""
        since = self._checkouts.since
        commits = {self.head, *since[:_MOST_VISITED], *since[-1:]}
        return [self.keys(commit, file) for commit in commits]

    def moved_back(self, file: str) -> ChangedKeys:
        """What the commits did that this branch had on an earlier visit, and has no more."""
        return ChangedKeys.union(source.change(file) for source in self._dropped)

    @cached_property
    def _dropped(self) -> list[PutAside]:
        return self._tips(self._log.lacking(self._checkouts.earlier, self.head))

    @cached_property
    def discarded(self) -> list[PutAside]:
        """The ends of deleted branches, and what this branch was moved back from."""
        left, since, _, earlier = self._checkouts
        gone = {*since, *earlier, *(set(left) - self.still_away)}
        return self._tips(self._log.lacking(gone, self.head))

    def _tips(self, commits: set[str]) -> list[PutAside]:
        """Those that no other of them includes, the latest first."""
        left, since, _, earlier = self._checkouts
        tips = self._log.independent(commits)
        latest = [each for each in dict.fromkeys([*since, *left, *earlier]) if each in tips]
        return list(map(self._branch, latest[:_MOST_SOURCES]))

    def _branch(self, tip: str) -> PutAside:
        return PutAside(tip, self._texts_at(self._base_of(tip)), self._texts_at(tip))

    @cached_property
    def trusted(self) -> Trusted | None:
        tip = self._trusted_tip
        return Trusted(self._base_of(tip), tip) if tip else None

    @property
    def checkout(self) -> str:
        """Names the latest move from one branch to another."""
        return self._checkouts.latest

    def noted(self, away: tuple[Departure, ...]) -> Departures:
        """What to store when a file's reviewed text changes here."""
        spent = frozenset([self.checkout, *(stash.id for stash in self._stashes)])
        return Departures(away, spent, self.trusted.common if self.trusted else "")

    def is_stash(self, source: str) -> bool:
        return any(stash.id == source for stash in self._stashes)

    def stashes(self, besides: Collection[str]) -> list[PutAside]:
        """The newest first, since each may have changed the lines of the one before."""
        new = [each for each in self._stashes if each.id not in besides][:_MOST_SOURCES]
        return [PutAside(each.id, self._texts_at(each.base), self._stashed(each)) for each in new]

    @cached_property
    def branches(self) -> list[PutAside]:
        """Those that were left and are still away, the latest first."""
        latest = [tip for tip in self._checkouts.left if tip in self.still_away][:_MOST_SOURCES]
        earlier = (tip for tip in sorted(self._earlier_sources) if tip in self.still_away)
        tips = dict.fromkeys([*latest, *earlier])
        return [self._branch(tip) for tip in tips if not self.is_stash(tip)]

    @cached_property
    def still_away(self) -> set[str]:
        """The stashes, and the commits that were left, are on a ref and are not in this branch."""
        stashes = {stash.id for stash in self._stashes}
        left = {*self._checkouts.left, *self._earlier_sources} - stashes - {*self._checkouts.since}
        return stashes | self._log.on_other_refs(left, self.head)

    def former_text(self, source: str, file: str) -> bytes | None:
        """Git keeps a dropped stash or a deleted branch for some weeks. After that, it is None."""
        commits = map(self._commit_of, (source, f"{source}^3"))
        return next(filter(None, (self.text(commit, file) for commit in commits)), None)

    def _base_of(self, other: str) -> str:
        return self._log.common_commit(self.head, other)

    def _stashed(self, stash: Stash) -> Texts:
        return self._texts_at(stash.id) | self._texts_at(stash.untracked)

    @cached_property
    def _stashes(self) -> list[Stash]:
        return self._log.stashes()

    @cached_property
    def _checkouts(self) -> Checkouts:
        return checkouts(self._log.moves_of_head())
