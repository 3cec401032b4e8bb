"""A store's figures at earlier commits of the repository that holds it.

Every earlier version of an entry is checked once against today's project. A refuted claim names
the commit that refuted it, which tells from when that version was out of date. So an entry that
has since been corrected or removed still counts in the past.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from datetime import date, timedelta
from typing import NamedTuple

from memdesk.facts import verification
from memdesk.facts.doubt import perishability
from memdesk.facts.fact_check import FactCheck, Subject
from memdesk.facts.working_tree import LARGEST_FILE, WorkingTree
from memdesk.facts.written import Parts, when_written
from memdesk.model.claims import Code, Facts
from memdesk.model.entries import Entry, Snapshot, Stamp
from memdesk.model.progress import Progress
from memdesk.model.store import Sources
from memdesk.model.trends import Sample, out_of_date_share
from memdesk.model.verification import SourceCheck, Trust
from memdesk.storage.git.history import Commit
from memdesk.storage.git.repository import Repository
from memdesk.text.lines import digest

MOST_SAMPLES = 12
_LONGEST = timedelta(365)
_MOST_BYTES = 64 << 20  # Of all the sampled versions of the store.
_MOST_VERSIONS = 3000  # Of entries. With more, the share that was out of date is left out.
_Version = tuple[str, str, Stamp | None]


class _Then(NamedTuple):
    commit: Commit
    blobs: Mapping[str, str]  # Of the whole repository, by file.
    snapshot: Snapshot


class _Earlier(Repository):
    """A repository without its later commits."""

    def __init__(self, now: Repository, then: _Then) -> None:
        super().__init__(now.root, then.commit.id, now.shallow_from)
        self.tracked, self.history = dict(then.blobs), copy(now.history)
        self.history.changes = {
            file: [change for change in own if change.commit.position >= then.commit.position]
            for file, own in now.history.changes.items()
        }


class Past:
    """`folder` is where the store lies in the repository, and ends in a slash unless empty."""

    def __init__(
        self,
        repository: Repository,
        folder: str,
        is_memory: Callable[[str], bool],
        read: Callable[[Sources], Snapshot],
    ) -> None:
        self._repository, self._folder, self._read = repository, folder, read
        known = (file for file in repository.history.changes if file.startswith(folder))
        self._files = {file for file in known if is_memory(file.removeprefix(folder))}

    def samples(
        self, before: date, project: tuple[WorkingTree, str] | None, progress: Progress
    ) -> list[Sample]:
        """`project` is the working tree and the project's place in it, if it is this repository."""
        states = list(self._states(self._commits(before)))
        facts = self._facts(states, *project, progress) if project and states else None
        return [self._sample(then, facts) for then in states]

    def _commits(self, before: date) -> list[Commit]:
        """Evenly spaced over the store's last year, the oldest first."""
        history = self._repository.history
        first = max((history.changes[f][-1].commit.position for f in self._files), default=-1)
        if not (timeline := [each for each in history.timeline[: first + 1] if each.day < before]):
            return []
        end = timeline[0].day
        span = max(min(end - timeline[-1].day, _LONGEST), timedelta())
        days = (end - span * step / (MOST_SAMPLES - 1) for step in reversed(range(MOST_SAMPLES)))
        latest = (next((c for c in timeline if c.day <= day), timeline[-1]) for day in days)
        return list(dict.fromkeys(latest))

    def _blobs_at(self, commit: Commit) -> dict[str, str]:
        blobs = dict(self._repository.tracked)
        for file, changes in self._repository.history.changes.items():
            if later := [each for each in changes if each.commit.position < commit.position]:
                blobs[file] = later[-1].before
        return {file: blob for file, blob in blobs.items() if blob}

    def _contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Those that this clone has, as far as the limits go."""
        sizes, total = dict[str, int](), 0
        for blob, size in self._repository.sizes(dict.fromkeys(blobs)).items():
            if size <= 4 * LARGEST_FILE and (total := total + size) <= _MOST_BYTES:
                sizes[blob] = size
        return dict(self._repository.contents(sizes))

    def _states(self, commits: Sequence[Commit]) -> Iterator[_Then]:
        """A commit is left out unless all of the store can be read there."""
        trees = [self._blobs_at(commit) for commit in commits]
        texts = self._contents(t[f] for t in reversed(trees) for f in self._files & t.keys())
        for commit, blobs in zip(commits, trees, strict=True):
            own = {
                f.removeprefix(self._folder): blobs[f] for f in sorted(self._files & blobs.keys())
            }
            if own and all(blob in texts for blob in own.values()):
                files = {file: texts[blob] for file, blob in own.items()}
                yield _Then(commit, blobs, self._read(Sources(files, names=frozenset(files))))

    def _facts(
        self, states: Sequence[_Then], tree: WorkingTree, prefix: str, progress: Progress
    ) -> dict[_Version, Facts] | None:
        versions = {_version(e, then.snapshot) for then in states for e in then.snapshot.active}
        if len(versions) > _MOST_VERSIONS:
            return None
        subjects: dict[_Version, Subject] = {}
        for done, then in enumerate(states):
            progress.report(done, len(states))
            snapshot, earlier = then.snapshot, _Earlier(self._repository, then)
            new = [entry for entry in snapshot.active if _version(entry, snapshot) not in subjects]
            written = when_written(list(map(Parts.of, new)), snapshot, earlier, self._folder, {})
            for entry, when in zip(new, written, strict=True):
                version, place = _version(entry, snapshot), self._folder + entry.file
                perishable = perishability(entry.text, entry.type)
                subjects[version] = Subject(
                    entry.text, posixpath.dirname(place), when, perishable, version[2]
                )
        names = {file for then in states for file in then.snapshot.files}
        check = FactCheck(tree, prefix, names, list(subjects.values()), progress)
        return {version: check.facts(subject) for version, subject in subjects.items()}

    def _sample(self, then: _Then, facts: Mapping[_Version, Facts] | None) -> Sample:
        snapshot, day = then.snapshot, then.commit.day
        stamps = filter(None, (verification.holding_stamp(e, snapshot) for e in snapshot.active))
        cited = {file for stamp in stamps for file in verification.stamped_sources(stamp)}
        texts = self._contents(then.blobs[file] for file in cited & then.blobs.keys())
        digests = {blob: digest(text.replace(b"\r\n", b"\n")) for blob, text in texts.items()}

        def sources(entry: Entry, stamp: Stamp | None) -> SourceCheck:
            known = verification.stamped_sources(stamp) if stamp else {}
            differing = (f for f in known if digests.get(then.blobs.get(f, "")) != known[f])
            return SourceCheck(tuple(differing))

        trust = verification.verify_all(snapshot, sources, day)
        verified = sum(each.state is Trust.VERIFIED for each in trust.values()) / (len(trust) or 1)
        budget = max((each.share for each in snapshot.budgets), default=0)
        if facts is None:
            return Sample(day, budget, verified, len(trust))
        own = {entry.id: facts[_version(entry, snapshot)] for entry in snapshot.active}
        wrong = sum(bool(trust[name].expired) or self._refuted(own[name], then) for name in trust)
        unassessed = sum(each.code is Code.UNASSESSED for each in own.values())
        share = out_of_date_share(wrong, unassessed, len(trust))
        return Sample(day, budget, verified, len(trust), share)

    def _refuted(self, facts: Facts, then: _Then) -> bool:
        order = self._repository.history.order
        refuting = (order.get(claim.commit, -1) for claim in facts.claims if claim.out_of_date)
        return any(position >= then.commit.position for position in refuting)


def _version(entry: Entry, snapshot: Snapshot) -> _Version:
    return entry.id, entry.text, verification.holding_stamp(entry, snapshot)
