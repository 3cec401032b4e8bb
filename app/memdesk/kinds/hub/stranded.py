"""Keeps topics within the agent's reach when the text that led to them goes."""

from __future__ import annotations

from collections.abc import Iterable

from memdesk.editing.draft import Draft
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub import hub_lines, listings
from memdesk.kinds.hub.graph import targets_in, targets_of
from memdesk.kinds.hub.outline import CATALOGUE, PENDING_HUB
from memdesk.kinds.hub.references import references
from memdesk.kinds.hub.topics import is_topic, read_topic, topic_text
from memdesk.markdown import edits
from memdesk.markdown.document import parse
from memdesk.model.entries import Entry, Reach
from memdesk.model.inbox import Item
from memdesk.text.encoding import text_of

UNLISTED = "index_unlisted.md"


def mend_after(draft: Draft, item: Item) -> None:
    """An agent has removed a topic or some text, and left the links to it or from it behind."""
    for patch in item.patches:
        if is_topic(patch.file) and patch.file not in draft.files:
            snapshot = draft.snapshot
            topics = [entry for entry in snapshot.entries if is_topic(entry.file)]
            was = read_topic(patch.file, patch.old or b"")
            targets = targets_of([*topics, was], snapshot.sources, [patch.file])
            resolved = ((e.file, targets.reached(e.file, e.links)) for e in topics)
            pointing = [file for file, reached in resolved if patch.file in reached]
            indexes = [file for file in (HUB, CATALOGUE, PENDING_HUB) if file in draft.files]
            listings.withdraw(draft, targets, patch.file, [*indexes, *pointing])
    for patch in item.patches:
        lost = stranded_by(draft, patch.file, text_of(patch.old)) if patch.old else []
        (_list_apart if listings.is_index(patch.file) else list_in_hub)(draft, lost)


def stranded_by(draft: Draft, file: str, removed_text: str) -> list[Entry]:
    """The topics that this text pointed at, and to which nothing else leads."""
    found = references(parse(removed_text), file, targets_in(draft.snapshot))
    return listings.orphans_among(draft, {each.topic for each in found})


def list_in_hub(draft: Draft, topics: Iterable[Entry]) -> None:
    if topics := list(topics):
        hub_lines.list_topics(draft, [(topic, "") for topic in topics])
        draft.note("Still listed", f"Nothing else led to {_names(topics)}, so the hub now does.")


def _list_apart(draft: Draft, topics: Iterable[Entry]) -> None:
    """For topics whose own lines were taken out of the hub, and must not come back there."""
    if not (topics := [topic for topic in topics if topic.file != UNLISTED]):
        return
    lines = "\n".join(hub_lines.line_for(draft.original, topic) for topic in topics)
    if UNLISTED in draft.files:
        document = draft.document(UNLISTED)
        draft.edit(UNLISTED, edits.insert(document, len(document.lines), lines))
    else:
        about = "Topics that have no line in the hub"
        draft.create(UNLISTED, topic_text(UNLISTED, about, "reference", lines))
    if draft.snapshot.reach[UNLISTED] is Reach.ORPHAN:
        index = draft.snapshot.by_id[UNLISTED]._replace(title="Other topics")
        hub_lines.list_topics(draft, [(index, "")])
    draft.note("Still listed", f"Nothing else led to {_names(topics)}, so {UNLISTED} now does.")


def _names(topics: list[Entry]) -> str:
    return topics[0].file if len(topics) == 1 else f"{len(topics):,} topics"
