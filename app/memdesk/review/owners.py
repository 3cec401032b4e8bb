"""Who is responsible for a store: the policy's owner, or else whoever CODEOWNERS names."""

from __future__ import annotations

from typing import NamedTuple

from memdesk.config.codeowners import owners_in
from memdesk.model.entries import Snapshot
from memdesk.model.store import Store
from memdesk.storage import git


class Owner(NamedTuple):
    name: str = ""
    source: str = ""  # "policy", "CODEOWNERS", or "unassessed" if that file cannot be read.

    def __str__(self) -> str:
        return self.name or ("CODEOWNERS cannot be read" if self.source else "no owner")


def owner_of(store: Store, snapshot: Snapshot) -> Owner:
    if snapshot.policy.owner:
        return Owner(snapshot.policy.owner, "policy")
    repository = git.repository_around(store.project or store.root)
    if repository is None:
        return Owner()
    files = (snapshot.sources.disk_file(text.file) for text in snapshot.loaded_texts)
    places = (store.root / next(files, "MEMORY.md"), (store.project or repository) / "MEMORY.md")
    inside = next(place for place in places if place.is_relative_to(repository))
    try:
        names = " ".join(owners_in(repository, inside.relative_to(repository).as_posix()))
    except OSError:
        return Owner("", "unassessed")
    return Owner(names, "CODEOWNERS" if names else "")
