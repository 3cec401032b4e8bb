"""What one conversation has been told, so that nothing is said twice. It holds digests only."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from memdesk.storage import disk
from memdesk.text.lines import digest

VERSION = 1
_KEPT_SECONDS = 30 * 24 * 3600


class Session:
    """Hooks run side by side, so its file is only appended to."""

    def __init__(self, folder: Path, *names: str) -> None:
        self._file = folder / f"{digest(*names, length=24)}.jsonl"
        self.turn_began: float | None = None  # Since when changes have not been looked at.
        self.is_settled = True  # Its last turn has ended, with nothing to say.
        self.told: set[str] = set()
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError):  # A crash can cut a line.
                if (row := json.loads(line))["version"] == VERSION:
                    self._take(row)

    def _take(self, row: Mapping[str, Any]) -> None:
        self.turn_began = row.get("began", self.turn_began)
        self.is_settled = row.get("settled", self.is_settled)
        self.told = set() if row.get("forgot") else self.told.union(row.get("told", ()))

    def mark(self, *, settled: bool) -> None:
        self._add(began=time.time(), settled=settled)

    def tell(self, names: Iterable[str]) -> None:
        if told := list(names):
            self._add(told=told)

    def forget(self) -> None:
        self._add(forgot=True)

    def _add(self, **fields: object) -> None:
        self._take(fields)
        if not self._file.exists():
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for other in self._file.parent.glob("*.jsonl"):
                with suppress(OSError):
                    if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                        other.unlink()
        disk.append(self._file, f"{json.dumps({'version': VERSION, **fields})}\n".encode())
