"""Remembers which files have held each searched text, so that a later search reads only those."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from memdesk.evidence.code_search import CodeSearch
from memdesk.evidence.file_roles import is_searched
from memdesk.evidence.working_tree import WorkingTree
from memdesk.model.progress import Progress


class _Places(NamedTuple):
    files: Sequence[str]  # That have the text, or had it.
    # For a common text, the search stopped after this file, and left its history alone.
    last: str
    skipped: int  # How many of the oldest commits were not searched.


class SearchIndex:
    def __init__(
        self, places: Mapping[str, Sequence[Any]] = {}, unread: Iterable[str] = ()
    ) -> None:
        self.places = {key: _Places(*each) for key, each in places.items()}
        self.unread = set(unread)  # Files with a version that this clone lacks.

    def search(self, tree: WorkingTree, keys: Mapping[str, int], progress: Progress) -> CodeSearch:
        """As a `CodeSearch` of the whole project. The index must be up to date with `tree`."""
        total = len(tree.repository.history.timeline)
        known = {key: self.places[key] for key in keys.keys() & self.places.keys()}
        if all(key in known and known[key].skipped <= total - keys[key] for key in keys):
            files = self.unread.union(*(each.files for each in known.values()))
            search = CodeSearch(tree, keys, files.__contains__, progress)
            if all(_stops_by(search, key, each.last) for key, each in known.items() if each.last):
                return search
        keys = {k: max(n, total - known[k].skipped) if k in known else n for k, n in keys.items()}
        search = CodeSearch(tree, keys, is_searched, progress)
        for key, commits in keys.items():
            self.places[key] = _Places(
                sorted(search.seen_in[key]), _last(search, key), total - commits
            )
        self.unread.update(change.file for change in search.unread)
        return search

    def update(self, tree: WorkingTree, changed: Set[str], progress: Progress) -> set[str]:
        """Search these files again, in all their versions. Returns the texts that they bear on."""
        total, affected = len(tree.repository.history.timeline), set()
        keys = {key: max(total - each.skipped, 0) for key, each in self.places.items()}
        files = set(filter(is_searched, changed))
        search = CodeSearch(tree, keys if files else {}, files.__contains__, progress)
        for key, before in self.places.items():
            if key in search.seen_in or not files.isdisjoint(before.files):
                last = min(filter(None, (before.last, _last(search, key))), default="")
                every = search.seen_in[key].union(before.files)
                if held := [file for file in every if not last or file <= last]:
                    affected |= set() if files.isdisjoint(held) else {key}
                    self.places[key] = _Places(sorted(held), last, before.skipped)
        self.unread.update(change.file for change in search.unread)
        return affected


def _last(search: CodeSearch, key: str) -> str:
    return max(search.seen_in[key]) if key in search.common else ""


def _stops_by(search: CodeSearch, key: str, last: str) -> bool:
    """Whether a common text is still found often enough in the files that the index covers."""
    return key in search.common and max(search.now[key]) <= last
