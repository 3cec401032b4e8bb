"""The reviewed text with which a store's copy in a worktree starts."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from memdesk.branches.decisions import Decisions
from memdesk.branches.line_keys import (
    ChangedKeys,
    in_part,
    keys_of,
    line_change,
    same_order,
    without_strays,
)
from memdesk.branches.position import Position
from memdesk.model.inbox import FileEdit


def starting_text(
    files: Collection[str],
    reviewed: Mapping[str, bytes],
    live: Mapping[str, bytes],
    git: Position,
    decisions: Decisions,
) -> Iterator[tuple[str, bytes]]:
    """The original's reviewed text, taken back to the commit at which the two parted.

    As when an older branch is checked out, that commit may lack lines that were let in since, and
    hold lines that were reviewed until the person took them out. It vouches for nothing else.
    """
    for file in files:
        edit = FileEdit(file, reviewed.get(file), git.text(git.head, file))
        added, removed = change = line_change(*edit)
        allowed = ChangedKeys(
            added and added & decisions.on(file).anywhere.removed,
            removed and removed - git.ever_removed(git.head, file) - keys_of(file, live.get(file)),
        )
        if any(change) and allowed == change and same_order(edit):
            text = edit.after
        else:
            pieced = FileEdit(file, in_part(edit, allowed), live.get(file))
            text = without_strays(pieced, keys_of(file, edit.before) | allowed.added)
        if text is not None:
            yield file, text


def corrected(
    files: Collection[str],
    reviewed: Mapping[str, bytes],
    start: Mapping[str, bytes],
    git: Position,
    decisions: Decisions,
) -> Iterator[tuple[str, bytes | None]]:
    """For a copy that an earlier Memdesk started with its commit. Decisions since then stand."""
    for file in files:
        added, removed = line_change(file, git.text(git.head, file), start.get(file))
        if added or removed:
            decided = decisions.on(file).anywhere
            wrong = ChangedKeys(added - decided.removed, removed - decided.added)
            yield file, in_part(FileEdit(file, reviewed.get(file), start.get(file)), wrong)
