"""One store's share of its project's conversations: its reads, and the origins of its text."""

from __future__ import annotations

import fnmatch
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from itertools import islice
from pathlib import Path

from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import USUAL
from memdesk.hosts.transcripts import Deed, Moment, Transcripts
from memdesk.model.progress import Progress
from memdesk.model.store import Store
from memdesk.model.usage import Origin, Reads, Usage
from memdesk.records.app_dirs import AppDirs
from memdesk.records.registry import Registry
from memdesk.text.credentials import mask_settings
from memdesk.text.names import shorten
from memdesk.text.secrets import redact
from memdesk.transcripts.tally import WRITES, TranscriptLog, mark_of, tally_at

MOST_ORIGINS = 20
_MOST_WRITES_OPENED = 500
_SHORTEST_LINE = 4  # A shorter one could be from anywhere.


def conversations_of(store: Store, folders: AppDirs, progress: Progress) -> Conversations | None:
    """None unless the person allows it just now. It reads what is new, which can take a while."""
    allowed = [each for each in Registry(folders.config).stores() if each.reads_transcripts]
    project = next((each.project for each in allowed if each.key == store.original.key), None)
    if not (project and USUAL.transcripts):
        return None
    host, stores = USUAL.transcripts(), [each for each in allowed if each.project == project]
    logs = tally_at(folders.tally_of(project)).logs(host, stores, progress)
    return Conversations(store, host, logs)


class Conversations:
    def __init__(self, store: Store, host: Transcripts, logs: Mapping[str, TranscriptLog]) -> None:
        self._store, self._host, self._logs, self._mark = store, host, logs, mark_of(store)

    def usage(self, files: Collection[str]) -> Usage:
        logs, prefix = self._logs.values(), f"{self._mark}/"
        own = [log for log in logs if self._mark in log.stores and log.cursor.started]
        # A forked session repeats the rows of its parent.
        read = {
            (s.subject, s.call, s.at) for log in logs for s in log.moments if s.deed is Deed.READ
        }
        times = defaultdict[str, list[datetime]](list)
        for subject, _, at in read:
            if (name := subject.removeprefix(prefix)) != subject:
                for file in fnmatch.filter(files, name) if "*" in name else [name]:
                    times[file].append(_time(at))
        # Only its subagent is shown the way to a subagent's topics.
        agent = self._store.root.name if self._store.is_an_agents else ""
        firsts = {
            (log.cursor.first_row or log.session, log.cursor.started)
            for log in own
            if log.agent == agent
        }
        starts = [_time(at) for _, at in firsts]
        times[HUB] += starts if agent else ()
        return Usage(
            {file: Reads(len(each), max(each)) for file, each in times.items() if each},
            tuple(sorted(start.date() for start in starts)),
            sum(log.cursor.is_unknown for log in logs),
        )

    def origins(
        self, file: str, text: str, *, whole_file: bool, every: bool = False
    ) -> list[Origin]:
        """The turns that wrote some of `text`, the newest first; with `every`, all on its file.

        Where a transcript is gone, a write counts if `text` is the whole file.
        """
        wanted = (f"{self._mark}/{file}", "")
        writes = [
            (name, moment)
            for name, log in self._logs.items()
            for moment in log.moments
            if moment.deed in WRITES and moment.subject in wanted
        ]
        writes.sort(key=lambda each: (_time(each[1].at), each[1].offset), reverse=True)
        turns: dict[str, tuple[str, Moment, bool]] = {}
        unforked = {(each.call, each.at): (name, each) for name, each in writes}
        for name, write in islice(unforked.values(), _MOST_WRITES_OPENED):
            held, words = write.deed is Deed.PROPOSED, self._host.words(Path(name), write)
            if words is None:
                remains = whole_file and not held
            else:
                remains = _shares(words, text, mostly=held and whole_file)
            turn = f"{self._logs[name].session} {write.turn}"
            if remains or (every and not held):
                first, newest, earlier = turns.get(turn, (name, write, False))
                turns[turn] = first, newest, remains or earlier
        return [self._origin(*each) for each in islice(turns.values(), MOST_ORIGINS)]

    def _origin(self, name: str, write: Moment, remains: bool) -> Origin:
        log, asked, sources = self._logs[name], None, []
        for other, moment in self._turn_of(log.session, write.turn):
            is_earlier = moment.offset < write.offset if other == name else moment.at <= write.at
            if moment.deed is Deed.ASKED and (words := self._host.words(Path(other), moment)):
                asked = _fit_to_show(words, 2000)
            elif moment.deed is Deed.FETCHED and is_earlier:
                words = self._host.words(Path(other), moment)
                sources.append(_fit_to_show(words or moment.subject, 300))
        held, distinct = write.deed is Deed.PROPOSED, tuple(dict.fromkeys(sources))
        return Origin(
            log.session, _time(write.at), write.branch, log.agent, asked, distinct, held, remains
        )

    def _turn_of(self, session: str, turn: str) -> Iterator[tuple[str, Moment]]:
        """With what its subagents did, since the main agent gets their reports."""
        for name, log in self._logs.items():
            if log.session == session:
                yield from ((name, moment) for moment in log.moments if moment.turn == turn)


def _time(written: str) -> datetime:
    return datetime.fromisoformat(written).astimezone()


def _lines(text: str) -> set[str]:
    return {line for each in text.split("\n") if len(line := each.strip()) >= _SHORTEST_LINE}


def _shares(written: str, text: str, *, mostly: bool) -> bool:
    """`mostly` is for a proposal, which may have been rejected for all that it shares."""
    body = written.partition("\n---")[2] if written.startswith("---") else written
    lines = list(_lines(body) or _lines(written))[:200]
    there = sum(line in text for line in lines)
    return there == len(lines) > 0 if mostly else there > 0


def _fit_to_show(words: str, width: int) -> str:
    """Masked before it is cut, since half a secret is not recognised."""
    masked = mask_settings(redact(words[:50_000]))
    return masked if len(masked) <= width else shorten(masked, width)
