"""A working copy of Memdesk's own records of a store, which remembers what changed in it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from memdesk.model.plans import Area, Step
from memdesk.records.database import Database
from memdesk.text.lines import digest
from memdesk.text.merge import byte_lines

_AREAS = tuple(area for area in Area if area.is_record)
TOMBSTONE = re.compile(rb"\[purged ([0-9a-f]{32})\]")


class Records:
    def __init__(self, database: Database | None, live: Mapping[str, bytes]) -> None:
        self._areas = database.texts(*_AREAS) if database else {area: {} for area in _AREAS}
        self._before: dict[tuple[Area, str], bytes | None] = {}
        if "purged" in self[Area.META]:
            reviewed = self._areas[Area.REVIEWED]
            for file, data in list(reviewed.items()):
                known = resolve_tombstones(data, live.get(file))
                if known and TOMBSTONE.search(known):
                    known = b"".join(
                        line for line in byte_lines(known) if not TOMBSTONE.match(line)
                    )
                    if file not in live:
                        del reviewed[file]  # It cannot be restored, so its removal is no item.
                        continue
                reviewed[file] = known or b""

    def __getitem__(self, area: Area) -> Mapping[str, bytes]:
        return self._areas[area]

    def copy(self) -> Records:
        twin = Records(None, {})
        twin._areas = {area: dict(texts) for area, texts in self._areas.items()}
        return twin

    def put(self, area: Area, key: str, value: bytes | None) -> None:
        texts = self._areas[area]
        self._before.setdefault((area, key), texts.get(key))
        if value is None:
            texts.pop(key, None)
        else:
            texts[key] = value

    def steps(self) -> list[Step]:
        steps = (Step(a, key, old, self[a].get(key)) for (a, key), old in self._before.items())
        return [step for step in steps if step.before != step.after]


def tombstone(line: bytes) -> bytes:
    """Stands for a purged line, and lets it be recognised for as long as it is in a live file."""
    text = line.rstrip(b"\r\n")
    return b"[purged %b]%b" % (digest(text, length=32).encode(), line[len(text) :])


def resolve_tombstones(data: bytes | None, live: bytes | None) -> bytes | None:
    if not data or not live or b"[purged " not in data:
        return data
    known = {tombstone(line.rstrip(b"\r\n")): line.rstrip(b"\r\n") for line in byte_lines(live)}
    return TOMBSTONE.sub(lambda match: known.get(match[0], match[0]), data)
