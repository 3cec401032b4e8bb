"""Receipts: a small file in the store for each decision, which tells teammates of it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from memdesk.git_review.line_keys import (
    LineChange,
    key_of_each_line,
    keys_of,
    line_change,
    text_key,
)
from memdesk.git_review.store_log import StoreLog
from memdesk.model.inbox import Review
from memdesk.model.plans import Area, Plan, Step
from memdesk.model.store import RECEIPTS_FOLDER
from memdesk.text.encoding import text_of, well_formed
from memdesk.text.merge import byte_lines, same_lines
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import find_secrets, redact

VERSION = 1
UNKNOWN_TEXT = "unknown"  # The key of no text.
_MOST_RECEIPTS = 2000  # The newest are read.


class ReviewedText(NamedTuple):
    text: str  # The key of the whole file after the decision.
    lines: LineChange


class Receipt(NamedTuple):
    review: Review
    files: dict[str, ReviewedText]
    undoes: str  # The file of another receipt.
    file: str = ""


def receipt_for(
    plan: Plan, by: str, at: datetime, undone: Sequence[Step], reviewed: Mapping[str, bytes]
) -> Step | None:
    """Each has a new name, so no two conflict. `undone` has the steps that the plan reverses."""
    earlier = next((s.key for s in undone if s.key.startswith(f"{RECEIPTS_FOLDER}/")), "")
    files = dict(_changes(plan, reviewed))
    if not (files or earlier):
        return None
    receipt = {"version": VERSION, "by": by, "at": at.isoformat(), "decision": plan.op}
    receipt |= {"reason": plan.reason, "undoes": earlier} if earlier else {"reason": plan.reason}
    text = json.dumps(receipt | {"files": files}, indent=1, ensure_ascii=False) + "\n"
    name = f"{RECEIPTS_FOLDER}/{at:%Y%m%d-%H%M%S}-{os.urandom(4).hex()}.json"
    return Step(Area.LOG, name, None, well_formed(text).encode())


def _changes(plan: Plan, reviewed: Mapping[str, bytes]) -> Iterator[tuple[str, dict[str, object]]]:
    """Only reviewed lines count as let in, though a write may also move an agent's."""
    accepted = {step.key: step.after for step in plan.steps if step.area is Area.REVIEWED}
    written = {edit.file: edit for edit in plan.edits if not os.path.isabs(edit.file)}
    for file in accepted | written:
        text = accepted.get(file, reviewed.get(file))
        added, removed = line_change(file, reviewed.get(file), text)
        edit = written.get(file)
        whole = bool(edit and same_lines(edit.after, text))
        if plan.undoes and not whole:
            continue  # It may only have sent a change back to the Inbox.
        if edit:
            wrote, took_out = line_change(*edit)
            added |= wrote & keys_of(file, text)  # What a rejection puts back.
            removed |= took_out - _secret_lines(file, edit.before)
        change: dict[str, object] = {"added": sorted(added), "removed": sorted(removed)}
        # If an agent's other changes to the file still wait, the whole text was not reviewed.
        if file in accepted or whole:
            change["text"] = text_key(file, text)
        if added or removed or "text" in change:
            yield file, change


def _secret_lines(file: str, data: bytes | None) -> set[str]:
    """A short secret that was never committed could be guessed from its line's digest."""
    lines = zip(key_of_each_line(file, data), byte_lines(data), strict=True)
    return {key for key, line in lines if find_secrets(text_of(line))}


def committed_receipts(log: StoreLog, head: str) -> list[Receipt]:
    """Those in force, the newest first. One that cannot be read vouches for nothing."""
    names = sorted(file for file in log.tree(head) if file.startswith(f"{RECEIPTS_FOLDER}/"))
    texts = log.texts(head, names[-_MOST_RECEIPTS:])
    read = [(receipt, name) for name, data in texts.items() if (receipt := _read(data))]
    in_force, undone = [], set[str]()
    for receipt, name in sorted(read, key=lambda each: each[0].review.at, reverse=True):
        if name not in undone:
            undone.add(receipt.undoes)
            in_force.append(receipt._replace(file=name))
    return in_force


@lru_cache(maxsize=_MOST_RECEIPTS)
def _read(data: bytes) -> Receipt | None:
    try:
        stored: dict[str, Any] = json.loads(data)
        at = datetime.fromisoformat(stored["at"]).astimezone()
        by, decision, reason = (_words(stored[key]) for key in ("by", "decision", "reason"))
        files = {
            file: ReviewedText(
                str(change.get("text", UNKNOWN_TEXT)),
                LineChange(_keys(change["added"]), _keys(change["removed"])),
            )
            for file, change in stored["files"].items()
        }
        receipt = Receipt(Review(by, at, decision, reason), files, str(stored.get("undoes", "")))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        return None
    return receipt if stored.get("version") == VERSION and by else None


def _words(text: str) -> str:
    return shorten(one_line(redact(well_formed(text[:2000]))), 300)


def _keys(values: Iterable[object]) -> frozenset[str]:
    return frozenset(map(str, values))
