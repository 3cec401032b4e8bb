"""`memory-history.jsonl`, hoangsa's own log."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from memdesk.editing.draft import Draft
from memdesk.model.entries import Entry, Event, State
from memdesk.text.encoding import text_of, well_formed
from memdesk.text.secrets import redact

LOG = "memory-history.jsonl"


def record(draft: Draft, op: str, entry_type: str, title: str, reason: str = "") -> None:
    line = {
        "at_unix": int(draft.now.timestamp()),
        "at_rfc3339": draft.now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "op": op,
        "kind": entry_type,
        "title": redact(title),
        "actor": draft.actor,
        **({"reason": redact(reason)} if reason else {}),
    }
    draft.log(LOG, well_formed(json.dumps(line, ensure_ascii=False, separators=(",", ":"))))


def read_log(data: bytes) -> tuple[Event, ...]:
    return tuple(_events(text_of(data)))


def arrivals(entries: Sequence[Entry], events: Iterable[Event]) -> dict[str, datetime]:
    """When each entry was written. The log knows an entry only by its type and first line."""
    # Lines that take an entry out are passed over, since an undo can have brought it back.
    staged: dict[tuple[str, str], list[datetime]] = defaultdict(list)
    live: dict[tuple[str, str], list[datetime]] = defaultdict(list)
    for event in events:
        op, _, entry_type = event.op.partition(" ")
        key = entry_type, event.title.strip()
        if op in ("stage", "propose"):
            staged[key].append(event.at)
        elif op in ("append", "replace"):
            live[key].append(event.at)
        elif op == "promote":
            live[key].append(staged[key][-1] if staged[key] else event.at)
    found = {}
    for entry in reversed(entries):
        title = (
            entry.file.split("/")[1].removesuffix(".draft") if entry.type == "skill" else entry.name
        )
        if times := (staged if entry.state is State.PENDING else live)[entry.type, title]:
            found[entry.id] = times.pop()
    return found


def _events(text: str) -> Iterator[Event]:
    for line in text.split("\n"):
        # The server's own reader passes over malformed lines too.
        with suppress(ValueError, KeyError, TypeError, OverflowError, OSError, RecursionError):
            fields = json.loads(line)
            at = datetime.fromtimestamp(fields["at_unix"], UTC)
            words = (fields["title"], fields.get("actor") or "", fields.get("reason") or "")
            yield Event(
                at, *(well_formed(str(w)) for w in (f"{fields['op']} {fields['kind']}", *words))
            )
