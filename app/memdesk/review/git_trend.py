"""Gets a store's earlier figures from git, or from the last time that it did."""

from __future__ import annotations

import posixpath

from memdesk.facts.cited_files import Project
from memdesk.facts.past import Past
from memdesk.facts.store_facts import StoreFacts
from memdesk.kinds.parse_cache import ParseCache
from memdesk.model.progress import Progress
from memdesk.model.store import OWN_FILES
from memdesk.model.trends import Sample
from memdesk.review.store_state import StoreState
from memdesk.storage import git
from memdesk.storage.git.repository import Repository
from memdesk.text.lines import digest
from memdesk.version import __version__


def git_trend(state: StoreState, project: Project, progress: Progress) -> list[Sample]:
    """Empty for a store that is not in git, or that is a database. Raises if git fails."""
    store, snapshot, cache = state.store, state.snapshot, ParseCache()
    same = project.folder and git.repository_around(project.folder) == git.repository_around(
        store.root
    )
    repository = project.repository if same else Repository.open(store.root, None)
    if not isinstance(repository, Repository) or snapshot.sources.exported_to:
        return []
    until = min(state.today.toordinal(), repository.history.timeline[0].day.toordinal() + 1)
    asked = (
        repository.head,
        repository.shallow_from,
        until,
        state.policy,
        project.folder,
        __version__,
    )
    if (known := state.fact_files.trend(version := digest(repr(asked), length=24))) is not None:
        return known
    folders = {posixpath.dirname(file) for file in snapshot.files} - {""}

    def is_memory(file: str) -> bool:
        """Where the store's folder is a whole project, most of its files are not memory."""
        near = store.kind == "hub" or posixpath.dirname(file) in folders
        return file in snapshot.files or file in OWN_FILES or (near and state.kind.reviews(file))

    folder = store.root.relative_to(repository.root).as_posix()
    past = Past(
        repository,
        "" if folder == "." else f"{folder}/",
        is_memory,
        lambda sources: state.kind.read(sources, state.policy, cache),
    )
    tree = (
        StoreFacts(snapshot, project, state.fact_files).tree_and_prefix(repository)
        if same
        else None
    )
    samples = past.samples(state.today, tree, progress)
    state.fact_files.keep_trend(version, samples)
    return samples
