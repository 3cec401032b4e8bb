"""The text of an Inbox item as an entry, so that it can be checked before it is let in."""

from __future__ import annotations

from memdesk.markdown import frontmatter
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Change, Item
from memdesk.model.store import own_file_title


def entry_of(item: Item, snapshot: Snapshot) -> Entry | None:
    """None if it brings no memory."""
    brings = item.change in (Change.PROPOSED, Change.ADDED, Change.CHANGED) and item.text.strip()
    if not brings or (item.proposal and item.proposal.about) or own_file_title(item.file):
        return None
    if item.candidate:
        return item.candidate
    live = snapshot.by_id.get(item.entry or "")
    if item.live and live and live.state is State.ACTIVE:
        return live
    head = frontmatter.parse(item.text)
    body, description = item.text[head.body_offset :], head.values().get("description", "")
    name = item.entry or item.id
    return Entry(name, item.file, item.title, item.text, body, item.id, description, line=0)
