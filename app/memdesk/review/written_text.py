"""The text that an Inbox item adds or takes out, by which its origin is found."""

from __future__ import annotations

from memdesk.model.entries import Snapshot
from memdesk.model.inbox import FileEdit, Item
from memdesk.text.encoding import text_of
from memdesk.text.merge import changed_lines


def written_text(item: Item, snapshot: Snapshot) -> str:
    edits = [*(item.proposal.edits if item.proposal else ())]
    edits += (
        FileEdit(p.file, p.old, snapshot.files.get(p.file, b"")[p.start : p.end])
        for p in item.patches
    )
    sides = [changed_lines(e.before, e.after) for e in edits if e.file == item.file]
    lines = [line for removed, added in sides for line in added or removed]
    return "\n".join(map(text_of, lines)) or item.text
