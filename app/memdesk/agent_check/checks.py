"""Writes requests for the person's own agent, and keeps its answers. No entry is changed here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdesk.agent_check import stored_answers as stored
from memdesk.agent_check.answers import Answer, Taken, version_of
from memdesk.agent_check.briefs import BriefWriter
from memdesk.agent_check.requests import Request, grouped
from memdesk.agent_check.taking import NotAsked, checked, waiting_entries
from memdesk.agent_check.withheld import is_denied
from memdesk.errors import MemdeskError, Refused
from memdesk.model.claims import Facts
from memdesk.model.entries import Entry
from memdesk.model.plans import Area
from memdesk.model.progress import Progress
from memdesk.model.store import Store
from memdesk.model.verification import Status
from memdesk.storage import git

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied
    from memdesk.review.result import ScanResult
    from memdesk.review.store_state import StoreState


class Wanted(NamedTuple):
    """The entries that are named. With none, those that have no standing answer or verification."""

    entries: Sequence[str] = ()
    limit: int | None = None
    live: bool = True
    inbox: bool = False


class AgentChecks:
    def __init__(
        self,
        store: Store,
        assess: Callable[[], ScanResult],
        own_records: Callable[[], AbstractContextManager[StoreState]],
    ) -> None:
        self.store, self._assess, self._own_records = store, assess, own_records

    @property
    def project_root(self) -> Path:
        if root := git.repository_around(self.store.project or self.store.root):
            return root
        raise Refused(
            "This store has no project in git to check it against.",
            "Name one with `memdesk add DIR --project FOLDER`, or in the Store menu.",
        )

    def denied(self) -> Denied:
        from memdesk.hosts.denied import Denied  # Its patterns are slow to import.

        folder = self.store.project or self.store.root
        return Denied(git.repository_around(folder) or folder)

    def requests(self, wanted: Wanted) -> list[Request]:
        """The most doubtful first."""
        root, denied, scan = self.project_root, self.denied(), self._assess()
        if not (state := scan.state):
            raise MemdeskError(scan.problem)
        if unknown := [name for name in wanted.entries if name not in scan.trust]:
            raise MemdeskError(
                f"There is no active entry {unknown[0]}.", "`memdesk list` shows their ids."
            )
        asked = _asked(wanted, scan, state)
        allowed = [each for each in asked if not is_denied(each[0].file, scan, denied)]
        if len(allowed) < len(asked) and (wanted.entries or (wanted.limit and not allowed)):
            name = next(each[0].id for each in asked if each not in allowed)
            raise Refused(f"The project denies agents the file of {name}.", "Check it yourself.")
        writer, by_id = BriefWriter(scan, state.project, denied), scan.snapshot.by_id
        briefs = [
            writer.brief(e, facts, scan.doubts.get(e.id, 0), ahead=by_id.get(e.id) is not e)
            for e, facts in islice(allowed, None if wanted.entries else wanted.limit)
        ]
        return [Request(root, writer.places, group) for group in grouped(briefs)]

    def take(
        self, given: Sequence[object], agent: str, *, dry_run: bool = False
    ) -> list[Taken | Refused]:
        """What became of each answer. One that is refused does not hold up the others."""
        parsed = list(map(stored.parsed_or_refused, given))
        with self._own_records() as state:
            results = checked(state, [a for a in parsed if isinstance(a, Answer)], agent)
            answers = [next(results) if isinstance(each, Answer) else each for each in parsed]
            records = _records(state.answers, [a for a in answers if isinstance(a, Answer)])
            if state.database and records and not dry_run:
                state.database.put(Area.ANSWER, records)
        return [
            Taken(a.entry, a.verdict, a.id if a.waiting and not a.ahead else None)
            if isinstance(a, Answer)
            else a
            for a in answers
        ]


def _records(earlier: Sequence[Answer], new: Sequence[Answer]) -> dict[str, bytes]:
    """What only notes that an entry was answered must not replace a verdict that waits."""
    waiting = {each[:2] for each in (*earlier, *new) if each.waiting and not each.other}
    notes = (a.bare for a in new if a[:2] not in waiting)
    return {a.key: stored.dump(a) for a in (*notes, *(a for a in new if a.waiting))}


def _asked(wanted: Wanted, scan: ScanResult, state: StoreState) -> list[tuple[Entry, Facts | None]]:
    by_id, trust = scan.snapshot.by_id, scan.trust
    if wanted.entries:
        return [(by_id[name], trust[name].facts) for name in dict.fromkeys(wanted.entries)]
    waiting = waiting_entries(state) if wanted.inbox else {}
    asked = []
    for name in scan.by_doubt:
        is_waiting = wanted.inbox and bool(waiting.pop((name, version_of(by_id[name])), None))
        is_open = is_waiting or (wanted.live and trust[name].status is not Status.CONFIRMED)
        if is_open and not trust[name].answer:
            asked.append((by_id[name], trust[name].facts))
    new = zip(waiting.values(), state.facts.of(waiting.values(), Progress()), strict=True)
    return [*((e, facts) for e, facts in new if not state.standing.of(e, facts)), *asked]


def take_in_any(
    stores: Sequence[AgentChecks], given: Sequence[object], agent: str, *, dry_run: bool = False
) -> list[Taken | Refused]:
    """Each answer goes to the store that has its entry, which its version tells."""
    results = zip(*(each.take(given, agent, dry_run=dry_run) for each in stores), strict=True)
    return [min(own, key=lambda each: isinstance(each, NotAsked)) for own in results]
