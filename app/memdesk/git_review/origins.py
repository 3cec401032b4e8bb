"""Tells, for each change in the Inbox, which commit brought it and who has reviewed it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf

from memdesk.git_review.line_keys import LineChange, keys_of, line_change, text_key
from memdesk.git_review.receipts import UNKNOWN_TEXT, Receipt, ReviewedText, committed_receipts
from memdesk.git_review.store_log import StoreLog
from memdesk.kinds.changes import edits_of
from memdesk.model.inbox import Commit, FileEdit, Item, Review
from memdesk.model.store import RECEIPTS_FOLDER
from memdesk.text.merge import same_lines


def with_origins(
    items: Sequence[Item], files: Mapping[str, bytes], log: StoreLog, head: str
) -> tuple[Item, ...]:
    """The same items, with those of one commit together."""
    changed = {patch.file for item in items for patch in item.patches}
    committed = log.texts(head, changed)
    edits = {item.id: edits_of(files, item.patches) for item in items if item.patches}
    edits = {i: own for i, own in edits.items() if all(_is_in(committed, edit) for edit in own)}
    if not edits:
        return tuple(items)
    history, receipts = log.edits(head, changed), committed_receipts(log, head)
    ages = log.ages(head, changed, RECEIPTS_FOLDER) if receipts else {}

    def told(item: Item) -> Item:
        own = edits.get(item.id)
        commit = _commit_of(own[0], history[own[0].file]) if own else None
        if not (own and commit):
            return item
        whole = {p.file for p in item.patches if p.end - p.start == len(files.get(p.file, b""))}
        reviews = [
            _reviews_of(
                edit, _current(edit, receipts, history[edit.file], ages), edit.file in whole
            )
            for edit in own
        ]
        every = dict.fromkeys(each for own in reviews for each in own) if all(reviews) else ()
        return item._replace(commit=commit, reviews=tuple(every))

    groups: dict[object, list[Item]] = {}
    for item in map(told, items):
        groups.setdefault(item.commit or item.id, []).append(item)
    return tuple(item for group in groups.values() for item in group)


def _is_in(committed: Mapping[str, bytes], edit: FileEdit) -> bool:
    text, change = committed.get(edit.file), line_change(*edit)
    if not any(change):
        return same_lines(text, edit.after)
    keys = keys_of(edit.file, text)
    return change.added <= keys and not change.removed & keys


def _commit_of(edit: FileEdit, history: Sequence[tuple[Commit, FileEdit]]) -> Commit | None:
    wanted = line_change(*edit)
    for commit, made in history:
        change = line_change(*made)
        if change.added & wanted.added or change.removed & wanted.removed or not any(wanted):
            return commit
    return None


def _current(
    edit: FileEdit,
    receipts: Sequence[Receipt],
    history: Sequence[tuple[Commit, FileEdit]],
    ages: Mapping[str, float],
) -> list[tuple[Review, ReviewedText]]:
    """A receipt vouches for no line that a later commit wrote or removed again."""
    own = [each for each in receipts if edit.file in each.files]
    changes = [(ages.get(commit.id, inf), line_change(*made)) for commit, made in history if own]
    current = []
    for receipt in own:
        text, lines = receipt.files[edit.file]
        later = [change for age, change in changes if age < ages.get(receipt.file, inf)]
        again = LineChange.union(later)
        lines = LineChange(lines.added - again.added, lines.removed - again.removed)
        current.append((receipt.review, ReviewedText(UNKNOWN_TEXT if later else text, lines)))
    return current


def _reviews_of(
    edit: FileEdit, receipts: Sequence[tuple[Review, ReviewedText]], whole: bool
) -> list[Review]:
    """Empty unless they cover exactly this text, and no later receipt says otherwise."""
    added, removed = line_change(*edit)
    exact = bool(receipts) and receipts[0][1].text == text_key(edit.file, edit.after)
    if whole and not exact:
        return []
    reviews = []
    for review, (_, lines) in receipts:
        if not exact and (added & lines.removed or removed & lines.added):
            return []
        if added & lines.added or removed & lines.removed:
            added, removed = added - lines.added, removed - lines.removed
            reviews.append(review)
    if exact:
        return reviews or [receipts[0][0]]
    return [] if added or removed else reviews
