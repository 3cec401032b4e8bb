"""Undo is a new plan: it reverses our change, and keeps whatever agents wrote since."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from memdesk.errors import Refused, Stale
from memdesk.model.plans import Area, Operation, Step
from memdesk.records.working_copy import TOMBSTONE, resolve_tombstones
from memdesk.review.transaction import Transaction
from memdesk.text.encoding import text_of
from memdesk.text.merge import Collision, follow, reapply


def undo(transaction: Transaction, number: int | None) -> Operation:
    """Returns the operation that is reversed."""
    operation = _chosen(transaction.state.history, number)
    steps = transaction.state.database.steps(operation.id) if transaction.state.database else ()
    before, reviewed = dict(transaction.files), dict(transaction.records[Area.REVIEWED])
    moves = _moves(operation, steps)
    for old, new in moves.items():
        _move_back(transaction, old, new, steps, reviewed)
    moved = {step.key for pair in moves.items() for step in pair}
    for step in steps:
        if step.area is Area.FILE and step.key not in moved:
            reverse(transaction, step)
    for step in steps:
        if step.area is Area.REVIEWED:
            if step.key not in moved:
                reverse_reviewed(transaction, step, before.get(step.key))
        elif step.area.is_record:
            if TOMBSTONE.search(step.before or b""):
                raise _purged(operation.label)
            if transaction.records[step.area].get(step.key) == step.after:
                transaction.records.put(step.area, step.key, step.before)
            elif step.after is not None:
                raise Stale(
                    f"A later decision depends on “{operation.label}”.", "Undo that one first."
                )
    transaction.entries += operation.entries
    return operation


def _chosen(history: tuple[Operation, ...], number: int | None) -> Operation:
    if number is None:
        latest = next((o for o in history if o.undoable), None)
        if latest is None:
            raise Refused("There is nothing to undo.")
        return latest
    operation = next((each for each in history if each.id == number), None)
    if operation is None:
        raise Stale(f"There is no operation {number}.", "`memdesk log` lists them.")
    if operation.undone or operation.op == "purge":
        what = "is undone already" if operation.undone else "is a purge, which is final"
        raise Stale(f"Operation {number} {what}.")
    return operation


def _moves(operation: Operation, steps: Sequence[Step]) -> dict[Step, Step]:
    """The step that removed each renamed file, with the one that made it under its new name."""
    removed = [step for step in steps if step.area is Area.FILE and step.after is None]
    made = {step.after: step for step in steps if step.area is Area.FILE and step.before is None}
    if len(removed) == len(made) == 1 and operation.op in ("rename", "undo"):
        return {removed[0]: made.popitem()[1]}  # Its links may have changed on the way.
    return {step: made.pop(step.before) for step in removed if step.before in made}


def _move_back(
    transaction: Transaction,
    old: Step,
    new: Step,
    steps: Sequence[Step],
    reviewed: Mapping[str, bytes],
) -> None:
    """Give a file its old name, with whatever was written to it under the new one."""
    live = transaction.files.get(new.key)
    if live is not None:
        result = _reversed(old._replace(after=new.after), live)
        reverse(transaction, old._replace(before=result))
        transaction.put(new.key, None)
        transaction.modes[old.key] = transaction.original.sources.modes[new.key]
    else:
        reverse(transaction, old)
    was = {step.key: step for step in steps if step.area is Area.REVIEWED}
    known = was[old.key].before if old.key in was else None
    if known is not None and new.key in was and new.key in reviewed:
        with suppress(Collision):
            known = reapply(was[new.key].after, known, reviewed[new.key])
    transaction.put_reviewed(old.key, known)
    transaction.put_reviewed(new.key, was[new.key].before if new.key in was else None)


def reverse(transaction: Transaction, step: Step) -> None:
    path, sources = transaction.store.root / step.key, transaction.original.sources
    known = step.key in transaction.files or step.key in sources.unread
    left_alone = step.key.endswith(".md") and not (known or transaction.kind.reviews(step.key))
    if left_alone and path.is_file() and not path.is_symlink():
        step = step._replace(
            key=path.as_posix()
        )  # An earlier version took this document for memory.
    live = transaction.current(step.key)
    result = _reversed(step, live)
    if result != live:
        transaction.put_anywhere(step.key, result)
        mode_now = transaction.original.sources.modes.get(step.key)
        if step.old_mode and mode_now in (None, step.new_mode):
            transaction.modes[step.key] = step.old_mode


def _reversed(step: Step, live: bytes | None) -> bytes | None:
    before, after = resolve_tombstones(step.before, live), resolve_tombstones(step.after, live)
    try:
        result = reapply(after, before, live)
    except Collision:
        old = text_of(before) if before is not None else "(The file did not exist.)"
        raise Stale(
            f"The same lines of {step.key} have changed since, so this cannot be reversed safely.",
            "Nothing was changed. Copy what you need from its earlier text.",
            detail=old,
        ) from None
    if len(TOMBSTONE.findall(result or b"")) > len(TOMBSTONE.findall(live or b"")):
        raise _purged(step.key)
    return result


def reverse_reviewed(transaction: Transaction, step: Step, live_before: bytes | None) -> None:
    """Put the reviewed text back too, so that what was waiting then is waiting again."""
    reviewed, live = (
        transaction.records[Area.REVIEWED].get(step.key),
        transaction.files.get(step.key),
    )
    before, after = (
        resolve_tombstones(step.before, live),
        resolve_tombstones(step.after, live_before),
    )
    try:
        result = reapply(after, before, reviewed)
    except Collision:
        result = follow(reviewed, live_before, live) if live != live_before else reviewed
    transaction.records.put(Area.REVIEWED, step.key, result)


def _purged(what: str) -> Refused:
    return Refused(f"The earlier text of {what} was purged.", "It cannot be brought back.")
