"""The slow stage of a scan: each entry against the project. It can run in the background."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memdesk.facts.stamps import stamped_sources
from memdesk.facts.store_facts import StoreFacts
from memdesk.model.claims import Facts
from memdesk.model.entries import Entry, Stamp
from memdesk.model.progress import Progress

_MOST_WATCHED = 200


class ProjectCheck(NamedTuple):
    """Its answers stay in use for the entries that have not changed, until the next check."""

    facts: Mapping[tuple[str, str, Stamp | None], Facts] = {}
    failures: tuple[str, ...] = ()
    watch_files: tuple[Path, ...] = ()
    waiting: Mapping[str, Facts] = {}  # For what is in the Inbox, by its text.
    left_out: bool = False  # On request.

    def of(self, entry: Entry, stamp: Stamp | None) -> Facts | None:
        return self.facts.get((entry.id, entry.revision, stamp))


LEFT_OUT = ProjectCheck(left_out=True)


def check_project(store: StoreFacts, waiting: Sequence[Entry], progress: Progress) -> ProjectCheck:
    active = store.snapshot.active
    entries = (*active, *waiting)
    found = store.of(entries, progress)
    facts = {(e.id, e.revision, store.stamps[e.id]): f for e, f in zip(active, found, strict=False)}
    followed = {claim.file for each in found for claim in each.claims if claim.file_line}
    followed.update(file for stamp in store.stamps.values() for file in stamped_sources(stamp))
    root = store.project.repository_root
    files = (".git/HEAD", ".git/logs/HEAD", *sorted(followed)[:_MOST_WATCHED])
    return ProjectCheck(
        facts,
        tuple(store.project.failures),
        tuple(root / file for file in files) if root else (),
        {entry.text: each for entry, each in zip(entries, found, strict=True)},
    )
