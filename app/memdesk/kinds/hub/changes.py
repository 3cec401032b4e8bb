"""Groups what agents changed in a hub store into items. A topic and its hub line are one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby, islice

from memdesk.hosts.memory import HUB
from memdesk.kinds.changes import LineDiff, differing, live_item, new_bytes, whole_file
from memdesk.kinds.hub.graph import targets_of
from memdesk.kinds.hub.listings import Listing, all_listings
from memdesk.kinds.hub.outline import PENDING_SUFFIX, hub_links
from memdesk.kinds.hub.read import read_hub
from memdesk.kinds.hub.topics import is_topic, read_topic
from memdesk.markdown.document import parse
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
        old, new = _listed(snapshot, text_of(hub.before), text_of(hub.after), edits)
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


def _listed(
    snapshot: Snapshot, before: str, after: str, edits: Mapping[str, FileEdit]
) -> Iterator[dict[int, str]]:
    """For each of the hub's two texts, the line indexes that belong to one changed topic."""
    if not edits:
        yield from ({}, {})
        return
    topics = [entry for entry in snapshot.entries if is_topic(entry.file)]
    targets = targets_of(topics, snapshot.sources, edits)
    sides = [(text, list(all_listings(parse(text), HUB, targets))) for text in (before, after)]
    was, now = (_words_by_topic(text, listings) for text, listings in sides)
    for text, listings in sides:
        owners = _linked_by_line(text)
        for listing in listings:  # A nested one comes later, and takes its own lines.
            named = {part.reference.topic for part in listing.parts}
            if len(named) > 1 and was.keys() >= named <= now.keys():
                named = {topic for topic in named if was[topic] != now[topic]}
            if len(named) == 1 and min(named) in edits and listing.part.leads:
                owners |= dict.fromkeys(listing.leaf.lines if listing.leaf.item() else (), named)
                owners |= {i: named for i in listing.lines if i not in owners}
        yield {i: min(own) for i, own in owners.items() if len(own) == 1 and min(own) in edits}


def _words_by_topic(hub: str, listings: list[Listing]) -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for span, reference, _, _ in (listing.part for listing in listings):
        words.setdefault(reference.topic, []).append(hub[span.start : span.end])
    return words


def _linked_by_line(hub: str) -> dict[int, set[str]]:
    document, targets = parse(hub), dict[int, set[str]]()
    for link in hub_links(hub):
        if link.form in ("link", "reference"):
            leaf = document.leaf_on(link.line - 1)
            for index in leaf.lines if leaf and leaf.item() else [link.line - 1]:
                targets.setdefault(index, set()).add(link.target)
    return targets


def _hub_item(snapshot: Snapshot, patches: list[Patch]) -> Item:
    text = text_of(new_bytes(snapshot.files, patches[0])).strip() or text_of(patches[0].old).strip()
    first = text.partition("\n")[0][:400]
    title = shorten(plain(without_marker(first)), 80)
    added = new_bytes(snapshot.files, patches[0])
    start = patches[0].start + (len(added) - len(added.lstrip()) if added.strip() else 0)
    line = snapshot.files[HUB].count(b"\n", 0, start) + 1
    section = next((e for e in snapshot.entries if e.file == HUB and e.holds(line)), None)
    return live_item(snapshot.files, patches, title or "Hub edit", section)
