"""What agents changed in a node store: the nodes, and their own notes beside the generated text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from memdesk.kinds.changes import LineDiff, differing, live_item, whole_file
from memdesk.kinds.nodes import read
from memdesk.kinds.nodes.assemble import BEGIN, END
from memdesk.model.entries import Snapshot
from memdesk.model.inbox import FileEdit, Item, Patch
from memdesk.text.merge import bare, byte_lines, hunks


def reviews(file: str) -> bool:
    return file.endswith(".md")


def changes(snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterator[Item]:
    for edit in differing(snapshot, reviewed, reviews):
        versions = [data for data in (edit.after, edit.before) if data is not None]
        if read.holds_nodes(edit.file):
            if pair := next(filter(None, (read.read_node(edit.file, d) for d in versions)), None):
                yield live_item(snapshot.files, [whole_file(edit)], pair[1].title, pair[1])
        elif not all(data.startswith(b"<!-- Generated from ") for data in versions):
            agent = edit.file.split("/")[2]
            if patches := _written_by_hand(snapshot, edit):
                yield live_item(snapshot.files, patches, f"Notes of {agent}")


def _written_by_hand(snapshot: Snapshot, edit: FileEdit) -> list[Patch]:
    """Assembling rewrites the part between the markers, which is no change to review."""
    diff = LineDiff(edit)
    old, new = _generated(diff.old), _generated(diff.new)
    if not new or (edit.before is not None and not old):
        return [whole_file(edit)]
    expected = next(
        (
            loaded_text.text
            for loaded_text in snapshot.loaded_texts
            if loaded_text.file == edit.file
        ),
        "",
    )
    known = {*bare(diff.old), *bare(byte_lines(expected.encode()))}
    patches = []
    parts = [((0, old.start), (0, new.start)), ((old.stop, None), (new.stop, None))]
    for (old_start, old_end), (new_start, new_end) in parts:
        was, now = bare(diff.old[old_start:old_end]), bare(diff.new[new_start:new_end])
        for run in hunks(was, now):
            if b"".join(
                was[run.old_start : run.old_end] + now[run.new_start : run.new_end]
            ).strip():
                removed = range(old_start + run.old_start, old_start + run.old_end)
                patches.append(
                    diff.patch(new_start + run.new_start, new_start + run.new_end, removed)
                )
    # With no reviewed text, an old assembly cannot be told from a hand edit.
    strays = (i for i in (new if old else ()) if diff.new[i].rstrip(b"\r\n") not in known)
    return sorted([*patches, *(diff.patch(index, index + 1) for index in strays)])


def _generated(lines: list[bytes]) -> range:
    begin, end = (
        next((index for index, line in enumerate(lines) if marker.encode() in line), -1)
        for marker in (BEGIN, END)
    )
    return range(begin, end + 1) if 0 <= begin < end else range(0)
