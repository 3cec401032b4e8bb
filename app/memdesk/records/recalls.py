"""Counts of the recalls that agents make through the server. No query and no text is kept."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from memdesk.storage import disk

VERSION = 1
DAYS_KEPT = 90


class Recall(NamedTuple):
    id: str  # The same in every store that one recall searched.
    found: int  # In all those stores.
    out_of_date: int  # Among this store's results.


class RecallLog:
    """A file for each day, which several servers can append to at once."""

    def __init__(self, records: Path) -> None:
        self._folder = records / "recalls"  # A write to the history's own folder starts a scan.

    def add(self, recall: Recall, today: date) -> None:
        line = json.dumps({"version": VERSION, **recall._asdict()})
        with suppress(OSError):  # A full disk must not stop a recall.
            self._folder.mkdir(mode=0o700, exist_ok=True)
            disk.append(self._folder / f"{today}.jsonl", f"{line}\n".encode())
            for file in self._folder.glob("*.jsonl"):
                if file.stem <= str(today - timedelta(DAYS_KEPT)):
                    file.unlink()

    def recent(self, today: date) -> Iterator[Recall]:
        for file in sorted(self._folder.glob("*.jsonl")):
            if str(today - timedelta(DAYS_KEPT)) < file.stem <= str(today):
                for line in file.read_bytes().splitlines():
                    with suppress(ValueError, KeyError, TypeError):  # A crash can cut a line.
                        row = json.loads(line)
                        if row["version"] == VERSION:
                            yield Recall(str(row["id"]), int(row["found"]), int(row["out_of_date"]))
