"""The lines that each Inbox item adds and removes, from one pass over each file."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from memdesk.branches.line_keys import ChangedKeys, key_of_each_line, keys_of, line_change
from memdesk.model.inbox import Item, Patch
from memdesk.text.merge import byte_lines, joined


class Lines(NamedTuple):
    """What an item does to one file."""

    file: str
    change: ChangedKeys
    net: ChangedKeys  # Without the lines that have only moved within their place.
    whole: bool


def lines_of(items: Sequence[Item], files: Mapping[str, bytes]) -> dict[str, list[Lines]]:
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
