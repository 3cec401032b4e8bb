"""Checks entries' claims against the project, all in one pass over its files and history."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from memdesk.facts import file_roles
from memdesk.facts.doubt import summary
from memdesk.facts.mentions import (
    MOST_MENTIONS,
    Mention,
    mentions_in,
)
from memdesk.facts.path_claims import PathJudge
from memdesk.facts.search_index import SearchIndex
from memdesk.facts.tense import Tense
from memdesk.facts.text_judge import IN_MANIFESTS, Question, TextJudge
from memdesk.facts.verdicts import NO_CLAIM, no_claim, unknown
from memdesk.facts.working_tree import WorkingTree
from memdesk.facts.written import Moment, Written
from memdesk.model.claims import Claim, ClaimKind, ClaimState, Code, Facts
from memdesk.model.entries import Stamp
from memdesk.model.progress import Progress
from memdesk.storage import git
from memdesk.storage.git.history import UNCOMMITTED, Commit
from memdesk.text.dates import date_or_none
from memdesk.text.lines import digest

_PATHS = (ClaimKind.PATH, ClaimKind.LINE)
_LATE_SECONDS = 30 * 86_400  # Memory committed in bulk may be this much older than its commit.


class Subject(NamedTuple):
    """An entry, or a text that waits to become one."""

    text: str
    folder: str  # Its own, within the project; empty if it lies outside.
    written: Written
    perishable: float
    stamp: Stamp | None = None  # Only one that still holds for this text.


class Inputs(NamedTuple):
    """What an entry's facts depend on. While none of it changes, they need no new check."""

    texts: Sequence[str]  # Searched for in the code.
    names: Sequence[str]  # Of files and folders, without their paths.
    ignored: Mapping[str, bool]  # Whether git ignores each path that it may mean, and that is gone.
    commit: str  # Of its stamp, which this clone may not have yet.
    manifests: bool
    moves: bool  # A path of it has gone, so any file that comes or goes may be its new place.


def mark_of(claim: Claim) -> str:
    """Names a claim with its present answer, so that accepting it ends when that changes."""
    return digest(claim.text, claim.state, claim.now, length=8)


def without_project(subject: Subject) -> Facts:
    why = "The store has no project to check it against"
    return _facts(subject, Code.NOTHING, why, summary((), subject.perishable, "")[2], ())


def unchecked(subject: Subject, why: str) -> Facts:
    """For a project that cannot be read."""
    code, nothing, signs = summary((), subject.perishable, "")
    claims = [
        unknown(m, "not checked") for m in mentions_in(subject.text) if _worth_showing(m, m.claim)
    ]
    return _facts(subject, *((Code.UNASSESSED, why) if claims else (code, nothing)), signs, claims)


def _facts(subject: Subject, code: Code, why: str, signs: float, claims: Iterable[Claim]) -> Facts:
    latest = subject.written.latest
    day = latest.commit.day if latest.commit else date.fromtimestamp(latest.time)
    return Facts(day, latest.source, code, why, round(signs, 3), tuple(claims))


def _worth_showing(mention: Mention, claim: Claim) -> bool:
    """Leaves out ordinary words and numbers that only look like claims."""
    plainly_code = mention.in_code and claim.kind not in (ClaimKind.QUOTE, ClaimKind.VERSION)
    plainly_path = claim.kind in _PATHS and "/" in mention.key
    if claim.detail == NO_CLAIM:
        return False
    return claim.state is not ClaimState.UNKNOWN or plainly_code or plainly_path


class FactCheck:
    def __init__(
        self,
        tree: WorkingTree,
        prefix: str,
        memory: Iterable[str],
        subjects: Sequence[Subject],
        progress: Progress,
        index: SearchIndex | None = None,
    ) -> None:
        self._neighbours = {name for file in memory for name in (file, file.rpartition("/")[2])}
        self._tree, self._history = tree, tree.repository.history
        self._paths = PathJudge(tree, prefix)
        self._positions: dict[Moment, int] = {}
        questions = (each for subject in subjects for each in self._questions(subject).values())
        self._texts = TextJudge(tree, questions, index or SearchIndex(), progress)
        paths = [(subject, mention) for subject in subjects for mention in _paths_in(subject)]
        self._paths.fetch(
            (
                self._paths.place(mention, subject.folder),
                self._position(subject.written.of(mention)),
            )
            for subject, mention in paths
            if mention.claim.kind is ClaimKind.LINE
        )
        absent = set[str]().union(*map(self._absent, subjects))
        self._ignored = git.ignored(tree.repository.root, absent)

    @cached_property
    def _removed_by_name(self) -> Mapping[str, list[str]]:
        removed = defaultdict(list)
        for file in self._history.changes.keys() - self._tree.files:
            removed[file.rpartition("/")[2]].append(file)
        return removed

    def _absent(self, subject: Subject) -> set[str]:
        """Its paths that the project lacks, and the removed files of the same names."""
        keys = {mention.key for mention in _paths_in(subject)} - self._tree.files
        paths = keys.union(*(self._removed_by_name.get(k.rpartition("/")[2], ()) for k in keys))
        return {path for path in paths if not path.startswith(self._tree.repository.submodules)}

    def _questions(self, subject: Subject) -> dict[int, Question]:
        """For each of its mentions but the paths, by their order."""
        places = {self._paths.place(each, subject.folder) for each in _paths_in(subject)}
        documents = tuple(sorted(filter(file_roles.is_prose, places)))
        return {
            number: Question(mention, self._since(subject, mention), documents)
            for number, mention in enumerate(mentions_in(subject.text))
            if mention.claim.kind not in _PATHS
        }

    def _position(self, moment: Moment) -> int:
        """How many of the project's commits are later."""
        if moment not in self._positions:
            timeline = self._history.timeline
            earlier = (each.position for each in timeline if each.time <= moment.time)
            own = self._history.order.get(moment.commit.id) if moment.commit else None
            self._positions[moment] = next(earlier, len(timeline)) if own is None else own
        return self._positions[moment]

    def _since(self, subject: Subject, mention: Mention) -> int:
        moment = subject.written.of(mention)
        if moment.late:
            return self._position(Moment(moment.time - _LATE_SECONDS, moment.source))
        return self._position(moment)

    def _after_verification(self, commit: Commit, stamp: Stamp | None) -> bool:
        if stamp and stamp.hash and not commit.id:
            return False  # The verifier may have seen it. The stamp's sources tell.
        if stamp and stamp.commit in self._history.order:
            return commit.position < self._history.order[stamp.commit]
        return commit.day > ((stamp and date_or_none(stamp.day)) or date.min)

    def _accepted(self, claim: Claim, stamp: Stamp | None) -> bool:
        """A bare date accepts nothing: agents write those without looking."""
        if not (stamp and stamp.hash and claim.refuted):
            return False
        position = self._history.order.get(claim.commit)
        return mark_of(claim) in stamp.claims.split() or (
            position is not None
            and not self._after_verification(self._history.timeline[position], stamp)
        )

    def inputs(self, subject: Subject, file: str, facts: Facts) -> Inputs:
        """`file` is the entry's own, whose commits tell when it was written."""
        mentions, paths = mentions_in(subject.text), _paths_in(subject)
        files = (file, *(claim.file for claim in facts.claims))
        names = (name for each in paths for name in self._paths.names_in(each, subject.folder))
        return Inputs(
            texts=sorted({m.key for m in mentions if m.claim.kind not in _PATHS + IN_MANIFESTS}),
            names=sorted({*(each.rpartition("/")[2] for each in files), *names}),
            ignored={path: path in self._ignored for path in self._absent(subject)},
            commit=subject.stamp.commit if subject.stamp else "",
            manifests=any(each.claim.kind in IN_MANIFESTS for each in mentions),
            moves=any(self._paths.has_departed(each, subject.folder) for each in paths),
        )

    def facts(self, subject: Subject) -> Facts:
        mentions, questions, claims = mentions_in(subject.text), self._questions(subject), []
        for number, mention in enumerate(mentions):
            if question := questions.get(number):
                claim, commits = self._texts.judge(question)
            else:
                claim, commits = self._judge_path(subject, mention)
            if claim.refuted and mention.tense is Tense.PAST:
                claim = unknown(mention, "told as history")
            elif (
                claim.kind in _PATHS
                and claim.state is not ClaimState.FOUND
                and self._ignored & {claim.file, mention.key}
            ):
                claim = unknown(mention, "git ignores it")
            elif claim.state is ClaimState.FOUND:
                written = self._position(subject.written.of(mention))
                later = (c for c in commits if c.position < written)
                fresh = (c.id for c in later if self._after_verification(c, subject.stamp))
                touched = tuple(dict.fromkeys(fresh))
                claim = claim._replace(
                    touched=touched, touched_file=claim.touched_file if touched else ""
                )
            if _worth_showing(mention, claim):
                claims.append(claim._replace(accepted=self._accepted(claim, subject.stamp)))
        claims = list(_without_overlaps(claims))
        hidden = self._hidden(subject, mentions, claims)
        return _facts(subject, *summary(claims, subject.perishable, hidden), claims)

    def _judge_path(self, subject: Subject, mention: Mention) -> tuple[Claim, list[Commit]]:
        """The claim, and the commits that touched its file."""
        claim = self._paths.judge(mention, self._since(subject, mention), subject.folder)
        if claim.file in self._tree.memory or mention.key.removeprefix("./") in self._neighbours:
            return no_claim(mention), []
        if claim.lacking and not self._paths.looks_like_one(mention.key):
            return no_claim(mention), []
        commits = [change.commit for change in self._tree.changes(claim.file)]
        if self._is_edited(claim.file):
            commits.insert(0, UNCOMMITTED)
        if claim.kind is ClaimKind.LINE and claim.state is ClaimState.FOUND:
            written = self._position(subject.written.of(mention))
            claim = self._paths.judge_line(mention, claim.file, written)
        return claim, commits

    def _is_edited(self, file: str) -> bool:
        """Other files may be stored through a filter, and then never equal their content in git."""
        return file_roles.is_searched(file) and self._tree.is_edited(file, self._tree.read(file))

    def _hidden(self, subject: Subject, mentions: Sequence[Mention], claims: list[Claim]) -> str:
        if len(mentions) > MOST_MENTIONS:
            return f"only its first {MOST_MENTIONS} claims were read"
        if not claims:
            return ""
        oldest, history = max(self._since(subject, each) for each in mentions), self._history
        if not history.complete and oldest >= len(history.timeline) - 1:
            shallow = self._tree.repository.shallow_from
            what = "this shallow clone has" if shallow else "Memdesk reads"
            return f"{what} no history before {history.since}"
        unanswered = any(c.state is ClaimState.UNKNOWN and c.kind not in _PATHS for c in claims)
        if unanswered and self._texts.readable < oldest:
            return "this clone lacks earlier versions of some files"
        return ""


def _paths_in(subject: Subject) -> list[Mention]:
    return [each for each in mentions_in(subject.text) if each.claim.kind in _PATHS]


def _without_overlaps(claims: list[Claim]) -> Iterator[Claim]:
    """One span can be read in several ways. The reading that says most is kept."""

    def rank(claim: Claim) -> tuple[bool, bool, bool, bool, int]:
        quote, unanswered = claim.kind is ClaimKind.QUOTE, claim.state is ClaimState.UNKNOWN
        return not claim.update, not claim.refuted, unanswered, quote, -len(claim.text)

    kept: list[Claim] = []
    for claim in sorted(claims, key=rank):
        if not any(other.start < claim.end and claim.start < other.end for other in kept):
            kept.append(claim)
    yield from sorted(kept, key=lambda claim: claim.start)
