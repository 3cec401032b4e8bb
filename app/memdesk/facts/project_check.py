"""The slow stage of a scan: each entry against the project. It can run in the background."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from memdesk.facts.cited_files import Project
from memdesk.facts.fact_files import FactFiles
from memdesk.facts.store_facts import StoreFacts
from memdesk.facts.verification import stamped_sources, stamps_of, verified_on
from memdesk.model.claims import Facts
from memdesk.model.entries import Entry, Snapshot, Stamp
from memdesk.model.progress import Progress
from memdesk.model.verification import SourceCheck
from memdesk.storage.git import ProjectUnreadable


class ProjectCheck(NamedTuple):
    """Its answers stay in use for the entries that have not changed, until the next check."""

    sources: Mapping[tuple[str, str, Stamp | None], SourceCheck] = {}
    failures: tuple[str, ...] = ()
    watch_files: tuple[Path, ...] = ()
    waiting: Mapping[str, Facts] = {}  # For what is in the Inbox, by its text.

    def of(self, entry: Entry, stamp: Stamp | None) -> SourceCheck | None:
        return self.sources.get((entry.id, entry.revision, stamp))


def check_project(
    snapshot: Snapshot,
    waiting: Sequence[Entry],
    project: Project,
    kept: FactFiles,
    today: date,
    progress: Progress,
    earlier: ProjectCheck,
) -> ProjectCheck:
    entries = (*snapshot.active, *waiting)
    # With no project, only a change to an entry can change its facts.
    known = dict(earlier.waiting) if project.folder is None and not earlier.watch_files else {}
    new = [entry for entry in entries if entry.text not in known]
    found = iter(StoreFacts(snapshot, project, kept).of(new, progress))
    facts = [known.get(entry.text) or next(found) for entry in entries]
    stamps, sources = snapshot.derived(stamps_of)[0], {}
    for done, entry in enumerate(snapshot.active):
        progress.report(done, len(snapshot.active))
        stamp = stamps[entry.id]
        checked = check_sources(entry, stamp, project, today)._replace(facts=facts[done])
        sources[entry.id, entry.revision, stamp] = checked
        project.followed.update(claim.file for claim in facts[done].claims if claim.file_line)
    by_text = {entry.text: found for entry, found in zip(entries, facts, strict=True)}
    return ProjectCheck(sources, tuple(project.failures), project.watch_files(), by_text)


def check_sources(entry: Entry, stamp: Stamp | None, project: Project, today: date) -> SourceCheck:
    day = verified_on(stamp, today)[0]
    try:
        return _since_verified(entry, stamp, day, project) if stamp and day else SourceCheck()
    except ProjectUnreadable as error:
        return SourceCheck(unassessed=error.cause)


def _since_verified(entry: Entry, stamp: Stamp, day: date, project: Project) -> SourceCheck:
    sources = stamped_sources(stamp) if stamp.hash else {}
    # A stamp made with no repository at hand says as little about sources as a bare date.
    bare = not sources and not (stamp.hash and stamp.commit)
    since = day - timedelta(1) if stamp.hash else day  # A change that day may follow the stamp.
    changed = project.changed_after(entry, since) if bare else project.differing(sources)
    remark = (
        project.remark(stamp.commit if sources else "", day) if sources or entry.citations else ""
    )
    unassessed = project.hidden_since(entry, day) if bare else ""
    if sources and project.absence:
        unassessed = f"{project.absence}; name it with --project"
    return SourceCheck(changed, unassessed, remark)
