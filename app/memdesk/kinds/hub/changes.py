"""Groups what agents changed in a hub store into items. A topic and its hub line are one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby, islice

from memdesk.kinds.changes import LineDiff, differing, live_item, new_bytes, whole_file
from memdesk.kinds.hub.outline import HUB, PENDING_SUFFIX, hub_links, outline
from memdesk.kinds.hub.read import read_hub
from memdesk.kinds.hub.topics import is_topic, read_topic
from memdesk.markdown.inline import plain, without_marker
from memdesk.model.entries import Snapshot
from memdesk.model.inbox import FileEdit, Item, Patch
from memdesk.text.encoding import text_of
from memdesk.text.merge import Hunk
from memdesk.text.names import shorten
from memdesk.text.similarity import overlap

_SAME_LINE = 0.8


def reviews(file: str) -> bool:
    return file.lower().endswith(".md") and not file.lower().endswith(PENDING_SUFFIX)


def changes(snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterator[Item]:
    edits = {edit.file: edit for edit in differing(snapshot, reviewed, reviews)}
    listings: dict[str, list[Patch]] = {}
    hub = edits.get(HUB)
    if hub and hub.after is not None:
        del edits[HUB]
        diff = LineDiff(hub)
        old, new = (_listed(text_of(side), edits) for side in (hub.before, hub.after))
        for hunk in diff.hunks:
            for patches in _split(diff, hunk, old, new, listings):
                yield _hub_item(snapshot, patches)
    old_titles = read_hub(reviewed.get(HUB, b"")).titles if edits else {}
    for file, edit in edits.items():
        entry = snapshot.by_id.get(file)
        if entry is None and is_topic(file):
            entry = read_topic(file, edit.before or b"", old_titles.get(file, ""))
        patches = [whole_file(edit), *listings.get(file, ())]
        yield live_item(snapshot.files, patches, entry.title if entry else file, entry)


def _split(
    diff: LineDiff,
    hunk: Hunk,
    old: Mapping[int, str],
    new: Mapping[int, str],
    listings: dict[str, list[Patch]],
) -> Iterator[list[Patch]]:
    """Hand each line that lists a changed topic to that topic, and yield the runs left over."""
    removed, added = range(hunk.old_start, hunk.old_end), range(hunk.new_start, hunk.new_end)
    old_left = [index for index in removed if index not in old]
    former: dict[str, list[int]] = {}
    for index in filter(old.__contains__, removed):
        former.setdefault(old[index], []).append(index)
    runs: list[list[int]] = []
    owner = next(reversed(former), None)
    for topic, group in groupby(added, new.get):
        if topic is None:
            runs.append(list(group))
            continue
        owner = topic
        for index in group:
            # A line that only gained the link goes back to what it was, and is not removed.
            line = text_of(diff.new[index])
            alike = (i for i in old_left[:50] if overlap(text_of(diff.old[i]), line) >= _SAME_LINE)
            was = former.pop(topic, None) or list(islice(alike, 1))
            old_left = [i for i in old_left if i not in was]
            listings.setdefault(topic, []).append(diff.patch(index, index + 1, was))
    for topic, indexes in former.items():
        listings.setdefault(topic, []).append(diff.patch(hunk.new_start, hunk.new_start, indexes))
    for run in runs or [[]]:
        start = run[0] if run else hunk.new_start
        patch = diff.patch(start, start + len(run), old_left)
        old_left = []
        if (patch.old or b"").strip() or any(diff.new[index].strip() for index in run):
            yield [patch]
        elif owner and (run or patch.old):
            listings[owner].append(patch)


def _listed(hub: str, edits: Mapping[str, FileEdit]) -> dict[int, str]:
    """Each line index that belongs to a link to one changed topic, and to no other topic."""
    document, targets = outline(hub).document, dict[int, set[str]]()
    for link in hub_links(hub):
        if link.form in ("link", "reference"):
            leaf = document.leaf_on(link.line - 1)
            for index in leaf.lines if leaf and leaf.item() else [link.line - 1]:
                targets.setdefault(index, set()).add(link.target)
    return {
        i: min(found) for i, found in targets.items() if len(found) == 1 and min(found) in edits
    }


def _hub_item(snapshot: Snapshot, patches: list[Patch]) -> Item:
    text = text_of(new_bytes(snapshot.files, patches[0])).strip() or text_of(patches[0].old).strip()
    first = text.partition("\n")[0][:400]
    title = shorten(plain(without_marker(first)), 80)
    line = snapshot.files[HUB].count(b"\n", 0, patches[0].start) + 1
    section = next((e for e in snapshot.entries if e.file == HUB and e.holds(line)), None)
    return live_item(snapshot.files, patches, title or "Hub edit", section)
