"""What a change costs in budget, and what could make room when it does not fit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from memdesk.errors import OverBudget
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.entries import Snapshot
from memdesk.model.notes import Note, Tone
from memdesk.review.store_state import StoreState
from memdesk.review.transaction import Transaction
from memdesk.text.merge import hunks
from memdesk.text.names import counted, shorten

_SUGGESTIONS = 3


def worsened(before: Snapshot, after: Snapshot) -> list[tuple[Budget, int]]:
    """Budgets that end up over, or further over, each with what it used before."""
    used = {(budget.id, budget.file): budget.used for budget in before.budgets}
    pairs = ((budget, used.get((budget.id, budget.file), 0)) for budget in after.budgets)
    return [(budget, was) for budget, was in pairs if budget.over and budget.used > was]


def require_room(transaction: Transaction) -> None:
    if not (broken := worsened(transaction.original, transaction.snapshot)):
        return
    figures = "; ".join(f"{b.id} would go from {was:,} to {b}" for b, was in broken)
    raise OverBudget(
        f"This would break a budget: {figures}.",
        "Make room first, or allow it to go over.",
        detail=candidates(transaction.state, broken[0][0].file),
    )


def candidates(state: StoreState, file: str) -> str:
    sized = state.kind.make_room(state.snapshot, file)
    staleness = {entry: rank for rank, entry in enumerate(state.trust)}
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


def cost_notes(
    before: Snapshot, after: Snapshot, *, live: bool = False, loaded: bool = True
) -> Iterator[Note]:
    earlier = {loaded_text.file: loaded_text for loaded_text in before.loaded_texts}
    for loaded_text in after.loaded_texts:
        old = earlier.get(loaded_text.file)
        if old and old.text != loaded_text.text and _difference(old, loaded_text):
            yield from _cost_in(old, loaded_text, after.policy.near_percent, live, loaded)


def _cost_in(
    old: LoadedText, new: LoadedText, near_percent: int, live: bool, loaded: bool
) -> Iterator[Note]:
    tightest = max(new.budgets, key=lambda budget: budget.share)
    lines = new.text.split("\n")
    runs = hunks(old.text.split("\n"), lines)
    added = [i + 1 for run in runs for i in range(run.new_start, run.new_end) if lines[i].strip()]
    lost = [line for line in added if not new.loads(line)]
    is_, is_not, loads = (
        ("is", "is not", "loads") if live else ("will be", "will not be", "will load")
    )
    sentence = f"{_difference(old, new)}. {new.file} {is_} at {tightest.share:.0%}"
    if not loaded:
        sentence += ", but Claude Code does not load this store"
    elif lost:
        sentence += f", and line {lost[0]} {is_not} loaded"
    elif added:
        sentence += f", and the agent {loads} {'this line' if len(added) == 1 else 'these lines'}"
    if tightest.over or lost:
        yield Note("Over budget", f"{sentence} ({tightest}).", Tone.BAD)
    elif tightest.above(near_percent):
        yield Note("Nearly full", f"{sentence}.", Tone.WARNING)
    else:
        yield Note("Fits", f"{sentence}.", Tone.GOOD)
    if pushed := pushed_out(old, new):
        first = shorten(pushed[0], 60)
        yield Note(
            "Pushes out",
            f"{counted(len(pushed), 'line')} past the load limit, from “{first}”.",
            Tone.BAD,
        )


def _difference(old: LoadedText, new: LoadedText) -> str:
    deltas = {n.unit: n.used - o.used for o, n in zip(old.budgets, new.budgets, strict=False)}
    units = [unit for unit in deltas if unit in ("bytes", "lines")]
    units = units or [unit for unit in deltas if deltas[unit]]
    figures = (f"{deltas[u]:+,} {_singular(u) if abs(deltas[u]) == 1 else u}" for u in units)
    return ", ".join(f"−{each[1:]}" if each[0] == "-" else each for each in figures)


def _singular(unit: str) -> str:
    return f"{unit[:-3]}y" if unit.endswith("ies") else unit.removesuffix("s")


def pushed_out(old: LoadedText, new: LoadedText) -> list[str]:
    """Lines that the agent used to get, and that are now past the cut."""
    beyond = [line for n, line in enumerate(new.text.split("\n"), 1) if not new.loads(n)]
    unloaded = Counter(old.loaded.split("\n")) - Counter(new.loaded.split("\n"))
    return [line for line in (unloaded & Counter(beyond)).elements() if line.strip()]
