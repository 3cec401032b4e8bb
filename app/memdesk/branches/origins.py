"""Tells, for each change in the Inbox, which commit brought it and who has reviewed it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from math import inf

from memdesk.branches.item_lines import Lines, lines_of
from memdesk.branches.line_keys import (
    ChangedKeys,
    are_old,
    keys_of,
    line_change,
    renewed,
    text_key,
)
from memdesk.branches.position import Position
from memdesk.branches.receipts import Receipt, ReviewedText
from memdesk.model.inbox import Commit, FileEdit, Item, Review
from memdesk.model.store import RECEIPTS_FOLDER
from memdesk.storage.git.store_log import StoreLog
from memdesk.text.merge import same_lines


def with_origins(
    items: Sequence[Item],
    files: Mapping[str, bytes],
    log: StoreLog,
    head: str,
    receipts: Sequence[Receipt],
) -> tuple[Item, ...]:
    """The same items, with those of one commit or of one discarded branch together."""
    changed = {patch.file for item in items for patch in item.patches}
    committed = log.texts(head, changed)
    is_clean = {file: same_lines(committed.get(file), files.get(file)) for file in changed}

    def is_committed(lines: Lines) -> bool:
        if is_clean[lines.file] or not any(lines.net):
            return is_clean[lines.file]
        keys = keys_of(lines.file, committed.get(lines.file))
        return lines.change.added <= keys and keys.isdisjoint(lines.net.removed)

    changes = {i: own for i, own in lines_of(items, files).items() if all(map(is_committed, own))}
    if not changes:
        return tuple(items)
    history, git = log.edits(head, changed), Position(log, head, changed)
    ages = log.ages(head, changed, RECEIPTS_FOLDER) if receipts else {}
    by_file: dict[str, list[Receipt]] = {file: [] for file in changed}
    for receipt in receipts:
        for file in changed.intersection(receipt.files):
            by_file[file].append(receipt)
    pasts = {f: _Past(f, files.get(f), history[f], by_file[f], ages) for f in changed}
    described = cache(log.described)

    @cache
    def lost_with(file: str) -> list[tuple[str, ChangedKeys]]:
        return [(source.id, source.change(file)) for source in git.discarded]

    def discarded(lines: Lines) -> Commit | None:
        added, removed = lines.net
        if not any(lines.net) or pasts[lines.file].took_out(removed):
            return None
        tips = (i for i, own in lost_with(lines.file) if removed <= own[0] and added <= own[1])
        return described(tip)._replace(discarded=True) if (tip := next(tips, "")) else None

    def told(item: Item) -> Item:
        if not (own := changes.get(item.id)):
            return item
        if commit := discarded(own[0]):
            return item._replace(commit=commit)
        if not (commit := pasts[own[0].file].commit_of(own[0])):
            return item
        reviews = [pasts[lines.file].reviews_of(lines) for lines in own]
        every = dict.fromkeys(each for own in reviews for each in own) if all(reviews) else ()
        return item._replace(commit=commit, reviews=tuple(every))

    groups: dict[object, list[Item]] = {}
    for item in map(told, items):
        groups.setdefault(item.commit or item.id, []).append(item)
    return tuple(item for group in groups.values() for item in group)


class _Past:
    """One file's commits and receipts, the newest first, looked up by line."""

    def __init__(
        self,
        file: str,
        live: bytes | None,
        history: Sequence[tuple[Commit, FileEdit]],
        receipts: Sequence[Receipt],
        ages: Mapping[str, float],
    ) -> None:
        self._file, self._live, self._history = file, live, history
        self._receipts, self._ages = receipts, ages

    @cached_property
    def _latest(self) -> tuple[dict[str, int], dict[str, int]]:
        """For each line, the newest commit that added it, and the newest that removed it."""
        added: dict[str, int] = {}
        removed: dict[str, int] = {}
        for number, (_, edit) in reversed(list(enumerate(self._history))):
            change = line_change(*edit)
            added |= dict.fromkeys(change.added, number)
            removed |= dict.fromkeys(change.removed, number)
        return added, removed

    def took_out(self, keys: frozenset[str]) -> bool:
        return any(key in self._latest[1] for key in keys)

    def commit_of(self, lines: Lines) -> Commit | None:
        sides = zip(lines.net, self._latest, strict=True)
        numbers = [latest[key] for keys, latest in sides for key in keys if key in latest]
        if numbers or (self._history and not any(lines.change)):
            return self._history[min(numbers, default=0)][0]
        return None

    def _is_later(self, number: int | None, receipt: Receipt) -> bool:
        if number is None or not self._history:
            return False
        return self._ages.get(self._history[number][0].id, inf) < self._ages.get(receipt.file, inf)

    @cached_property
    def _vouched(self) -> list[ChangedKeys]:
        """A receipt vouches for no line that a later commit wrote or removed again."""
        vouched = []
        for receipt in self._receipts:
            sides = zip(self._placed(receipt.files[self._file]), self._latest, strict=True)
            added, removed = (
                frozenset(key for key in keys if not self._is_later(latest.get(key), receipt))
                for keys, latest in sides
            )
            vouched.append(ChangedKeys(added, removed))
        return vouched

    def _placed(self, reviewed: ReviewedText) -> ChangedKeys:
        """Old keys prove a place only in a commit of the very text that was reviewed.

        Otherwise each line counts as both added and removed, which contradicts any change to it.
        """
        added, removed = reviewed.lines
        if not are_old(added | removed):
            return reviewed.lines
        edits = [edit for _, edit in self._history]
        for file, before, after in edits:
            if text_key(file, after) == reviewed.text:
                return ChangedKeys(renewed(added, file, after), renewed(removed, file, before))
        texts = (self._live, *(edit.before for edit in edits))
        doubted = frozenset().union(*(renewed(added | removed, self._file, t) for t in texts))
        return ChangedKeys(doubted, doubted)

    @cached_property
    def _naming(self) -> dict[str, list[int]]:
        naming: dict[str, list[int]] = {}
        for number, (added, removed) in enumerate(self._vouched):
            for key in added | removed:
                naming.setdefault(key, []).append(number)
        return naming

    @cached_property
    def _is_exact(self) -> bool:
        """Whether the newest receipt is for the whole live text."""
        return any(
            each.files[self._file].text == text_key(self._file, self._live)
            and not self._is_later(0, each)
            for each in self._receipts[:1]
        )

    def reviews_of(self, lines: Lines) -> list[Review]:
        """Empty unless they cover exactly this text, and no later receipt says otherwise."""
        (added, removed), exact, reviews = lines.change, self._is_exact, []
        if lines.whole and not exact:
            return []
        for number in sorted({n for key in added | removed for n in self._naming.get(key, ())}):
            vouched = self._vouched[number]
            if not exact and (added & vouched.removed or removed & vouched.added):
                return []
            if added & vouched.added or removed & vouched.removed:
                added, removed = added - vouched.added, removed - vouched.removed
                reviews.append(self._receipts[number].review)
        if exact:
            return reviews or [self._receipts[0].review]
        return [] if added or removed else reviews
