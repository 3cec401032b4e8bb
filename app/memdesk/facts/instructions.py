"""Runs the fact check on a project's own instruction files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from memdesk.facts.ages import Ages, Subject
from memdesk.facts.judge import Question, Setting, judge
from memdesk.facts.tree import WorkingTree
from memdesk.hosts.start import Start
from memdesk.model.claims import Facts
from memdesk.model.instructions import FileScope, HostContext, InstructionFile
from memdesk.model.progress import Progress
from memdesk.rules.claims import claim_message, rule_for
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.repository import Repository

_MOST_CHARACTERS = 500_000  # Of one file.
_NO_HISTORY = "Statements are not checked, since the project has no git history."


class InstructionClaims:
    def __init__(self) -> None:
        self._state = ""
        self._known: dict[tuple[str, str], Facts] = {}  # By a file's name and text.

    def added_to(
        self, contexts: Sequence[HostContext], start: Start, progress: Progress
    ) -> list[HostContext]:
        files = [file for context in contexts for file in context.files if _is_checked(file)]
        texts = {start.name(file.real_path): file.text for file in files}
        facts: dict[str, Facts] = {}
        try:
            if isinstance(opened := Repository.open(start.project) if texts else "", Repository):
                facts = self._facts(WorkingTree(opened), texts, progress)
            gaps = {
                n: f"Not fully checked: {f.unassessed}" for n, f in facts.items() if f.unassessed
            }
        except ProjectUnreadable as error:
            gaps = dict.fromkeys(texts, f"Not checked: {error.cause}")

        def completed(context: HostContext) -> HostContext:
            own = {f.real_path: start.name(f.real_path) for f in context.files if _is_checked(f)}
            found = {path: facts[name] for path, name in own.items() if name in facts}
            unassessed = (f"{name}: {gaps[name]}." for name in own.values() if name in gaps)
            return context._replace(
                files=tuple(_with_claims(file, found) for file in context.files),
                notices=(*context.notices, *[_NO_HISTORY] * bool(own and not facts and not gaps)),
                unassessed=(*context.unassessed, *unassessed),
            )

        return list(map(completed, contexts))

    def _facts(
        self, tree: WorkingTree, texts: Mapping[str, str], progress: Progress
    ) -> dict[str, Facts]:
        if not (state := tree.state(apart_from=())) or state != self._state:
            self._state, self._known = state, {}
        subjects = [
            Subject(
                name, name, text[:_MOST_CHARACTERS], text[:_MOST_CHARACTERS], tree.modified(name)
            )
            for name, text in texts.items()
            if (name, text) not in self._known
        ]
        ages = Ages(subjects, tree.repository, None, {})
        questions = [Question(each, Setting(ages, memory={each.file})) for each in subjects]
        found = judge(tree, questions, progress) if questions else []
        for subject, facts in zip(subjects, found, strict=True):
            cut = len(text := texts[subject.id]) > _MOST_CHARACTERS
            gap = f"only its first {_MOST_CHARACTERS:,} characters were read" if cut else facts.gap
            self._known[subject.id, text] = facts._replace(gap=gap)
        return {name: self._known[name, text] for name, text in texts.items()}


def _is_checked(file: InstructionFile) -> bool:
    """Memory has its own check, and a file from elsewhere does not speak of this project."""
    return file.scope is FileScope.PROJECT and not file.outside and bool(file.text.strip())


def _with_claims(file: InstructionFile, facts: Mapping[Path, Facts]) -> InstructionFile:
    if not _is_checked(file) or file.real_path not in facts:
        return file
    claims = facts[file.real_path].claims
    findings = (
        rule_for(claim).at(str(file.path), claim.line + 1, claim_message(claim), subject=claim.text)
        for claim in {(c.line, c.text): c for c in claims if c.needs_look}.values()
    )
    return file._replace(claims=claims).with_findings(*findings)
