"""Finds the hub line, or the part of a shared line, that belongs to a topic.

An entry is its topic file and this text together, so whatever changes one changes the other.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.graph import Targets
from memdesk.kinds.hub.hub_lines import list_topics
from memdesk.kinds.hub.outline import CATALOGUE, PENDING_HUB
from memdesk.kinds.hub.references import Reference, files_pointing_at, references, unlink
from memdesk.kinds.hub.topics import is_active_topic, stem_of
from memdesk.markdown import edits
from memdesk.markdown.document import Document
from memdesk.markdown.edits import TextEdit
from memdesk.markdown.inline import checkbox_of
from memdesk.markdown.nodes import Block, BlockType, LinkForm, Span
from memdesk.model.entries import Entry, Reach
from memdesk.model.notes import Tone

_BEFORE_A_LINK = re.compile(r"(?:[,;·•|、；/+]|\.|,?\s(?:and|or|&))?\s*+(?=[*_]*+\Z)")
_BETWEEN_CLAUSES = re.compile(r"\s*+(?:[;·•|；。]|\.(?=\s))\s*+")
_LABEL = re.compile(r"[^:\0]{1,44}:[*_]*+\s++(?=[*_]*+\Z)")
_CROSS_REFERENCE = re.compile(r"(?i)\b(?:see|also|cf|related|relates to|compare)\W*+\Z")


class TopicWords(NamedTuple):
    """The words about one topic."""

    span: Span
    reference: Reference
    leads: bool  # Its link comes first, as in “[Title](file) — hint”.
    bare: bool  # It is only the link.


class Listing(NamedTuple):
    leaf: Block
    lines: range  # With whatever is nested under it.
    parts: list[TopicWords]
    position: int

    @property
    def part(self) -> TopicWords:
        return self.parts[self.position]


def is_index(file: str) -> bool:
    return file in (HUB, CATALOGUE, PENDING_HUB) or stem_of(file).startswith("index")


def all_listings(document: Document, file: str, targets: Targets) -> Iterator[Listing]:
    units: dict[tuple[Block, Span, range], list[Reference]] = {}
    inside_link = 0
    for reference in references(document, file, targets):
        link, leaves = reference.link, document.leaves_in(reference.span)
        listable = not link or not (link.image or link.form in (LinkForm.DEFINITION, LinkForm.HTML))
        if leaves and listable and not reference.in_code and reference.span.start >= inside_link:
            inside_link = reference.span.end
            units.setdefault(_unit(document, leaves[0], reference.span), []).append(reference)
    with_own_line = {
        found[0].topic
        for (_, span, _), found in units.items()
        if _leads(document, span.start, found[0])
    }
    for (leaf, span, lines), found in units.items():
        named = found[:1] if leaf.type is BlockType.ROW else found
        parts = list(_split(document, span, named, with_own_line))
        shared_row = leaf.type is BlockType.ROW and len({each.topic for each in found}) > 1
        for position, part in enumerate(parts):
            own_block = leaf.item() or leaf.type is BlockType.ROW
            if not shared_row and (part.leads or (own_block and part.reference.link)):
                yield Listing(leaf, lines, parts, position)


def _unit(document: Document, leaf: Block, link: Span) -> tuple[Block, Span, range]:
    if item := leaf.item():
        return leaf, Span(leaf.start, leaf.end), item.lines
    if leaf.type is BlockType.ROW:
        return leaf, Span(leaf.start, leaf.end), leaf.lines
    if leaf.type is BlockType.HEADING:
        return leaf, Span(leaf.start, leaf.end), document.section_lines(leaf)
    lines = range(document.line_of(link.start), document.line_of(link.end - 1) + 1)
    start, end = document.span_of(lines)
    return leaf, Span(max(start, leaf.start), start + len(document.text[start:end].rstrip())), lines


def _leads(document: Document, start: int, reference: Reference) -> bool:
    before = document.text[start : reference.span.start]
    return not any(map(str.isalnum, before.removeprefix(checkbox_of(before))))


def _split(
    document: Document, span: Span, found: list[Reference], with_own_line: set[str]
) -> Iterator[TopicWords]:
    """Cut a line wherever it turns to another topic. A link in mid-sentence starts no part.

    Nor does a cross-reference in the hint after a link, which is still about that link.
    """
    prose, starts, ends = document.prose, [(span.start, found[0])], []
    for previous, reference in pairwise(found):
        gap, (start, subject) = Span(previous.span.end, reference.span.start), starts[-1]
        last = _BEFORE_A_LINK.search(prose, max(gap.start, gap.end - 12), gap.end)
        separated = last and (last[0].strip() or not prose[slice(*gap)].strip("*_ \n"))
        cut = last if separated else next(reversed([*_BETWEEN_CLAUSES.finditer(prose, *gap)]), None)
        if not cut or reference.topic == subject.topic:
            continue
        end = gap.start + len(prose[gap.start : cut.start()].rstrip())
        if separated:  # As the second of “see [A], [B]”, and unlike that of “see [A]; [B]”.
            in_passing = previous is not subject and end == gap.start
            in_passing &= not _BETWEEN_CLAUSES.match(prose, *gap)
        else:
            in_passing = _leads(document, start, subject) and bool(
                reference.topic in with_own_line or _CROSS_REFERENCE.search(prose, *gap)
            )
        if not in_passing:
            ends.append(end)
            starts.append((cut.end(), reference))
    for (start, reference), end in zip(starts, [*ends, span.end], strict=True):
        if label := _LABEL.match(prose, start, reference.span.start):
            start = label.end() if len(starts) > 1 and start == span.start else start
        leads, after = _leads(document, start, reference), document.text[reference.span.end : end]
        yield TopicWords(Span(start, end), reference, leads, leads and not after.strip("*_. "))


def listings_of(document: Document, file: str, targets: Targets, topic: str) -> list[Listing]:
    """The lines that its link opens. With none, the lines that have it as their subject."""
    own = [
        each for each in all_listings(document, file, targets) if each.part.reference.topic == topic
    ]
    return [each for each in own if each.part.leads] or own


def _removal(document: Document, listing: Listing) -> TextEdit:
    _, _, parts, at = listing
    part, before = parts[at], parts[at - 1]
    if len(parts) == 1:  # One line of a paragraph.
        return edits.replace_lines(document, listing.lines, "")
    if at + 1 < len(parts):
        return edits.rewrite(Span(part.span.start, parts[at + 1].span.start), "")
    # In “[A], [B] — advice”, the advice is about both.
    end = part.reference.span.end if before.bare and part.leads else part.span.end
    end += (
        len(document.text[end:]) - len(document.text[end:].lstrip("*_"))
        if end < part.span.end
        else 0
    )
    return edits.rewrite(Span(before.span.end, end), "")


def remove_listings(draft: Draft, targets: Targets, file: str, topic: str) -> list[Span]:
    """Returns where the removed words were."""
    document = draft.document(file)
    found = listings_of(document, file, targets, topic)
    others = [
        each
        for each in all_listings(document, file, targets)
        if each.part.leads and each not in found
    ]
    whole, changes, gone = [], [], []
    for listing in found:
        alone = len(listing.parts) == 1
        if alone and any(each.lines.start in listing.lines for each in others):
            continue  # Other topics are listed under it, so it stays as their heading.
        if (
            alone
            and listing.lines.start <= listing.leaf.lines.start
            and listing.leaf.lines.stop <= listing.lines.stop
        ):
            whole.append(listing.lines)
        else:
            changes.append(_removal(document, listing))
        gone.append(
            Span(listing.part.span.start, document.offset_of(listing.lines.stop))
            if alone
            else listing.part.span
        )
    if gone:
        draft.edit(file, [*edits.remove(document, whole), *changes])
        _remove_unused(draft, file, [b for span in gone for b in document.needed_by(span)])
    return gone


def _remove_unused(draft: Draft, file: str, once_needed: list[Block]) -> None:
    """The footnotes and definitions that only removed words had a use for."""
    document, labels = draft.document(file), {(b.type, b.label) for b in once_needed}
    suspects = [b for b in document.blocks if (b.type, b.label) in labels]
    rest = (b for b in document.blocks if suspects and b not in suspects)
    needed = {each for block in rest for each in document.needed_by(block)}
    if unused := [block.lines for block in suspects if block not in needed]:
        draft.edit(file, edits.remove(document, unused))


def unlist(draft: Draft, targets: Targets, file: str, topic: str) -> None:
    """Take a topic off an index. Where another line links it in passing, the words stay."""
    before = draft.document(file)
    gone = remove_listings(draft, targets, file, topic)
    for line in unlink(draft, targets, file, topic) if file in draft.files else ():
        text = f"Line {line} of {file} linked {topic} in passing. Check that its words still hold."
        draft.note("Still there", text, Tone.WARNING)
    passed_on = {
        each.topic
        for each in references(before, file, targets)
        if each.topic != topic and any(start <= each.span.start < end for start, end in gone)
    }
    list_topics(draft, [(topic, "") for topic in orphans_among(draft, passed_on)])


def orphans_among(draft: Draft, files: set[str]) -> list[Entry]:
    entries = filter(None, (draft.snapshot.by_id.get(file) for file in sorted(files)))
    active = filter(is_active_topic, entries)
    return [each for each in active if draft.snapshot.reach.get(each.id) is Reach.ORPHAN]


def withdraw(draft: Draft, targets: Targets, topic: str, files: list[str] | None = None) -> None:
    """Take a topic off every index, and leave only the words of other links to it."""
    for file in files or list(files_pointing_at(draft, topic)):
        if file != topic and file in draft.files:
            (unlist if is_index(file) else unlink)(draft, targets, file, topic)
