"""Checks what a rearranged hub promises beyond the invariants of every edit."""

from __future__ import annotations

from collections.abc import Iterable

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.fit.shorten import list_for_rewording, too_long
from memdesk.kinds.hub.outline import outline_of
from memdesk.model.budgets import Budget
from memdesk.model.entries import Reach, Snapshot
from memdesk.model.notes import Tone

_ADVICE = "Nothing was changed. Move the awkward part by hand in the editor, then try again."


def require_within_reach(draft: Draft) -> None:
    """Whatever left the hub is at most two links from it, and no topic has become an orphan."""
    before, after = draft.original, draft.snapshot
    near = set(after.links_out[HUB])
    near |= {second for first in near for second in after.links_out.get(first, ())}
    if far := sorted(draft.edited.keys() - near - {HUB}):
        raise Refused(f"This plan would put {far[0]} out of the hub's reach.", _ADVICE)
    if orphaned := _orphans(after) - _orphans(before):
        raise Refused(f"This plan would leave {min(orphaned)} an orphan.", _ADVICE)


def require_fit(draft: Draft, *, only_warn: bool) -> None:
    """Only a curator's own choices may leave some of the hub unloaded. Says what is left to do."""
    policy, snapshot = draft.policy, draft.snapshot
    own = [budget for budget in snapshot.budgets if budget.file == HUB]
    if (passed := host_limits_passed(own)) and not only_warn:
        raise Refused(f"This plan would leave {passed[0].id} at {passed[0]}.", _ADVICE)
    long = too_long(draft, outline_of(snapshot))
    if not only_warn and (full := [each for each in own if each.above(policy.near_percent)]):
        remedy = "Reword its long lines" if long else "Move out what you can spare"
        text = f"The hub stays at {full[0]}, since all of it loads. {remedy} in the Fit dialog."
        draft.note("Still full", text, Tone.WARNING)
    list_for_rewording(draft, long)


def host_limits_passed(budgets: Iterable[Budget]) -> list[Budget]:
    """Memdesk's own budget is only a margin, and cuts nothing."""
    return [budget for budget in budgets if budget.over and budget.id != "hub-bytes"]


def _orphans(snapshot: Snapshot) -> set[str]:
    return {entry for entry, reach in snapshot.reach.items() if reach is Reach.ORPHAN}
