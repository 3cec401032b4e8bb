"""Saves the text of the editor, keeping whatever an agent did to the file meanwhile."""

from __future__ import annotations

from memdesk.editing.intents import Edit
from memdesk.model.notes import Tone
from memdesk.model.plans import Area
from memdesk.review import permissions
from memdesk.review.transaction import Transaction
from memdesk.text.collisions import merge_preferring
from memdesk.text.merge import Collision, follow, reapply, same_lines


def save(transaction: Transaction, edit: Edit) -> None:
    current = transaction.files.get(edit.file)
    if edit.file in transaction.snapshot.by_id:
        transaction.entries.append(edit.file)
    if current is None and edit.before not in (None, edit.after):
        _bring_back(transaction, edit)
        return
    with transaction.change(trusted=True):
        try:
            transaction.put(edit.file, reapply(edit.before, edit.after, current))
        except Collision:
            _keep_both(transaction, edit, current or b"")


def _bring_back(transaction: Transaction, edit: Edit) -> None:
    transaction.put(edit.file, edit.after)
    permissions.bring_back(transaction, edit.file)
    reviewed = transaction.records[Area.REVIEWED].get(edit.file)
    transaction.put_reviewed(edit.file, follow(reviewed, edit.before, edit.after))
    transaction.note("Deleted meanwhile", f"Saving brings {edit.file} back.", Tone.WARNING)


def _keep_both(transaction: Transaction, edit: Edit, current: bytes) -> None:
    ours, theirs = edit.after, current
    if (base := edit.before) is not None:
        ours, theirs = merge_preferring(base, ours, theirs), merge_preferring(base, theirs, ours)
    transaction.put(edit.file, ours)
    if not same_lines(ours, theirs):
        transaction.keep_conflict(edit.file, theirs=theirs, ours=ours)
