"""What a change costs in budget, and what could make room when it does not fit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from memdesk.errors import OverBudget
from memdesk.model.budgets import Budget, Page
from memdesk.model.entries import Snapshot
from memdesk.model.notes import Note, Tone
from memdesk.operations.transaction import Sitting
from memdesk.scan.store_state import View
from memdesk.text.merge import hunks
from memdesk.text.names import counted, shorten

_SUGGESTIONS = 3


def worsened(before: Snapshot, after: Snapshot) -> list[tuple[Budget, int]]:
    """Budgets that end up over, or further over, each with what it used before."""
    used = {(budget.id, budget.file): budget.used for budget in before.budgets}
    pairs = ((budget, used.get((budget.id, budget.file), 0)) for budget in after.budgets)
    return [(budget, was) for budget, was in pairs if budget.over and budget.used > was]


def require_room(sitting: Sitting) -> None:
    if not (broken := worsened(sitting.original, sitting.snapshot)):
        return
    figures = "; ".join(f"{b.id} would go from {was:,} to {b}" for b, was in broken)
    raise OverBudget(
        f"This would break a budget: {figures}.",
        "Make room first, or allow it to go over.",
        detail=candidates(sitting.view, broken[0][0].file),
    )


def candidates(view: View, file: str) -> str:
    sized = view.kind.make_room(view.snapshot, file)
    staleness = {entry: rank for rank, entry in enumerate(view.verified[0])}
    orders = {
        "Largest": sorted(sized, key=lambda pair: -pair[1]),
        "Stalest": sorted(sized, key=lambda pair: staleness.get(pair[0].id, len(staleness))),
    }
    return "\n".join(
        f"{heading}: "
        + ", ".join(f"{entry.id} ({size:,} bytes)" for entry, size in pairs[:_SUGGESTIONS])
        for heading, pairs in orders.items()
        if pairs
    )


def cost_notes(before: Snapshot, after: Snapshot, *, live: bool = False) -> Iterator[Note]:
    earlier = {page.file: page for page in before.pages}
    for page in after.pages:
        old = earlier.get(page.file)
        if old and old.text != page.text and page.budgets:
            yield from _page_cost(old, page, after.policy.near_percent, live)


def _page_cost(old: Page, new: Page, near_percent: int, live: bool) -> Iterator[Note]:
    tightest = max(new.budgets, key=lambda budget: budget.share)
    lines = new.text.split("\n")
    runs = hunks(old.text.split("\n"), lines)
    added = [i + 1 for run in runs for i in range(run.new_start, run.new_end) if lines[i].strip()]
    lost = [line for line in added if not new.loads(line)]
    is_, is_not, loads = (
        ("is", "is not", "loads") if live else ("will be", "will not be", "will load")
    )
    sentence = f"{_difference(old, new)}. {new.file} {is_} at {tightest.share:.0%}"
    if lost:
        sentence += f", and line {lost[0]} {is_not} loaded"
    elif added:
        sentence += f", and the agent {loads} {'this line' if len(added) == 1 else 'these lines'}"
    if tightest.over or lost:
        yield Note("Over budget", f"{sentence} ({tightest}).", Tone.BAD)
    elif tightest.above(near_percent):
        yield Note("Nearly full", f"{sentence}.", Tone.WARNING)
    else:
        yield Note("Fits", f"{sentence}.", Tone.GOOD)
    if pushed := _pushed_out(old, new):
        first = shorten(pushed[0], 60)
        yield Note(
            "Pushes out", f"{counted(len(pushed), 'line')} past the cut, from “{first}”.", Tone.BAD
        )


def _difference(old: Page, new: Page) -> str:
    deltas = {n.unit: n.used - o.used for o, n in zip(old.budgets, new.budgets, strict=False)}
    units = [unit for unit in deltas if unit in ("bytes", "lines")] or list(deltas)
    figures = (f"{deltas[u]:+,} {u.removesuffix('s') if abs(deltas[u]) == 1 else u}" for u in units)
    return ", ".join(figures).replace("-", "−")


def _pushed_out(old: Page, new: Page) -> list[str]:
    """Lines that the agent used to get, and that are now past the cut."""
    beyond = new.text.split("\n")[new.first_lost_line - 1 :] if new.first_lost_line else []
    unloaded = Counter(old.loaded.split("\n")) - Counter(new.loaded.split("\n"))
    return [line for line in (unloaded & Counter(beyond)).elements() if line.strip()]
