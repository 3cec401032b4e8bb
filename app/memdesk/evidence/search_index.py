"""Remembers where each searched text is, and what was concluded, until those lines change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from memdesk.evidence.code_search import CodeSearch
from memdesk.evidence.file_roles import is_searched
from memdesk.evidence.working_tree import WorkingTree
from memdesk.model.progress import Progress


class _Places(NamedTuple):
    files: Mapping[str, int]  # As `CodeSearch.seen_in` gives them.
    # For a common text, the search stopped after this file, and left its history alone.
    last: str
    # These two count commits from the oldest.
    skipped: int  # Those that were not searched.
    changed: int  # Up to the newest that changed its lines.


class Conclusion(NamedTuple):
    """What was made of one text's lines. It holds until they change, or that file does."""

    text: str
    file: str
    values: Sequence[Any]


class SearchIndex:
    def __init__(
        self,
        places: Mapping[str, Sequence[Any]] = {},
        conclusions: Mapping[str, Sequence[Any]] = {},
        lacking: Mapping[str, int] = {},
    ) -> None:
        self.places = {key: _Places(*each) for key, each in places.items()}
        self.conclusions = {name: Conclusion(*each) for name, each in conclusions.items()}
        self.lacking = dict(lacking)  # As a search gives it, with commits counted from the oldest.

    def search(self, tree: WorkingTree, keys: Mapping[str, int], progress: Progress) -> CodeSearch:
        """As a `CodeSearch` of the whole project, but it reads only the files that can matter."""
        total = len(tree.repository.history.timeline)
        known = {key: self.places[key] for key in keys.keys() & self.places.keys()}
        if all(key in known and known[key].skipped <= total - keys[key] for key in keys):
            files = set[str]().union(*(each.files for each in known.values()))
            search = CodeSearch(tree, keys, files.__contains__, progress)
            if all(_stops_by(search, key, each.last) for key, each in known.items() if each.last):
                return search
        keys = {k: max(n, total - known[k].skipped) if k in known else n for k, n in keys.items()}
        search = CodeSearch(tree, keys, is_searched, progress)
        for key, commits in keys.items():
            changed = _changed(search, key, total)
            self.places[key] = _Places(
                search.seen_in[key], _last(search, key), total - commits, changed
            )
        self._note_lacking(search, total)
        return search

    def go_back(self, commits: int) -> None:
        """Forget what rests on more than that many of the oldest commits."""
        self.places = {k: each for k, each in self.places.items() if each.skipped <= commits}
        unchanged = {key for key, each in self.places.items() if each.changed <= commits}
        self.conclusions = {n: c for n, c in self.conclusions.items() if c.text in unchanged}
        self.lacking = {blob: n for blob, n in self.lacking.items() if n <= commits}

    def update(
        self, tree: WorkingTree, changed: Set[str], commits: int, progress: Progress
    ) -> set[str]:
        """Search these files again, and that many new commits. Returns the texts that differ."""
        files, differing = set(filter(is_searched, changed)), set[str]()
        total = len(tree.repository.history.timeline)
        keys = dict.fromkeys(self.places if files else (), commits)
        search = CodeSearch(tree, keys, files.__contains__, progress)
        for key, before in self.places.items():
            if key not in search.seen_in and files.isdisjoint(before.files):
                continue
            last = min(filter(None, (before.last, _last(search, key))), default="")
            every = {**before.files, **dict.fromkeys(files & before.files.keys(), 0)}
            every |= search.seen_in[key]
            now = {file: lines for file, lines in every.items() if not last or file <= last}
            committed = 0 if last else _changed(search, key, total)
            self.places[key] = _Places(now, last, before.skipped, committed or before.changed)
            if committed or self.places[key] != before:
                differing.add(key)
        self.conclusions = {
            name: each
            for name, each in self.conclusions.items()
            if each.text not in differing and each.file not in changed
        }
        self._note_lacking(search, total)
        return differing

    def _note_lacking(self, search: CodeSearch, total: int) -> None:
        for blob, commit in search.lacking.items():
            self.lacking[blob] = max(total - commit.position, self.lacking.get(blob, 0))


def _changed(search: CodeSearch, key: str, total: int) -> int:
    commits = (change.commit for change in search.changes.get(key, ()))
    return next((total - commit.position for commit in commits if commit.id), 0)


def _last(search: CodeSearch, key: str) -> str:
    return max(search.seen_in[key]) if key in search.common else ""


def _stops_by(search: CodeSearch, key: str, last: str) -> bool:
    """Whether a common text is still found often enough in the files that the index covers."""
    return key in search.common and max(search.now[key]) <= last
