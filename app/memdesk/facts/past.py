"""A store's figures at earlier commits of the repository that holds it.

Every earlier version of an entry is checked once against today's project. A strong lead names the
commit that gave it, which tells from when that version was in doubt. So an entry that has since
been corrected or removed still counts in the past.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from math import inf
from typing import NamedTuple

from memdesk.facts.ages import Subject
from memdesk.facts.judge import Question, judge
from memdesk.facts.stamps import holding_stamp, stamped_sources
from memdesk.facts.store_facts import StoreFacts
from memdesk.facts.verification import verify_all
from memdesk.model.claims import AgeSource, Facts
from memdesk.model.commits import Commit
from memdesk.model.entries import Entry, Snapshot, Stamp
from memdesk.model.progress import Progress
from memdesk.model.store import Sources
from memdesk.model.trends import Sample, out_of_date_share
from memdesk.model.verification import Trust
from memdesk.storage.disk import MAX_FILE_BYTES
from memdesk.storage.git.repository import Repository
from memdesk.text.lines import digest

MOST_SAMPLES = 12
_LONGEST = timedelta(365)
_MOST_BYTES = 64 << 20  # Of all the sampled versions of the store.
_MOST_VERSIONS = 3000  # Of entries. With more, the share that was out of date is left out.


class _Then(NamedTuple):
    commit: Commit
    blobs: Mapping[str, str]  # Of the whole repository, by file.
    snapshot: Snapshot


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

    def samples(self, before: date, store: StoreFacts | None, progress: Progress) -> list[Sample]:
        """`store` is given if this repository is also its project."""
        states = list(self._states(self._commits(before)))
        facts = _facts(states, store, progress) if store and states else None
        return [self._sample(then, facts) for then in states]

    def _commits(self, before: date) -> list[Commit]:
        """Evenly spaced over the store's last year, the oldest first."""
        history = self._repository.history
        first = min(
            (history.landed[history.changes[f][-1].commit.id] for f in self._files), default=inf
        )
        line = [c for c in history.mainline if c.committed >= first and _day(c) < before]
        if not line:
            return []
        end = _day(line[0])
        span = max(min(end - _day(line[-1]), _LONGEST), timedelta())
        days = (end - span * step / (MOST_SAMPLES - 1) for step in reversed(range(MOST_SAMPLES)))
        latest = (next((c for c in line if _day(c) <= day), line[-1]) for day in days)
        return list(dict.fromkeys(latest))

    def _contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Those that this clone has, as far as the limits go."""
        sizes, total = dict[str, int](), 0
        for blob, size in self._repository.sizes(dict.fromkeys(blobs)).items():
            if size <= MAX_FILE_BYTES and (total := total + size) <= _MOST_BYTES:
                sizes[blob] = size
        return dict(self._repository.fetch(sizes))

    def _states(self, commits: Sequence[Commit]) -> Iterator[_Then]:
        """A commit is left out unless all of the store can be read there."""
        trees = [Repository(self._repository.root, commit.id, "").tracked for commit in commits]
        texts = self._contents(t[f] for t in reversed(trees) for f in self._files & t.keys())
        for commit, blobs in zip(commits, trees, strict=True):
            own = {
                f.removeprefix(self._folder): blobs[f] for f in sorted(self._files & blobs.keys())
            }
            if own and all(blob in texts for blob in own.values()):
                files = {file: texts[blob] for file, blob in own.items()}
                yield _Then(commit, blobs, self._read(Sources(files, names=frozenset(files))))

    def _sample(self, then: _Then, facts: Mapping[Subject, Facts] | None) -> Sample:
        snapshot, day, history = then.snapshot, _day(then.commit), self._repository.history
        cited = {f for e in snapshot.active for f in stamped_sources(holding_stamp(e, snapshot))}
        texts = self._contents(then.blobs[file] for file in cited & then.blobs.keys())
        digests = {blob: digest(text.replace(b"\r\n", b"\n")) for blob, text in texts.items()}

        def of_sources(entry: Entry, stamp: Stamp | None) -> Facts:
            known = stamped_sources(stamp)
            differing = (f for f in known if digests.get(then.blobs.get(f, "")) != known[f])
            return Facts(day, AgeSource.GIT, changed_sources=tuple(differing))

        def had_a_lead(own: Facts) -> bool:
            return any(c.commit and history.contains(then.commit.id, c.commit) for c in own.leads)

        trust = verify_all(snapshot, of_sources, day)
        verified = sum(each.state is Trust.VERIFIED for each in trust.values()) / (len(trust) or 1)
        budget = max((each.share for each in snapshot.budgets), default=0)
        if facts is None:
            return Sample(day, budget, verified, len(trust))
        own = {entry.id: facts[_subject(entry, snapshot)] for entry in snapshot.active}
        doubted = sum(bool(trust[name].expired) or had_a_lead(own[name]) for name in trust)
        unassessed = sum(bool(each.unassessed) for each in own.values())
        share = out_of_date_share(doubted, unassessed, len(trust))
        return Sample(day, budget, verified, len(trust), share)


def _facts(
    states: Sequence[_Then], store: StoreFacts, progress: Progress
) -> dict[Subject, Facts] | None:
    subjects = list(
        {_subject(e, then.snapshot): 0 for then in states for e in then.snapshot.active}
    )
    if len(subjects) > _MOST_VERSIONS:
        return None
    setting = store.setting(subjects)
    found = judge(store.project.tree, [Question(each, setting) for each in subjects], progress)
    return dict(zip(subjects, found, strict=True))


def _subject(entry: Entry, snapshot: Snapshot) -> Subject:
    """It has no file on the disk, so only git can date it."""
    saved = datetime.combine(date.today(), time.max).timestamp()
    stamp = holding_stamp(entry, snapshot)
    return Subject(entry.id, entry.file, entry.text, entry.body, saved, stamp)


def _day(commit: Commit) -> date:
    return date.fromtimestamp(commit.committed)
