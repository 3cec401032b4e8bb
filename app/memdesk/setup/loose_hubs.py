"""Finds each `MEMORY.md` of a project, wherever someone has put it."""

from __future__ import annotations

import os
from pathlib import Path

from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import memory_of
from memdesk.kinds.hub.project_folder import MEMORY_FOLDERS, is_a_projects
from memdesk.model.store import Store
from memdesk.storage import git

_SAMPLES = {
    *("test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__"),
    *("example", "examples", "samples", "template", "templates"),
    *("vendor", "third_party", "node_modules"),
}


def hub_folders(project: Path) -> list[Path]:
    """Outer ones first. What git ignores is left out, and without git, all but the usual places."""
    names = [f"{folder}/{HUB}" for folder in (".", *MEMORY_FOLDERS)]
    if git.repository_around(project):
        asked = ("ls-files", "-z", "-co", "--exclude-standard", "--", f":(glob)**/{HUB}")
        names = [os.fsdecode(name) for name in git.git(project, *asked).split(b"\0") if name]
    hubs = (project / name for name in names)
    return sorted({hub.parent for hub in hubs if os.path.lexists(hub)})


def is_part_of(store: Store, folder: Path) -> bool:
    """Whether a check of the store reads the hub in this folder anyway."""
    if folder == store.root or not folder.is_relative_to(store.root):
        return folder == store.root
    if store.kind != "hub":
        return True
    memory, file = memory_of(store), (folder / HUB).relative_to(store.root).as_posix()
    return memory.holds(file) and bool(memory.topic_folder or not is_a_projects(store.root))


def is_project(store: Store) -> bool:
    """Whether its folder may have other stores in it."""
    at_the_root = store.kind in ("beads", "nodes") or os.path.lexists(store.root / ".git")
    return at_the_root or is_a_projects(store.root)


def is_sample(place: Path) -> bool:
    return not _SAMPLES.isdisjoint(part.lower() for part in place.parts)
