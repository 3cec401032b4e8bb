"""Takes text out of one file in a form that means the same in another."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import count

from memdesk.markdown.document import Document, replaced
from memdesk.markdown.links import href, path_of
from memdesk.markdown.nodes import BlockType, LinkForm, LinkNode, Span


def rebased(document: Document, file: str, new_file: str) -> str:
    """The whole text, with links that work from its new folder."""
    changes = (_moved_target(link, file, new_file) for link in document.links)
    spelled = zip((link.spelled for link in document.links), changes, strict=True)
    return replaced(
        document.text, sorted((*at, new) for at, new in spelled if new and at.end > at.start)
    )


def _moved_target(link: LinkNode, file: str, new_file: str) -> str | None:
    path = path_of(file, link)
    if (
        not path
        or path.startswith(("/", "~"))
        or posixpath.dirname(file) == posixpath.dirname(new_file)
    ):
        return None
    _, hash_sign, anchor = link.target.partition("#")
    return href(new_file, path) + hash_sign + anchor.replace(" ", "%20")


class Excerpts:
    """Parts of `document` for the file `into`: links rebased, references spelled out, and
    footnotes under labels that are free there.
    """

    def __init__(self, document: Document, file: str, into: str, there: Document) -> None:
        self._document, self._file, self._into = document, file, into
        taken = {*there.footnotes, *document.footnotes}
        free = (str(number) for number in count(1) if str(number) not in taken)
        self._labels = {
            label: next(free)
            for label in document.footnotes
            if f"[^{label}]" in there.text.casefold()
        }
        self._spans: list[Span] = []

    def take(self, span: Span) -> str:
        self._spans.append(span)
        return replaced(self._document.text, sorted(self._changes(span)), *span)

    def footnotes(self) -> str:
        """Those that the parts taken so far need, and do not hold."""
        needed = dict.fromkeys(b for span in self._spans for b in self._document.needed_by(span))
        missing = [
            Span(block.start, block.end)
            for block in needed
            if block.type is BlockType.FOOTNOTE
            and not any(start <= block.start < end for start, end in self._spans)
        ]
        return "\n\n".join(map(self.take, missing))

    def _changes(self, span: Span) -> Iterator[tuple[int, int, str]]:
        document = self._document
        for link in document.links_in(span):
            target = _moved_target(link, self._file, self._into)
            if link.form is LinkForm.REFERENCE:
                target = target or (
                    f"<{link.target}>" if set(link.target) & set(" ()") else link.target
                )
                title = ' "{}"'.format(link.title.replace('"', '\\"')) if link.title else ""
                yield link.words.end, link.end, f"]({target}{title})"
            elif link.form is LinkForm.DEFINITION and link.label in document.used_labels:
                yield link.start, link.end, ""
            elif target:
                yield *link.spelled, target
        for use in document.footnote_uses_in(span):
            if use.label in self._labels:
                yield use.start, use.end, f"[^{self._labels[use.label]}]"
        for label, new in self._labels.items():
            if span.start <= (start := document.footnotes[label].start) < span.end:
                yield start, document.text.index("]:", start), f"[^{new}"
