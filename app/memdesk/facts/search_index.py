"""Remembers where each searched text is, and what was concluded, until those lines change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from memdesk.facts.code_search import CodeSearch
from memdesk.facts.file_roles import is_searched
from memdesk.facts.working_tree import WorkingTree
from memdesk.model.progress import Progress


class _Places(NamedTuple):
    """Where one text is. Commits are counted from the oldest, so new ones change no number."""

    files: Mapping[str, int]  # As `CodeSearch.seen_in` gives them.
    last_file: str  # For a common text, the search stopped here, and left its history alone.
    commits_skipped: int
    last_commit: int  # The newest that changed its lines.

    def updated(self, key: str, search: CodeSearch, searched: Set[str], total: int) -> _Places:
        """After a search of only some files."""
        last = min(filter(None, (self.last_file, _last_file(search, key))), default="")
        every = {**self.files, **dict.fromkeys(searched & self.files.keys(), 0)}
        every |= search.seen_in[key]
        files = {file: lines for file, lines in every.items() if not last or file <= last}
        commit = 0 if last else _last_commit(search, key, total)
        return _Places(files, last, self.commits_skipped, commit or self.last_commit)


class Conclusion(NamedTuple):
    """What was made of one text's lines. It holds until they change, or that file does."""

    text: str
    file: str
    answer: Mapping[str, Any]  # Fields of the claim.
    commits: Sequence[str]  # That touched it.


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

    def saved(self, texts: Set[str]) -> dict[str, Any]:
        """As the constructor's arguments. Other texts may be from entries that were purged."""
        return {
            "places": {key: each for key, each in self.places.items() if key in texts},
            "conclusions": {n: each for n, each in self.conclusions.items() if each.text in texts},
            "lacking": self.lacking,
        }

    def search(self, tree: WorkingTree, keys: Mapping[str, int], progress: Progress) -> CodeSearch:
        """As a `CodeSearch` of the whole project, but it reads only the files that can matter."""
        total = len(tree.repository.history.timeline)
        known = {key: self.places[key] for key in keys.keys() & self.places.keys()}
        covered = {key: total - each.commits_skipped for key, each in known.items()}
        if all(key in covered and keys[key] <= covered[key] for key in keys):
            files = set[str]().union(*(each.files for each in known.values()))
            search = CodeSearch(tree, keys, files.__contains__, progress)
            common = {key: each.last_file for key, each in known.items() if each.last_file}
            if all(_stops_by(search, key, last) for key, last in common.items()):
                return search
        keys = {key: max(commits, covered.get(key, commits)) for key, commits in keys.items()}
        search = CodeSearch(tree, keys, is_searched, progress)
        for key, commits in keys.items():
            last_file, last_commit = _last_file(search, key), _last_commit(search, key, total)
            self.places[key] = _Places(search.seen_in[key], last_file, total - commits, last_commit)
        self.note_lacking(search, total)
        return search

    def go_back(self, commits: int) -> None:
        """Forget what rests on more than that many of the oldest commits."""
        self.places = {k: p for k, p in self.places.items() if p.commits_skipped <= commits}
        unchanged = {key for key, each in self.places.items() if each.last_commit <= commits}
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
            if key in search.seen_in or not files.isdisjoint(before.files):
                now = self.places[key] = before.updated(key, search, files, total)
                # An amended commit has the number of the one that it replaces.
                if now != before or now.last_commit > total - commits:
                    differing.add(key)
        self.conclusions = {
            name: each
            for name, each in self.conclusions.items()
            if each.text not in differing and each.file not in changed
        }
        self.note_lacking(search, total)
        return differing

    def note_lacking(self, search: CodeSearch, total: int) -> None:
        for blob, commit in search.lacking.items():
            self.lacking[blob] = max(total - commit.position, self.lacking.get(blob, 0))


def _last_commit(search: CodeSearch, key: str, total: int) -> int:
    commits = (change.commit for change in search.changes.get(key, ()))
    return next((total - commit.position for commit in commits if commit.id), 0)


def _last_file(search: CodeSearch, key: str) -> str:
    return max(search.seen_in[key]) if key in search.common else ""


def _stops_by(search: CodeSearch, key: str, last: str) -> bool:
    """Whether a common text is still found often enough in the files that the index covers."""
    return key in search.common and max(search.now[key]) <= last
