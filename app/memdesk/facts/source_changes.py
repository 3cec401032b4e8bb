"""What a curator needs beside a claim in order to judge it: the commits and the diff."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from memdesk.facts.project import Project
from memdesk.facts.source import shown_text
from memdesk.facts.tree import WorkingTree
from memdesk.model.claims import Claim
from memdesk.model.inbox import FileEdit
from memdesk.model.verification import Verification
from memdesk.storage.git import ProjectUnreadable
from memdesk.text.names import counted
from memdesk.text.secrets import redact


@dataclass(frozen=True)
class Evidence:
    file: str
    summary: str
    commits: tuple[str, ...] = ()
    edit: FileEdit | None = None


def evidence_for(claim: Claim, verification: Verification, project: Project) -> Evidence:
    """The commit that refuted or last touched a claim; or else its file, with no edit."""
    source = _source(claim, verification, project)
    edit = source.edit and FileEdit(
        source.edit.file, *(_masked(source.edit.file, side) for side in source.edit[1:])
    )
    return Evidence(source.file, redact(source.summary), tuple(map(redact, source.commits)), edit)


def _masked(file: str, data: bytes | None) -> bytes | None:
    return data and shown_text(file, data).encode()


def _source(claim: Claim, verification: Verification, project: Project) -> Evidence:
    facts = verification.facts
    try:
        if not claim.file or not project.repository:
            return Evidence(claim.text, claim.detail)
        tree = project.tree
        if not claim.is_lead and facts and claim.file in facts.changed_sources:
            return _since_verified(tree, claim.file, verification)
        if claim.commit or claim.touched or (claim.is_lead and tree.is_edited(claim.file)):
            commit = claim.commit or "".join(claim.touched[:1])
            return _commit(tree, claim.touched_file or claim.file, commit)
        if (now := tree.read(claim.file)) is None and claim.is_lead:
            return _commit(tree, claim.file, "")
        return Evidence(claim.file, "as it is now", edit=FileEdit(claim.file, now, now))
    except ProjectUnreadable as error:
        return Evidence(claim.file, f"No diff, as {error.cause}")


def _commit(tree: WorkingTree, file: str, commit: str) -> Evidence:
    repository, history = tree.repository, tree.repository.history
    if not commit:
        edit = FileEdit(file, repository.read_at(repository.head, file), tree.read(file))
        return Evidence(file, "Not committed yet", edit=edit)
    if commit not in history.order:
        return Evidence(file, f"{commit[:7]} is no longer in the project's history")
    made = history[commit]
    said = f"{commit[:7]} · {made.day} · {made.subject}"
    # The claim names where the text is now, and the file may have moved since.
    changes = (*history.changes.get(file, ()), *history.versions(file))
    if not (change := next((each for each in changes if each.commit == made), None)):
        return Evidence(file, said)
    file, other = change.file, change.other_name
    old, new = (other or file, file) if change.after else (file, other)
    before = repository.read_at(f"{commit}^", old) if change.before or other else None
    after = repository.read_at(commit, new) if new else None
    return Evidence(f"{old} → {new}" if other else file, said, edit=FileEdit(file, before, after))


def _since_verified(tree: WorkingTree, file: str, verification: Verification) -> Evidence:
    history, stamp, day = tree.repository.history, verification.stamp, verification.day or date.min
    verified = stamp.commit if stamp and stamp.commit in history.order else ""
    every = [change.commit for change in history.changes.get(file, ())]
    commits = [
        each
        for each in every
        if (not history.contains(verified, each.id) if verified else each.day > day)
        and each.id not in history.cut
    ]
    base = verified or next((each.id for each in every if each not in commits), "")
    summary = (
        f"{counted(len(commits), 'commit')} since" if commits else "differs from what was verified"
    )
    if (now := tree.read(file)) is None and file in tree.files:
        return Evidence(file, f"{summary}; too large to show")
    if now is None:
        renamed = history.last_renamed_to(file)
        summary, now = f"renamed to {renamed}" if renamed else "gone", tree.read(renamed)
    if stamp and stamp.commit and not verified:
        summary += "; the verified commit is not in this clone"
    try:
        then = tree.repository.read_at(base, file) if base else None
    except ProjectUnreadable as error:
        then, summary = now, f"{summary}; no diff, as {error.cause}"
    listed = tuple(f"{each.id[:7]}  {each.day}  {each.subject}" for each in commits)
    return Evidence(file, summary, listed, FileEdit(file, then, now))
