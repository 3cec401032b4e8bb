"""What has been read from one project's transcripts: who touched memory, and when.

It outlasts the transcripts, and holds none of their words, only the places where these are.
"""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from memdesk.errors import MemdeskError, Refused
from memdesk.hosts.transcripts import Cursor, Deed, Moment, Transcript, Transcripts
from memdesk.model.progress import Progress
from memdesk.model.store import Store
from memdesk.storage import disk
from memdesk.storage.git import repository_around, worktrees
from memdesk.storage.mutex import mutex
from memdesk.text.lines import digest

VERSION = 1
WRITES = (Deed.WROTE, Deed.PROPOSED)
_TURN_ENDS_WITHIN = timedelta(7)


@dataclass
class TranscriptLog:
    """Of one transcript. A moment on memory names its store's mark, a slash, and the file."""

    session: str
    agent: str
    stores: list[str]  # The marks of those that were looked for.
    cursor: Cursor = field(default_factory=Cursor)
    moments: list[Moment] = field(default_factory=list)


def mark_of(store: Store) -> str:
    return digest(store.original.key, length=8)


@lru_cache(maxsize=32)
def tally_at(file: Path) -> Tally:
    """One for all of a project's stores and threads."""
    return Tally(file)


class Tally:
    def __init__(self, file: Path) -> None:
        self._file, self._lock = file, threading.Lock()
        self._logs: dict[str, TranscriptLog] = {}
        self._signature: tuple[int, ...] = ()

    def logs(
        self, host: Transcripts, stores: Sequence[Store], progress: Progress
    ) -> Mapping[str, TranscriptLog]:
        """By the path of each transcript, after reading what is new. `stores` are a project's."""
        with self._lock:
            self._load()
            places, logs = _Places(stores), dict(self._logs)
            try:
                for transcript in host.of_project(places.checkouts, self._logs):
                    progress.poll()
                    name = str(transcript.path)
                    logs[name] = _read_on(host, transcript, logs.get(name), places)
            finally:
                self._keep(logs)
            return self._logs

    def _load(self) -> None:
        try:
            if (signature := disk.signature(self._file.stat())) != self._signature:
                document = json.loads(self._file.read_bytes())
                if document["version"] > VERSION:
                    raise Refused(f"{self._file} is from a newer Memdesk.", "Upgrade Memdesk.")
                self._logs = {name: _log(**log) for name, log in document["logs"].items()}
                self._signature = signature
        except FileNotFoundError:
            self._logs = {}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise MemdeskError(
                f"The counts of reads in {self._file} cannot be read: {error}.",
                "Move it away, and they are counted again from the transcripts that remain.",
            ) from None

    def _keep(self, logs: dict[str, TranscriptLog]) -> None:
        logs = {
            name: log
            for name, log in logs.items()
            if not log.cursor.is_unknown or log.moments or os.path.exists(name)
        }
        if logs == self._logs:
            return
        self._logs = _without_idle_turns(logs)
        document = {"version": VERSION, "logs": {n: asdict(log) for n, log in self._logs.items()}}
        with suppress(OSError, Refused):  # It is read again next time.
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with mutex(self._file.with_name("writer"), timeout=2):
                disk.save_own_file(self._file, json.dumps(document).encode(), 0o600)
                self._signature = disk.signature(self._file.stat())


def _read_on(
    host: Transcripts, transcript: Transcript, log: TranscriptLog | None, places: _Places
) -> TranscriptLog:
    """A new log if anything is new, since other threads may be reading the old one."""
    path, session, agent = transcript
    fresh = TranscriptLog(session, agent, places.marks)
    try:
        size = path.stat().st_size
        if log and size >= log.cursor.offset and set(places.marks) <= set(log.stores):
            if size == log.cursor.offset:
                return log
            fresh = _log(**asdict(log))
        if path.is_file():
            new = list(places.on_memory(host.moments(path, fresh.cursor)))
            # What a transcript told before it was rewritten is still so.
            every = (*(log.moments if log else ()), *new)
            fresh.moments = list({each._replace(offset=0): each for each in every}.values())
    except FileNotFoundError:
        return log or fresh
    except OSError:
        unread = Cursor(has_malformed_rows=True)
        fresh = TranscriptLog(session, agent, [], unread, log.moments if log else [])
    return fresh


def _log(cursor: dict[str, Any], moments: list[list[Any]], **rest: Any) -> TranscriptLog:
    def loaded(rows: list[list[Any]]) -> list[Moment]:
        return [Moment(Deed(deed), *fields) for deed, *fields in rows]

    calls = {call: loaded(rows) for call, rows in cursor["open_calls"].items()}
    return TranscriptLog(
        **rest, cursor=replace(Cursor(**cursor), open_calls=calls), moments=loaded(moments)
    )


def _without_idle_turns(logs: dict[str, TranscriptLog]) -> dict[str, TranscriptLog]:
    """What was asked and fetched matters only in a turn that wrote memory, or may yet."""
    wrote = {
        (log.session, s.turn) for log in logs.values() for s in log.moments if s.deed in WRITES
    }
    recent = str(date.today() - _TURN_ENDS_WITHIN)

    def matters(log: TranscriptLog, moment: Moment) -> bool:
        is_open = moment.at >= recent or moment.turn == log.cursor.turn
        return moment.deed is Deed.READ or is_open or (log.session, moment.turn) in wrote

    return {
        name: replace(log, moments=[each for each in log.moments if matters(log, each)])
        for name, log in logs.items()
    }


class _Places:
    """Where a project's stores lie, in each of its worktrees."""

    def __init__(self, stores: Sequence[Store]) -> None:
        project = stores[0].project or stores[0].root
        top = repository_around(project)
        others = worktrees.others(top) if top else ()
        self.checkouts = [project, *(o / project.relative_to(top or project) for o, _ in others)]
        self.marks = sorted(map(mark_of, stores))
        roots = {store.root: mark_of(store) for store in stores}
        for root, mark in list(roots.items()):
            if root.is_relative_to(project):
                roots |= {each / root.relative_to(project): mark for each in self.checkouts}
        self._roots = sorted(roots.items(), key=lambda each: -len(each[0].parts))

    def on_memory(self, moments: Iterator[Moment]) -> Iterator[Moment]:
        """Without those on other files."""
        for moment in moments:
            if moment.deed in (Deed.ASKED, Deed.FETCHED) or not moment.subject:
                yield moment
            elif moment.subject.lower().endswith(".md") and "\0" not in moment.subject:
                path = Path(os.path.realpath(moment.subject))
                for root, mark in self._roots:
                    if path.is_relative_to(root):
                        yield moment._replace(subject=f"{mark}/{path.relative_to(root).as_posix()}")
                        break
