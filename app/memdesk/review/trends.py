"""What Memdesk remembers of a store over time: daily figures, its own log, and past edits."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime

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


def sample_record(sample: Sample) -> bytes:
    """Version 1 had no `entries` and no `out_of_date`."""
    names = ("budget", "verified", "entries", "out_of_date")
    figures = {n: figure and round(figure, 2) for n, figure in zip(names, sample[1:], strict=True)}
    return json.dumps({"version": 2, **figures}).encode()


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
    by_day = {sample.day: sample for sample in (*scan.trend, *past, today(scan))}
    return [by_day[day] for day in sorted(by_day) if day <= scan.today]


def unrecorded_modes(modes: Mapping[str, int], recorded: Mapping[str, bytes]) -> Iterator[Step]:
    """Unusual permissions are recorded, for bringing back a file that an agent removes."""
    for file, mode in modes.items():
        value = None if mode == 0o644 else b"%o" % mode
        if recorded.get(file) != value:
            yield Step(Area.MODE, file, None, value)


def keep(state: StoreState, scan: ScanResult) -> None:
    """Write only what is new, since a write makes an open window rescan."""
    day, figures = scan.today.isoformat(), None if scan.unchecked else sample_record(today(scan))
    fresh = []
    if figures and figures != state.records[Area.TREND].get(day):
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
    stored_days = (
        (date.fromisoformat(day), json.loads(data))
        for day, data in state.records[Area.TREND].items()
    )
    past = [
        Sample(day, f["budget"], f["verified"], f.get("entries"), f.get("out_of_date"))
        for day, f in stored_days
        if day < scan.today
    ]
    return (*sorted(past, key=lambda sample: sample.day), today(scan))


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
