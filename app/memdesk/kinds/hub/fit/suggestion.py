"""Suggests what should leave a hub: whole runs of old news first, then whole sections."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable

from memdesk.kinds.hub.fit.layout import Layout
from memdesk.kinds.hub.fit.order import Rank
from memdesk.kinds.hub.fit.pieces import Piece

ROOMY, FULL = 0.7, 0.9  # Shares of the target.
_MOST_RETURNS = 40
_MOST_SHORTENED = 2  # In the older part of a section, or a tenth of it if that is more.


def old_news(layout: Layout, queue: list[Piece]) -> list[Piece]:
    """The older part of each passing section that would otherwise be shortened line by line."""
    old = [piece for piece in queue if layout.order.ranks[piece] is Rank.OLD]
    long = {layout.piece_on.get(b.start) for b in layout.too_long if not layout.rearranged(b)}
    counts = Counter(layout.section_of[piece] for piece in old if piece in long)
    sizes = Counter(map(layout.section_of.get, old))
    crowded = {s for s, count in counts.items() if count > max(_MOST_SHORTENED, sizes[s] // 10)}
    return [piece for piece in old if layout.section_of[piece] in crowded]


def leaving(layout: Layout, queue: list[Piece]) -> list[Piece]:
    """The last of them is the one that made the hub fit."""
    first = old_news(layout, queue)
    gone = set(first)
    rest = [piece for piece in queue if piece not in gone]

    def fullness(pieces: list[Piece]) -> float:
        return layout.percent_used(first + pieces) / layout.draft.policy.near_percent

    if moved := _fewest(rest, fullness):
        # Half a section is harder to use than all of it, in the hub or out of it.
        section, rank = layout.section_of[moved[-1]], layout.order.ranks[moved[-1]]
        alike = (
            p for p in rest if layout.section_of[p] == section and layout.order.ranks[p] is rank
        )
        if ROOMY < fullness(rounded := list(dict.fromkeys([*moved, *alike]))) <= 1:
            moved = rounded
    return first + moved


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
    if fullness(moved) < FULL:  # One large piece went, and small ones before it need not.
        last, earlier = moved[-1:], moved[:-1]
        needed = bisect_left(range(len(earlier) + 1), True, key=lambda n: fits(earlier[:n] + last))
        moved = earlier[:needed] + last
        for piece in reversed(moved[:-1][-_MOST_RETURNS:]):
            if fits(fewer := [other for other in moved if other != piece]):
                moved = fewer
    return moved
