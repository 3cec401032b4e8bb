"""Which lines of a file the person has let in and taken out, in any worktree."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from memdesk.git_review.line_keys import LineChange, line_change
from memdesk.model.plans import Area
from memdesk.records.database import Database

_MOST_DECISIONS = 60  # For one file in one worktree.


class _Decision(NamedTuple):
    at: datetime
    taken_out: bool
    elsewhere: bool


class Decisions(NamedTuple):
    """Each line counts by the latest decision on it."""

    anywhere: LineChange
    elsewhere: LineChange  # The part that was decided in other worktrees.


def decisions_on(file: str, own: Database, others: Sequence[Database]) -> Decisions:
    latest = _latest(file, own, elsewhere=False)
    for database in others:
        for key, decision in _latest(file, database, elsewhere=True).items():
            latest[key] = max(decision, latest.get(key, decision))
    elsewhere = (key for key, decision in latest.items() if decision.elsewhere)
    return Decisions(_change(latest, latest), _change(elsewhere, latest))


def _latest(file: str, database: Database, *, elsewhere: bool) -> dict[str, _Decision]:
    """A decision that was undone is none, and nor is its undo."""
    times = {each.id: each.at for each in database.operations() if not (each.undone or each.undoes)}
    latest: dict[str, _Decision] = {}
    for operation, step in reversed(
        database.writes_to([file], _MOST_DECISIONS, Area.REVIEWED)[file]
    ):
        if at := times.get(operation):
            added, removed = line_change(file, step.before, step.after)
            latest |= {key: _Decision(at, key in removed, elsewhere) for key in added | removed}
    return latest


def _change(keys: Iterable[str], latest: dict[str, _Decision]) -> LineChange:
    decided = frozenset(keys)
    removed = frozenset(key for key in decided if latest[key].taken_out)
    return LineChange(decided - removed, removed)
