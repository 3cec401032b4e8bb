"""Brings a hub within its budgets by moving text out, the most perishable first."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import MakeRoom
from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.hub.fit import proof
from memdesk.kinds.hub.fit.divide import division
from memdesk.kinds.hub.fit.layout import Layout
from memdesk.kinds.hub.fit.order import leaving_order, logged_on
from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.fit.shorten import USUAL_WIDTH
from memdesk.kinds.hub.hub_lines import TOP
from memdesk.kinds.hub.outline import GENERATED, HUB, outline_of
from memdesk.model.entries import Snapshot
from memdesk.model.intents import Field, Input
from memdesk.model.notes import Tone
from memdesk.text.names import counted

_RECENT_KEPT = 3  # Journal lines that stay when the rest is moved out.
_MOST_RETURNS = 40
_ROOMY, _FULL = 0.7, 0.9  # Shares of the target.


class Fit(MakeRoom):
    id = "fit"
    label = "Fit to budget"
    done = "Fitted the hub to its budget"
    keep: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        if titles := dict.fromkeys(s.title for s in outline_of(snapshot).sections if s.title):
            yield Field(
                "keep", "Keep in the hub", Input.CHOICES, options=tuple((t, t) for t in titles)
            )

    def plan(self, draft: Draft, *, may_divide: bool = True) -> None:
        keep, layout, target = set(self.keep.split("\n")), _layout(draft), draft.policy.near_percent
        order = leaving_order(layout.hub, layout.pieces, draft.policy)
        queue = [piece for piece in order if (layout.section_of[piece].title or TOP) not in keep]
        if layout.percent_used([]) <= _ROOMY * target:
            layout = _layout(draft, draft.policy.bullet_codepoints)  # There is room to say more.
        if (least := layout.percent_used(queue)) > target:
            raise Refused(
                f"The hub would still be at {least:.0f}% with everything movable moved out.",
                "Keep fewer sections in the hub."
                if any(keep)
                else "Raise the limits in the policy.",
            )
        moved = _fewest(queue, lambda pieces: layout.percent_used(pieces) / target)

        def may_stay(head: str) -> bool:
            return layout.percent_used(moved, head) <= _FULL * target

        emptied = may_divide and moved and layout.percent_used(moved) <= _ROOMY * target
        if emptied and (edit := division(layout.hub.document, moved[-1], may_stay)):
            draft.edit(HUB, [edit])  # One huge block had to go, and its first part can stay.
            self.plan(draft, may_divide=False)
        else:
            _carry_out(draft, layout, moved, shorten=True)
            proof.require_fit(draft)


def _fewest(queue: list[Piece], fullness: Callable[[list[Piece]], float]) -> list[Piece]:
    """The shortest run of the queue that is enough, less whatever then fits back in."""

    def fits(pieces: list[Piece]) -> bool:
        return fullness(pieces) <= 1

    if fits([]):
        return []
    # At most a few hundred pieces stay, so the search starts from the end of a long queue.
    staying = 1
    while staying < len(queue) and fits(queue[:-staying]):
        staying *= 4
    first = max(len(queue) - staying, 0)
    moved = queue[: bisect_left(range(len(queue) + 1), True, first, key=lambda n: fits(queue[:n]))]
    if fullness(moved) < _FULL:  # One large piece went, and small ones before it need not.
        last, earlier = moved[-1:], moved[:-1]
        needed = bisect_left(range(len(earlier) + 1), True, key=lambda n: fits(earlier[:n] + last))
        moved = earlier[:needed] + last
        for piece in reversed(moved[:-1][-_MOST_RETURNS:]):
            if fits(fewer := [other for other in moved if other != piece]):
                moved = fewer
    return moved


class Reorder(Action):
    id = "reorder"
    label = "Put durable sections first"
    listed = False

    def plan(self, draft: Draft) -> None:
        _carry_out(draft, _layout(draft), [])


class MoveJournal(Action):
    id = "move-journal"
    label = "Move the journal out"
    listed = False

    def plan(self, draft: Draft) -> None:
        layout = _layout(draft)
        days = {p: logged_on(layout.hub, section, p) for p, section in layout.section_of.items()}
        dated = [p for p in leaving_order(layout.hub, layout.pieces, draft.policy) if days[p]]
        _carry_out(draft, layout, dated[:-_RECENT_KEPT])


class ExtractSection(Action):
    id = "extract-section"
    label = "Move the section to a topic file"
    scope = Scope.LINE

    def plan(self, draft: Draft) -> None:
        layout = _layout(draft)
        _carry_out(draft, layout, layout.pieces[layout.hub.section_at(draft.line(self.place))])


def _layout(draft: Draft, width: int = USUAL_WIDTH) -> Layout:
    if reason := draft.original.sources.unread.get(HUB):
        raise MemdeskError(f"{HUB} is unassessed: {reason.lower()}.", "Fix that first.")
    if HUB not in draft.files:
        raise Refused(f"There is no {HUB} to rearrange.", "Create it from Findings first.")
    if GENERATED.search(draft.text(HUB)):
        raise Refused("This hub is generated from memory nodes.", "Edit the nodes instead.")
    return Layout(draft, width)


def _carry_out(draft: Draft, layout: Layout, moved: list[Piece], *, shorten: bool = False) -> None:
    before = set(draft.files)
    shortened = layout.write(moved, shorten=shorten)
    if draft.files[HUB] == draft.original.files.get(HUB):
        return
    proof.require_within_reach(draft)
    new_files = len(draft.files.keys() - before)
    done = {
        f"{counted(shortened, 'bullet')} shortened": shortened,
        f"{counted(len(moved), 'entry', 'entries')} moved out": moved,
        counted(new_files, "new file"): new_files,
        "durable sections put first": layout.reorders,
    }
    draft.note("Changes", ", ".join(filter(done.get, done)).capitalize() + ".")
    draft.note("Checked", "Every word is in the hub or at most two links from it.", Tone.GOOD)
