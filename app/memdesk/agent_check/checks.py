"""Briefs the person's own agent, and keeps its answers. Nothing here changes an entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from itertools import filterfalse, islice
from pathlib import Path
from typing import TYPE_CHECKING

from memdesk.agent_check import accepting
from memdesk.agent_check import stored_answers as stored
from memdesk.agent_check.answers import Brief, Taken
from memdesk.agent_check.stored_answers import answer_id, record_key, version_of
from memdesk.agent_check.withheld import is_denied
from memdesk.errors import MemdeskError, Refused
from memdesk.model.claims import Facts
from memdesk.model.plans import Area
from memdesk.model.store import Store
from memdesk.model.verification import Status
from memdesk.storage import git
from memdesk.text.lines import digest
from memdesk.text.names import one_line, shorten
from memdesk.text.ranking import related, whole_text

if TYPE_CHECKING:
    from memdesk.hosts.denied import Denied
    from memdesk.review.result import ScanResult
    from memdesk.review.store_state import StoreState


def _mark(facts: Facts | None) -> str:
    claims = facts.claims if facts else ()
    return digest(*(repr((c.text, str(c.state), c.now, c.touched[:1])) for c in claims), length=12)


class AgentChecks:
    def __init__(
        self,
        store: Store,
        assess: Callable[[], ScanResult],
        own_records: Callable[[], AbstractContextManager[StoreState]],
    ) -> None:
        self._store, self._assess, self._own_records = store, assess, own_records

    @property
    def project_root(self) -> Path:
        if root := git.repository_around(self._store.project or self._store.root):
            return root
        raise Refused(
            "This store has no project in git to check it against.",
            "Name one with `memdesk add DIR --project FOLDER`, or in the Store menu.",
        )

    def denied(self) -> Denied:
        from memdesk.hosts.denied import Denied  # Its patterns are slow to import.

        folder = self._store.project or self._store.root
        return Denied(git.repository_around(folder) or folder)

    def briefs(self, entries: Sequence[str] = (), limit: int = 10) -> list[Brief]:
        """For those named; or else for the most doubtful that nobody has dealt with."""
        from memdesk.agent_check.brief import brief_for  # Its templates are slow to import.

        _, denied, scan = self.project_root, self.denied(), self._assess()
        if not (state := scan.state):
            raise MemdeskError(scan.problem)
        if unknown := [name for name in entries if name not in scan.trust]:
            raise MemdeskError(
                f"There is no active entry {unknown[0]}.", "`memdesk list` shows their ids."
            )

        def is_kept_back(name: str) -> bool:
            return is_denied(scan.snapshot.by_id[name].file, scan, denied)

        for name in filter(is_kept_back, entries):
            raise Refused(f"The project denies agents the file of {name}.", "Check it yourself.")
        wanted = list(dict.fromkeys(entries)) or self._open(scan, state)
        names = list(islice(filterfalse(is_kept_back, wanted), None if entries else limit))
        if wanted and not names:
            raise Refused(
                "The project denies agents every entry that is left.", "Check them yourself."
            )
        briefs = []
        for entry in map(scan.snapshot.by_id.__getitem__, names):
            near = [e.entry for e in related(scan.snapshot.active, whole_text(entry), entry.id)]
            briefs.append(brief_for(entry, near, scan, state.project, denied))
        return briefs

    def _open(self, scan: ScanResult, state: StoreState) -> list[str]:
        answered = {answer.entry: answer for answer in state.answers}

        def is_open(name: str) -> bool:
            trust, answer = scan.trust[name], answered.get(name)
            if answer and answer.version == version_of(scan.snapshot.by_id[name]):
                return not answer.waiting and answer.project != _mark(trust.facts)
            return trust.status is not Status.CONFIRMED

        return list(filter(is_open, scan.by_doubt))

    def answer(self, raw: object, agent: str, *, dry_run: bool = False) -> Taken:
        parsed = stored.parse(raw)
        with self._own_records() as state:
            answer = accepting.checked(state, parsed)._replace(
                agent=shorten(one_line(agent), 60),
                at=datetime.now(UTC).isoformat(timespec="seconds"),
                project=_mark(state.facts_of(state.snapshot.by_id[parsed.entry])),
            )
            # A later cannot-tell must not replace an answer that still waits in the Inbox.
            earlier = (a for a in state.answers if a.waiting and a[:2] == answer[:2])
            if state.database and not dry_run and (answer.waiting or not any(earlier)):
                state.database.put(Area.ANSWER, {record_key(answer.entry): stored.dump(answer)})
        return Taken(answer.entry, answer.verdict, answer_id(answer) if answer.waiting else None)
