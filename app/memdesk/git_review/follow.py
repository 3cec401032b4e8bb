"""Keeps the reviewed text in step when git changes a store's files.

A line may come or go without review only for one of these reasons:

- it belongs to a branch or a stash that was left, or it returns from one;
- it is on the ref that the person trusts;
- the person decided it in another worktree, and a commit has brought that here.

Everything else, such as an agent writing old text back, is left for the Inbox.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from memdesk.git_review.line_keys import (
    Keys,
    LineChange,
    key_of_each_line,
    keys_of,
    line_change,
    text_key,
)
from memdesk.git_review.store_log import StoreLog, Texts
from memdesk.model.inbox import FileEdit
from memdesk.model.plans import Area, Step
from memdesk.records.database import Database
from memdesk.text.merge import bare, byte_lines, hunks, joined, same_lines

VERSION = 1
_MOST_REMEMBERED, _MOST_DECISIONS = 12, 60  # For one file.
_NOTHING = LineChange(frozenset(), frozenset())


class _Departure(NamedTuple):
    """What leaving a branch or a stash did to a file's reviewed text."""

    source: str
    text: str  # The key of that text before.
    went: Sequence[str]
    came: Sequence[str]


class _Memory(NamedTuple):
    departures: list[_Departure]
    applied: list[str]  # Stashes whose text has returned, and that explain no later loss.

    @classmethod
    def load(cls, data: bytes | None) -> _Memory:
        stored = json.loads(data) if data else {}
        if stored.get("version") != VERSION:
            return cls([], [])
        return cls([_Departure(*each) for each in stored["departures"]], stored["applied"])

    def dump(self) -> bytes | None:
        kept = {name: values[-_MOST_REMEMBERED:] for name, values in self._asdict().items()}
        return json.dumps({"version": VERSION, **kept}).encode() if any(self) else None


class Follower:
    """Works out, for one reading of the store, which differences git accounts for."""

    def __init__(
        self,
        log: StoreLog,
        head: str,
        edits: Sequence[FileEdit],
        database: Database,
        worktrees: Sequence[Database],
        trusted_ref: str,
    ) -> None:
        self._log, self._head, self._edits = log, head, edits
        self._database, self._worktrees, self._trusted_ref = database, worktrees, trusted_ref
        self._files = [edit.file for edit in edits]

    def steps(self) -> Iterator[Step]:
        stored = self._database.texts(Area.LEFT)[Area.LEFT]
        for edit in self._edits:
            memory = _Memory.load(stored.get(edit.file))
            if (reviewed := self._followed(edit, memory)) != edit.before:
                yield Step(Area.REVIEWED, edit.file, edit.before, reviewed)
                yield Step(Area.LEFT, edit.file, None, memory.dump())

    def _followed(self, edit: FileEdit, memory: _Memory) -> bytes | None:
        file, reviewed, live = edit
        change, committed = line_change(*edit), self._committed.get(file)
        # Lines that only change places are followed if the whole text is one that git had.
        same_as_git = any(each.text == text_key(file, live) for each in memory.departures)
        same_as_git |= bool(self._trusted) and same_lines(self._trusted[0].get(file), live)
        on_ref = self._on_trusted_ref(file, change)
        allowed = [self._returning(edit, change, memory), on_ref, self._decided_elsewhere(file)]
        for source, texts in self._left.items():
            if source in memory.applied or same_lines(texts.get(file), committed):
                continue
            allowed.append(undone := self._undone_by_leaving(file, change, texts.get(file)))
            exact = same_lines(texts.get(file), reviewed) and same_lines(committed, live)
            if any(undone) or (exact and not any(change)):
                same_as_git |= exact
                went, came = sorted(undone.removed), sorted(undone.added)
                memory.departures.append(_Departure(source, text_key(file, reviewed), went, came))
        added, removed = (
            side & frozenset().union(*sets) for side, *sets in zip(change, *allowed, strict=True)
        )
        if (added, removed) == change and (any(change) or same_as_git):
            return live
        return _in_part(edit, added, removed) if added or removed else reviewed

    def _returning(self, edit: FileEdit, change: LineChange, memory: _Memory) -> LineChange:
        """Takes what returns out of `memory`, so that it is excused only once."""
        live, committed = (
            keys_of(edit.file, d) for d in (edit.after, self._committed.get(edit.file))
        )
        added, removed = set[str](), set[str]()
        for each in list(memory.departures):
            went, came = (
                change.added.intersection(each.went),
                change.removed.intersection(each.came),
            )
            # Uncommitted text is a stash coming back only if all of it is there.
            if not (live.issuperset(each.went) and live.isdisjoint(each.came)):
                went, came = went & committed, came - committed
            elif not (went or came) and each.text != text_key(edit.file, edit.after):
                continue
            elif each.source in self._stashes:
                memory.applied.append(each.source)
            added, removed = added | went, removed | came
            rest = each._replace(went=sorted({*each.went} - went), came=sorted({*each.came} - came))
            memory.departures.remove(each)
            if rest.went or rest.came:
                memory.departures.append(rest)
        return LineChange(frozenset(added), frozenset(removed))

    def _undone_by_leaving(self, file: str, change: LineChange, left: bytes | None) -> LineChange:
        """What this branch has itself added or removed is its own doing, as after a squash."""
        there, here = keys_of(file, left), keys_of(file, self._committed.get(file))
        went, came = change.removed & there - here, change.added & here - there
        if not (went or came):
            return _NOTHING
        ever_removed = self._ever_removed(self._head, file)
        return LineChange(
            came & _decisions(self._database, file).removed - ever_removed, went - ever_removed
        )

    def _on_trusted_ref(self, file: str, change: LineChange) -> LineChange:
        """A line that the person has taken out still waits if it is written again."""
        if not self._trusted:
            return _NOTHING
        ours, latest = (keys_of(file, texts.get(file)) for texts in self._trusted)
        added = change.added & (ours | latest) - _decisions(self._database, file).removed
        removed = change.removed - ours
        return LineChange(
            added, removed and removed & self._ever_removed(self._trusted_commit, file)
        )

    def _decided_elsewhere(self, file: str) -> LineChange:
        if not (decided := [_decisions(database, file) for database in self._worktrees]):
            return _NOTHING
        here, own = keys_of(file, self._committed.get(file)), _decisions(self._database, file)
        added, removed = (frozenset[str]().union(*side) for side in zip(*decided, strict=True))
        # Once it has been followed and then reversed by a commit, it is a new change.
        log = [line_change(*edit) for _, edit in self._log.edits(self._head, self._files)[file]]
        again = {k for c in log for k in c.added} & {k for c in log for k in c.removed}
        return LineChange(added & here - own.removed - again, removed - here - own.added)

    def _ever_removed(self, commit: str, file: str) -> Keys:
        edits = self._log.edits(commit, self._files)[file] if commit else ()
        return frozenset(key for _, edit in edits for key in line_change(*edit).removed)

    @cached_property
    def _committed(self) -> Texts:
        return self._log.texts(self._head, self._files)

    @cached_property
    def _stashes(self) -> Mapping[str, Texts]:
        texts = self._log.texts
        return {
            stash.id: texts(stash.id, self._files) | texts(stash.untracked, self._files)
            for stash in self._log.stashes()
        }

    @cached_property
    def _left(self) -> Mapping[str, Texts]:
        tips = {tip: self._log.texts(tip, self._files) for tip in self._log.branches_left()}
        return {**self._stashes, **tips}

    @cached_property
    def _trusted_tip(self) -> str:
        return self._trusted_ref and self._log.commit_of(self._trusted_ref)

    @cached_property
    def _trusted_commit(self) -> str:
        """As much of the trusted ref as this branch has."""
        return self._trusted_tip and self._log.common_commit(self._head, self._trusted_tip)

    @cached_property
    def _trusted(self) -> list[Texts]:
        commits = (self._trusted_commit, self._trusted_tip) if self._trusted_tip else ()
        return [self._log.texts(commit, self._files) for commit in commits]


def _decisions(database: Database, file: str) -> LineChange:
    """The lines that the person has let in and taken out, by their latest decision on each."""
    added, removed = _NOTHING
    for _, step in reversed(database.writes_to([file], _MOST_DECISIONS, Area.REVIEWED)[file]):
        change = line_change(file, step.before, step.after)
        added = (added | change.added) - change.removed
        removed = (removed | change.removed) - change.added
    return LineChange(added, removed)


def _in_part(edit: FileEdit, added: Keys, removed: Keys) -> bytes:
    """The reviewed text with only these lines added and removed."""
    old, new = byte_lines(edit.before), byte_lines(edit.after)
    old_keys, new_keys = (key_of_each_line(edit.file, data) for data in edit[1:])
    for run in reversed(hunks(bare(old), bare(new))):
        olds, news = range(run.old_start, run.old_end), range(run.new_start, run.new_end)
        kept = [at for at in olds if old_keys[at] not in removed]
        taken = [at for at in news if new_keys[at] in added]
        if not any(old_keys[at] for at in kept) and len(kept) < len(olds):
            kept = []
        if taken:  # With the blank lines among them.
            taken = [at for at in news if at in taken or (not new_keys[at] and at < taken[-1])]
        old[run.old_start : run.old_end] = [*(old[at] for at in kept), *(new[at] for at in taken)]
    return joined(old, like=edit.after or edit.before or b"")
