"""Checks what a rearranged hub promises beyond the invariants of every edit."""

from __future__ import annotations

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.kinds.hub.fit.shorten import breaks_rule
from memdesk.kinds.hub.outline import HUB, outline_of
from memdesk.model.entries import Reach, Snapshot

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


def require_fit(draft: Draft) -> None:
    for budget in draft.snapshot.budgets:
        if budget.above(draft.policy.near_percent) or budget.over:
            raise Refused(f"This plan would leave {budget.id} at {budget}.", _ADVICE)
    for bullet in outline_of(draft.snapshot).bullets:
        if breaks_rule(bullet, draft.policy):
            raise Refused(f"This plan would leave line {bullet.start + 1} too long.", _ADVICE)


def _orphans(snapshot: Snapshot) -> set[str]:
    return {entry for entry, reach in snapshot.reach.items() if reach is Reach.ORPHAN}
