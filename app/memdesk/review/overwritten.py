"""Notices when an agent's stale copy of a file has taken back a curator's decision."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from memdesk.kinds.changes import differing
from memdesk.kinds.protocol import Kind
from memdesk.model.entries import Snapshot
from memdesk.model.inbox import Change, FileEdit, Item, Patch
from memdesk.model.plans import Operation, Step
from memdesk.records.database import Database
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.merge import (
    Collision,
    bare,
    byte_lines,
    changed_lines,
    follow,
    reapply,
    same_lines,
)
from memdesk.text.similarity import overlap

_WRITES_CONSIDERED = 20
_AN_EDIT_OF_THE_LINE = 0.8


def overwritten_items(
    kind: Kind,
    snapshot: Snapshot,
    reviewed: Mapping[str, bytes],
    database: Database,
    history: Sequence[Operation],
) -> tuple[list[Item], Mapping[str, bytes]]:
    """The items, and the reviewed text against which the agent's other changes then show."""
    standing = {operation.id: operation for operation in history if not operation.undone}
    written = {file for operation in standing.values() for file in operation.files}
    edits = {
        e.file: e for e in differing(snapshot, reviewed, lambda f: f in written and kind.reviews(f))
    }
    if not edits:
        return [], reviewed
    remaining, patches = dict(reviewed), dict[int, list[Patch]]()
    for file, writes in database.writes_to(edits, _WRITES_CONSIDERED).items():
        live = snapshot.files.get(file)
        for number, step in writes:
            # Deleting a topic together with its hub line is a removal, not a stale copy.
            removal = number in standing and any(
                edits[f].after is None for f in standing[number].files if f in edits
            )
            if number not in standing or removal or live is None:
                continue
            if _is_taken_back(step, FileEdit(file, remaining.get(file), live)):
                try:
                    redone = reapply(step.before, step.after, live)
                except Collision:
                    continue
                patches.setdefault(number, []).append(Patch(file, 0, len(live), redone))
                remaining[file] = follow(remaining.get(file), redone, live) or b""
    return [
        _item(snapshot, standing[number], found) for number, found in patches.items()
    ], remaining


def _is_taken_back(ours: Step, theirs: FileEdit) -> bool:
    if ours.after is None or ours.before is None:
        return theirs.before is None and same_lines(ours.before, theirs.after)
    before, after, reviewed, live = (
        {line for line in bare(byte_lines(data)) if line.strip()}
        for data in (ours.before, ours.after, theirs.before, theirs.after)
    )
    added, removed = after - before, before - after
    if added & live or not removed <= live or not (added & reviewed or removed - reviewed):
        return False
    fresh = [text_of(line) for line in live - reviewed - removed][:200]
    return bool(removed) or not any(
        overlap(text_of(line), other) >= _AN_EDIT_OF_THE_LINE for line in added for other in fresh
    )


def _item(snapshot: Snapshot, operation: Operation, patches: list[Patch]) -> Item:
    patches.sort(key=lambda patch: patch.old is not None)
    file = patches[0].file
    lines = [
        line
        for p in patches
        for side in changed_lines(p.old, snapshot.files[p.file])
        for line in side
    ]
    return Item(
        id=digest(Change.OVERWRITTEN, file, *lines, length=8),
        change=Change.OVERWRITTEN,
        file=file,
        title=operation.label,
        text=text_of(snapshot.files[file]),
        entry=next(iter(operation.entries), None),
        summary="a stale copy undid this",
        patches=tuple(patches),
    )
