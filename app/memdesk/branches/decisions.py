"""Which lines of a file the person has let in and taken out, in any worktree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from memdesk.branches.line_keys import NO_CHANGE, ChangedKeys, Keys, line_change
from memdesk.model.plans import Area, Operation, Step
from memdesk.records.database import Database

_MOST_DECISIONS = 60  # For one file in one worktree.


class _Decision(NamedTuple):
    at: datetime
    taken_out: bool
    elsewhere: bool


class Decided(NamedTuple):
    """Each line counts by the latest decision on it."""

    anywhere: ChangedKeys
    elsewhere: ChangedKeys  # The part that was decided in other worktrees.
    ever_out: Keys  # Taken out at some time, whatever was decided later.
    refused: ChangedKeys  # Additions and removals that were rejected, and not accepted since.


class Decisions:
    def __init__(self, own: Database, others: Sequence[Database]) -> None:
        """`others` are those of the store's copies in other worktrees."""
        self._own, self.others = own, others
        self._standing: dict[Database, dict[int, Operation]] = {}

    def on(self, file: str) -> Decided:
        latest: dict[str, _Decision] = {}
        rejections: dict[str, _Decision] = {}
        ever_out: set[str] = set()
        for database in (self._own, *self.others):
            own: dict[str, _Decision] = {}
            rejected: dict[str, _Decision] = {}
            for at, change, reverted in self._made(file, database):
                own |= _decisions(change, at, elsewhere=database is not self._own)
                rejected |= _decisions(reverted, at, elsewhere=database is not self._own)
                for key in change.added | change.removed:
                    rejected.pop(key, None)
                ever_out |= change.removed
            for every, new in ((latest, own), (rejections, rejected)):
                every |= {key: max(each, every.get(key, each)) for key, each in new.items()}
        elsewhere = (key for key, decision in latest.items() if decision.elsewhere)
        standing = (key for key, each in rejections.items() if each.at >= latest.get(key, each).at)
        put_back, taken_out = _change(standing, rejections)
        return Decided(
            _change(latest, latest),
            _change(elsewhere, latest),
            frozenset(ever_out),
            ChangedKeys(taken_out, put_back),
        )

    def _made(
        self, file: str, database: Database
    ) -> Iterator[tuple[datetime, ChangedKeys, ChangedKeys]]:
        """What each did to the reviewed text, and what a rejection wrote. The oldest first."""
        if database not in self._standing:
            self._standing[database] = {o.id: o for o in database.operations() if not o.undone}
        operations = self._standing[database]
        written, reviewed = (
            dict(database.writes_to([file], _MOST_DECISIONS, area)[file])
            for area in (Area.FILE, Area.REVIEWED)
        )
        for number in sorted(filter(operations.__contains__, written | reviewed)):
            operation, change = operations[number], _lines(reviewed.get(number))
            if operation.undoes:  # To send a line back to the Inbox is not to decide on it.
                change = change.within(_lines(written.get(number)))
            reverted = _lines(written.get(number)) if operation.op == "reject" else NO_CHANGE
            yield operation.at, change, reverted


def _decisions(change: ChangedKeys, at: datetime, *, elsewhere: bool) -> dict[str, _Decision]:
    let_in = dict.fromkeys(change.added, _Decision(at, False, elsewhere))
    return let_in | dict.fromkeys(change.removed, _Decision(at, True, elsewhere))


def _lines(step: Step | None) -> ChangedKeys:
    return line_change(step.key, step.before, step.after) if step else NO_CHANGE


def _change(keys: Iterable[str], latest: dict[str, _Decision]) -> ChangedKeys:
    decided = frozenset(keys)
    removed = frozenset(key for key in decided if latest[key].taken_out)
    return ChangedKeys(decided - removed, removed)
