"""Keeps a topic's description and hub line true when its text changes."""

from __future__ import annotations

import re

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.graph import Targets
from memdesk.kinds.hub.hub_lines import line_limit
from memdesk.kinds.hub.listings import Listing, is_index, listings_of
from memdesk.kinds.hub.references import files_pointing_at
from memdesk.kinds.hub.topics import stem_of
from memdesk.markdown import edits
from memdesk.markdown.document import Document
from memdesk.markdown.edits import TextEdit
from memdesk.markdown.inline import first_sentence, inert
from memdesk.markdown.links import link_text
from memdesk.markdown.nodes import BlockType, Span
from memdesk.model.notes import Tone
from memdesk.text.merge import hunks
from memdesk.text.names import shorten
from memdesk.text.secrets import redact
from memdesk.text.similarity import vocabulary

_WORD = re.compile(r"\w++(?:[./:-]++\w++)*+")
_MOST_WORDS_SWAPPED = 4


class Correction:
    """A change of a topic's text, which its summaries follow."""

    def __init__(self, file: str, old: str, new: str) -> None:
        self.changed = old.split() != new.split()
        self._opening = redact(first_sentence(new))
        self._opening_changed = first_sentence(old) != first_sentence(new)
        self._dropped = vocabulary(old) - vocabulary(new) - vocabulary(stem_of(file))
        was, now = (list(_WORD.finditer(text)) for text in (old, new))
        runs = hunks([word[0] for word in was], [word[0] for word in now])
        small = all(
            0 < size <= _MOST_WORDS_SWAPPED
            for run in runs
            for size in (run.old_end - run.old_start, run.new_end - run.new_start)
        )
        self._swaps = {
            old[was[run.old_start].start() : was[run.old_end - 1].end()]: new[
                now[run.new_start].start() : now[run.new_end - 1].end()
            ]
            for run in (runs if small else ())
        }

    def _swapped(self, summary: str) -> str:
        olds = "|".join(map(re.escape, sorted(self._swaps, key=len, reverse=True))) or "(?!)"
        return re.sub(rf"(?<!\w)(?:{olds})(?!\w)", lambda match: self._swaps[match[0]], summary)

    def _is_stale(self, summary: str) -> bool:
        return not self._dropped.isdisjoint(vocabulary(summary))

    def summary(self, old: str) -> str:
        """With the same words swapped if that is enough, and else the new text's first sentence."""
        swapped = self._swapped(old)
        if self._is_stale(swapped) or (swapped == old and self._opening_changed):
            return self._opening or swapped
        return swapped

    def title(self, old: str, fallback: str) -> str:
        swapped = self._swapped(old)
        return fallback if self._is_stale(swapped) else swapped


def follow(
    draft: Draft,
    targets: Targets,
    topic: str,
    correction: Correction,
    *,
    title: str = "",
    hint: str = "",
) -> None:
    """Rewrite the topic's hub lines. A `title` or a `hint` that is given is used as it is."""
    for file in filter(is_index, list(files_pointing_at(draft, topic))):
        document = draft.document(file)
        changes = [
            change
            for listing in listings_of(document, file, targets, topic)
            for change in _rewritten(draft, document, file, listing, correction, title, hint)
        ]
        if edits.apply(document, changes) != document.text:
            draft.edit(file, changes)
        elif changes and correction.changed:
            text = f"Its line in {file} stays as it is. Check that it still holds."
            draft.note("Hub line", text, Tone.WARNING)


def _rewritten(
    draft: Draft,
    document: Document,
    file: str,
    listing: Listing,
    correction: Correction,
    title: str,
    hint: str,
) -> list[TextEdit]:
    (start, end), (link_span, topic, link, _), leads, _ = listing.part
    name = stem_of(topic).replace("-", " ").replace("_", " ").capitalize()
    old_title = document.source(link.words) if link and link.words != link.spelled else ""
    new_title = old_title and (inert(shorten(title, 80)) or correction.title(old_title, name))
    linked = (
        link_text(new_title, file, topic) if new_title != old_title else document.source(link_span)
    )
    changes = [edits.rewrite(link_span, linked)]
    if listing.leaf.type is BlockType.ROW:
        cells = re.finditer(r"(?:[^|\\]|\\.)++", document.prose[start:end])
        spans = (Span(start + cell.start(), start + cell.end()) for cell in cells)
        apart = (s for s in spans if not s.start <= link_span.start < s.end)
        said = max(apart, key=lambda span: len(vocabulary(document.source(span))), default=None)
        old = document.source(said).strip() if said else ""
        if said and (new := hint or correction.summary(old)) != old:
            changes.append(edits.rewrite(said, f" {inert(new).replace('|', '/')} "))
        return changes
    after = document.text[link_span.end : end]
    kept = len(after) - len(after.lstrip("*_")) if leads else 0
    old = after[kept:].lstrip(" —–:-") if leads else document.words(Span(start, end))
    if (new := hint or (old and correction.summary(old))) != old:
        room = max(line_limit(draft.original) - len(linked) - 3, 40)
        words = f" — {shorten(inert(new), max(room, len(old)))}"
        if not leads:
            return [edits.rewrite(Span(start, end), linked + words)]
        changes.append(edits.rewrite(Span(link_span.end + kept, end), words))
    if listing.lines.stop > listing.leaf.lines.stop and correction.changed:
        text = f"What is under its line in {file} stays as it is. Check that it still holds."
        draft.note("Hub line", text, Tone.WARNING)
    return changes
