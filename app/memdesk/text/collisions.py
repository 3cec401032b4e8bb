"""Merges two changes that collide, line by line, so that only the colliding lines are at stake."""

from __future__ import annotations

from typing import NamedTuple

from memdesk.text.merge import bare, byte_lines, hunks, joined

_MOST_COMPARISONS = 10_000


class _LineEdits(NamedTuple):
    """The keys of both fields are indexes of lines in the base."""

    replaced: dict[int, list[bytes]]  # An empty list means that the line was removed.
    inserted_before: dict[int, list[bytes]]


def merge_preferring(base: bytes, winner: bytes, loser: bytes) -> bytes:
    """Both sides' changes to `base`, and the winner's alone on a line that both changed."""
    if any(b"\0" in text for text in (base, winner, loser)):
        return winner
    lines = byte_lines(base)
    won, lost = _changes(lines, byte_lines(winner)), _changes(lines, byte_lines(loser))
    replaced, merged = lost.replaced | won.replaced, []
    for index in range(len(lines) + 1):
        first, second = (side.inserted_before.get(index, []) for side in (won, lost))
        merged += first if bare(first) == bare(second) else first + second
        merged += replaced.get(index, lines[index : index + 1])
    return joined(merged, like=winner)


def _changes(old: list[bytes], new: list[bytes]) -> _LineEdits:
    changes = _LineEdits({}, {})
    for run in hunks(bare(old), bare(new)):
        removed, added = old[run.old_start : run.old_end], new[run.new_start : run.new_end]
        changes.replaced.update({index: [] for index in range(run.old_start, run.old_end)})
        if len(removed) <= len(added):
            pairs = list(enumerate(_counterparts(removed, added)))
        else:
            pairs = [(was, now) for now, was in enumerate(_counterparts(added, removed))]
        done = 0
        for was, now in pairs:
            changes.inserted_before[run.old_start + was] = added[done:now]
            changes.replaced[run.old_start + was], done = [added[now]], now + 1
        changes.inserted_before[run.old_end] = added[done:]
    return changes


def _counterparts(fewer: list[bytes], more: list[bytes]) -> list[int]:
    """For each line of the shorter run, in order, the index of the closest in the longer one."""
    from rapidfuzz.fuzz import ratio  # Slow to import, and seldom needed.

    spare = len(more) - len(fewer) if len(fewer) * len(more) <= _MOST_COMPARISONS else 0
    found: list[int] = []
    for position, line in enumerate(fewer):
        possible = range(found[-1] + 1 if found else 0, position + spare + 1)
        scores = [ratio(line[:1000], more[at][:1000]) for at in possible]
        found.append(possible[scores.index(max(scores))])
    return found
