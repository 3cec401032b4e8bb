"""What the fact check keeps beside a store's history: when text was first seen, and a cache."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any
from zlib import crc32

from memdesk.model.trends import Sample
from memdesk.storage import disk
from memdesk.storage.git.history import Log

VERSION = 1


def _first_line(data: bytes) -> bytes:
    """With a checksum, since damage that is still JSON could give a wrong answer."""
    return json.dumps({"version": VERSION, "checksum": crc32(data)}).encode()


class _JsonFile:
    """Losing one of these files costs only time or precision, so no failure stops a scan."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._content = path, dict[str, Any]()
        self._signature: object = None

    def _signature_now(self) -> object:
        """Every write replaces the file, and so changes this."""
        with suppress(OSError):
            return self.path and disk.signature(self.path.stat())
        return object()

    def read(self) -> dict[str, Any]:
        if self.path and self._signature != (signature := self._signature_now()):
            self._content, self._signature = {}, signature
            with suppress(OSError):
                first_line, _, data = self.path.read_bytes().partition(b"\n")
                self._content = json.loads(data) if first_line == _first_line(data) else {}
        return self._content

    def write(self, content: dict[str, Any]) -> None:
        self._content = content
        if self.path:
            staged = self.path.with_suffix(f".{os.urandom(4).hex()}")
            with suppress(OSError):
                self.path.parent.mkdir(mode=0o700, exist_ok=True)
                data = json.dumps(content, default=str).encode()
                disk.write_new(staged, _first_line(data) + b"\n" + data, 0o600)
                staged.replace(self.path)
            with suppress(OSError):
                staged.unlink()


class FactFiles:
    """With no folder, as for a store that is not authorized, nothing reaches the disk."""

    def __init__(self, folder: Path | None) -> None:
        # In folders of their own, since a write to the history's folder starts a scan.
        self._seen = _JsonFile(folder and folder / "ages/first-seen.jsonl")
        self._cache = _JsonFile(folder and folder / "cache/facts.jsonl")
        self._index = _JsonFile(folder and folder / "cache/index.jsonl")
        self._log = _JsonFile(folder and folder / "cache/log.jsonl")
        self._trend = _JsonFile(folder and folder / "cache/trend.jsonl")

    def keep_first_seen(self, times: Iterable[tuple[Sequence[str], float]]) -> Mapping[str, float]:
        """Adds those that are new, and returns the record as it was.

        A text has several keys, and those after the first are as old as that one.
        """
        if not self._seen.path:
            return {}
        known, new = self._seen.read(), dict[str, float]()
        for keys, time in times:
            for key in (each for each in keys if each not in known):
                new[key] = min(known.get(keys[0], time), new.get(key, time))
        if new:
            self._seen.write(known | new)
        return known

    def facts(self) -> Mapping[str, Any]:
        return self._cache.read()

    def index_behind(self, facts: Mapping[str, Any]) -> Mapping[str, Any]:
        """Raises `LookupError` unless it was saved together with these facts."""
        index: Mapping[str, Any] = self._index.read()[facts["saved"]]
        return index

    def keep_facts(self, facts: dict[str, Any], index: Mapping[str, Any]) -> None:
        """Apart, since the index is large and a check of an unchanged project needs none of it."""
        saved = os.urandom(8).hex()
        self._index.write({saved: index})
        self._cache.write({"saved": saved, **facts})

    def log(self) -> Log:
        with suppress(TypeError):
            return Log(**self._log.read())
        return Log()

    def keep_log(self, log: Log) -> None:
        self._log.write(log._asdict())

    def trend(self, version: str) -> list[Sample] | None:
        with suppress(KeyError, ValueError, TypeError):
            return [
                Sample(date.fromisoformat(d), *rest) for d, *rest in self._trend.read()[version]
            ]
        return None

    def keep_trend(self, version: str, samples: Sequence[Sample]) -> None:
        self._trend.write({version: [(each.day.isoformat(), *each[1:]) for each in samples]})

    def clear_cache(self) -> None:
        if self._cache.path:
            for file in self._cache.path.parent.glob("*"):
                file.unlink(missing_ok=True)
