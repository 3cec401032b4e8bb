"""What Memdesk remembers of a store over time: daily figures, its own log, and past edits."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import Any

from memdesk.model.claims import CodeState
from memdesk.model.entries import Event
from memdesk.model.inbox import FileEdit
from memdesk.model.plans import Area, Step, file_edits
from memdesk.model.trends import Sample, out_of_date_share
from memdesk.model.verification import Trust
from memdesk.records import formats as stored
from memdesk.records.working_copy import TOMBSTONE
from memdesk.review.result import ScanResult
from memdesk.review.store_state import StoreState
from memdesk.text.lines import digest
from memdesk.text.secrets import redact

_NAMES = ("budget", "verified", "entries", "out_of_date")


def sample_record(sample: Sample, earlier: bytes | None = None) -> bytes:
    """`morning` keeps the day's first figures. Version 1 had only `budget` and `verified`."""
    figures = {n: figure and round(figure, 2) for n, figure in zip(_NAMES, sample[1:], strict=True)}
    morning = json.loads(earlier).get("morning") if earlier else None
    return json.dumps({"version": 2, **figures, "morning": morning or figures}).encode()


def _sample(day: date, figures: Mapping[str, Any]) -> Sample:
    return Sample(day, figures["budget"], figures["verified"], *map(figures.get, _NAMES[2:]))


def today(scan: ScanResult) -> Sample:
    entries = len(scan.trust)
    unassessed = sum(
        not t.facts or t.facts.code is CodeState.UNASSESSED for t in scan.trust.values()
    )
    return Sample(
        scan.today,
        scan.tightest.share if scan.tightest else 0,
        scan.states[Trust.VERIFIED] / (entries or 1),
        entries,
        out_of_date_share(scan.in_doubt, unassessed, entries),
    )


def with_past(scan: ScanResult, past: Iterable[Sample]) -> list[Sample]:
    """The days that git gives, those that Memdesk recorded, and today."""
    if scan.problem:
        return []
    recent = [sample for sample in scan.trend if (scan.today - sample.day).days == 1]
    by_day = {sample.day: sample for sample in (*scan.trend, *past, *recent, today(scan))}
    return [by_day[day] for day in sorted(by_day) if day <= scan.today]


def unrecorded_modes(modes: Mapping[str, int], recorded: Mapping[str, bytes]) -> Iterator[Step]:
    """Unusual permissions are recorded, for bringing back a file that an agent removes."""
    for file, mode in modes.items():
        value = None if mode == 0o644 else b"%o" % mode
        if recorded.get(file) != value:
            yield Step(Area.MODE, file, None, value)


def keep(state: StoreState, scan: ScanResult) -> None:
    """Write only what is new, since a write makes an open window rescan."""
    fresh, day = [], scan.today.isoformat()
    recorded = state.records[Area.TREND].get(day)
    if not scan.unchecked and (figures := sample_record(today(scan), recorded)) != recorded:
        fresh.append(Step(Area.TREND, day, None, figures))
    fresh += unrecorded_modes(state.snapshot.sources.modes, state.records[Area.MODE])
    for event in state.snapshot.events:
        if _key(event) not in state.records[Area.EVENT]:
            fields = {name: redact(str(value)) for name, value in event._asdict().items()}
            fresh.append(
                Step(Area.EVENT, _key(event), None, json.dumps({"version": 1, **fields}).encode())
            )
    if fresh and state.database:
        state.database.put_steps(fresh)


def _key(event: Event) -> str:
    return digest(event.at.isoformat(), event.op, event.title)


def trend(state: StoreState, scan: ScanResult) -> tuple[Sample, ...]:
    """A day's first figures are also the last of the day before, so that its repairs show."""
    samples = {}
    for name, data in sorted(state.records[Area.TREND].items()):
        day, figures = date.fromisoformat(name), json.loads(data)
        eve = day - timedelta(1)
        morning = _sample(eve, figures.get("morning") or figures)
        now = json.loads(sample_record(today(scan))) if day == scan.today else figures
        if morning != _sample(eve, now) and not scan.unchecked:
            samples[eve] = morning
        samples[day] = _sample(day, figures)
    return (*(samples[day] for day in sorted(samples) if day < scan.today), today(scan))


def events(state: StoreState) -> list[Event]:
    known = {_key(event): event for event in state.snapshot.events}
    for key, data in state.records[Area.EVENT].items():
        fields = json.loads(data)
        known[key] = Event(
            datetime.fromisoformat(fields["at"]),
            *(fields[n] for n in ("op", "title", "actor", "reason")),
        )
    return sorted(known.values(), key=lambda event: event.at, reverse=True)


def edits(steps: tuple[Step, ...]) -> tuple[FileEdit, ...]:
    """What an operation wrote; or else what it accepted, or turned away."""
    if found := file_edits(steps) or file_edits(steps, Area.REVIEWED):
        return found
    texts = []
    for step in steps:
        data = step.before or step.after or b""
        if step.area is Area.PROPOSAL and not TOMBSTONE.match(data):
            proposal = stored.load_proposal(data)
            texts += [(e.file, e.after) for e in proposal.edits] or [
                (proposal.title, proposal.body.encode())
            ]
        elif step.area in (Area.CONFLICT, Area.CARRIED) and not TOMBSTONE.match(data):
            conflict = stored.load_conflict(data)
            texts.append((conflict.file, conflict.theirs))
    return tuple(FileEdit(name, text, None) for name, text in texts)
