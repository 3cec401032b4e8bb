"""Reads an answer from JSON, whether an agent sent it or Memdesk stored it."""

from __future__ import annotations

import json
from typing import Any

from memdesk.agent_check.answers import (
    Absence,
    Answer,
    FileCount,
    Quote,
    Replacement,
    Statement,
    Verdict,
)
from memdesk.errors import Refused
from memdesk.records.working_copy import TOMBSTONE
from memdesk.text.encoding import well_formed
from memdesk.text.names import one_line

VERSION = 2
MOST_PARTS = 20  # In each list.
MOST_SUMMARY_CHARACTERS = 1000
_MOST_CHARACTERS = {"summary": MOST_SUMMARY_CHARACTERS, "old": 4000, "new": 4000}
_MOST_CHARACTERS |= {"text": 1000, "own": 1000}
_LISTS = {"quotes": Quote, "absent": Absence, "replace": Replacement, "counts": FileCount}
_AGAIN = "Correct it and answer again."


def _text(fields: dict[str, Any], name: str, *, required: bool = False) -> str:
    value, limit = fields.get(name) or "", _MOST_CHARACTERS.get(name, 500)
    if not isinstance(value, str) or "\0" in value:
        raise Refused(f'"{name}" must be plain text.', _AGAIN)
    if required and not value.strip():
        raise Refused(f'"{name}" is missing.', _AGAIN)
    if len(value) > limit:
        raise Refused(f'"{name}" is over {limit:,} characters.', _AGAIN)
    return well_formed(value)


def _parts(fields: dict[str, Any], name: str) -> list[dict[str, Any]]:
    parts = fields.get(name) or []
    if not isinstance(parts, list) or not all(isinstance(part, dict) for part in parts):
        raise Refused(f'"{name}" must be a list of objects.', _AGAIN)
    if len(parts) > MOST_PARTS:
        raise Refused(f'"{name}" has over {MOST_PARTS} parts.', "Keep the most telling ones.")
    return parts


def _number(fields: dict[str, Any], name: str) -> int:
    digits = str(fields.get(name, ""))
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 0


def _quote(fields: dict[str, Any]) -> Quote:
    file, text = _text(fields, "file", required=True), _text(fields, "text", required=True)
    return Quote(file, text, _number(fields, "line"))


def _count(fields: dict[str, Any]) -> FileCount:
    if not (number := _number(fields, "number")):
        raise Refused('The "number" of a count must be 1 or more.', 'For none, use "absent".')
    return FileCount(_text(fields, "files", required=True), number)


def _statement(fields: object) -> Statement | None:
    if isinstance(fields, dict) and fields:
        return Statement(*(_text(fields, name, required=True) for name in Statement._fields))
    if fields:
        raise Refused('"other" must be an object with "entry" and "text".', _AGAIN)
    return None


def _absence(fields: dict[str, Any]) -> Absence:
    absence = Absence(*(_text(fields, name).strip() for name in Absence._fields))
    if bool(absence.text) == bool(absence.path):
        raise Refused('Each part of "absent" needs either "text" or "path".', _AGAIN)
    return absence


def _replacement(fields: dict[str, Any]) -> Replacement:
    if "new" not in fields:
        raise Refused('"new" is missing.', 'To remove a text, give "new": "".')
    if fields["new"] == fields.get("old") and not fields.get("to"):
        raise Refused('"new" is the same as "old".', "Leave that replacement out.")
    return Replacement(
        _text(fields, "old", required=True), _text(fields, "new"), _text(fields, "to")
    )


def parsed_or_refused(fields: object) -> Answer | Refused:
    try:
        return _parse(fields)
    except Refused as refusal:
        return refusal


def _parse(fields: object) -> Answer:
    if not isinstance(fields, dict):
        raise Refused("This is not a JSON object.", "Put each answer on one line.")
    if (verdict := _text(fields, "verdict").strip().lower()) not in set(Verdict):
        raise Refused(f'"verdict" must be one of {", ".join(Verdict)}.', _AGAIN)
    # Under another name, a correction would be lost, and the entry proposed for archiving.
    for name in (n for n, value in fields.items() if isinstance(value, list) and value):
        if name not in _LISTS:
            raise Refused(f"There is no list called {name[:40]!r}.", f"Use {', '.join(_LISTS)}.")
    return Answer(
        _text(fields, "entry", required=True),
        _text(fields, "version", required=True),
        Verdict(verdict),
        one_line(_text(fields, "summary")),
        tuple(map(_quote, _parts(fields, "quotes"))),
        tuple(map(_absence, _parts(fields, "absent"))),
        tuple(map(_replacement, _parts(fields, "replace"))),
        tuple(map(_count, _parts(fields, "counts"))),
        _text(fields, "own"),
        _statement(fields.get("other")),
    )


def dump(answer: Answer) -> bytes:
    lists = {name: [part._asdict() for part in getattr(answer, name)] for name in _LISTS}
    return json.dumps({"version": VERSION, "answer": answer._asdict() | lists}).encode()


def load(data: bytes) -> Answer | None:
    """None for one that was purged. It was checked when it was taken, so no limit applies."""
    if TOMBSTONE.match(data):
        return None
    record = json.loads(data)
    if record["version"] > VERSION:
        raise Refused("An agent's answer was stored by a newer Memdesk.", "Upgrade Memdesk.")
    fields = record["answer"]
    fields.pop("project", None)  # Version 1 had it in place of `leads`.
    for name, sort in _LISTS.items():
        fields[name] = tuple(sort(**part) for part in fields.get(name, ()))
    answer = Answer(**fields)
    return answer._replace(
        verdict=Verdict(answer.verdict),
        other=answer.other and Statement(*answer.other),
        leads=tuple(answer.leads),
    )
