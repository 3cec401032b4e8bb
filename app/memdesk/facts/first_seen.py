"""Memdesk's record of when it first saw each text of a store, as digests and times."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from memdesk.storage import disk

VERSION = 1


def _first_line(data: bytes) -> bytes:
    """With a checksum, since damage that is still JSON could give a wrong answer."""
    return json.dumps({"version": VERSION, "checksum": crc32(data)}).encode()


class FirstSeen:
    """Losing the record costs only precision, so no failure stops a scan."""

    def __init__(self, records: Path) -> None:
        # In a folder of its own, since a write to the history's folder starts a scan.
        self._path = records / "ages/first-seen.jsonl"

    def add(self, times: Iterable[tuple[Sequence[str], float]]) -> Mapping[str, float]:
        """Adds those that are new, and returns the record as it was.

        A text has several keys, and those after the first are as old as that one.
        """
        known, new = self._read(), dict[str, float]()
        for keys, time in times:
            for key in (each for each in keys if each not in known):
                new[key] = min(known.get(keys[0], time), new.get(key, time))
        if new:
            self._write(json.dumps(known | new).encode())
        return known

    def _read(self) -> dict[str, float]:
        with suppress(OSError):
            first_line, _, data = self._path.read_bytes().partition(b"\n")
            return json.loads(data) if first_line == _first_line(data) else {}
        return {}

    def _write(self, data: bytes) -> None:
        staged = self._path.with_suffix(f".{os.urandom(4).hex()}")
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            disk.write_new(staged, _first_line(data) + b"\n" + data, 0o600)
            staged.replace(self._path)
        with suppress(OSError):
            staged.unlink()
