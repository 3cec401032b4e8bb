"""Finds the memory that one turn of an agent's work has left behind."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from memdesk.advice.notes import Remark
from memdesk.model.claims import Claim
from memdesk.model.entries import Entry
from memdesk.model.store import Store
from memdesk.storage import disk
from memdesk.storage.git import repository_around
from memdesk.storage.git.history import read_log
from memdesk.storage.git.repository import Repository
from memdesk.text.encoding import text_of

_UNTOLD_TURN_SECONDS = 3600  # How far back commits count, where the turn's start is not known.
_CLOCK_SLACK = 0.05  # A file's time comes from a coarser clock.
_MOST_COMMITS = 200
_WORD = re.compile(r"\w{2,}")


class Turn:
    """What a turn has taken out of a project's files, whether or not it has committed that."""

    def __init__(self, repository: Repository, began: float | None) -> None:
        self._repository = repository
        self._began = began - _CLOCK_SLACK if began else 0
        since = int(began or time.time() - _UNTOLD_TURN_SECONDS)
        limits = (f"--max-age={since}", f"--max-count={_MOST_COMMITS}", repository.head, "--")
        commits, changes = read_log(repository.root, "--no-renames", "--no-merges", *limits)
        # What was pulled or rebased in this turn was written before it.
        self._commits = {commit.id for commit in commits if commit.time >= since}
        self._before = {f: blob for f, blob in repository.tracked.items() if self._is_touched(f)}
        self._before |= {c.file: c.before for c in changes if c.commit.id in self._commits}

    def _is_touched(self, file: str) -> bool:
        """For a file that is gone, its folder tells."""
        path = f"{self._repository.root}/{file}"
        while True:
            try:
                status = os.lstat(path)
                return max(status.st_mtime, status.st_ctime) >= self._began
            except OSError:
                path = os.path.dirname(path)

    @cached_property
    def _lost(self) -> tuple[str, str]:
        """The lines that files have lost, and the names of the files that have lost any."""
        repository, now = self._repository, {}
        for file, blob in self._before.items():
            data = b""
            with suppress(OSError):
                data = disk.read_small(repository.root / file)
            if blob and blob != repository.id_of(data):
                now[file] = data
        old = dict(repository.contents({self._before[file] for file in now}))
        lost = {
            file: set(old.get(self._before[file], b"").splitlines()) - set(data.splitlines())
            for file, data in now.items()
        }
        lines = b"\n".join(line for each in lost.values() for line in each)
        return text_of(lines).lower(), "\n".join(f for f in now if lost[f] or not now[f]).lower()

    @property
    def has_lost_anything(self) -> bool:
        return any(self._lost)

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(" ".join(self._lost)))

    def may_concern(self, entry: Entry) -> bool:
        """A quick first test, so that the project is searched only for these."""
        from memdesk.facts.mentions import document_of, mentions_in

        if self._words.isdisjoint(_WORD.findall(entry.text.lower())):
            return False
        lines, files = self._lost
        return any(
            os.path.basename(key.rstrip("/")) in files if mention.is_path else key in lines
            for mention in mentions_in(entry.text, document_of(entry.text))
            if (key := mention.key.lower())
        )

    def caused(self, claim: Claim) -> bool:
        return claim.commit in self._commits if claim.commit else claim.file in self._before


def remarks_after(stores: Sequence[Store], began: float | None) -> Iterator[Remark]:
    """An entry needs a strong lead. Then its weak ones are told too, for the agent to judge."""
    top = repository_around(stores[0].project or stores[0].root) if stores else None
    if isinstance(repository := Repository.open(top), str):
        return
    if not (turn := Turn(repository, began)).has_lost_anything:
        return
    from memdesk.advice.remarks import Remarks

    for store in stores:
        remarks = Remarks(store, turn.may_concern)
        for entry in remarks.entries:
            claims = remarks.claims_of(entry)
            leads = [c for c in claims if c.is_lead and not c.is_settled and turn.caused(c)]
            if any(claim.strong for claim in leads):
                yield from remarks.on_claims(entry, sorted(leads, key=lambda c: not c.strong))
