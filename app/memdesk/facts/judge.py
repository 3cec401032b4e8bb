"""Looks up each mention, and weighs what happened to it by its date and its wording."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import groupby
from math import inf
from typing import NamedTuple

from memdesk.facts.ages import DAY, Age, Ages, Subject
from memdesk.facts.manifests import ManifestFinder
from memdesk.facts.mentions import MOST_MENTIONS, Mention, document_of, mentions_in
from memdesk.facts.paths import PathLookUp
from memdesk.facts.search import Search, TextFinder
from memdesk.facts.sighting import Asker, Sighting, not_searched, unclear
from memdesk.facts.stamps import mark_of, stamped_sources
from memdesk.facts.texts import TextLookUp
from memdesk.facts.timeline import Timeline
from memdesk.facts.tree import WorkingTree
from memdesk.facts.wording import Wording, is_discursive, may_say_not_yet
from memdesk.model.claims import IN_MANIFESTS, Claim, ClaimKind, ClaimState, Facts
from memdesk.model.commits import Commit
from memdesk.model.entries import Stamp
from memdesk.model.progress import Progress
from memdesk.storage import git
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.history import FileChange
from memdesk.text.dates import date_or_none

_MARGIN = 30 * DAY  # Memory may be committed this long after it was written.


class Base(NamedTuple):
    """A known earlier state. What its memory said is compared with it, whatever the dates say."""

    commit: str
    memory: str


class Setting(NamedTuple):
    """Where some subjects stand in the repository."""

    ages: Ages
    folder: str | None = ""  # Of their store; None if it lies outside.
    project: str = ""
    memory: Collection[str] = ()
    neighbours: Collection[str] = ()
    base: Base | None = None


class Question:
    def __init__(self, subject: Subject, setting: Setting) -> None:
        self.subject, self.setting = subject, setting
        self.mentions = mentions_in(subject.text, document_of(subject.text))
        self.oldest, self.latest = setting.ages.span(subject, (m.text for m in self.mentions))
        self._lines = subject.text.split("\n")

    @cached_property
    def wording(self) -> Wording:
        """Few texts have a lead, and a parse is too large to keep for them all."""
        return Wording(self.subject.file, document_of(self.subject.text))

    def age_of_line(self, mention: Mention) -> Age:
        return self.setting.ages.of_line(self.subject, self._lines[mention.line].strip())

    def age_of(self, mention: Mention) -> Age:
        return self.setting.ages.of_claim(
            self.subject, self._lines[mention.line].strip(), mention.text
        )


def judge(tree: WorkingTree, questions: Sequence[Question], progress: Progress) -> list[Facts]:
    """All in one pass over the project's files and history."""
    return _Judge(tree, questions, progress).facts()


class _Judge:
    def __init__(
        self, tree: WorkingTree, questions: Sequence[Question], progress: Progress
    ) -> None:
        self._tree, self._history = tree, tree.repository.history
        self._timeline = Timeline(tree.repository)
        self._askers = {question: self._asker(question) for question in questions}
        asked = [(m, asker) for q, asker in self._askers.items() for m in q.mentions]
        since = min((asker.since for m, asker in asked if not m.is_path), default=inf)
        in_manifests = {m.key for m, _ in asked if m.kind in IN_MANIFESTS}
        in_code = {m.key for m, _ in asked if not m.is_path and m.kind not in IN_MANIFESTS}
        self._paths = PathLookUp(tree)
        self._code = TextLookUp(tree, Search(tree, TextFinder(in_code), progress, since))
        self._manifests = TextLookUp(
            tree, Search(tree, ManifestFinder(in_manifests), Progress(), since)
        )

    def _asker(self, question: Question) -> Asker:
        (_, folder, project, memory, neighbours, base), subject = question.setting, question.subject
        since, history = question.oldest - _MARGIN, self._history
        if base and base.commit in history.order:
            added = (c for c in history.commits if not history.contains(base.commit, c.id))
            since = min([since, *(history.landed[commit.id] - 1 for commit in added)])
        own = "" if folder is None else posixpath.dirname(folder + subject.file)
        discursive = is_discursive(subject.file, subject.text)
        return Asker(subject.text, own, project, memory, neighbours, since, discursive)

    def _look_up(self, mention: Mention, asker: Asker) -> Sighting | None:
        match mention.kind:
            case ClaimKind.PATH | ClaimKind.LINE:
                return self._paths.path(mention, asker)
            case ClaimKind.NAME:
                return self._code.name(mention, asker)
            case ClaimKind.VALUE:
                return self._code.value(mention, asker)
            case ClaimKind.QUOTE:
                return self._code.quote(mention, asker)
            case ClaimKind.VERSION:
                return self._manifests.value(mention, asker)
            case ClaimKind.COMMAND if mention.value == "python":
                return self._paths.module(mention, asker)
            case ClaimKind.COMMAND:
                left = self._paths.left_manager(mention, asker)
                return left or (self._manifests.task(mention, asker) if mention.key else None)

    def facts(self) -> list[Facts]:
        seen = {
            question: [(m, s) for m in question.mentions if (s := self._look_up(m, asker))]
            for question, asker in self._askers.items()
        }
        absent = {
            path
            for own in seen.values()
            for mention, sighting in own
            if mention.is_path and sighting.state is not ClaimState.FOUND
            for path in _ways_to_ignore(mention, sighting)
        }
        absent.update(f for q in seen for f in stamped_sources(q.subject.stamp))
        submodules = self._tree.repository.submodules
        asked = {path for path in absent - self._tree.files if not path.startswith(submodules)}
        self._ignored = git.ignored(self._tree.repository.root, asked)
        self._tree.fetch(
            change.before
            for question, own in seen.items()
            for mention, sighting in own
            if mention.kind is ClaimKind.LINE
            for change in self._timeline.since(question.age_of_line(mention), sighting.changes)[-1:]
        )
        return [self._facts(question, own) for question, own in seen.items()]

    def _facts(self, question: Question, seen: list[tuple[Mention, Sighting]]) -> Facts:
        claims = [(m, self._claim(question, m, self._refined(question, m, s))) for m, s in seen]
        cited = {s.file: s for m, s in seen if m.is_path and s.file and s.file not in self._ignored}
        present = (file for file, sighting in cited.items() if sighting.state is ClaimState.FOUND)
        too_many = len(question.mentions) > MOST_MENTIONS
        facts = Facts(
            date.fromtimestamp(question.latest.time),
            question.latest.source,
            tuple(_without_overlaps(claim for m, claim in claims if _worth_showing(m, claim))),
            gap=f"only its first {MOST_MENTIONS:,} claims were read" if too_many else "",
            cited=tuple(file for file in present if file in self._tree.files),
        )
        stamp = question.subject.stamp
        if stamp and stamp.hash and (stamp.sources or stamp.commit):
            return self._with_stamped_sources(facts, stamp)
        return self._with_dated_sources(facts, question, stamp, cited) if stamp else facts

    def _refined(self, question: Question, mention: Mention, sighting: Sighting) -> Sighting:
        """With what depends on when, and how, the entry speaks of it."""
        found = sighting.state is ClaimState.FOUND
        texts = self._manifests if mention.kind in IN_MANIFESTS else self._code
        if not found and (locked := texts.locked_home(mention)):
            return not_searched(self._tree.locked[locked], locked)
        if mention.is_path and not found and self._ignored & _ways_to_ignore(mention, sighting):
            return unclear("git ignores it")
        awaited = found and mention.is_path and may_say_not_yet(question.subject.text, mention)
        if awaited and question.wording.says_not_yet(mention):
            return self._paths.arrival(sighting)
        if found and mention.kind is ClaimKind.LINE:
            later = self._timeline.since(question.age_of_line(mention), sighting.changes)
            return self._paths.line(mention, sighting, later)
        undated = sighting.state is ClaimState.CHANGED and not sighting.commit
        if (sighting.lacking or undated) and (gap := self._gap(question, mention)):
            # A constant's only assignment speaks for itself.
            return sighting if undated and mention.key.isupper() else not_searched(gap)
        if undated:
            return sighting._replace(weakness="the project has not had that value lately")
        return sighting

    def _gap(self, question: Question, mention: Mention) -> str:
        texts = self._manifests if mention.kind in IN_MANIFESTS else self._code
        unread = () if mention.is_path else texts.out_of_reach
        if self._history.complete and not unread:
            return ""
        return self._timeline.gap(question.age_of_line(mention), question.subject.stamp, unread)

    def _claim(self, question: Question, mention: Mention, sighting: Sighting) -> Claim:
        state, said, file, line, commit, now, update, weakness, lacking, changes = sighting
        claim = Claim(mention.kind, mention.text, mention.span.start, mention.line, state, said)
        claim = claim._replace(now=now, file=file, file_line=line, lacking=lacking)
        stamp, timeline = question.subject.stamp, self._timeline
        if changes and state is ClaimState.FOUND:
            later = timeline.since(question.age_of_line(mention), changes)
            if fresh := [each for each in later if timeline.is_unverified(each.commit, stamp)]:
                touched = tuple(dict.fromkeys(change.commit.id for change in fresh))
                return claim._replace(touched=touched, touched_file=fresh[0].file)
        if claim.is_lead:
            if commit and not self._is_news(question, mention, commit):
                weakness = "the line may be newer than that change"
            weakness = weakness or question.wording.weakness(mention)
            offered = update and not weakness and question.wording.allows(mention, now)
            claim = claim._replace(weakness=weakness, update=update if offered else "")
        if commit:
            when = f"in {commit.id[:7]}" if commit.id else "by an uncommitted edit"
            claim = claim._replace(detail=f"{said} {when}", commit=commit.id)
        # A bare date accepts nothing: agents write those without looking.
        if stamp and stamp.hash and (claim.is_lead or claim.is_gap):
            seen = commit and commit.id and not timeline.is_unverified(commit, stamp)
            claim = claim._replace(accepted=bool(seen) or mark_of(claim) in stamp.claims.split())
        return claim

    def _is_news(self, question: Question, mention: Mention, commit: Commit) -> bool:
        base = question.setting.base
        if base and self._timeline.lacks(base.commit, commit) and mention.text in base.memory:
            return True
        return self._timeline.is_after(commit, question.age_of(mention))

    def _with_stamped_sources(self, facts: Facts, stamp: Stamp) -> Facts:
        """A stamp mentions files with their digests, so it needs no history."""
        sources, submodules = stamped_sources(stamp), self._tree.repository.submodules
        # Another clone lacks ignored files and submodules, which a stamp may list.
        shared = (f for f in sources if f not in self._ignored and not f.startswith(submodules))
        try:
            changed = tuple(f for f in shared if self._tree.content_digest(f) != sources[f])
        except ProjectUnreadable as error:
            return facts._replace(sources_gap=error.cause)
        if not sources or not stamp.commit or stamp.commit in self._history.order:
            return facts._replace(changed_sources=changed)
        elsewhere = "it was rewritten or is on another branch"
        cause = "this clone is shallow" if self._history.cut else elsewhere
        remark = f"; its commit is not in this history ({cause}), so content alone was compared"
        return facts._replace(changed_sources=changed, sources_remark=remark)

    def _with_dated_sources(
        self, facts: Facts, question: Question, stamp: Stamp, cited: Collection[str]
    ) -> Facts:
        """A bare date covers the files that the text cites."""
        if not cited or not (day := date_or_none(stamp.day)):
            return facts
        since = day - timedelta(bool(stamp.hash))  # A change that day may follow the stamp.
        day_of, file = (
            self._timeline.day_of,
            (question.setting.folder or "") + question.subject.file,
        )
        own = (change.commit for change in self._history.changes.get(file, ()))
        # People often commit a date on the day after they write it.
        dating = [commit.id for commit in own if day_of(commit) == since + timedelta(1)][-1:]

        def is_later(change: FileChange) -> bool:
            if change.commit.id:
                counts = change.commit.id not in (*dating, *self._history.cut)
                return counts and day_of(change.commit) > since
            return not change.after or date.fromtimestamp(self._tree.modified(change.file)) > since

        return facts._replace(
            changed_sources=tuple(f for f in cited if any(map(is_later, self._paths.changes(f)))),
            sources_gap=self._timeline.cut_after(datetime.combine(day, time.max).timestamp()),
        )


def _ways_to_ignore(mention: Mention, sighting: Sighting) -> set[str]:
    """A pattern may name the path, the path as a folder, or what was in it."""
    path = mention.key.removeprefix("./").rstrip("/")
    return {path, f"{path}/file", sighting.file if sighting.state is ClaimState.GONE else ""} - {""}


def _worth_showing(mention: Mention, claim: Claim) -> bool:
    """Leaves out ordinary words and numbers that only look like claims."""
    plainly_code = mention.in_code and claim.kind not in (ClaimKind.QUOTE, ClaimKind.VERSION)
    answered = claim.state is ClaimState.FOUND or claim.is_lead or bool(claim.file)
    return answered or plainly_code or (mention.is_path and "/" in mention.key)


def _without_overlaps(claims: Iterable[Claim]) -> Iterator[Claim]:
    """One span can be read in several ways. The reading that says most is kept."""

    def rank(claim: Claim) -> tuple[bool, ...]:
        answered = claim.is_lead or claim.state is ClaimState.FOUND
        says = (claim.update, claim.strong, claim.is_lead, answered)
        return *(not each for each in says), claim.kind is ClaimKind.QUOTE

    for _, on_line in groupby(claims, key=lambda claim: claim.line):
        kept: list[Claim] = []
        taken: set[int] = set()
        for claim in sorted(on_line, key=lambda claim: (rank(claim), -len(claim.text))):
            if taken.isdisjoint(span := range(claim.start, claim.end)):
                kept.append(claim)
                taken.update(span)
        yield from sorted(kept, key=lambda claim: claim.start)
