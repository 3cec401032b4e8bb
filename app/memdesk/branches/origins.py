"""Tells, for each change in the Inbox, which commit brought it and who has reviewed it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate
from math import inf
from typing import NamedTuple

from memdesk.branches.line_keys import (
    ChangedKeys,
    are_old,
    key_of_each_line,
    keys_of,
    line_change,
    renewed,
    text_key,
)
from memdesk.branches.position import Position
from memdesk.branches.receipts import Receipt, ReviewedText
from memdesk.model.commits import Commit
from memdesk.model.inbox import FileEdit, Item, Patch, Review
from memdesk.model.store import RECEIPTS_FOLDER
from memdesk.storage.git.store_log import StoreLog
from memdesk.text.merge import byte_lines, joined, same_lines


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

    changes = {i: own for i, own in _lines_of(items, files).items() if all(map(is_committed, own))}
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


class Lines(NamedTuple):
    """What an item does to one file."""

    file: str
    change: ChangedKeys
    net: ChangedKeys  # Without the lines that have only moved within their place.
    whole: bool


def _lines_of(items: Sequence[Item], files: Mapping[str, bytes]) -> dict[str, list[Lines]]:
    """By the item's id, with its main file first."""
    found: dict[tuple[str, str], list[Lines]] = {}
    partial: dict[str, list[tuple[Patch, str]]] = {}
    for item in items:
        for patch in item.patches:
            own, live = found.setdefault((item.id, patch.file), []), files.get(patch.file)
            if patch.end - patch.start == len(live or b""):
                change = line_change(patch.file, patch.old, live)
                own.append(Lines(patch.file, change, change, whole=True))
            else:
                partial.setdefault(patch.file, []).append((patch, item.id))
    for file, patches in partial.items():
        for item_id, lines in _in_file(file, files[file], patches):
            found[item_id, file].append(lines)
    by_item: dict[str, list[Lines]] = {}
    for (item_id, file), own in found.items():
        added, removed = ChangedKeys.union(each.change for each in own)
        change, net = ChangedKeys(added - removed, removed - added), (each.net for each in own)
        lines = Lines(file, change, ChangedKeys.union(net), any(each.whole for each in own))
        by_item.setdefault(item_id, []).append(lines)
    return by_item


def _in_file(
    file: str, live: bytes, patches: list[tuple[Patch, str]]
) -> Iterator[tuple[str, Lines]]:
    """An unchanged line that has come under other words belongs to the last change above it."""
    patches.sort(key=lambda each: (each[0].start, each[0].end))
    new = byte_lines(live)
    offsets = [0, *accumulate(map(len, new))]
    starts = [bisect_left(offsets, patch.start) for patch, _ in patches]
    old, spans = new[: starts[0]], []
    for (patch, _), start, stop in zip(patches, starts, [*starts[1:], len(new)], strict=True):
        was, end = byte_lines(patch.old), bisect_left(offsets, patch.end)
        spans.append((len(old), len(was), start, end, stop))
        old += [*was, *new[end:stop]]
    before = joined(old, like=live)
    old_keys, new_keys = key_of_each_line(file, before), key_of_each_line(file, live)
    net, every = line_change(file, before, live), keys_of(file, before) | keys_of(file, live)
    for (_, item_id), (at, count, start, end, stop) in zip(patches, spans, strict=True):
        own = ChangedKeys(
            every.intersection(new_keys[start:end]), every.intersection(old_keys[at : at + count])
        )
        reach = ChangedKeys(
            net.added.intersection(new_keys[start : max(end, stop)]),
            net.removed.intersection(old_keys[at : at + count + max(stop - end, 0)]),
        )
        yield item_id, Lines(file, ChangedKeys.union([own, reach]), reach, whole=False)
