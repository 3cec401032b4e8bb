"""The slow stage of a scan: each entry against the project. It can run in the background."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memdesk.facts.stamps import stamped_sources
from memdesk.facts.store_facts import StoreFacts
from memdesk.model.claims import Claim, Facts
from memdesk.model.entries import Entry, Stamp
from memdesk.model.progress import Progress
from memdesk.model.usage import Usage
from memdesk.storage.git.worktrees import moved_by_git

_MOST_WATCHED = 200


class ProjectCheck(NamedTuple):
    """Its answers stay in use for the entries that have not changed, until the next check."""

    facts: Mapping[tuple[str, str, Stamp | None], Facts] = {}
    failures: tuple[str, ...] = ()
    watch_files: tuple[Path, ...] = ()
    waiting: Mapping[str, Facts] = {}  # For the hub and the Inbox, by their text.
    left_out: bool = False  # On request.
    leads: Mapping[str, tuple[Stamp | None, Sequence[Claim]]] = {}  # By entry.
    usage: Usage | None = None  # If the project's transcripts are read.

    def of(self, entry: Entry, stamp: Stamp | None) -> Facts | None:
        return self.facts.get((entry.id, entry.revision, stamp))

    def leads_still_in(self, entry: Entry, stamp: Stamp | None) -> list[Claim]:
        """Of an entry that was edited after this check. A new stamp has accepted them all."""
        earlier, leads = self.leads.get(entry.id, (None, ()))
        if (earlier and earlier.hash) != (stamp and stamp.hash):
            return []
        matches = (re.search(rf"(?<!\w){re.escape(c.text)}(?!\w)", entry.text) for c in leads)
        return [
            claim._replace(start=match.start(), line=entry.text.count("\n", 0, match.start()))
            for claim, match in zip(leads, matches, strict=True)
            if match
        ]


LEFT_OUT = ProjectCheck(left_out=True)


def check_project(
    store: StoreFacts, active: Sequence[Entry], waiting: Sequence[Entry], progress: Progress
) -> ProjectCheck:
    entries = (*active, *waiting)
    found = store.of(entries, progress)
    facts = {(e.id, e.revision, store.stamps[e.id]): f for e, f in zip(active, found, strict=False)}
    followed = {claim.file for each in found for claim in each.claims if claim.file_line}
    followed.update(file for stamp in store.stamps.values() for file in stamped_sources(stamp))
    root = store.project.repository_root
    files = [root / file for file in sorted(followed)[:_MOST_WATCHED]] if root else []
    return ProjectCheck(
        facts,
        tuple(store.project.failures),
        (*moved_by_git(root), *files) if root else (),
        {entry.text: each for entry, each in zip(entries, found, strict=True)},
        leads={name: (stamp, f.leads) for (name, _, stamp), f in facts.items() if f.leads},
    )
