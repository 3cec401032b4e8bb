"""Groups what agents changed in a hub store into items. A topic and its hub line are one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import groupby

from memdesk.kinds.changes import LineDiff, differing, live_item, new_bytes, whole_file
from memdesk.kinds.hub.outline import HUB, PENDING_SUFFIX
from memdesk.kinds.hub.read import read_hub
from memdesk.kinds.hub.topics import is_topic, read_topic
from memdesk.markdown.links import find_links, plain
from memdesk.markdown.references import definitions, spelled_out
from memdesk.markdown.roles import MARKER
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
        defined = {**definitions(text_of(hub.before)), **definitions(text_of(hub.after))}
        for hunk in diff.hunks:
            for patches in _split(diff, hunk, partial(_listed, edits, defined), listings):
                yield _hub_item(snapshot, patches)
    old_titles = read_hub(reviewed.get(HUB, b"")).titles if edits else {}
    for file, edit in edits.items():
        entry = snapshot.by_id.get(file)
        if entry is None and is_topic(file):
            entry = read_topic(file, edit.before or b"", old_titles.get(file, ""))
        patches = [whole_file(edit), *listings.get(file, ())]
        yield live_item(snapshot.files, patches, entry.title if entry else file, entry)


def _split(
    diff: LineDiff, hunk: Hunk, listed: Callable[..., str | None], listings: dict[str, list[Patch]]
) -> Iterator[list[Patch]]:
    """Hand each line that lists a new or removed topic to that topic; yield the runs left over."""
    old_left, owner = [], None
    for index in range(hunk.old_start, hunk.old_end):
        if topic := listed(diff.old[index], removed=True):
            owner = topic
            listings.setdefault(topic, []).append(
                diff.patch(hunk.new_start, hunk.new_start, [index])
            )
        else:
            old_left.append(index)

    runs: list[list[int]] = []
    indexes = range(hunk.new_start, hunk.new_end)
    for topic, group in groupby(indexes, lambda i: listed(diff.new[i], removed=False)):
        if topic is None:
            runs.append(list(group))
            continue
        owner = topic
        for index in group:
            # A line that only gained the link goes back to what it was, and is not removed.
            line = text_of(diff.new[index])
            was = [i for i in old_left[:50] if overlap(text_of(diff.old[i]), line) >= _SAME_LINE][
                :1
            ]
            old_left = [i for i in old_left if i not in was] if was else old_left
            listings.setdefault(topic, []).append(diff.patch(index, index + 1, was))

    for run in runs or [[]]:
        start = run[0] if run else hunk.new_start
        patch = diff.patch(start, start + len(run), old_left)
        old_left = []
        if (patch.old or b"").strip() or any(diff.new[index].strip() for index in run):
            yield [patch]
        elif owner and (run or patch.old):
            listings[owner].append(patch)


def _listed(
    edits: Mapping[str, FileEdit], defined: Mapping[str, str], line: bytes, *, removed: bool
) -> str | None:
    """The one topic that the line links, if that topic is new, or is removed."""
    links = find_links(HUB, spelled_out(text_of(line), defined))
    targets = {link.target for link in links if link.form == "link"}
    if len(targets) == 1 and (edit := edits.get(targets.pop())):
        return edit.file if (edit.after if removed else edit.before) is None else None
    return None


def _hub_item(snapshot: Snapshot, patches: list[Patch]) -> Item:
    text = text_of(new_bytes(snapshot.files, patches[0])).strip() or text_of(patches[0].old).strip()
    first = text.partition("\n")[0][:400]
    marker = MARKER.match(first)
    title = shorten(plain(first[marker.end() :] if marker else first.lstrip("# ")), 80)
    line = snapshot.files[HUB].count(b"\n", 0, patches[0].start) + 1
    section = next((e for e in snapshot.entries if e.file == HUB and e.holds(line)), None)
    return live_item(snapshot.files, patches, title or "Hub edit", section)
