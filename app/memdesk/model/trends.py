"""A store's figures over time, and whether they are getting better."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from memdesk.model.notes import Tone

_PERIOD = timedelta(30)
_LEAST_CHANGE = 0.02
_NEARLY_FULL = 0.8


class Sample(NamedTuple):
    """One day's figures. None stands for one that was not measured."""

    day: date
    budget_share: float
    verified_share: float
    entries: int | None = None
    out_of_date_share: float | None = None


class Direction(NamedTuple):
    word: str
    tone: Tone
    detail: str = ""


class Trend(NamedTuple):
    samples: Sequence[Sample]  # The oldest first.
    problem: str = ""  # Why some are missing.


def out_of_date_share(wrong: int, unassessed: int, entries: int) -> float | None:
    """It says too little if most entries could not be compared with the project."""
    return None if unassessed * 2 > entries else wrong / (entries or 1)


def combined(stores: Sequence[Trend]) -> Trend:
    """A project's trend. Each store counts with its latest figures on or before the day."""
    trends, samples = [each.samples for each in stores], []
    for day in sorted({sample.day for trend in trends for sample in trend}):
        until = ([sample for sample in trend if sample.day <= day] for trend in trends)
        latest = [earlier[-1] for earlier in until if earlier]
        weights = [1 if each.entries is None else each.entries for each in latest]
        counted = all(each.entries is not None for each in latest)
        samples.append(
            Sample(
                day,
                max(each.budget_share for each in latest),
                _mean([each.verified_share for each in latest], weights) or 0,
                sum(weights) if counted else None,
                _mean([each.out_of_date_share for each in latest], weights),
            )
        )
    return Trend(samples, next((each.problem for each in stores if each.problem), ""))


def _mean(shares: Sequence[float | None], weights: Sequence[int]) -> float | None:
    """Of those that are known, if they stand for at least half of the entries."""
    known = [(s, weight) for s, weight in zip(shares, weights, strict=True) if s is not None]
    if not known or sum(weight for _, weight in known) * 2 < sum(weights):
        return None
    return sum(share * weight for share, weight in known) / (sum(weights) or 1)


def without_idle_end(samples: Sequence[Sample]) -> Sequence[Sample]:
    """For a chart, in which a long time without change would squeeze all the rest."""
    last = _last_change(samples)
    if not last or samples[-1].day - samples[last].day < samples[last].day - samples[0].day:
        return samples
    return samples[: last + 1]


def _last_change(samples: Sequence[Sample]) -> int:
    """The position of the first sample that has today's figures for good."""
    positions = range(len(samples) - 1, 0, -1)
    return next((at for at in positions if _shown(samples[at - 1]) != _shown(samples[-1])), 0)


def direction(of: Trend) -> Direction:
    """Today against a month before the figures last changed. Today's repairs come first."""
    trend = of.samples
    if of.problem:
        return Direction("Unassessed", Tone.WARNING, of.problem)
    if len(trend) < 2:
        return Direction("No history", Tone.QUIET)
    now, changed = trend[-1], trend[_last_change(trend)].day
    # The shares of a store's first few entries say nothing about the whole.
    grown = [s for s in trend[:-1] if s.entries is None or s.entries * 2 >= (now.entries or 0)]
    then = next((s for s in reversed(grown) if s.day <= changed - _PERIOD), (grown or trend)[0])
    moves = _moves(then, now)
    detail = f"{', '.join(moves) or 'little change'} since {then.day}"
    if None in (then.out_of_date_share, now.out_of_date_share):
        detail += "; the share that is in doubt is unassessed"
    eve = trend[-2]
    if now.day - eve.day == timedelta(1) and (today := _moves(eve, now)):
        detail = f"{', '.join(today)} today" + f"; {detail}" * (list(today) != list(moves))
        moves = today if all(today.values()) else moves
    if len(better := set(moves.values())) != 1:
        return Direction("Mixed" if better else "Steady", Tone.QUIET, detail)
    word, tone = ("Better", Tone.GOOD) if True in better else ("Worse", Tone.WARNING)
    return Direction(word, tone, detail)


def _moves(then: Sample, now: Sample) -> dict[str, bool]:
    """In words, each with whether it is for the better."""
    moves = {}
    for name, was, is_, rises_are_good in (
        ("in doubt", then.out_of_date_share, now.out_of_date_share, False),
        ("verified", then.verified_share, now.verified_share, True),
        ("budget used", then.budget_share, now.budget_share, False),
    ):
        if was is None or is_ is None or abs(is_ - was) < _LEAST_CHANGE:
            continue
        if name != "budget used" or max(was, is_) > _NEARLY_FULL:
            moves[f"{name} {was:.0%} → {is_:.0%}"] = (is_ > was) == rises_are_good
    return moves


def _shown(sample: Sample) -> list[float | None]:
    return [figure and round(figure, 2) for figure in sample[1:]]
