"""What a curator needs beside a claim in order to judge it: the commits and the diff."""

from __future__ import annotations

from dataclasses import dataclass

from memdesk.evidence.cited_files import Project
from memdesk.model.entries import Entry
from memdesk.model.inbox import FileEdit
from memdesk.model.verification import Verification
from memdesk.storage.git import ProjectUnreadable
from memdesk.text.names import counted


@dataclass(frozen=True)
class Source:
    file: str
    summary: str
    commits: tuple[str, ...] = ()
    edit: FileEdit | None = None


def evidence_for(entry: Entry, verification: Verification, project: Project) -> tuple[Source, ...]:
    files = verification.sources.changed if verification.sources else ()
    try:
        changed = [_changed(file, verification, project) for file in files]
        others = [file for file in project.cited(entry) if file not in files]
    except ProjectUnreadable:
        return ()  # The scan has reported it as unassessed.
    return (*changed, *(Source(file, "cited") for file in others))


def _changed(file: str, verification: Verification, project: Project) -> Source:
    repository = project.repository
    stamp = verification.stamp
    day = verification.day
    if not (repository and stamp and day):
        return Source(file, "changed")
    history = repository.history
    commits = project.commits_after(file, day, stamp.commit)
    earlier = [each for each in history.commits.get(file, ()) if each not in commits]
    base = stamp.commit if stamp.commit in history.order else earlier[0].id if earlier else ""
    summary = (
        f"{counted(len(commits), 'commit')} since" if commits else "differs from what was verified"
    )
    now = repository.read(file)
    if now is None and repository.has(file):
        return Source(file, f"{summary}; too large to show")
    if now is None:
        renamed = history.renamed.get(file)
        summary = f"renamed to {renamed}" if renamed else "gone"
        now = repository.read(renamed) if renamed else None
    if stamp.commit and stamp.commit not in history.order:
        summary += "; the verified commit is not in this clone"
    try:
        then = repository.read_at(base, file) if base else None
    except ProjectUnreadable as error:
        then, summary = now, f"{summary}; no diff, as {error.cause}"
    return Source(
        file,
        summary,
        tuple(f"{each.id[:7]}  {each.day}  {each.subject}" for each in commits),
        FileEdit(file, then, now),
    )
