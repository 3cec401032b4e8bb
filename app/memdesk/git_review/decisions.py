"""Which lines of a file the person has let in and taken out, in any worktree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from memdesk.git_review.line_keys import NO_CHANGE, Keys, LineChange, line_change
from memdesk.model.plans import Area, Operation, Step
from memdesk.records.database import Database

_MOST_DECISIONS = 60  # For one file in one worktree.


class _Decision(NamedTuple):
    at: datetime
    taken_out: bool
    elsewhere: bool


class Decided(NamedTuple):
    """Each line counts by the latest decision on it."""

    anywhere: LineChange
    elsewhere: LineChange  # The part that was decided in other worktrees.
    ever_out: Keys  # Taken out at some time, whatever was decided later.


class Decisions:
    def __init__(self, own: Database, others: Sequence[Database]) -> None:
        """`others` are those of the store's copies in other worktrees."""
        self._own, self.others = own, others
        self._standing: dict[Database, dict[int, Operation]] = {}

    def on(self, file: str) -> Decided:
        latest: dict[str, _Decision] = {}
        ever_out: set[str] = set()
        for database in (self._own, *self.others):
            own: dict[str, _Decision] = {}
            for at, (added, removed) in self._made(file, database):
                own |= dict.fromkeys(added, _Decision(at, False, database is not self._own))
                own |= dict.fromkeys(removed, _Decision(at, True, database is not self._own))
                ever_out |= removed
            latest |= {key: max(each, latest.get(key, each)) for key, each in own.items()}
        elsewhere = (key for key, decision in latest.items() if decision.elsewhere)
        return Decided(_change(latest, latest), _change(elsewhere, latest), frozenset(ever_out))

    def _made(self, file: str, database: Database) -> Iterator[tuple[datetime, LineChange]]:
        """The oldest first."""
        if database not in self._standing:
            self._standing[database] = {o.id: o for o in database.operations() if not o.undone}
        operations = self._standing[database]
        written, reviewed = (
            dict(database.writes_to([file], _MOST_DECISIONS, area)[file])
            for area in (Area.FILE, Area.REVIEWED)
        )
        for number in sorted(filter(operations.__contains__, reviewed)):
            change = _lines(reviewed[number])
            if operations[number].undoes:  # To send a line back to the Inbox is no decision on it.
                change = change.within(_lines(written[number]) if number in written else NO_CHANGE)
            yield operations[number].at, change


def _lines(step: Step) -> LineChange:
    return line_change(step.key, step.before, step.after)


def _change(keys: Iterable[str], latest: dict[str, _Decision]) -> LineChange:
    decided = frozenset(keys)
    removed = frozenset(key for key in decided if latest[key].taken_out)
    return LineChange(decided - removed, removed)
