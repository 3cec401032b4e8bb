"""What agents changed in a hoangsa root, an entry at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from memdesk.kinds.changes import LineDiff, differing, live_item, whole_file
from memdesk.kinds.hoangsa import grammar
from memdesk.kinds.hoangsa.config import CONFIG
from memdesk.kinds.hoangsa.grammar import HOMES, EntryLines
from memdesk.kinds.hoangsa.read import read_file
from memdesk.model.entries import Snapshot
from memdesk.model.inbox import FileEdit, Item
from memdesk.text.encoding import text_of
from memdesk.text.names import shorten

_Key = tuple[str, int]  # A heading, and which of those with the same words.


def reviews(file: str) -> bool:
    installed_skill = file.startswith("skills/") and ".draft/" not in file
    return file in HOMES.values() or file == CONFIG or installed_skill


def changes(snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterator[Item]:
    for edit in differing(snapshot, reviewed, reviews):
        if (
            edit.file not in HOMES.values()
            or edit.after is None
            or b"\0" in edit.after + (edit.before or b"")
        ):
            yield live_item(snapshot.files, [whole_file(edit)], edit.file)
        else:
            yield from _by_entry(snapshot, edit)


def _by_entry(snapshot: Snapshot, edit: FileEdit) -> Iterator[Item]:
    diff, old, new = LineDiff(edit), _keyed(edit.before), _keyed(edit.after)
    was = {entry.line: entry for entry in read_file(edit.file, edit.before or b"")}
    now = {entry.line: entry for entry in snapshot.entries if entry.file == edit.file}
    after_survivor, moved = 0, _moved(old, new)
    for key, block in old.items():
        if key in new and key not in moved:
            after_survivor = new[key].end
        elif _substance(block, edit.file):
            patch = diff.patch(after_survivor, after_survivor, range(block.start, block.end))
            yield live_item(
                snapshot.files, [patch], _title(block, edit.file), was.get(block.start + 1)
            )
    for key, block in new.items():
        earlier = None if key in moved else old.get(key)
        if _substance(block, edit.file) != (_substance(earlier, edit.file) if earlier else []):
            patch = diff.patch(
                block.start, block.end, range(earlier.start, earlier.end) if earlier else ()
            )
            yield live_item(
                snapshot.files, [patch], _title(block, edit.file), now.get(block.start + 1)
            )


def _moved(old: Mapping[_Key, EntryLines], new: Mapping[_Key, EntryLines]) -> set[_Key]:
    """Blocks under other headings than before. A heading that came or went is its own item."""
    was, now = (dict(_under(blocks, old.keys() & new.keys())) for blocks in (old, new))
    return {key for key in was.keys() & now.keys() if was[key] != now[key]}


def _under(
    blocks: Mapping[_Key, EntryLines], common: set[_Key]
) -> Iterator[tuple[_Key, list[tuple[int, _Key]]]]:
    above: list[tuple[int, _Key]] = []
    for key, block in blocks.items():
        if key in common and block.heading:
            level = block.lines[0].index(" ")
            yield key, (above := [each for each in above if each[0] < level])
            above = [*above, (level, key)]


def _keyed(data: bytes | None) -> dict[_Key, EntryLines]:
    seen: Counter[str] = Counter()
    keyed = {}
    for block in grammar.blocks(text_of(data)):
        seen[block.heading] += 1
        keyed[block.heading, seen[block.heading]] = block
    return keyed


def _substance(block: EntryLines, file: str) -> list[str]:
    """Counters and the title line are the server's bookkeeping, and no change to review."""
    lines = (line.rstrip() for line in block.lines if not grammar.is_counter(line))
    return [line for line in lines if line and line != f"# {file}"]


def _title(block: EntryLines, file: str) -> str:
    return shorten(block.heading, 120) if block.is_entry else f"Text outside the entries of {file}"
