"""Receipts: a small file in the store for each decision, which tells teammates of it."""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memdesk.branches.line_keys import (
    ChangedKeys,
    key_of_each_line,
    keys_of,
    line_change,
    text_key,
)
from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.inbox import Review
from memdesk.model.plans import Area, Plan, Step
from memdesk.model.store import RECEIPTS_FOLDER
from memdesk.storage import disk
from memdesk.storage.git.store_log import StoreLog
from memdesk.text.encoding import text_of, well_formed
from memdesk.text.merge import byte_lines, same_lines
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import find_secrets, redact

VERSION = 2  # In version 1, the keys of lines know only the nearest heading.
UNKNOWN_TEXT = "unknown"  # The key of no text.
_MOST_RECEIPTS = 2000  # The newest are read.
_DAMAGED = "it is damaged"
_WRITTEN = re.compile(r"/(\d{8}-\d{6})-\w+\.json\Z")


class ReviewedText(NamedTuple):
    text: str  # The key of the whole file after the decision.
    lines: ChangedKeys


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


def committed_receipts(
    log: StoreLog, head: str, unreadable: Iterable[str]
) -> tuple[list[Receipt], dict[str, str]]:
    """Those in force, the newest first, and why each of the others cannot be read.

    One that cannot be read, here or in the folder, may withdraw any that is not newer.
    """
    names = _newest(file for file in log.tree(head) if file.startswith(f"{RECEIPTS_FOLDER}/"))
    texts = log.texts(head, names)
    read = {name: _read(texts[name]) if name in texts else "git lacks it" for name in names}
    faults = {name: why for name, why in read.items() if isinstance(why, str)}
    doubted = max((_written(name) or "later" for name in (*faults, *unreadable)), default=None)
    receipts = [
        each._replace(file=name) for name, each in read.items() if isinstance(each, Receipt)
    ]
    in_force, undone = [], set[str]()
    for receipt in sorted(receipts, key=lambda each: each.review.at, reverse=True):
        if receipt.file not in undone:
            undone.add(receipt.undoes)
            if doubted is None or _written(receipt.file) > doubted:
                in_force.append(receipt)
    return in_force, faults


def unreadable_receipts(root: Path) -> dict[str, str]:
    """Each receipt in the store's folder that cannot be read, with the reason."""
    try:
        names = _newest(f"{RECEIPTS_FOLDER}/{name}" for name in os.listdir(root / RECEIPTS_FOLDER))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        return {RECEIPTS_FOLDER: str(error.strerror).lower()}
    faults = {}
    for name in names:
        try:
            path = root / name
            is_plain = stat.S_ISREG(path.lstat().st_mode)
            read = _read(disk.read_small(path)) if is_plain else "it is not a regular file"
        except FileNotFoundError:
            continue
        except OSError as error:
            read = str(error.strerror).lower()
        if isinstance(read, str):
            faults[well_formed(name)] = read
    return faults


def _newest(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if name.endswith(".json"))[-_MOST_RECEIPTS:]


def _written(name: str) -> str:
    """The time in a receipt's name, in a form that sorts. Empty if it has none."""
    return found[1] if (found := _WRITTEN.search(name)) else ""


@lru_cache(maxsize=2 * _MOST_RECEIPTS)
def _read(data: bytes) -> Receipt | str:
    """Or else why it cannot be read."""
    try:
        stored: dict[str, Any] = json.loads(data)
        if stored["version"] not in (1, VERSION):
            return "it is from a newer Memdesk" if stored["version"] > VERSION else _DAMAGED
        at = datetime.fromisoformat(stored["at"]).astimezone()
        by, decision, reason = (_words(stored[key]) for key in ("by", "decision", "reason"))
        files = {
            file: ReviewedText(
                str(change.get("text", UNKNOWN_TEXT)),
                ChangedKeys(_keys(change["added"]), _keys(change["removed"])),
            )
            for file, change in stored["files"].items()
        }
        receipt = Receipt(Review(by, at, decision, reason), files, stored.get("undoes", ""))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        return "it has conflict markers" if conflict_lines(data) else _DAMAGED
    return receipt if by and isinstance(receipt.undoes, str) else _DAMAGED


def _words(text: str) -> str:
    return shorten(one_line(redact(well_formed(text[:2000]))), 300)


def _keys(values: Iterable[object]) -> frozenset[str]:
    return frozenset(map(str, values))
