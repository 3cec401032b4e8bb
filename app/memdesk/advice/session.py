"""What one conversation has been told, so that nothing is said twice. It holds digests only."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memdesk.advice.notes import Remark
from memdesk.storage import disk
from memdesk.text.lines import digest

VERSION = 1
_KEPT_SECONDS = 30 * 24 * 3600


class Session:
    """Hooks run side by side, so its file is only appended to."""

    def __init__(self, folder: Path, *names: str) -> None:
        self._file = folder / f"{digest(*names, length=24)}.jsonl"
        self.turn_began: float | None = None
        self._told: set[str] = set()
        for line in self._file.read_bytes().splitlines() if self.exists else ():
            with suppress(ValueError):  # A crash can cut a line.
                if (row := json.loads(line))["version"] == VERSION:
                    self.turn_began = row.get("turn_began", self.turn_began)
                    self._told.update(row.get("told", ()))

    @property
    def exists(self) -> bool:
        return self._file.exists()

    def begin_turn(self) -> None:
        self._add(turn_began=time.time())

    def news(self, remarks: Iterable[Remark]) -> list[Remark]:
        """They count as told before they are, since a failure to note that would repeat them."""
        new = {each.id: each for each in remarks if each.id not in self._told}
        if new:
            self._add(told=list(new))
            self._told.update(new)
        return list(new.values())

    def _add(self, **fields: object) -> None:
        if not self.exists:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for other in self._file.parent.glob("*.jsonl"):
                with suppress(OSError):
                    if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                        other.unlink()
        disk.append(self._file, f"{json.dumps({'version': VERSION, **fields})}\n".encode())
