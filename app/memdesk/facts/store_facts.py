"""Gets the facts about a store's entries: from the cache, from the project, or without either."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from memdesk.facts.ages import Ages, Subject, keys_of
from memdesk.facts.project import Project
from memdesk.facts.stamps import holding_stamp, stamped_sources, stamps_of
from memdesk.hosts.memory import HUB
from memdesk.model.claims import AgeSource, Claim, ClaimKind, ClaimState, Facts
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.progress import Progress
from memdesk.storage import git
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.repository import Repository
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest

if TYPE_CHECKING:  # A check that is answered from the cache loads none of the judge.
    from memdesk.facts.judge import Base, Question, Setting

NO_PROJECT = "the store has no project"
_MOST_HUB_LINES = 1000


def hub_as_entry(snapshot: Snapshot) -> Entry | None:
    """As much of it as is loaded, to be checked as one text."""
    if not (hub := next((each for each in snapshot.loaded_texts if each.file == HUB), None)):
        return None
    text = "\n".join(hub.text.split("\n")[: hub.first_lost_line or _MOST_HUB_LINES])
    return Entry(HUB, HUB, HUB, text, text, "")


class StoreFacts:
    def __init__(self, snapshot: Snapshot, project: Project, base: Base | None = None) -> None:
        self.snapshot, self.project, self._base = snapshot, project, base
        self.stamps = snapshot.derived(stamps_of)[0]
        self._root = project.store.root

    def subject_of(self, entry: Entry) -> Subject:
        saved = self.snapshot.sources.modified.get(entry.file)
        if entry.written and (saved is None or entry.end_line):  # The file's time is not its own.
            saved = min(datetime.combine(entry.written, time.max).timestamp(), saved or inf)
        stamp = holding_stamp(entry, self.snapshot)
        when = saved or datetime.combine(date.today(), time.max).timestamp()
        return Subject(entry.id, entry.file, entry.text, entry.body, when, stamp)

    def of(self, entries: Iterable[Entry], progress: Progress) -> list[Facts]:
        return self.of_subjects(list(map(self.subject_of, entries)), progress)

    def of_subjects(self, subjects: Sequence[Subject], progress: Progress) -> list[Facts]:
        if not subjects:
            return []
        with self.project.checking("Claims"):
            if self.project.repository:
                return _compared([(self, subjects)], progress)[0]
            ages = self._ages(subjects, self._own_repository)
            return [self._uncompared(subject, ages, self.project.absence) for subject in subjects]
        ages = Ages(subjects, None, None, {})
        return [self._uncompared(subject, ages, self.project.broken) for subject in subjects]

    def _uncompared(self, subject: Subject, ages: Ages, cause: str) -> Facts:
        latest = ages.span(subject)[1]
        facts = Facts(date.fromtimestamp(latest.time), latest.source, not_compared=cause)
        if stamped_sources(subject.stamp) or (subject.stamp and self.project.broken):
            facts = facts._replace(
                sources_gap=self.project.broken or f"{cause}; name it with --project"
            )
        if self.project.folder is None:
            return facts._replace(not_compared=NO_PROJECT)
        from memdesk.facts.mentions import document_of, mentions_in

        mentions = mentions_in(subject.text, document_of(subject.text))
        return facts._replace(gap=cause if any(m.in_code or m.is_path for m in mentions) else "")

    @cached_property
    def _own_repository(self) -> Repository | None:
        """The one that tracks the memory, which need not be the project's."""
        if git.repository_around(self._root) == self.project.repository_root:
            return self.project.repository
        opened = Repository.open(self._root)
        return None if isinstance(opened, str) else opened

    def note_first_seen(self, subjects: Iterable[Subject]) -> Mapping[str, float]:
        """Text that is new to the record is as old as its file. Returns the record as it was."""
        if not self.project.first_seen:
            return {}
        from memdesk.facts.mentions import document_of, mentions_in

        def claims_in(text: str) -> list[str]:
            return (
                [m.text for m in mentions_in(text, document_of(text))]
                if self.project.folder
                else []
            )

        by_id, modified = self.snapshot.by_id, self.snapshot.sources.modified
        live = [s for s in subjects if s.id in by_id and by_id[s.id].text == s.text]
        if HUB in modified:  # Its lines of links belong to no entry.
            live.append(Subject("", HUB, "", text_of(self.snapshot.files.get(HUB)), modified[HUB]))
        times = ((keys, s.saved) for s in live for keys in keys_of(s, claims_in(s.text)))
        return self.project.first_seen.add(times)

    def _ages(self, subjects: Sequence[Subject], own: Repository | None) -> Ages:
        folder = own.place_of(self._root) if own else None
        return Ages(subjects, own, folder, self.note_first_seen(subjects))

    @cached_property
    def memory(self) -> set[str]:
        """The store's files, by their paths in the project's repository."""
        repository = self.project.tree.repository
        inside, folder = self._root.is_relative_to(repository.root), repository.place_of(self._root)
        return {folder + file for file in self.snapshot.files} if inside else set()

    def setting(self, subjects: Sequence[Subject]) -> Setting:
        from memdesk.facts.judge import Setting

        repository, ages = self.project.tree.repository, self._ages(subjects, self._own_repository)
        inside = self._root.is_relative_to(repository.root)
        folder = repository.place_of(self._root) if inside else None
        return Setting(
            ages, folder, self.project.prefix, self.memory, self.snapshot.files, self._base
        )

    @cached_property
    def _state(self) -> str:
        """Names all that the facts depend on, apart from each entry. Empty if nothing can."""
        if self._base or not self.project.cache.folder:
            return ""
        if not (tree := self.project.tree.state(apart_from=self.memory)):
            return ""
        own, project = self._own_repository, self.project
        return digest(tree, repr((project.folder, own and own.head, bool(project.first_seen))))

    @cached_property
    def _known(self) -> dict[str, Any]:
        kept = self.project.cache.read("facts") if self._state else None
        return dict(kept["entries"]) if kept and kept["state"] == self._state else {}

    def _keep(self, found: Mapping[str, Facts]) -> None:
        wanted = {_key(self.subject_of(entry)) for entry in self.snapshot.active}
        wanted.update(_key(self.subject_of(hub)) for hub in [hub_as_entry(self.snapshot)] if hub)
        self._known |= {key: _stored(facts) for key, facts in found.items()}
        if self._state and found and not self.project.tree.locked:  # A lock leaves no trace.
            entries = {key: self._known[key] for key in self._known.keys() & {*wanted, *found}}
            self.project.cache.write("facts", {"state": self._state, "entries": entries})


def compare_together(stores: Iterable[StoreFacts], progress: Progress) -> None:
    """Fills the caches of a project's stores from one reading of it. Each reports any failure."""
    by_project: dict[object, list[tuple[StoreFacts, Sequence[Subject]]]] = defaultdict(list)
    for store in stores:
        with suppress(ProjectUnreadable):
            hub = hub_as_entry(store.snapshot) if store.project.store.authorized else None
            subjects = list(map(store.subject_of, [*store.snapshot.active, *filter(None, [hub])]))
            by_project[store.project.repository].append((store, subjects))
    for repository, jobs in by_project.items():
        with suppress(ProjectUnreadable):
            if repository and len(jobs) > 1:
                for store, _ in jobs:
                    store.project.tree = jobs[0][0].project.tree
                _compared([job for job in jobs if job[0]._state], progress)


def _compared(
    jobs: Sequence[tuple[StoreFacts, Sequence[Subject]]], progress: Progress
) -> list[list[Facts]]:
    new = [(store, [s for s in own if _key(s) not in store._known]) for store, own in jobs]
    if new := [(store, subjects) for store, subjects in new if subjects]:
        from memdesk.facts.judge import Question, judge

        questions: list[Question] = []
        for store, subjects in new:
            setting = store.setting(subjects)
            questions += (Question(subject, setting) for subject in subjects)
        found = iter(judge(jobs[0][0].project.tree, questions, progress))
        for store, subjects in new:
            store._keep({_key(subject): next(found) for subject in subjects})
    return [[_loaded(store._known[_key(s)], s.text) for s in own] for store, own in jobs]


def _key(subject: Subject) -> str:
    return digest(subject.id, subject.text, repr((subject.saved, subject.stamp)), length=20)


def _stored(facts: Facts) -> list[Any]:
    """With no memory text: a claim is its place, and an update is what differs from that."""

    from rapidfuzz.distance import Prefix

    def row(claim: Claim) -> list[Any]:
        same = Prefix.similarity(claim.text, claim.update)
        return [same, *claim._replace(text=str(len(claim.text)), update=claim.update[same:])]

    return [facts.written.toordinal(), facts.written_from, list(map(row, facts.claims)), *facts[3:]]


def _loaded(stored: Sequence[Any], text: str) -> Facts:
    def claim(same: int, *fields: Any) -> Claim:
        kept = Claim(*fields)
        own = text[kept.start : kept.start + int(kept.text)]
        return kept._replace(
            kind=ClaimKind(kept.kind),
            text=own,
            state=ClaimState(kept.state),
            update=own[:same] + kept.update,
            touched=tuple(kept.touched),
        )

    day, source, claims, *rest = stored
    own = tuple(claim(*each) for each in claims)
    facts = Facts(date.fromordinal(day), AgeSource(source), own, *rest)
    return facts._replace(cited=tuple(facts.cited), changed_sources=tuple(facts.changed_sources))
