"""Turns intents into one plan. Nothing here writes."""

from __future__ import annotations

from collections.abc import Sequence

from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.kinds.protocol import Action, Scope
from memdesk.model.entries import Snapshot
from memdesk.model.inbox import Change, Item
from memdesk.model.intents import Act, Edit, FixAll, Intent, Promote, Reject, Undo
from memdesk.model.notes import Tone
from memdesk.model.plans import Area, Plan, Step
from memdesk.operations import budget_check, common_actions, permissions, promote_reject, undo
from memdesk.operations.forms import filled
from memdesk.operations.transaction import Transaction
from memdesk.text.collisions import merge_preferring
from memdesk.text.encoding import decode
from memdesk.text.merge import Collision, follow, reapply, same_lines
from memdesk.text.names import counted
from memdesk.text.secrets import redact

_DONE = {
    "verify": "Verified",
    "archive": "Archived",
    "restore": "Restored",
    "rename": "Renamed",
    "correct": "Corrected",
    "merge": "Merged",
    "supersede": "Superseded",
    "new": "Added",
    "quarantine": "Quarantined",
    "fit": "Fitted the hub to its budget",
    "settings": "Changed the settings",
    "init": "Created the store",
}


def plan(transaction: Transaction, intents: Sequence[Intent]) -> Plan:
    steps = []
    for position, intent in enumerate(batch := _distinct(intents), 1):
        try:
            steps.append(_carry_out(transaction, intent))
        except Refused as error:
            which = f"Item {position} of {len(batch)}: " if len(batch) > 1 else ""
            raise type(error)(which + error.problem, error.advice, error.detail) from None
    if not steps:
        raise MemdeskError("There is nothing to do.", "Name at least one item.")
    transaction.kind.finish(transaction)
    transaction.settle_loaded_texts()
    transaction.retire_carried()
    before, after = transaction.original, transaction.snapshot
    guarded = [i for i in intents if isinstance(i, FixAll | Promote)]
    if (
        transaction.adds_text
        and guarded
        and not any(getattr(i, "allow_over_budget", False) for i in guarded)
    ):
        budget_check.require_room(transaction)
    op, label, reason = steps[0]
    if len(steps) > 1:
        label = f"{'Rejected' if op == 'reject' else 'Promoted'} {counted(len(steps), 'item')}"
    return Plan(
        op=op,
        label=redact(label),
        steps=_ordered(permissions.with_modes(transaction.steps(), transaction)),
        reason=redact(reason),
        entries=tuple(dict.fromkeys(transaction.entries)),
        notes=(*budget_check.cost_notes(before, after), *transaction.notes),
        budgets_before=before.budgets,
        budgets_after=after.budgets,
        undoes=transaction.undoes,
    )


def _distinct(intents: Sequence[Intent]) -> list[Intent]:
    return list({getattr(intent, "item", id(intent)): intent for intent in intents}.values())


def _carry_out(transaction: Transaction, intent: Intent) -> tuple[str, str, str]:
    """Apply one intent to the draft. Returns its op, label and reason."""
    match intent:
        case Promote():
            item = transaction.item(intent.item)
            with transaction.change(item):
                promote_reject.promote(transaction, item, intent)
            return "promote", _label(item, promoted=True), ""
        case Reject():
            if not intent.reason.strip():
                raise MemdeskError("A rejection needs a reason.", "Say why, in a few words.")
            item = transaction.item(intent.item)
            with transaction.change(item):
                promote_reject.reject(transaction, item, intent.reason)
            return "reject", _label(item, promoted=False), intent.reason
        case Act():
            return _act(transaction, intent)
        case Edit():
            with transaction.change(by_hand=True):
                _edit(transaction, intent)
            return "edit", f"Edited {intent.file}", intent.reason
        case FixAll():
            return (
                "fix",
                f"Applied {counted(_fix_all(transaction, intent.rule), 'fix', 'fixes')}",
                "",
            )
        case Undo():
            return "undo", undo.undo(transaction, intent.operation), ""


def _label(item: Item, *, promoted: bool) -> str:
    if item.change is Change.OVERWRITTEN:
        return f"{'Let go' if promoted else 'Applied again'}: {item.title}"
    past = {
        Change.ADDED: ("Kept", "Removed"),
        Change.CHANGED: ("Kept the edit to", "Reverted"),
        Change.REMOVED: ("Accepted the removal of", "Restored"),
        Change.CONFLICT: ("Took the agent's text of", "Kept our text of"),
    }.get(item.change, ("Promoted", "Rejected"))
    return f"{past[not promoted]} “{item.title}”"


def _act(transaction: Transaction, act: Act) -> tuple[str, str, str]:
    snapshot = transaction.snapshot
    action = action_for(transaction.kind.actions, snapshot, act)
    entry = snapshot.by_id.get(act.entry or "")
    if act.entry and act.action != "restore":
        entry = transaction.entry(act)
    if entry and not action.applies(entry) and action.scope is Scope.ENTRY:
        raise Refused(f"“{action.label}” does not apply to {entry.id}, which is {entry.state}.")
    act = act._replace(values=filled(action.form(snapshot, act), act.values))
    if act.entry:
        transaction.entries.append(act.entry)
    with transaction.change():
        action.plan(transaction, act)
    _warn_of_voided_stamps(transaction, snapshot, act)
    subject = (
        f"“{entry.title}”"
        if entry
        else act.entry or act.values.get("title") or (act.place and act.place.file)
    )
    verb = _DONE.get(act.action) or action.label + (":" if subject else "")
    label = f"{verb} {subject}" if subject else verb
    return act.action, label, act.values.get("reason") or act.values.get("evidence", "")


def _warn_of_voided_stamps(transaction: Transaction, before: Snapshot, act: Act) -> None:
    for file in transaction.touched:
        was = before.by_id.get(file)
        if was and was.stamp and was.stamp.hash and file != act.entry:
            now = transaction.snapshot.by_id.get(file)
            if now and now.body != was.body:
                text = f"This changes the text of {file}, which will need verifying again."
                transaction.note("Stamp", text, Tone.WARNING)


def action_for(own: Sequence[Action], snapshot: Snapshot, act: Act) -> Action:
    """The kind's action of that name, or the common one. Only the common one restores from the archive."""
    archived = act.action == "restore" and act.entry not in snapshot.by_id
    actions = {
        action.id: action for action in (*common_actions.ACTIONS, *(() if archived else own))
    }
    if act.action not in actions:
        raise MemdeskError(
            f"This store has no action {act.action!r}.", f"It has: {', '.join(actions)}."
        )
    action = actions[act.action]
    if action.scope is not Scope.STORE and not (
        act.place if action.scope is Scope.LINE else act.entry
    ):
        wanted = "a line, as FILE:LINE" if action.scope is Scope.LINE else "an entry"
        raise MemdeskError(f"“{action.label}” needs {wanted}.")
    if action.scope is Scope.ENTRY and act.entry not in snapshot.by_id:
        raise Stale(f"There is no entry {act.entry}.", "`memdesk list` shows their ids.")
    return action


def _edit(transaction: Transaction, edit: Edit) -> None:
    current = transaction.files.get(edit.file)
    if edit.file in transaction.snapshot.by_id:
        transaction.entries.append(edit.file)
    try:
        transaction.put(edit.file, reapply(edit.before, edit.after, current))
    except Collision:
        if current is None:
            _bring_back(transaction, edit)
        else:
            _keep_both(transaction, edit, current)


def _bring_back(transaction: Transaction, edit: Edit) -> None:
    transaction.put(edit.file, edit.after)
    permissions.bring_back(transaction, edit.file)
    reviewed = transaction.records[Area.REVIEWED].get(edit.file)
    transaction.put_reviewed(edit.file, follow(reviewed, edit.before, edit.after))
    transaction.keeps_reviewed_itself = True
    transaction.note("Deleted meanwhile", f"Saving brings {edit.file} back.", Tone.WARNING)


def _keep_both(transaction: Transaction, edit: Edit, current: bytes) -> None:
    ours, theirs = edit.after, current
    if edit.before is not None:
        ours, theirs = (
            merge_preferring(edit.before, ours, theirs),
            merge_preferring(edit.before, theirs, ours),
        )
    transaction.put(edit.file, ours)
    if not same_lines(ours, theirs):
        transaction.keep_conflict(edit.file, theirs=theirs, ours=ours)


def _fix_all(transaction: Transaction, rule: str | None) -> int:
    def wanted() -> list[Act]:
        fixes = [
            finding.fix
            for finding in (
                *transaction.findings(),
                *host_settings.findings(transaction.state.store),
            )
            if finding.fix and (finding.rule.id == rule if rule else finding.automatic)
        ]
        own = {action.id for action in transaction.kind.actions} | {"repair-connections"}
        distinct = {repr(fix): fix for fix in fixes if fix.action in own}
        return sorted(
            distinct.values(), key=lambda fix: (fix.action != "convert", fix.action == "index")
        )

    applied = 0
    for _ in range(2):  # Fixing a topic can put the catalogue out of date.
        for fix in wanted():
            if not rule and fix.place and decode(transaction.files[fix.place.file]).bad_line:
                continue
            before = transaction.steps()
            try:
                _act(transaction, fix)
            except Stale:
                continue  # An earlier fix dealt with it.
            applied += transaction.steps() != before
    transaction.adds_text = rule is not None
    return applied


def _ordered(steps: list[Step]) -> tuple[Step, ...]:
    """Add before removing: an interruption then leaves a duplicate, never a gap."""

    def rank(step: Step) -> int:
        if step.area is not Area.FILE:
            return 4
        if step.before is None or step.after is None:
            return 0 if step.before is None else 3
        return 1 if len(step.after) >= len(step.before) else 2

    return tuple(sorted(steps, key=rank))
