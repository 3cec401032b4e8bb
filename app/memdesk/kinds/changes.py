"""Builds Inbox items from the difference between reviewed text and live text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from memdesk.model.entries import Entry, Snapshot
from memdesk.model.inbox import Change, FileEdit, Item, Patch
from memdesk.model.store import own_file_title
from memdesk.text.diff import diff_summary
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.merge import bare, byte_lines, hunks, same_lines


def differing(
    snapshot: Snapshot, reviewed: Mapping[str, bytes], wanted: Callable[[str], object]
) -> Iterator[FileEdit]:
    """Files that changed. One that could not be read is unassessed, not removed."""
    files = snapshot.files
    changed = [file for file, data in files.items() if reviewed.get(file) != data]
    for file in sorted([*changed, *(reviewed.keys() - files.keys())]):
        hidden = snapshot.sources.is_unread(file)
        if wanted(file) and not hidden and not same_lines(reviewed.get(file), files.get(file)):
            yield FileEdit(file, reviewed.get(file), files.get(file))


def whole_file(edit: FileEdit) -> Patch:
    return Patch(edit.file, 0, len(edit.after or b""), edit.before)


def live_item(
    files: Mapping[str, bytes], patches: Sequence[Patch], title: str, entry: Entry | None = None
) -> Item:
    """An item whose first patch is the entry itself, and whose others go with it."""
    main = patches[0]
    old = b"".join(p.old or b"" for p in patches if p.file == main.file)
    new = b"".join(new_bytes(files, p) for p in patches if p.file == main.file)
    if main.old is None or (not old.strip() and new.strip()):
        change = Change.ADDED
    else:
        change = Change.CHANGED if new.strip() or main.end > main.start else Change.REMOVED
    # Blank lines drift between neighbouring items as they are decided, so ids leave them out.
    parts = [(p.file, (p.old or b"").strip(), new_bytes(files, p).strip()) for p in patches]
    content = [value for part in parts if part[1] or part[2] for value in part]
    return Item(
        id=digest(change, main.file, *content, length=8),
        change=change,
        file=main.file,
        title=title,
        text=text_of(old if change is Change.REMOVED else new),
        entry=entry.id if entry else None,
        type=entry.type if entry else "",
        summary=diff_summary(FileEdit(main.file, old, new)) if change is Change.CHANGED else "",
        patches=tuple(patches),
    )


def own_file_items(snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterator[Item]:
    for edit in differing(snapshot, reviewed, own_file_title):
        yield live_item(snapshot.files, [whole_file(edit)], own_file_title(edit.file))


def new_bytes(files: Mapping[str, bytes], patch: Patch) -> bytes:
    return files.get(patch.file, b"")[patch.start : patch.end]


def without(files: Mapping[str, bytes], patches: Iterable[Patch]) -> dict[str, bytes | None]:
    """Each patched file as it would be without these changes."""
    by_file: dict[str, list[Patch]] = {}
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end)):
        by_file.setdefault(patch.file, []).append(patch)
    return {file: _without(files.get(file, b""), own) for file, own in by_file.items()}


def _without(data: bytes, patches: Sequence[Patch]) -> bytes | None:
    if patches[0].old is None:
        return None
    pieces, at = [], 0
    for patch in patches:
        pieces += [data[at : patch.start], patch.old or b""]
        at = max(at, patch.end)
    pieces = [piece for piece in (*pieces, data[at:]) if piece]
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    ended = [piece if piece.endswith(b"\n") else piece + newline for piece in pieces[:-1]]
    return b"".join(ended + pieces[-1:])


def edits_of(files: Mapping[str, bytes], patches: Sequence[Patch]) -> tuple[FileEdit, ...]:
    before = without(files, patches)
    order = dict.fromkeys(patch.file for patch in patches)
    return tuple(FileEdit(file, before[file], files.get(file)) for file in order)


class LineDiff:
    """The changed runs of one file, from which patches are cut."""

    def __init__(self, edit: FileEdit) -> None:
        self.file = edit.file
        self.old, self.new = byte_lines(edit.before), byte_lines(edit.after)
        self.hunks = hunks(bare(self.old), bare(self.new))
        self._offsets = [0, *accumulate(map(len, self.new))]

    def patch(self, start: int, end: int, old_lines: Iterable[int] = ()) -> Patch:
        old = b"".join(self.old[index] for index in old_lines)
        return Patch(self.file, self._offsets[start], self._offsets[end], old)
