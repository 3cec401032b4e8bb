"""What each block says and where it stands, in a form that ignores how it is laid out."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from memdesk.markdown.document import Document
from memdesk.markdown.links import path_of
from memdesk.markdown.nodes import Block, BlockType, LinkForm, Span

_MOST_PARENTS = 8


class Content(NamedTuple):
    type: BlockType
    words: str


class Meaning(NamedTuple):
    content: Content
    targets: tuple[str, ...]  # Of its links, from the store's root, and its footnotes' words.
    headings: tuple[str, ...]
    parents: tuple[str, ...]  # The items, quotations and table header that it belongs to.


def content_of(document: Document, leaf: Block) -> Content:
    if leaf.type is BlockType.CODE:
        return Content(leaf.type, leaf.text.replace("\r\n", "\n").rstrip("\n"))
    if leaf.type is BlockType.HEADING:
        return Content(leaf.type, document.words(leaf).strip("#=- "))
    return Content(leaf.type, document.words(leaf))


@lru_cache(maxsize=8)  # A plan is proved for its preview, and again when it is written.
def meanings(document: Document, file: str) -> Mapping[Block, Meaning]:
    """A definition that is in use has none of its own: it shows in the targets of its links."""
    contents = {leaf: content_of(document, leaf) for leaf in document.leaves}

    def owner(container: Block, leaf: Block) -> str:
        first = container.children[0]
        named = container.type in (BlockType.ITEM, BlockType.TABLE) and first is not leaf
        return contents[first].words if named and first in contents else container.type.name

    found = {}
    for leaf, content in contents.items():
        if leaf.type is BlockType.DEFINITION and leaf.label in document.used_labels:
            continue
        ancestors = list(leaf.ancestors())
        floats = leaf.type is BlockType.DEFINITION or any(
            a.type is BlockType.FOOTNOTE for a in ancestors
        )
        over = () if floats else document.headings_over(leaf.start)
        headings = tuple(contents[each].words for each in over if each is not leaf)
        parents = tuple(owner(each, leaf) for each in ancestors[:_MOST_PARENTS])
        found[leaf] = Meaning(content, _targets(document, file, leaf), headings, parents)
    return found


def parts_of(meaning: Meaning) -> list[str]:
    """The code spans, words and links that must survive when a block is cut in pieces."""
    return [
        *re.findall(r"`[^`]++`|[^\W\u2e80-\uffff]++|\w", meaning.content.words),
        *meaning.targets,
    ]


def _targets(document: Document, file: str, leaf: Block) -> tuple[str, ...]:
    links = (link for link in document.links_in(leaf) if link.form is not LinkForm.WIKI)
    notes = (document.footnotes.get(use.label) for use in document.footnote_uses_in(leaf))
    return (
        *(path_of(file, link) or link.target for link in links),
        *(document.words(Span(n.children[0].start, n.end)) for n in notes if n and n.children),
    )
