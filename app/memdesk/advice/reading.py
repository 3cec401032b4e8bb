"""The remarks on a file that an agent reads. They are cached, since reads must stay quick."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from memdesk.advice.notes import MOST_NOTES, Remark
from memdesk.model.store import POLICY_FILE, Store
from memdesk.records.app_dirs import DATABASE, AppDirs
from memdesk.storage import disk
from memdesk.text.lines import digest

if TYPE_CHECKING:
    from memdesk.advice.remarks import Remarks

_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")  # They can deny a file.


def remarks_on(store: Store, file: str) -> list[Remark]:
    """They stand until the file changes, or one that it cites, or the store's records."""
    kept = _kept(store).get(file)
    if not kept or kept["state"] != _state(kept["files"]) + _shared_state(store):
        from memdesk.advice.remarks import Remarks

        kept = keep(Remarks(store, lambda entry: entry.file == file)).get(file)
    return [Remark(*each) for each in kept["remarks"]] if kept else []


def keep(remarks: Remarks) -> dict[str, Any]:
    store, top = remarks.store, remarks.project.repository_root
    rows: dict[str, Any] = {}
    for entry in remarks.entries:
        row = rows.setdefault(entry.file, {"files": {str(store.root / entry.file)}, "remarks": []})
        cited = {claim.file for claim in remarks.claims_of(entry)} - {""}
        row["files"].update(f"{top}/{file}" for file in cited)
        row["remarks"] += list(remarks.on(entry))[: 5 * MOST_NOTES]
    shared = _shared_state(store)
    for row in rows.values():
        row["files"] = sorted(row["files"])
        row["state"] = _state(row["files"], since=remarks.began) + shared
    if not remarks.project.broken:
        AppDirs.default().cache_of(store.root).write(_key(store), _kept(store) | rows)
    return rows


def _kept(store: Store) -> dict[str, Any]:
    return AppDirs.default().cache_of(store.root).read(_key(store)) or {}


def _key(store: Store) -> str:
    return f"remarks {store.project}"


def _shared_state(store: Store) -> str:
    """A decision or an answer changes the store's records."""
    settings = [store.project / name for name in _SETTINGS] if store.project else []
    records = AppDirs.default().records_of(store) / DATABASE
    return _state(map(str, [store.root / POLICY_FILE, *settings, records]))


def _state(files: Iterable[str], since: float = float("inf")) -> str:
    """It matches no other if a file has changed since a check began."""
    marks = []
    for file in files:
        try:
            status = os.stat(file)
            marks.append(disk.signature(status) if status.st_mtime < since else None)
        except OSError:
            marks.append(())
    return digest(repr(marks))
