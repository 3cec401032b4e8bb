"""Which lines of a file the person has let in and taken out, in any worktree."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from memdesk.git_review.line_keys import NO_CHANGE, LineChange, line_change
from memdesk.model.plans import Area, Step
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


class Decisions(NamedTuple):
    own: Database
    others: Sequence[Database]  # Of the store's copies in other worktrees.

    def on(self, file: str) -> Decided:
        latest = _latest(file, self.own, elsewhere=False)
        for database in self.others:
            for key, decision in _latest(file, database, elsewhere=True).items():
                latest[key] = max(decision, latest.get(key, decision))
        elsewhere = (key for key, decision in latest.items() if decision.elsewhere)
        return Decided(_change(latest, latest), _change(elsewhere, latest))


def _latest(file: str, database: Database, *, elsewhere: bool) -> dict[str, _Decision]:
    operations = {each.id: each for each in database.operations() if not each.undone}
    written, reviewed = (
        dict(database.writes_to([file], _MOST_DECISIONS, area)[file])
        for area in (Area.FILE, Area.REVIEWED)
    )
    latest: dict[str, _Decision] = {}
    for number in sorted(reviewed.keys() & operations.keys()):
        change, at = _lines(reviewed[number]), operations[number].at
        if operations[number].undoes:  # To send a line back to the Inbox is not to decide on it.
            change = change.within(_lines(written[number]) if number in written else NO_CHANGE)
        latest |= dict.fromkeys(change.added, _Decision(at, False, elsewhere))
        latest |= dict.fromkeys(change.removed, _Decision(at, True, elsewhere))
    return latest


def _lines(step: Step) -> LineChange:
    return line_change(step.key, step.before, step.after)


def _change(keys: Iterable[str], latest: dict[str, _Decision]) -> LineChange:
    decided = frozenset(keys)
    removed = frozenset(key for key in decided if latest[key].taken_out)
    return LineChange(decided - removed, removed)
