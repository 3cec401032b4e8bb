"""Keeps a topic's description and hub line true when its text changes."""

from __future__ import annotations

import re
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.graph import Targets
from memdesk.kinds.hub.hub_lines import line_limit
from memdesk.kinds.hub.listings import Listing, all_listings, is_index, listings_of
from memdesk.kinds.hub.references import files_pointing_at, references
from memdesk.kinds.hub.topics import stem_of
from memdesk.markdown import edits
from memdesk.markdown.document import Document
from memdesk.markdown.edits import TextEdit
from memdesk.markdown.inline import first_sentence, inert
from memdesk.markdown.links import link_text
from memdesk.markdown.nodes import Block, BlockType, Span
from memdesk.model.notes import Tone
from memdesk.text.merge import hunks
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import redact
from memdesk.text.similarity import vocabulary

_WORD = re.compile(r"\w++(?:[./:-]++\w++)*+")
_NO_MARKUP = re.compile(r"[\w./:,'’ -]++")
_MOST_WORDS_SWAPPED = 4
_FEWEST_TELLING = 4  # Characters.


class _Swap(NamedTuple):
    new: str
    neighbours: set[str]


class Correction:
    """A change of a topic's text, which its summaries follow."""

    def __init__(self, file: str, old: str, new: str) -> None:
        self.changed = old.split() != new.split()
        self._opening = redact(first_sentence(new))
        self._old_opening = first_sentence(old)
        self._dropped = vocabulary(old) - vocabulary(new) - vocabulary(stem_of(file))
        was, now = (list(_WORD.finditer(text)) for text in (old, new))
        runs = hunks([word[0] for word in was], [word[0] for word in now])
        small = all(
            0 < size <= _MOST_WORDS_SWAPPED
            for run in runs
            for size in (run.old_end - run.old_start, run.new_end - run.new_start)
        )
        self._only_swapped = small
        self._still_said = {word[0] for word in now}
        self._swaps: dict[str, _Swap] = {}
        for run in runs if small else ():
            a, b = (
                _run_of(was[run.old_start : run.old_end]),
                _run_of(now[run.new_start : run.new_end]),
            )
            if _NO_MARKUP.fullmatch(a + b):
                beside = (
                    *was[run.old_start - 1 : run.old_start],
                    *was[run.old_end : run.old_end + 1],
                )
                self._swaps[a] = _Swap(redact(b), {word[0].lower() for word in beside})
            else:
                self._only_swapped = False

    def _swapped(self, summary: str) -> str:
        olds = "|".join(map(re.escape, sorted(self._swaps, key=len, reverse=True))) or "(?!)"
        return re.sub(rf"(?<!\w)(?<!\d\.)(?:{olds})(?!\w|\.\d)", self._new_words, summary)

    def _new_words(self, old: re.Match[str]) -> str:
        """A short or common word may mean something else here, unless its neighbour is the same."""
        new, neighbours = self._swaps[old[0]]
        before, after = (
            _WORD.findall(s.lower()) for s in (old.string[: old.start()], old.string[old.end() :])
        )
        telling = len(old[0]) >= _FEWEST_TELLING and old[0] not in self._still_said
        return new if telling or neighbours.intersection(before[-1:] + after[:1]) else old[0]

    def _is_stale(self, summary: str) -> bool:
        return not self._only_swapped and not self._dropped.isdisjoint(vocabulary(summary))

    def summary(self, old: str) -> str:
        """With the same words swapped if that is enough, and else the new text's first sentence."""
        swapped = self._swapped(old)
        if self._is_stale(swapped) or old.rstrip(".") == self._old_opening.rstrip("."):
            return self._opening or swapped
        return swapped

    def title(self, old: str, fallback: str) -> str:
        swapped = self._swapped(old)
        return fallback if self._is_stale(swapped) else swapped

    def swapping_is_enough(self, old: str) -> bool:
        return self.summary(old) == self._swapped(old)

    def swaps_in(self, document: Document, part: Span) -> list[TextEdit]:
        """The same words swapped where they stand, so that links and emphasis stay."""
        texts = ((span, document.source(span)) for span in document.wording_in(part))
        return [edits.rewrite(at, new) for at, old in texts if (new := self._swapped(old)) != old]


def _run_of(words: list[re.Match[str]]) -> str:
    return one_line(words[0].string[words[0].start() : words[-1].end()])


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
        found = listings_of(document, file, targets, topic)
        changes = [
            change
            for listing in found
            for change in _rewritten(draft, document, file, listing, correction, title, hint)
        ]
        below = _leaves_below(document, file, targets, found)
        for leaf in below:
            changes += correction.swaps_in(document, Span(leaf.start, leaf.end))
        if edits.apply(document, changes) != document.text:
            draft.edit(file, changes)
            doubtful = "What is under its line" if below else ""
        else:
            linked = any(each.topic == topic for each in references(document, file, targets))
            doubtful = "Its line" if linked else ""
        if doubtful and correction.changed:
            text = f"{doubtful} in {file} is not rewritten. Check that it still holds."
            draft.note("Hub line", text, Tone.WARNING)


def _leaves_below(
    document: Document, file: str, targets: Targets, found: list[Listing]
) -> list[Block]:
    """What is nested under a topic's lines, apart from the lines of other topics."""
    own = [each for each in found if len(each.parts) == 1]
    nested = [
        leaf
        for listing in own
        for leaf in document.leaves_in(document.span_of(listing.lines))
        if leaf is not listing.leaf and leaf.type in (BlockType.PARAGRAPH, BlockType.ROW)
    ]
    others = {
        index
        for each in (all_listings(document, file, targets) if nested else ())
        if each.leaf in nested and (each.part.leads or each in found)
        for index in each.lines
    }
    return [leaf for leaf in dict.fromkeys(nested) if leaf.lines.start not in others]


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
        apart = (s for s in document.cells(listing.leaf) if not s.start <= link_span.start < s.end)
        said = max(apart, key=lambda span: len(vocabulary(document.source(span))), default=None)
        old = document.source(said).strip() if said else ""
        if said and not hint and correction.swapping_is_enough(old):
            changes += correction.swaps_in(document, said)
        elif said and (new := hint or correction.summary(old)) != old:
            changes.append(edits.rewrite(said, f" {inert(new).replace('|', '/')} "))
        return changes
    after = document.text[link_span.end : end]
    kept = len(after) - len(after.lstrip("*_")) if leads else 0
    old = document.words(Span(link_span.end + kept if leads else start, end)).lstrip(" —–:-")
    if not hint and (not old or correction.swapping_is_enough(old)):
        for side in (Span(start, link_span.start), Span(link_span.end, end)):
            changes += correction.swaps_in(document, side)
    elif (new := hint or correction.summary(old)) != old:
        room = max(line_limit(draft.original) - len(linked) - 3, 40)
        words = f" — {shorten(inert(new), max(room, len(old)))}"
        if not leads:
            return [edits.rewrite(Span(start, end), linked + words)]
        changes.append(edits.rewrite(Span(link_span.end + kept, end), words))
    return changes
