"""Suggests what should leave a hub: old records first, and no more than is needed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from memdesk.kinds.hub.fit.layout import Layout
from memdesk.kinds.hub.fit.order import Rank
from memdesk.kinds.hub.fit.pieces import Piece

FULL = 0.9  # Of the target.
_MOST_RETURNS = 40


def leaving(layout: Layout, queue: list[Piece]) -> list[Piece]:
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
