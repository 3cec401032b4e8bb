"""Gets a store's earlier figures from git, or from the last time that it did."""

from __future__ import annotations

import posixpath
from datetime import date

from memdesk.facts.past import Past
from memdesk.facts.project import Project
from memdesk.facts.store_facts import StoreFacts
from memdesk.kinds.parse_cache import ParseCache
from memdesk.model.progress import Progress
from memdesk.model.store import OWN_FILES
from memdesk.model.trends import Sample
from memdesk.review.store_state import StoreState
from memdesk.storage import git
from memdesk.storage.git.repository import Repository
from memdesk.text.lines import digest


def git_trend(state: StoreState, project: Project, progress: Progress) -> list[Sample]:
    """Empty for a store that is not in git, or that is a database. Raises if git fails."""
    store, snapshot, cache = state.store, state.snapshot, ParseCache()
    same = project.folder and git.repository_around(project.folder) == git.repository_around(
        store.root
    )
    repository = project.repository if same else Repository.open(store.root)
    if not isinstance(repository, Repository) or snapshot.sources.exported_to:
        return []
    until = min(
        state.today.toordinal(),
        date.fromtimestamp(repository.history.commits[0].committed).toordinal() + 1,
    )
    asked = (repository.head, repository.shallow_from, until, state.policy, project.folder)
    version, kept = digest(repr(asked), length=24), project.cache.read("trend") or {}
    if version in kept:
        return [Sample(date.fromisoformat(day), *figures) for day, *figures in kept[version]]
    folders = {posixpath.dirname(file) for file in snapshot.files} - {""}

    def is_memory(file: str) -> bool:
        """Where the store's folder is a whole project, most of its files are not memory."""
        near = store.kind == "hub" or posixpath.dirname(file) in folders
        return file in snapshot.files or file in OWN_FILES or (near and state.kind.reviews(file))

    past = Past(
        repository,
        repository.place_of(store.root),
        is_memory,
        lambda sources: state.kind.read(sources, state.policy, cache),
    )
    samples = past.samples(state.today, StoreFacts(snapshot, project) if same else None, progress)
    project.cache.write("trend", {version: [(s.day.isoformat(), *s[1:]) for s in samples]})
    return samples
