"""Gets the facts about a store's entries: from the cache, from the project, or without either."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from pathlib import Path

from memdesk.facts.cited_files import Project
from memdesk.facts.doubt import perishability
from memdesk.facts.fact_cache import FactCache
from memdesk.facts.fact_check import FactCheck, Subject, unchecked, without_project
from memdesk.facts.fact_files import FactFiles
from memdesk.facts.verification import holding_stamp
from memdesk.facts.working_tree import WorkingTree
from memdesk.facts.written import Parts, first_seen, when_written
from memdesk.model.claims import Facts
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.progress import Progress
from memdesk.storage import git
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.repository import Repository
from memdesk.text.lines import digest
from memdesk.version import __version__


def _prefix(folder: Path | None, root: Path) -> str:
    inside = folder and folder != root and folder.is_relative_to(root)
    return f"{folder.relative_to(root).as_posix()}/" if folder and inside else ""


class StoreFacts:
    def __init__(self, snapshot: Snapshot, project: Project, kept: FactFiles) -> None:
        self._snapshot, self._project, self._kept = snapshot, project, kept
        self._root = project.store.root

    def of(self, entries: Sequence[Entry], progress: Progress) -> list[Facts]:
        cause = "the project cannot be read"
        with self._project.checking("Claims"):
            try:
                if entries and (repository := self._project.repository):
                    return self._checked(entries, repository, progress)
                cause = self._project.absence if entries else ""
                subjects = self._subjects(entries, self._own_repository(None), "")
            except ProjectUnreadable as error:
                cause = error.cause
                raise
            if self._project.folder is None:
                return list(map(without_project, subjects))
        why = f"Not checked: {cause}"
        return [unchecked(s, why) for s in self._subjects(entries, None, "")]

    def _own_repository(self, project: Repository | None) -> Repository | None:
        """The one that tracks the memory, which need not be the project's."""
        if project and git.repository_around(self._root) == project.root:
            return project
        opened = Repository.open(self._root, None)
        return None if isinstance(opened, str) else opened

    def _subjects(
        self, entries: Sequence[Entry], own: Repository | None, folder: str
    ) -> list[Subject]:
        snapshot, has_project = self._snapshot, self._project.folder is not None
        parts = [Parts.of(entry, with_claims=has_project) for entry in entries]
        live = (each for each in parts if snapshot.by_id.get(each.entry.id) is each.entry)
        recorded = self._kept.keep_first_seen(first_seen(live, snapshot))
        prefix = _prefix(self._root, own.root) if own else ""
        return [
            Subject(
                e.text,
                posixpath.dirname(folder + e.file),
                when,
                perishability(e.text, e.type),
                holding_stamp(e, snapshot),
            )
            for e, when in zip(
                entries, when_written(parts, snapshot, own, prefix, recorded), strict=True
            )
        ]

    def _key(self, entry: Entry) -> str:
        stamp = holding_stamp(entry, self._snapshot)
        modified = self._snapshot.sources.modified.get(entry.file)
        return digest(entry.id, entry.text, repr((stamp, modified)), length=20)

    def tree_and_prefix(self, repository: Repository) -> tuple[WorkingTree, str]:
        """The project's files without the store's, and where the project lies among them."""
        folder, within = (
            _prefix(self._root, repository.root),
            self._root.is_relative_to(repository.root),
        )
        tree = WorkingTree(repository, {folder + f for f in self._snapshot.files if within})
        return tree, _prefix(self._project.folder, repository.root)

    def _checked(
        self, entries: Sequence[Entry], repository: Repository, progress: Progress
    ) -> list[Facts]:
        tree, prefix = self.tree_and_prefix(repository)
        folder, own = _prefix(self._root, repository.root), self._own_repository(repository)
        memory_head = own.head if own and own is not repository else ""
        scope = repr(
            (__version__, str(repository.root), repository.shallow_from, prefix, memory_head)
        )
        keys = list(map(self._key, entries))
        cache = FactCache(self._kept, tree, digest(scope), self._snapshot.files)
        active = set(map(self._key, self._snapshot.active))
        cache.load(set(keys), active, progress)
        if new := {key: e for key, e in zip(keys, entries, strict=True) if key not in cache}:
            subjects = self._subjects(list(new.values()), own, folder)
            check = FactCheck(tree, prefix, self._snapshot.files, subjects, progress, cache.index)
            for (key, entry), subject in zip(new.items(), subjects, strict=True):
                facts = check.facts(subject)
                cache.put(key, facts, check.inputs(subject, entry.file, facts))
        if not cache.is_saved:
            cache.save(active.union(keys))
        return [cache[key] for key in keys]
