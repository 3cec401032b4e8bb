"""The facts of earlier checks, less those that the project's changes since could have altered."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Set
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from memdesk.facts.fact_check import Inputs
from memdesk.facts.fact_files import FactFiles
from memdesk.facts.file_roles import is_searched_manifest
from memdesk.facts.search_index import SearchIndex
from memdesk.facts.working_tree import WorkingTree
from memdesk.model.claims import Claim, ClaimKind, ClaimState, Code, Facts, Source
from memdesk.model.progress import Progress
from memdesk.storage import git

_RECENT_COMMITS = 200  # A branch that parted from the last check's before these starts afresh.
_MOST_CONCLUSIONS = 100_000  # Those about text that was since edited are never asked for again.
_KINDS, _STATES = {each.value: each for each in ClaimKind}, {e.value: e for e in ClaimState}
_Known = dict[str, tuple[Facts, Inputs]]


class _Project(NamedTuple):
    """As it was at a check."""

    scope: str
    commits: list[str]  # The newest first.
    oldest: str
    marks: Mapping[str, int]
    memory: list[str]
    lacking: list[str]  # Versions of files that a partial clone had not fetched.


class _Changes(NamedTuple):
    files: set[str]  # Written, removed or committed.
    names: set[str]  # Of those files, and of the folders of any that came or went.
    commits: set[str]
    manifests: bool
    moves: bool
    affect_all: bool

    def affect(self, inputs: Inputs, texts: set[str]) -> bool:
        """`texts` are those whose lines differ."""
        return (
            not (texts.isdisjoint(inputs.texts) and self.names.isdisjoint(inputs.names))
            or inputs.commit in self.commits
            or (self.manifests and inputs.manifests)
            or (self.moves and inputs.moves)
        )


class FactCache:
    """`scope` is whatever else all facts depend on. `memory` names the store's files."""

    def __init__(
        self, files: FactFiles, tree: WorkingTree, scope: str, memory: Iterable[str]
    ) -> None:
        self._files, self._tree, self._scope, self._memory = files, tree, scope, sorted(memory)
        self._known: _Known = {}
        self.index, self.is_saved = SearchIndex(), False

    def __contains__(self, key: str) -> bool:
        return key in self._known

    def __getitem__(self, key: str) -> Facts:
        return self._known[key][0]

    def put(self, key: str, facts: Facts, inputs: Inputs) -> None:
        self._known[key], self.is_saved = (facts, inputs), False

    def save(self, keys: Collection[str]) -> None:
        """All that is about other entries is forgotten."""
        tree, timeline = self._tree, self._tree.repository.history.timeline
        commits, lacking = [each.id for each in timeline[:_RECENT_COMMITS]], [*self.index.lacking]
        project = _Project(self._scope, commits, timeline[-1].id, tree.marks, self._memory, lacking)
        facts = {key: each for key, each in self._known.items() if key in keys}
        texts = {text for _, inputs in facts.values() for text in inputs.texts}
        self._files.keep_facts({"project": project, "facts": facts}, self.index.saved(texts))

    def load(self, keys: Set[str], others: Set[str], progress: Progress) -> None:
        """For a check of these entries. `others` may be in the cache too, and stay there."""
        stored, tree = self._files.facts(), self._tree
        try:
            then = _Project(*stored["project"])
            known = {k: (_facts(*f), Inputs(*i)) for k, (f, i) in stored["facts"].items()}
            if then.scope != self._scope or tree.repository.sizes(then.lacking):
                return
            known = self._with_same_ignored(known)
            now = (tree.repository.head, tree.marks, self._memory)
            same = (then.commits[0], then.marks, then.memory) == now and all(tree.marks.values())
            if same and keys <= known.keys() and stored["facts"].keys() <= keys | others:
                self._known, self.is_saved = known, True
                return
            index = SearchIndex(**self._files.index_behind(stored))
        except (LookupError, TypeError, ValueError):  # There is none, or it has another layout.
            return
        if len(index.conclusions) <= _MOST_CONCLUSIONS:
            self._catch_up(then, known, index, progress)

    def _with_same_ignored(self, known: _Known) -> _Known:
        """git is asked again, since its patterns also come from files outside the project."""
        paths = {path for _, inputs in known.values() for path in inputs.ignored}
        ignored = git.ignored(self._tree.repository.root, paths)
        return {
            key: (facts, inputs)
            for key, (facts, inputs) in known.items()
            if all((path in ignored) == was for path, was in inputs.ignored.items())
        }

    def _catch_up(
        self, then: _Project, known: _Known, index: SearchIndex, progress: Progress
    ) -> None:
        tree, history = self._tree, self._tree.repository.history
        shared = next((commit for commit in then.commits if commit in history.order), None)
        if not shared or then.oldest != history.timeline[-1].id:
            return
        newer, rewritten = history.order[shared], shared != then.commits[0]
        if rewritten:
            index.go_back(len(history.timeline) - newer)
        changes, lacking = self._changes_since(then, newer), len(index.lacking)
        texts = index.update(tree, changes.files.difference(tree.memory), newer, progress)
        self.index = index
        # A version that this clone lacks leaves every unanswered claim in doubt.
        if not (rewritten or changes.affect_all or len(index.lacking) > lacking):
            self._known = {k: v for k, v in known.items() if not changes.affect(v[1], texts)}

    def _changes_since(self, then: _Project, newer: int) -> _Changes:
        """`newer` is the number of commits that the last check did not see."""
        history, now = self._tree.repository.history, self._tree.marks
        committed, gone = history.files_changed_in(newer), then.marks.keys() - now.keys()
        written = {file for file, mark in now.items() if not mark or mark != then.marks.get(file)}
        files = committed | gone | written
        in_git = (c for f in committed for c in history.changes[f] if c.commit.position < newer)
        came_or_went = gone.union(
            written.difference(then.marks),
            (change.file for change in in_git if not (change.before and change.after)),
            set(then.memory).symmetric_difference(self._memory),
        )
        names = {file.rpartition("/")[2] for file in files}
        names.update(part for file in came_or_went for part in file.split("/"))
        # The endings of the project's files decide what counts as a path.
        new_endings = bool(came_or_went) and _endings(then.marks) != _endings(now)
        # Text outside git is placed among the commits by its time.
        backdated = any(a.time < b.time for a, b in pairwise(history.timeline[: newer + 1]))
        return _Changes(
            files,
            names,
            commits={commit.id for commit in history.timeline[:newer]},
            manifests=any(map(is_searched_manifest, files)),
            moves=bool(came_or_went),
            affect_all=backdated or new_endings,
        )


def _endings(files: Iterable[str]) -> Set[str]:
    return {file.rpartition(".")[2] for file in files}


def _facts(day: date | str, source: str, code: str, why: str, signs: float, rows: Any) -> Facts:
    claims = tuple(
        Claim._make((_KINDS[kind], text, start, line, _STATES[state], *rest, tuple(touched)))
        for kind, text, start, line, state, *rest, touched in rows
    )
    return Facts(date.fromisoformat(str(day)), Source(source), Code(code), why, signs, claims)
