"""What a curator needs beside a claim in order to judge it: the commits and the diff."""

from __future__ import annotations

from dataclasses import dataclass

from memdesk.facts.cited_files import Project
from memdesk.facts.file_roles import shown_text
from memdesk.model.claims import Claim
from memdesk.model.inbox import FileEdit
from memdesk.model.verification import Verification
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.repository import Repository
from memdesk.text.names import counted
from memdesk.text.secrets import redact


@dataclass(frozen=True)
class Source:
    file: str
    summary: str
    commits: tuple[str, ...] = ()
    edit: FileEdit | None = None


def evidence_for(claim: Claim, verification: Verification, project: Project) -> Source:
    """The commit that refuted or last touched a claim; or else its file, with no edit."""
    source = _source(claim, verification, project)
    edit = source.edit and FileEdit(
        source.edit.file, *(_masked(source.edit.file, side) for side in source.edit[1:])
    )
    return Source(source.file, redact(source.summary), tuple(map(redact, source.commits)), edit)


def _masked(file: str, data: bytes | None) -> bytes | None:
    return data and shown_text(file, data).encode()


def _source(claim: Claim, verification: Verification, project: Project) -> Source:
    try:
        if not claim.file or not (repository := project.repository):
            return Source(claim.text, claim.detail)
        if (
            not claim.refuted
            and verification.sources
            and claim.file in verification.sources.changed
        ):
            return _changed(claim.file, verification, project)
        if claim.refuted or claim.touched:
            return _commit(repository, claim, claim.commit if claim.refuted else claim.touched[0])
        now = repository.read(claim.file)
        return Source(claim.file, "as it is now", edit=FileEdit(claim.file, now, now))
    except ProjectUnreadable as error:
        return Source(claim.file, f"No diff, as {error.cause}")


def _commit(repository: Repository, claim: Claim, commit: str) -> Source:
    history, file = repository.history, claim.file
    if not commit:
        edit = FileEdit(file, repository.read_at(repository.head, file), repository.read(file))
        return Source(file, "Not committed yet", edit=edit)
    if commit not in history.order:
        return Source(file, f"{commit[:7]} is no longer in the project's history")
    made = history.timeline[history.order[commit]]
    said = f"{commit[:7]} · {made.day} · {made.subject}"
    # The claim names where the text is now, and the commit may have changed it somewhere else.
    file = claim.touched_file or file
    change = next((c for c in history.changes.get(file, ()) if c.commit == made), None)
    if change is None:
        return Source(file, said)
    old, new = (change.other_name or file, file) if change.after else (file, change.other_name)
    before = repository.read_at(f"{commit}^", old) if change.before or change.other_name else None
    after = repository.read_at(commit, new) if new else None
    title = f"{old} → {new}" if change.other_name else file
    return Source(title, said, edit=FileEdit(file, before, after))


def _changed(file: str, verification: Verification, project: Project) -> Source:
    repository = project.repository
    stamp = verification.stamp
    day = verification.day
    if not (repository and stamp and day):
        return Source(file, "changed")
    history = repository.history
    commits = project.commits_after(file, day, stamp.commit)
    earlier = [each for each in history.commits_to(file) if each not in commits]
    base = stamp.commit if stamp.commit in history.order else earlier[0].id if earlier else ""
    summary = (
        f"{counted(len(commits), 'commit')} since" if commits else "differs from what was verified"
    )
    now = repository.read(file)
    if now is None and repository.has(file):
        return Source(file, f"{summary}; too large to show")
    if now is None:
        renamed = history.last_renamed_to(file)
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
