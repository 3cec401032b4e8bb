"""Checks what a rearranged hub promises beyond the invariants of every edit."""

from __future__ import annotations

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.kinds.hub.fit.shorten import too_long
from memdesk.kinds.hub.outline import HUB, outline_of
from memdesk.model.entries import Reach, Snapshot
from memdesk.model.notes import Tone
from memdesk.text.names import counted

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
    """A curator's own choices may leave the hub too full, or a line too long."""
    policy, snapshot = draft.policy, draft.snapshot
    own = (budget for budget in snapshot.budgets if budget.file == HUB)
    full = [each for each in own if each.above(policy.near_percent) or each.over]
    long = [each.start + 1 for each in too_long(draft, outline_of(snapshot))]
    if full and not only_warn:
        raise Refused(f"This plan would leave {full[0].id} at {full[0]}.", _ADVICE)
    if long and not only_warn:
        raise Refused(f"This plan would leave line {long[0]} too long.", _ADVICE)
    if long:
        text = (
            f"{counted(len(long), 'bullet')} will still be reported, the first on line {long[0]}."
        )
        draft.note("Too long", text, Tone.WARNING)


def _orphans(snapshot: Snapshot) -> set[str]:
    return {entry for entry, reach in snapshot.reach.items() if reach is Reach.ORPHAN}
