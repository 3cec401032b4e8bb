"""Undo is a new plan: it reverses our change, and keeps whatever agents wrote since."""

from __future__ import annotations

from memdesk.errors import Refused, Stale
from memdesk.model.inbox import FileEdit
from memdesk.model.plans import Area, Operation
from memdesk.text.encoding import text_of
from memdesk.text.merge import Collision, follow, reapply
from memdesk.workspace.records import SEAL, unseal
from memdesk.workspace.sitting import Sitting


def undo(sitting: Sitting, number: int | None) -> str:
    operation = _chosen(sitting.view.history, number)
    steps = sitting.view.ledger.steps(operation.id) if sitting.view.ledger else ()
    before = dict(sitting.files)
    for step in steps:
        if step.area is Area.FILE:
            reverse(sitting, FileEdit(step.key, step.before, step.after))
    for step in steps:
        if step.area is Area.REVIEWED:
            reverse_reviewed(
                sitting, FileEdit(step.key, step.before, step.after), before.get(step.key)
            )
        elif step.area not in (Area.FILE, Area.LOG):
            if SEAL.search(step.before or b""):
                raise _purged(operation.label)
            if sitting.records[step.area].get(step.key) == step.after:
                sitting.records.put(step.area, step.key, step.before)
            elif step.after is not None:
                raise Stale(
                    f"A later decision built on “{operation.label}”.", "Undo that one first."
                )
    sitting.undoes = operation.id
    sitting.entries += operation.entries
    if operation.undoes:
        return "Redid: " + operation.label.partition(": ")[2]
    return f"Undid: {operation.label}"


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


def reverse(sitting: Sitting, edit: FileEdit) -> None:
    live = sitting.current(edit.file)
    before, after = unseal(edit.before, live), unseal(edit.after, live)
    try:
        result = reapply(after, before, live)
    except Collision:
        old = text_of(before) if before is not None else "(The file did not exist.)"
        raise Stale(
            f"The same lines of {edit.file} have changed since, so this cannot be reversed safely.",
            "Nothing was changed. Copy what you need from its earlier text.",
            detail=old,
        ) from None
    if len(SEAL.findall(result or b"")) > len(SEAL.findall(live or b"")):
        raise _purged(edit.file)
    if result != live:
        sitting.put_anywhere(edit.file, result)


def reverse_reviewed(sitting: Sitting, edit: FileEdit, live_before: bytes | None) -> None:
    """Put the reviewed text back too, so that what was waiting then is waiting again."""
    reviewed, live = sitting.records[Area.REVIEWED].get(edit.file), sitting.files.get(edit.file)
    before, after = unseal(edit.before, live), unseal(edit.after, live_before)
    try:
        result = reapply(after, before, reviewed)
    except Collision:
        result = follow(reviewed, live_before, live) if live != live_before else reviewed
    sitting.records.put(Area.REVIEWED, edit.file, result)


def _purged(what: str) -> Refused:
    return Refused(f"The earlier text of {what} was purged.", "It cannot be brought back.")
