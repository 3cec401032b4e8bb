"""Bullets as the hub's rule counts them: by lines, since the host limits lines."""

from __future__ import annotations

import re
from typing import NamedTuple

from memdesk.markdown.document import Document
from memdesk.markdown.nodes import BlockType

MARKER = re.compile(r"[ \t]*+(?:[-*+]|[0-9]{1,9}+[.)])[ \t]")
_VERBATIM = (BlockType.CODE, BlockType.COMMENT, BlockType.RULE)


class Bullet(NamedTuple):
    start: int
    prefix: str  # Indent and marker.
    text: str
    continued_at: int | None  # Its first further line that is indented, and is no comment.
    end: int  # Past its own lines, which leave out the bullets under it unless it goes on below.

    @property
    def lines(self) -> range:
        return range(self.start, self.end)


def bullets(document: Document) -> list[Bullet]:
    lines = document.lines
    verbatim = {
        index: leaf
        for leaf in document.leaves
        if leaf.type in _VERBATIM
        for index in leaf.lines[bool(leaf.item()) :]
    }
    markers = {
        index: marker
        for index in range(document.frontmatter.lines, len(lines))
        if index not in verbatim and (marker := MARKER.match(lines[index]))
    }
    found: dict[int, Bullet] = {}
    for index, marker in markers.items():
        continued_at, end = None, index + 1
        for later in range(index + 1, len(lines)):
            if not lines[later].strip():
                continue
            if later in markers:
                break
            if lines[later][0] not in " \t" and not (continued_at and _is_lazy(document, later)):
                break
            if later in verbatim and verbatim[later].type is BlockType.COMMENT:
                continue
            own, owner = document.item_on(index), document.item_on(later)
            if own and owner and owner in own.ancestors() and (outer := found.get(owner.lines[0])):
                resumed = outer.continued_at or later
                found[outer.start] = outer._replace(continued_at=resumed, end=owner.lines.stop)
                break
            continued_at, end = continued_at or later, later + 1
        last = document.leaf_on(end - 1)
        if last and last.parent and last.type is not BlockType.HTML:  # It may go on, unindented.
            end = next((i for i in range(end, last.lines.stop) if i in markers), last.lines.stop)
        text = lines[index][marker.end() :].strip()
        found[index] = Bullet(index, marker[0], text, continued_at, end)
    return list(found.values())


def _is_lazy(document: Document, line: int) -> bool:
    """Whether an unindented line goes on with the text of a bullet."""
    item = document.item_on(line)
    return bool(item and item.lines.start < line)


def dedented(text: str, columns: int) -> str:
    """Each line less that much of its indentation."""
    if "\t" in text and columns:
        text = re.sub(r"(?m)^[ \t]++", lambda indent: indent[0].expandtabs(4), text)
    return re.sub(rf"(?m)^ {{1,{columns}}}", "", text) if columns else text


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def starts_a_list(text: str) -> bool:
    """Whether it does so even directly after a paragraph, which `2.` does not."""
    return bool(re.match(r"[ \t]*+(?:[-*+]|1[.)])[ \t]++\S", text))
