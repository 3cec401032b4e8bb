"""Saves what an agent wrote to a file that a commit had swapped out.

Appended text is carried into the live file by a further commit. A rewrite becomes a conflict.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime

from memdesk.model.plans import CARRY, Area, Plan, Step
from memdesk.records import formats
from memdesk.records.database import Database
from memdesk.records.formats import Conflict, Displaced, Tail
from memdesk.storage.disk import Reading
from memdesk.text.lines import digest


def examine(known: Displaced, step: Step, reading: Reading) -> tuple[Displaced, list[Step]]:
    """What is now known of the file that `step` displaced, and the records of its new text."""
    if not reading.whole:
        return known._replace(signature=""), []
    found, base = reading.data, (step.before or b"") + known.appended
    known = known._replace(signature=reading.signature, closed=reading.closed)
    if step.before is not None and found.startswith(base):
        appended = found.removeprefix(step.before)
        return known._replace(appended=appended), _tail(step, known, found) if found != base else []
    key = digest(step.key, found)
    if found in (b"", step.after) or key == known.conflict:
        return known, []
    conflict = Conflict(step.key, _now(), found, step.after, step.before or b"")
    records = [Step(Area.CONFLICT, key, None, formats.dump(conflict))]
    if known.conflict:  # The same writer had not finished.
        records.append(Step(Area.CONFLICT, known.conflict, None, None))
    return known._replace(conflict=key), records


def _tail(step: Step, known: Displaced, found: bytes) -> list[Step]:
    start = len(step.before or b"") + len(known.appended)
    if found[start] not in b"\r\n":
        start = found.rfind(b"\n", 0, start) + 1  # A line is carried whole.
    text, key = found[start:], digest(step.key, found)
    copies = ((step.after or b"") + known.appended).count(text)
    return [
        Step(Area.CARRIED, key, None, formats.dump(Conflict(step.key, _now(), text))),
        Step(Area.TO_CARRY, key, None, formats.dump(Tail(step.key, copies))),
    ]


def files_to_carry_to(database: Database) -> set[str]:
    records = database.texts(Area.TO_CARRY)[Area.TO_CARRY]
    return {formats.load_tail(data).file for data in records.values()}


def carrying(database: Database, file: str, live: bytes | None) -> Plan:
    """The plan that adds all of a file's waiting tails to its live text."""
    records = database.texts(Area.TO_CARRY, Area.CARRIED)
    tails = {key: formats.load_tail(data) for key, data in records[Area.TO_CARRY].items()}
    tails = {key: tail for key, tail in tails.items() if tail.file == file}
    texts = (
        (formats.load_conflict(records[Area.CARRIED][key]).theirs, tail.copies)
        for key, tail in tails.items()
        if key in records[Area.CARRIED]  # Otherwise a person has decided on it.
    )
    # An agent that read the old file may have saved it again, with this text in it.
    missing = [text for text, copies in texts if (live or b"").count(text) <= copies]
    write = [Step(Area.FILE, file, live, _with_lines(live or b"", missing))] if missing else []
    return Plan(CARRY, "", (*write, *(Step(Area.TO_CARRY, key, None, None) for key in tails)))


def _with_lines(live: bytes, texts: Iterable[bytes]) -> bytes:
    for text in texts:
        unfinished = live.rpartition(b"\n")[2]
        if text.startswith(unfinished):
            live += text.removeprefix(unfinished)
        else:
            live += text if text[0] in b"\r\n" else b"\n" + text
    return live


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
