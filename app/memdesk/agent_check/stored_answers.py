"""Reads an answer from JSON, whether an agent sent it or Memdesk stored it."""

from __future__ import annotations

import json
from typing import Any

from memdesk.agent_check.answers import Absence, Answer, Quote, Replacement, Verdict
from memdesk.errors import Refused
from memdesk.model.entries import Entry
from memdesk.records.working_copy import TOMBSTONE
from memdesk.text.encoding import well_formed
from memdesk.text.lines import digest
from memdesk.text.names import one_line

VERSION = 1
MOST_PARTS = 20  # In each of the three lists.
MOST_SUMMARY_CHARACTERS = 1000
_MOST_CHARACTERS = {"summary": MOST_SUMMARY_CHARACTERS, "old": 4000, "new": 4000, "text": 1000}
_AGAIN = "Correct it and answer again."


def version_of(entry: Entry) -> str:
    return digest(entry.id, entry.text, length=10)


def answer_id(answer: Answer) -> str:
    """Of its item in the Inbox."""
    return digest(repr(answer._replace(at="", project="")), length=8)


def record_key(entry: str) -> str:
    """An entry has one answer at most: the latest."""
    return digest("answer", entry, length=12)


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


def _quote(fields: dict[str, Any]) -> Quote:
    line = str(fields.get("line", ""))
    number = int(line) if line.isdecimal() and len(line) < 10 else 0
    return Quote(_text(fields, "file", required=True), _text(fields, "text", required=True), number)


def _absence(fields: dict[str, Any]) -> Absence:
    absence = Absence(*(_text(fields, name).strip() for name in Absence._fields))
    if bool(absence.text) == bool(absence.path):
        raise Refused('Each part of "absent" needs either "text" or "path".', _AGAIN)
    return absence


def _replacement(fields: dict[str, Any]) -> Replacement:
    if "new" not in fields:
        raise Refused('"new" is missing.', 'To remove a text, give "new": "".')
    return Replacement(_text(fields, "old", required=True), _text(fields, "new"))


def parse(fields: object) -> Answer:
    if not isinstance(fields, dict):
        raise Refused("An answer is one JSON object.", _AGAIN)
    if (verdict := _text(fields, "verdict").strip().lower()) not in set(Verdict):
        raise Refused(f'"verdict" must be one of {", ".join(Verdict)}.', _AGAIN)
    return Answer(
        _text(fields, "entry", required=True),
        _text(fields, "version", required=True),
        Verdict(verdict),
        one_line(_text(fields, "summary")),
        tuple(map(_quote, _parts(fields, "quotes"))),
        tuple(map(_absence, _parts(fields, "absent"))),
        tuple(map(_replacement, _parts(fields, "replace"))),
    )


def dump(answer: Answer) -> bytes:
    lists = {
        name: [part._asdict() for part in getattr(answer, name)]
        for name in ("quotes", "absent", "replace")
    }
    return json.dumps({"version": VERSION, "answer": answer._asdict() | lists}).encode()


def load(data: bytes) -> Answer | None:
    """None for one that was purged. It was checked when it was taken, so no limit applies."""
    if TOMBSTONE.match(data):
        return None
    record = json.loads(data)
    if record["version"] != VERSION:
        raise Refused("An agent's answer was stored by a newer Memdesk.", "Upgrade Memdesk.")
    answer = Answer(**record["answer"])
    return answer._replace(
        verdict=Verdict(answer.verdict),
        quotes=tuple(Quote(**part) for part in record["answer"]["quotes"]),
        absent=tuple(Absence(**part) for part in record["answer"]["absent"]),
        replace=tuple(Replacement(**part) for part in record["answer"]["replace"]),
    )
