"""Runs the fact check on a project's own instruction files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memdesk.facts.fact_check import FactCheck, Subject
from memdesk.facts.mentions import MOST_MENTIONS, mentions_in
from memdesk.facts.weak_evidence import without_weak_evidence
from memdesk.facts.working_tree import WorkingTree
from memdesk.facts.written import MemoryHistory, Moment, Written
from memdesk.hosts.start import Start
from memdesk.markdown.document import Document
from memdesk.model.claims import Claim, Code, Source
from memdesk.model.findings import Finding
from memdesk.model.instructions import FileScope, HostContext, InstructionFile
from memdesk.model.progress import Progress
from memdesk.rules.claims import claim_message, rule_for
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.repository import Repository
from memdesk.text.names import shorten

_MOST_CHARACTERS = 500_000  # Of one file.


class _Answer(NamedTuple):
    claims: tuple[Claim, ...] = ()
    unassessed: str = ""
    partly: str = ""  # Why only part was checked. As for memory, that is said but is no failure.


class _Part(NamedTuple):
    """A run of whole blocks with no more claims than the fact check takes at once."""

    file: str
    text: str
    start: int
    line: int


class InstructionClaims:
    def __init__(self) -> None:
        self._repository: Repository | None = None
        self._version = ""
        self._known: dict[tuple[str, str], _Answer] = {}  # By a file's name and text.

    def added_to(
        self, contexts: Sequence[HostContext], start: Start, progress: Progress
    ) -> list[HostContext]:
        files = [file for context in contexts for file in context.files if _is_checked(file)]
        texts = {start.name(file.real_path): file.text for file in files}
        answers: dict[str, _Answer] = {}
        notices: tuple[str, ...] = ()
        try:
            opened = Repository.open(start.project, self._repository) if texts else ""
            if isinstance(opened, Repository):
                answers = self._answers(opened, texts, progress)
            else:
                notices = ("Statements are not checked, since the project has no git history.",)
        except ProjectUnreadable as error:
            answers = dict.fromkeys(texts, _Answer(unassessed=f"Not checked: {error.cause}"))

        def completed(context: HostContext) -> HostContext:
            own = {f.real_path: start.name(f.real_path) for f in context.files if _is_checked(f)}
            found = {path: answers[name] for path, name in own.items() if name in answers}
            gaps = (f"{own[p]}: {each.unassessed}." for p, each in found.items() if each.unassessed)
            partial = sorted(own[path] for path, each in found.items() if each.partly)
            causes = {each.partly for each in found.values()} - {""}
            lacking = (
                f"{cause}, so part of {shorten(', '.join(partial), 200)} is unassessed."
                for cause in sorted(causes)
            )
            return context._replace(
                files=tuple(_with_claims(file, found) for file in context.files),
                notices=(*context.notices, *(notices if own else ()), *lacking),
                unassessed=(*context.unassessed, *gaps),
            )

        return list(map(completed, contexts))

    def _answers(
        self, repository: Repository, texts: Mapping[str, str], progress: Progress
    ) -> dict[str, _Answer]:
        tree = WorkingTree(repository, ())
        if not tree.version or tree.version != self._version:
            self._known = {}
        self._repository, self._version = repository, tree.version
        if new := {name: text for name, text in texts.items() if (name, text) not in self._known}:
            checked = _check(tree, new, progress)
            self._known |= {(name, new[name]): answer for name, answer in checked.items()}
        return {name: self._known[name, text] for name, text in texts.items()}


def _is_checked(file: InstructionFile) -> bool:
    """Memory has its own check, and a file from elsewhere does not speak of this project."""
    return file.scope is FileScope.PROJECT and not file.outside and bool(file.text.strip())


def _check(tree: WorkingTree, texts: Mapping[str, str], progress: Progress) -> dict[str, _Answer]:
    parts = [part for file, text in texts.items() for part in _parts(file, text)]
    subjects = _subjects(tree.repository, parts)
    check = FactCheck(tree, "", (), subjects, progress)
    too_long = f"Only its first {_MOST_CHARACTERS:,} characters were checked"
    answers = {
        file: _Answer(unassessed=too_long if len(text) > _MOST_CHARACTERS else "")
        for file, text in texts.items()
    }
    for part, facts in zip(parts, map(check.facts, subjects), strict=True):
        moved = (
            claim._replace(start=claim.start + part.start, line=claim.line + part.line)
            for claim in without_weak_evidence(facts.claims, part.text)
        )
        answer = answers[part.file]
        if facts.code is Code.UNASSESSED:
            answer = answer._replace(partly=facts.why)
        answers[part.file] = answer._replace(claims=(*answer.claims, *moved))
    return answers


def _parts(file: str, text: str) -> Iterator[_Part]:
    """Halved until each is small enough, at the highest heading if there is one."""
    document = Document(text[:_MOST_CHARACTERS])
    waiting = [range(len(document.lines))]
    while waiting:
        lines = waiting.pop()
        span = document.span_of(lines)
        blocks, source = document.blocks_on(lines[1:]), document.source(span)
        if blocks and len(mentions_in(source)) > MOST_MENTIONS:
            rank = min(block.level or 7 for block in blocks)
            starts = [block.lines.start for block in blocks if (block.level or 7) == rank]
            middle = starts[len(starts) // 2]
            waiting += (range(middle, lines.stop), range(lines.start, middle))
        else:
            yield _Part(file, source, span.start, lines.start)


def _subjects(repository: Repository, parts: Sequence[_Part]) -> list[Subject]:
    """Each claim is as old as the commit since which its file has held it."""
    spelled: dict[str, set[str]] = {part.file: set() for part in parts}
    for part in parts:
        spelled[part.file].update(mention.claim.text for mention in mentions_in(part.text))
    committed = MemoryHistory(repository, spelled).moments(spelled)

    def subject(part: _Part) -> Subject:
        saved = Moment(_saved_at(repository.root / part.file), Source.FILE)
        moments = {text: committed.get((part.file, text), saved) for text in spelled[part.file]}
        return Subject(part.text, posixpath.dirname(part.file), Written(saved, moments), 0)

    return list(map(subject, parts))


def _saved_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError as error:
        raise ProjectUnreadable(f"{path.name} cannot be read ({error.strerror})") from None


def _with_claims(file: InstructionFile, answers: Mapping[Path, _Answer]) -> InstructionFile:
    if not _is_checked(file) or file.real_path not in answers:
        return file
    claims = answers[file.real_path].claims
    return file._replace(claims=claims).with_findings(*_findings(file, claims))


def _findings(file: InstructionFile, claims: Sequence[Claim]) -> Iterator[Finding]:
    for claim in claims:
        if claim.out_of_date:
            place = (str(file.path), claim.line + 1)
            yield rule_for(claim).at(*place, claim_message(claim), subject=claim.text)
