"""Turns intents into one plan, and checks it before anyone previews or writes it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from memdesk.agent_check import accepting
from memdesk.editing import invariants
from memdesk.editing.action import Action, Intent, Scope
from memdesk.editing.common import Verify
from memdesk.editing.forms import filled
from memdesk.editing.intents import Edit, FixAll, Promote, Reject, Undo
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.hosts.claude_code.imports import importers
from memdesk.markdown.document import parse
from memdesk.model.entries import Snapshot
from memdesk.model.inbox import Change, Item
from memdesk.model.notes import Tone
from memdesk.model.plans import Area, Plan, Step
from memdesk.review import budget_check, permissions, promote_reject, undo
from memdesk.review.available_actions import AvailableActions
from memdesk.review.hand_edit import save
from memdesk.review.transaction import Transaction
from memdesk.text.encoding import decode, text_of
from memdesk.text.names import counted
from memdesk.text.secrets import redact

LET_IN = "Let in anyway"
_BY_HAND = "Nothing was changed. Make this change by hand in the editor."
_MOST_WARNINGS = 3
_MOST_FIX_ROUNDS = 12


class _Outcome(NamedTuple):
    op: str
    label: str
    reason: str = ""
    needs_room: bool = False  # Whether it may not break a budget.
    undoes: int | None = None
    # A person's own edit, or the return of an earlier text, may break a link after a warning.
    may_break_links: bool = False


def plan(transaction: Transaction, intents: Sequence[Intent]) -> Plan:
    outcomes, batch = [], _distinct(intents)
    promoted = {intent.item for intent in batch if isinstance(intent, Promote)}
    items = transaction.state.items
    accepting.prepare(transaction.state, [i.answer for i in items if i.answer and i.id in promoted])
    for position, intent in enumerate(batch, 1):
        try:
            outcomes.append(_carry_out(transaction, intent))
        except Refused as error:
            if position > 1 and isinstance(intent, Reject) and transaction.is_settled(intent.item):
                continue
            which = f"Item {position} of {len(batch)}: " if len(batch) > 1 else ""
            raise type(error)(which + error.problem, error.advice, error.detail) from None
    if not outcomes:
        raise MemdeskError("There is nothing to do.", "Name at least one item.")
    transaction.settle_loaded_texts()
    with transaction.change():  # Last, since it can edit the lines of other items of the batch.
        for item in transaction.kept:
            transaction.kind.keep(transaction, item)
        _prove(transaction)
    transaction.kind.finish(transaction)
    transaction.retire_carried()
    before, after, first = transaction.original, transaction.snapshot, outcomes[0]
    _heed(
        transaction,
        invariants.broken_links(before, after),
        warn=any(o.may_break_links for o in outcomes),
    )
    if any(outcome.needs_room for outcome in outcomes):
        budget_check.require_room(transaction)
    to_confirm = _broken_imports(transaction)
    _warn_of_ignored_files(transaction)
    steps = _ordered(permissions.with_modes(transaction.steps(), transaction))
    # An answer's evidence is in the project, and is checked again when it is accepted.
    answers = any(step.area is Area.ANSWER for step in steps)
    return Plan(
        op=first.op,
        label=redact(_label_of_all(batch, first)),
        steps=steps,
        reason=redact(first.reason),
        entries=tuple(dict.fromkeys(transaction.entries)),
        notes=(
            *budget_check.cost_notes(
                before,
                after,
                loaded=transaction.made_to_load or not transaction.state.loading.is_never,
            ),
            *transaction.notes,
        ),
        budgets_before=before.budgets,
        budgets_after=after.budgets,
        undoes=first.undoes,
        to_confirm=to_confirm,
        hub_parts=transaction.hub_parts,
        basis=None if answers else transaction.state.basis,
    )


def _label_of_all(batch: Sequence[Intent], first: _Outcome) -> str:
    """An edit after another intent only rewords its result, and is not counted."""
    count = 1 + sum(not isinstance(intent, Edit) for intent in batch[1:])
    if count == 1:
        return first.label
    verb = {"reject": "Rejected", "promote": "Promoted"}.get(first.op, first.label.split()[0])
    if isinstance(action := batch[0], Action):
        return f"{verb} {count:,} {'entries' if action.entry else 'findings'}"
    return f"{verb} {count:,} items"


def _prove(transaction: Transaction) -> None:
    """Check the edits made since the last call."""
    edited, transaction.edited = transaction.edited, {}
    _heed(transaction, invariants.faults(edited, transaction.document), warn=False)


def _heed(transaction: Transaction, faults: Iterable[str], *, warn: bool) -> None:
    for _, fault in zip(range(_MOST_WARNINGS), faults, strict=False):
        if not warn:
            raise Refused(f"This would {fault}.", _BY_HAND)
        transaction.note("Check this", f"This would {fault}.", Tone.WARNING)


def _broken_imports(transaction: Transaction) -> tuple[str, ...]:
    gone = [
        f
        for f in transaction.touched
        if f not in transaction.files and f in transaction.original.files
    ]
    found = importers(transaction.store, gone) if gone else ()
    texts = tuple(
        f"{place} imports {file}, and that import will stop working." for place, file in found
    )
    for text in texts:
        transaction.note("Imported", text, Tone.BAD)
    return texts


def _warn_of_ignored_files(transaction: Transaction) -> None:
    original, project = transaction.original, transaction.state.project
    new = [f for f in transaction.touched if f in transaction.files and f not in original.files]
    for loaded in original.loaded_texts[:1] if new else ():
        for file in sorted(project.left_out_of_git(loaded.file, new))[:_MOST_WARNINGS]:
            text = f"{file} is ignored by git, so teammates will not have it."
            transaction.note("Not in git", text, Tone.WARNING)


def _distinct(intents: Sequence[Intent]) -> list[Intent]:
    return list({getattr(intent, "item", id(intent)): intent for intent in intents}.values())


def _carry_out(transaction: Transaction, intent: Intent) -> _Outcome:
    match intent:
        case Promote():
            item = transaction.item(intent.item)
            if item.answer:
                available = AvailableActions(transaction.kind)
                actions = accepting.actions(transaction, available, item.answer, intent.values)
                outcomes = [_perform_own(transaction, [action]) for action in actions]
                accepting.close(transaction, item.answer, accepted=True)
                return outcomes[0]._replace(
                    needs_room=not intent.allow_over_budget and bool(item.answer.replace)
                )
            with transaction.change(item, trusted=True):
                promote_reject.promote(transaction, item, intent)
                _prove(transaction)
            if (opinion := item.opinion) and (opinion.says_wrong or opinion.other):
                transaction.note(LET_IN, f"Your agent said: {opinion.summary}", Tone.WARNING)
            needs_room = not item.live and not intent.allow_over_budget
            label = _label(item, promoted=True)
            label = f"Promoted a part of the change to “{item.title}”" if intent.reverted else label
            return _Outcome("promote", label, "", needs_room, may_break_links=True)
        case Reject():
            if not intent.reason.strip():
                raise MemdeskError("A rejection needs a reason.", "Say why, in a few words.")
            item = transaction.item(intent.item)
            if item.answer:
                accepting.close(transaction, item.answer, accepted=False)
                did = f"Rejected the {'disagreement with' if item.answer.other else 'check of'}"
                return _Outcome("reject", f"{did} “{item.title}”", intent.reason)
            with transaction.change(item):
                promote_reject.reject(transaction, item, intent.reason)
                _prove(transaction)
            return _Outcome(
                "reject", _label(item, promoted=False), intent.reason, may_break_links=True
            )
        case Action():
            return _perform(transaction, [intent])
        case Edit():
            save(transaction, intent)
            if intent.file.lower().endswith(".md"):
                edited = {intent.file: invariants.by_hand(intent.before, intent.after)}
                after = parse(text_of(intent.after))
                _heed(transaction, invariants.faults(edited, lambda file: after), warn=True)
            return _Outcome(
                "edit", f"{intent.done} {intent.file}", intent.reason, may_break_links=True
            )
        case FixAll():
            label = f"Applied {counted(_fix_all(transaction, intent), 'fix', 'fixes')}"
            return _Outcome("fix", label, intent.reason, needs_room=intent.rule is not None)
        case Undo():
            undone = undo.undo(transaction, intent.operation)
            label = (
                f"Redid: {undone.label.partition(': ')[2]}"
                if undone.undoes
                else f"Undid: {undone.label}"
            )
            return _Outcome("undo", label, undoes=undone.id, may_break_links=True)


def _label(item: Item, *, promoted: bool) -> str:
    what = {
        Change.CHANGED: "the change to ",
        Change.REMOVED: "the removal of ",
        Change.CONFLICT: "the agent's text of ",
        Change.OVERWRITTEN: "the agent's copy over ",
    }.get(item.change, "")
    return f"{'Promoted' if promoted else 'Rejected'} {what}“{item.title}”"


def _perform(transaction: Transaction, requests: Sequence[Action]) -> _Outcome:
    snapshot, available = transaction.snapshot, AvailableActions(transaction.kind)
    return _perform_own(transaction, [available.resolve(snapshot, each) for each in requests])


def _perform_own(transaction: Transaction, resolved: Sequence[Action]) -> _Outcome:
    """Carry out actions of one type together."""
    snapshot = transaction.snapshot
    actions = [_completed(transaction, each) for each in resolved]
    first = actions[0]
    transaction.entries += filter(None, (action.entry for action in actions))
    with transaction.change(follow=not first.reverses):
        type(first).plan_all(transaction, actions)
        _prove(transaction)
    _warn_of_voided_stamps(transaction, snapshot, first)
    entry, values = snapshot.by_id.get(first.entry), first.values
    subject = f"“{entry.title}”" if entry else first.entry or first.subject
    label = f"{first.done or first.label + ':'} {subject}" if subject else first.done or first.label
    reason = values.get("reason") or (first.evidence if isinstance(first, Verify) else "")
    return _Outcome(first.id, label, reason, may_break_links=first.reverses)


def _completed(transaction: Transaction, action: Action) -> Action:
    if action.scope is Scope.ENTRY and not action.reverses:
        entry = transaction.entry(action)
        if not action.applies_to(entry):
            raise Refused(f"“{action.label}” does not apply to {entry.id}, which is {entry.state}.")
    return action.with_values(filled(action.form(transaction.snapshot), action.values))


def _warn_of_voided_stamps(transaction: Transaction, before: Snapshot, action: Action) -> None:
    for file in transaction.touched:
        was = before.by_id.get(file)
        if was and was.stamp and was.stamp.hash and file != action.entry:
            now = transaction.snapshot.by_id.get(file)
            if now and now.body != was.body:
                text = f"This changes the text of {file}, which will need verifying again."
                transaction.note("Stamp", text, Tone.WARNING)


def _fix_all(transaction: Transaction, intent: FixAll) -> int:
    """One type of fix at a time, checking again after each, since one fix can call for another."""
    tried: set[Action] = set()
    applied = 0
    for _ in range(_MOST_FIX_ROUNDS):
        fixes = [fix for fix in _fixes(transaction, intent) if fix not in tried]
        if not fixes:
            break
        # What derives from the whole store, such as a catalogue, comes last.
        kind = type(min(fixes, key=lambda fix: fix.scope is Scope.STORE))
        tried.update(alike := [fix for fix in fixes if type(fix) is kind])
        for group in [alike] if kind.batches else [[fix] for fix in alike]:
            before = transaction.steps()
            with suppress(Stale):  # An earlier fix dealt with it.
                _perform(transaction, group)
            applied += len(group) * (transaction.steps() != before)
    return applied


def _fixes(transaction: Transaction, intent: FixAll) -> list[Action]:
    if intent.chosen:
        return [_with_reason(fix, intent.reason) for fix in dict.fromkeys(intent.chosen)]
    rule = intent.rule

    def can_be_edited(file: str) -> bool:
        return bool(rule) or not decode(transaction.files.get(file, b"")).bad_line

    wanted = (f for f in transaction.findings() if (f.rule.id == rule if rule else f.automatic))
    fixes = dict.fromkeys(finding.fix for finding in wanted if finding.fix and finding.fix.in_bulk)
    return [fix for fix in fixes if can_be_edited(fix.place.file)]


def _with_reason(fix: Action, reason: str) -> Action:
    return fix.with_values({"reason": reason}) if reason and "reason" in fix.value_names() else fix


def _ordered(steps: list[Step]) -> tuple[Step, ...]:
    """Add before removing: an interruption then leaves a duplicate, never a gap."""

    def rank(step: Step) -> int:
        if step.area is not Area.FILE:
            return 4
        if step.before is None or step.after is None:
            return 0 if step.before is None else 3
        return 1 if len(step.after) >= len(step.before) else 2

    return tuple(sorted(steps, key=rank))
