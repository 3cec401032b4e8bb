"""Decides the permissions of the files that a plan writes, so that private text stays private."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import and_

from memdesk.model.plans import Area, Step
from memdesk.review.transaction import Transaction
from memdesk.text.merge import changed_lines

_OTHERS_READ = 0o044
_TELLING = 12  # A shorter line can be in two files by accident.


def with_modes(steps: Sequence[Step], transaction: Transaction) -> list[Step]:
    modes = transaction.original.sources.modes
    steps = [s._replace(old_mode=modes.get(s.key)) if s.area is Area.FILE else s for s in steps]
    leaving = {step.before: step.old_mode for step in steps if step.old_mode and step.after is None}
    private = [s for s in steps if s.old_mode and s.old_mode & _OTHERS_READ != _OTHERS_READ]
    strictest = reduce(and_, (step.old_mode or 0 for step in private), 0o666) | 0o600
    moved = {
        line: step.old_mode or 0
        for step in private
        for line in _telling(changed_lines(step.before, step.after)[0])
    }

    def mode_for(step: Step) -> int | None:
        if step.key in transaction.modes:
            return transaction.modes[step.key]
        if step.before is None:
            return leaving.get(step.after) or (strictest if private else None)
        added = _telling(changed_lines(step.before, step.after)[1]) if moved else ()
        limits = [moved[line] | 0o700 for line in added if line in moved]
        return reduce(and_, limits, step.old_mode) if limits and step.old_mode else None

    return [
        s._replace(new_mode=mode_for(s)) if s.area is Area.FILE and s.after is not None else s
        for s in steps
    ]


def _telling(lines: list[bytes]) -> list[bytes]:
    words = (line.strip(b"-*+ \t") for line in lines)
    return [each for each in words if len(each) >= _TELLING]


def bring_back(transaction: Transaction, file: str) -> None:
    """A file that an agent removed returns with the permissions that it had."""
    if file not in transaction.original.files and (
        mode := transaction.records[Area.MODE].get(file)
    ):
        transaction.modes[file] = int(mode, 8)
