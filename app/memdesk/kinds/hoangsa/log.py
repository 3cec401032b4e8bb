"""`memory-history.jsonl`, hoangsa's own log."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from memdesk.editing.draft import Draft
from memdesk.model.entries import Event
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
