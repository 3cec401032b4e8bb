"""Merges one topic into another. Each block stays under the headings that it had."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import Merge
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub import hub_lines, listings
from memdesk.kinds.hub.actions.entries import other_topics
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.references import redirect, relink, unlink
from memdesk.kinds.hub.topics import is_active_topic
from memdesk.markdown import edits
from memdesk.markdown.document import Document, parse
from memdesk.markdown.edits import Effect
from memdesk.markdown.excerpt import Excerpts
from memdesk.markdown.inline import inert
from memdesk.markdown.links import path_of
from memdesk.markdown.meaning import meanings
from memdesk.markdown.nodes import BlockType, LinkForm, Span
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.text.names import one_line
from memdesk.text.similarity import vocabulary


class MergeTopic(Merge):
    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return is_active_topic(entry)

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        options = other_topics(snapshot, self.entry)
        yield Field("into", "Merge it into", Input.CHOICE, options=options, required=True)

    def plan(self, draft: Draft) -> None:
        entry, into, targets = draft.entry(self), self.into, targets_in(draft.snapshot)
        file, hub = entry.file, draft.document(HUB)
        draft.require_text(file)
        listed = hub_lines.is_listed(hub.text, into)
        hub_words = listings.remove_listings(draft, targets, HUB, file) if listed else []
        for one, other in ((file, into), (into, file)):  # Neither need point at the other now.
            unlink(draft, targets, one, other)
        redirect(draft, targets, file, into, keeps_its_name=False)
        relink(draft, file, {into: None})
        draft.edit(file, edits.remove(draft.document(file), _repeated(draft, file, into)))
        _append(draft, entry, into, _unsaid(draft, entry, into, hub, hub_words))
        draft.delete(file, Effect.MOVE)
        draft.keep_in_archive(entry, State.ARCHIVED, f"Merged into {into}")
        draft.note("Archived", f"{file} is kept whole, frontmatter too, and can be restored.")


def _repeated(draft: Draft, file: str, into: str) -> Iterator[range]:
    """Paragraphs that the other topic has under the same headings, and that lead into nothing."""
    document = draft.document(file)
    known, own = set(meanings(draft.document(into), into).values()), meanings(document, file)
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        stands_alone = not following or following.type in (BlockType.PARAGRAPH, BlockType.HEADING)
        if (
            block.type is BlockType.PARAGRAPH
            and stands_alone
            and own[block] in known
            and not document.source(block).endswith(":")
        ):
            yield range(block.lines.start, following.lines.start if following else block.lines.stop)


def _unsaid(draft: Draft, entry: Entry, into: str, hub: Document, hub_words: list[Span]) -> str:
    """What only its hub line or its description said, with any other links working from `into`."""
    known, unsaid = draft.text(into), list[str]()
    excerpts = Excerpts(hub, HUB, into, draft.document(into))
    said = [_without_links_to(excerpts.take(span), into, entry.file) for span in hub_words]
    for summary in (*said, inert(entry.description)):
        if not vocabulary(summary) <= vocabulary(" ".join([known, *unsaid])):
            unsaid.append(summary)
    said_line = f"**Merged in:** {'; '.join(unsaid)}" if unsaid else ""
    return "\n\n".join(filter(None, [said_line, excerpts.footnotes()]))


def _without_links_to(text: str, file: str, topic: str) -> str:
    document = parse(f"x {one_line(text).strip('| ').lstrip('# ')}")
    own = [
        k for k in document.links if k.form is LinkForm.WIKI or path_of(file, k) in (topic, file)
    ]
    return edits.apply(document, [edit for link in own for edit in edits.unlink(document, link)])[
        2:
    ]


def _append(draft: Draft, entry: Entry, into: str, summary: str) -> None:
    source, target = draft.document(entry.file), draft.document(into)
    levels = [heading.level for heading in target.headings if heading is not target.title]
    # Without a heading of its own, the text would stand under the target's last one.
    heading = f"{'#' * min(levels)} From {inert(entry.title)}" if levels else ""
    opening = source.blocks[0] if source.blocks else None
    if opening and opening.type not in (BlockType.PARAGRAPH, BlockType.HEADING) and not heading:
        summary = summary or f"**Merged in:** {inert(entry.title)}"  # Or two lists become one.
    if added := "\n\n".join(filter(None, ((opening or summary) and heading, summary))):
        draft.edit(into, edits.append(target, added))
    body = Span(source.frontmatter.body_offset, len(source.text))
    if (
        text := Excerpts(source, entry.file, into, draft.document(into)).take(body).rstrip()
    ).strip():
        draft.edit(into, edits.append(draft.document(into), text, Effect.ARRIVE))
