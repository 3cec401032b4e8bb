"""What promoting and rejecting do to each sort of Inbox item."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from memdesk.config.policy import TomlMistake
from memdesk.editing.forms import filled
from memdesk.editing.intents import Field, Promote
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.kinds.changes import edits_of
from memdesk.model.entries import Entry, State
from memdesk.model.inbox import Change, FileEdit, Item, Proposal
from memdesk.model.plans import Area
from memdesk.model.store import POLICY_FILE
from memdesk.records import formats as stored
from memdesk.review import permissions
from memdesk.review.store_state import policy_from
from memdesk.review.transaction import Transaction
from memdesk.text.collisions import merge_preferring
from memdesk.text.encoding import decode, well_formed
from memdesk.text.merge import Collision, reapply, same_lines
from memdesk.text.names import counted
from memdesk.text.parts import Part, parts_of, reverting


def choices(transaction: Transaction, item: Item) -> tuple[Field, ...]:
    if item.candidate is None:
        return ()
    replaces = item.proposal.replaces if item.proposal else ""
    return tuple(transaction.kind.choices(transaction.snapshot, item.candidate, replaces))


def promote(transaction: Transaction, item: Item, intent: Promote) -> None:
    text = None if intent.text is None else well_formed(intent.text)
    form = tuple(transaction.kind.edit_form(item))
    names = (*transaction.kind.choice_names, *(field.name for field in form))
    if any(field.name in intent.values for field in form):
        text = transaction.kind.edited(item, filled(form, intent.values))
    if unknown := intent.values.keys() - {*names, "replaces"}:
        raise MemdeskError(
            f"There is no choice called {min(unknown)!r}.",
            f"This store has {', '.join(names)}; `memdesk show` lists those of an item.",
        )
    before = dict(transaction.files) if intent.collision else {}
    if intent.reverted:
        _keep_some(transaction, item, intent.reverted)
    elif item.change is Change.CONFLICT:
        _take_theirs(transaction, item, text)
    elif item.live:
        _keep(transaction, item, text)
        if text is None:
            transaction.kept.append(item)
    elif item.proposal and item.proposal.edits:
        _let_through(transaction, item.proposal, text)
    elif item.candidate:
        if mistake := transaction.state.policy_mistake:
            raise Refused(mistake.problem, "The budgets are unknown until the policy is fixed.")
        if item.candidate.line and (text is not None or item.candidate.end_line):
            transaction.require_text(item.candidate.file)
        values = filled(choices(transaction, item), intent.values)
        values.setdefault("replaces", item.proposal.replaces if item.proposal else "")
        transaction.kind.promote(
            transaction, item.candidate, item.text if text is None else text, values
        )
    elif item.proposal and not item.proposal.about:
        transaction.kind.candidate(transaction.snapshot, item.proposal)  # Raises, with the reason.
    _close(transaction, item)
    if intent.collision and text is not None:
        _keep_agents_lines(transaction, item, before, text, intent.collision)


def _keep_agents_lines(
    transaction: Transaction,
    item: Item,
    before: Mapping[str, bytes],
    text: str,
    merges: tuple[str, str],
) -> None:
    """Where a kept draft replaced a line that an agent had changed too, both wait as a conflict."""
    with_ours, with_theirs = (each.encode() for each in merges)
    edited = text.encode()
    theirs = merge_preferring(with_ours, with_theirs, edited)
    written = [
        f for f in transaction.touched if transaction.files.get(f) not in (None, before.get(f))
    ]
    file = item.file if item.live or not written else written[0]
    ours = transaction.files.get(file, b"")
    with suppress(Collision):
        theirs = reapply(edited, theirs, ours) or b""
    if not same_lines(ours, theirs):
        transaction.keep_conflict(file, theirs=theirs, ours=ours)


def reject(transaction: Transaction, item: Item, reason: str) -> None:
    if item.patches:
        transaction.kind.revert(transaction, item, reason)
        for patch in item.patches:
            permissions.bring_back(transaction, patch.file)
            # Line diffs pass over a missing final newline; putting the text back should not.
            reviewed = transaction.records[Area.REVIEWED].get(patch.file)
            now = transaction.files.get(patch.file)
            if reviewed and now and reviewed.rstrip(b"\r\n") == now.rstrip(b"\r\n"):
                transaction.put(patch.file, reviewed)
    elif item.candidate:
        transaction.kind.reject(transaction, item.candidate, reason)
    if _loses_text(transaction, item):
        entry_id = item.entry or item.file or item.id
        entry = Entry(entry_id, item.file, item.title, item.text, item.text, "", type=item.type)
        transaction.keep_in_archive(entry, State.REJECTED, reason)
    _close(transaction, item)


def _loses_text(transaction: Transaction, item: Item) -> bool:
    """Whether a rejection leaves the item's text nowhere in the store."""
    if item.change not in (Change.PROPOSED, Change.ADDED, Change.CHANGED):
        return False
    still_there = transaction.snapshot.by_id.get(item.entry or "")
    marked_in_place = still_there and still_there.state is State.REJECTED
    return not marked_in_place and not (item.proposal and item.proposal.about)


def _close(transaction: Transaction, item: Item) -> None:
    for area in (Area.PROPOSAL, Area.CONFLICT, Area.CARRIED):
        if item.record in transaction.records[area]:
            transaction.records.put(area, item.record, None)


def parts(files: Mapping[str, bytes], item: Item) -> list[Part]:
    """The parts of a change that can be decided separately. A new or deleted file has none."""
    edits = edits_of(files, item.patches)
    divisible = item.change is not Change.OVERWRITTEN and all(
        edit.before is not None and edit.after is not None for edit in edits
    )
    return found if divisible and len(found := parts_of(edits)) > 1 else []


def _keep_some(transaction: Transaction, item: Item, reverted: frozenset[int]) -> None:
    every = parts(transaction.files, item)
    if not all(1 <= number <= len(every) for number in reverted):
        has = counted(len(every), "part") if every else "no parts to decide apart"
        raise MemdeskError(f"This change has {has}.", "`memdesk show` lists an item's parts.")
    for edit in edits_of(transaction.files, item.patches):
        transaction.require_text(edit.file)
        transaction.put(edit.file, reverting(edit, [every[number - 1] for number in reverted]))
    _keep(transaction, item, None)


def _keep(transaction: Transaction, item: Item, text: str | None) -> None:
    main = item.patches[0]
    if text is not None:
        live = transaction.files.get(main.file, b"")
        like = decode(live[main.start : main.end] or main.old or b"")
        ending = "\n" if live[main.end :] and text and not text.endswith("\n") else ""
        edited = like.encode(text + ending, main.file)
        transaction.put(main.file, live[: main.start] + edited + live[main.end :])
    if main.file == POLICY_FILE:
        try:
            policy_from(transaction.files.get(POLICY_FILE))
        except TomlMistake as mistake:
            raise Refused(mistake.problem, "Edit it first, or revert it.") from None


def _let_through(transaction: Transaction, proposal: Proposal, text: str | None) -> None:
    """Make the writes that the gate held, on the files as they are now."""
    edits = list(proposal.edits)
    if text is not None:
        edits[0] = FileEdit(edits[0].file, transaction.files.get(edits[0].file), text.encode())
    for edit in edits:
        try:
            transaction.put(
                edit.file, reapply(edit.before, edit.after, transaction.files.get(edit.file))
            )
        except Collision:
            raise Stale(
                f"The same lines of {edit.file} have changed since the agent wrote this.",
                "Edit it first, or reject it.",
            ) from None
    transaction.kind.let_through(transaction, [edit.file for edit in edits if edit.before is None])


def conflict_of(transaction: Transaction, item: Item) -> stored.Conflict:
    data = (
        transaction.records[Area.CONFLICT].get(item.record)
        or transaction.records[Area.CARRIED][item.record]
    )
    return stored.load_conflict(data)


def _take_theirs(transaction: Transaction, item: Item, text: str | None) -> None:
    conflict, live = conflict_of(transaction, item), transaction.files.get(item.file)
    theirs = conflict.theirs if text is None else text.encode()
    if conflict.base is None:  # Text that was appended mid-commit. It goes back at the end.
        ended = not live or live.endswith(b"\n")
        transaction.put(item.file, (live or b"") + (b"\n" if not ended else b"") + theirs)
        return
    # Prefer a result that keeps our change too, and failing that whatever was written since.
    for start in (conflict.base, conflict.ours):
        with suppress(Collision):
            transaction.put(item.file, reapply(start, theirs, live))
            return
    transaction.put(item.file, theirs)
