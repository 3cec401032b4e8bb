"""Brings a hub within its budgets by moving text out, the most perishable first."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import partial

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import FitHub
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input
from memdesk.errors import MemdeskError, Refused
from memdesk.hosts.memory import HUB, Cut
from memdesk.hosts.registry import host_of
from memdesk.kinds.hub.fit import proof
from memdesk.kinds.hub.fit.choices import PartKeys
from memdesk.kinds.hub.fit.layout import ArrangedHub, Arrangement, Layout
from memdesk.kinds.hub.fit.order import Rank
from memdesk.kinds.hub.fit.pieces import Piece
from memdesk.kinds.hub.fit.shorten import too_long
from memdesk.kinds.hub.hub_lines import TOP
from memdesk.kinds.hub.outline import GENERATED, outline, outline_of
from memdesk.markdown.document import Document
from memdesk.markdown.edits import Effect, TextEdit
from memdesk.markdown.nodes import BlockType
from memdesk.model.entries import Snapshot
from memdesk.model.notes import Tone
from memdesk.text.names import counted

_MORE_ROOM = "Raise the limits in the policy."
_SHARED_ROOM = "Shorten the other files that share the load limit."
_ROOMY = 0.7  # Of the target.
_RECENT_KEPT = 3  # Journal lines that stay when the rest is moved out.
FULL = 0.9  # Of the target.
_MOST_RETURNS = 40


class Fit(FitHub):
    keep: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        if titles := dict.fromkeys(s.title for s in outline_of(snapshot).sections if s.title):
            yield Field(
                "keep", "Keep in the hub", Input.CHOICES, options=tuple((t, t) for t in titles)
            )

    def plan(self, draft: Draft) -> None:
        layout, suggested = self._suggestion(draft, may_divide=True)
        parts = PartKeys(layout)
        arrangement = parts.overruled(suggested, self.choices)
        page = layout.page(arrangement)
        long = {bullet.start + 1 for bullet in too_long(draft, outline(page.text))}
        draft.hub_parts = tuple(
            part._replace(too_long=tuple(sorted(long.intersection(part.lines))))
            for part in parts.described(page, arrangement)
        )
        _carry_out(layout, page, arrangement)
        topics = filter(None, map(layout.order.topic, arrangement.moved))
        if counts := [self.never_read[each.id] for each in topics if each.id in self.never_read]:
            lines = counted(len(counts), "line that moves leads", "lines that move lead")
            text = f"{lines} to a topic that was not read in {min(counts):,} conversations or more."
            draft.note("Never read", text)
        proof.require_fit(draft, only_warn=bool(self.choices))

    def _suggestion(self, draft: Draft, *, may_divide: bool) -> tuple[Layout, list[Piece]]:
        keep, target = set(self.keep.split("\n")), draft.policy.near_percent
        layout = _layout(draft, self.never_read)
        queue = [p for p in layout.order.queue if (layout.section_of[p].title or TOP) not in keep]
        if layout.is_cut(queue) and layout.is_cut([]):
            least = min(layout.percent_used(queue), layout.percent_used([]))
            problem = f"The hub would still be at {least:.0f}% with everything movable moved out."
            advice = _MORE_ROOM if layout.memory.cut is Cut.END else _SHARED_ROOM
            raise Refused(problem, "Keep fewer sections in the hub." if any(keep) else advice)
        moved = _leaving(layout, queue)

        def may_stay(head: str) -> bool:
            return layout.percent_used(moved, head) <= FULL * target

        emptied = may_divide and moved and layout.percent_used(moved) <= _ROOMY * target
        if emptied and (edit := _division(layout.hub.document, moved[-1], may_stay)):
            draft.edit(HUB, [edit])  # One huge block had to go, and its first part can stay.
            return self._suggestion(draft, may_divide=False)
        return layout, moved


class Reorder(Action):
    id = "reorder"
    label = "Put durable sections where they load"
    listed = False

    def plan(self, draft: Draft) -> None:
        _move(_layout(draft), [])


class MoveJournal(Action):
    id = "move-journal"
    label = "Move the journal out"
    listed = False

    def plan(self, draft: Draft) -> None:
        layout = _layout(draft)
        dated = [piece for piece in layout.order.queue if layout.order.days[piece]]
        dated.sort(key=lambda piece: layout.order.days[piece] or date.max)
        _move(layout, dated[:-_RECENT_KEPT])


class ExtractSection(Action):
    id = "extract-section"
    label = "Move the section to a topic file"
    scope = Scope.LINE

    def plan(self, draft: Draft) -> None:
        layout = _layout(draft)
        _move(layout, layout.pieces[layout.hub.section_at(draft.line(self.place))])


def _layout(draft: Draft, never_read: Collection[str] = ()) -> Layout:
    if why := host_of(draft.store).memory.read_only:
        raise Refused(why, "Ask the agent to shorten it.")
    if reason := draft.original.sources.unread.get(HUB):
        raise MemdeskError(f"{HUB} is unassessed: {reason.lower()}.", "Fix that first.")
    if HUB not in draft.files:
        raise Refused(
            f"There is no {HUB} to rearrange.", "Create it from its row in the Inbox first."
        )
    if GENERATED.search(draft.text(HUB)):
        raise Refused("This hub is generated from memory nodes.", "Edit the nodes instead.")
    return Layout(draft, never_read)


def _move(layout: Layout, moved: list[Piece]) -> None:
    arrangement = Arrangement(frozenset(moved))
    _carry_out(layout, layout.page(arrangement, shorten=False), arrangement)


def _carry_out(layout: Layout, page: ArrangedHub, arrangement: Arrangement) -> None:
    draft = layout.draft
    layout.write(page, arrangement)
    if draft.files[HUB] == draft.original.files.get(HUB):
        return
    proof.require_within_reach(draft)
    joined = len(page.short_lines) - len(page.homes)
    extended = len({home.file for home in page.homes.values()} & draft.original.files.keys())
    safe_end = "last" if layout.memory.cut is Cut.START else "first"
    done = {
        f"{counted(len(arrangement.moved), 'entry', 'entries')} moved out": arrangement.moved,
        f"{counted(len(page.homes), 'bullet')} reworded": page.homes,
        f"{counted(joined, 'bullet')} joined": joined,
        counted(len(page.destinations), "new file"): page.destinations,
        f"{counted(extended, 'topic')} added to": extended,
        f"durable sections put {safe_end}": layout.reorders,
    }
    if summary := ", ".join(filter(done.get, done)):
        draft.note("Changes", summary.capitalize() + ".")
    retitled = any(s.level and s.start in arrangement.wording for s in layout.pieces)
    words = "Apart from reworded headings, every word" if retitled else "Every word"
    draft.note("Checked", f"{words} is in the hub or at most two links from it.", Tone.GOOD)


def _division(document: Document, piece: Piece, may_stay: Callable[[str], bool]) -> TextEdit | None:
    """Makes two blocks of one fenced one, the first as long as it may be."""
    span, leaf = document.span_of(piece.lines), document.leaf_on(piece.start)
    if piece.type is not BlockType.CODE or not leaf or not leaf.label:
        return None
    text = document.source(span)
    cuts = [match.end() for match in re.finditer("\n", text)][1:-2]  # No part is left empty.
    if not (count := bisect_left(cuts, True, key=lambda cut: not may_stay(text[:cut]))):
        return None
    fences, cut = leaf.label + document.newline * 2 + document.lines[piece.start], cuts[count - 1]
    return TextEdit(*span, text[:cut] + fences + text[cut:], Effect.MOVE)


def _leaving(layout: Layout, queue: list[Piece]) -> list[Piece]:
    """The last of them is the one that made the hub fit."""
    ranks = layout.order.ranks

    def fullness(pieces: list[Piece], *, reworded: bool = False) -> float:
        return layout.percent_used(pieces, reworded=reworded) / layout.draft.policy.near_percent

    records = [piece for piece in queue if ranks[piece] <= Rank.RECENT]
    ordinary = [piece for piece in queue if ranks[piece] is Rank.ORDINARY]
    if fullness(records) <= 1:
        return _fewest(records, fullness)
    if layout.is_cut(records):
        may_go = queue if layout.is_cut(records + ordinary) else records + ordinary
        return _fewest(may_go, fullness)
    # The host loads it all, so a long line stays, and no short one leaves to pay for it.
    short = [piece for piece in ordinary if piece not in layout.to_reword]
    torn = {layout.section_of[piece] for piece in layout.to_reword if piece}
    short.sort(key=lambda piece: layout.section_of[piece] in torn)  # Whole sections go first.
    once_reworded = partial(fullness, reworded=True)
    if once_reworded(records + short) <= 1 < once_reworded(records):
        return records + _fewest(short, lambda pieces: once_reworded(records + pieces))
    return records


def _fewest(queue: list[Piece], fullness: Callable[[list[Piece]], float]) -> list[Piece]:
    """The shortest run of the queue that is enough, less whatever then fits back in."""

    def fits(pieces: list[Piece]) -> bool:
        return fullness(pieces) <= 1

    if fits([]):
        return []
    if not fits(queue):
        return queue
    # At most a few hundred pieces stay, so the search starts from the end of a long queue.
    staying = 1
    while staying < len(queue) and fits(queue[:-staying]):
        staying *= 4
    first = max(len(queue) - staying, 0)
    moved = queue[: bisect_left(range(len(queue) + 1), True, first, key=lambda n: fits(queue[:n]))]
    if fullness(moved) < FULL:  # One large piece went, and small ones before it need not.
        last, earlier = moved[-1:], moved[:-1]
        needed = bisect_left(range(len(earlier) + 1), True, key=lambda n: fits(earlier[:n] + last))
        moved = earlier[:needed] + last
        for piece in reversed(moved[:-1][-_MOST_RETURNS:]):
            if fits(fewer := [other for other in moved if other != piece]):
                moved = fewer
    return moved
