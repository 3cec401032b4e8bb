"""The parts of a Markdown document. Offsets count characters, and line indexes count from 0."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class BlockType(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    CODE = auto()
    COMMENT = auto()
    HTML = auto()
    RULE = auto()
    ROW = auto()
    DEFINITION = auto()  # Of a reference link.
    # These four hold other blocks. A list is no block: its items stand beside their neighbours.
    ITEM = auto()
    QUOTE = auto()
    TABLE = auto()
    FOOTNOTE = auto()


CONTAINERS = (BlockType.ITEM, BlockType.QUOTE, BlockType.TABLE, BlockType.FOOTNOTE)


class Block:
    __slots__ = ("children", "end", "label", "level", "lines", "parent", "start", "text", "type")

    def __init__(self, type: BlockType, start: int, end: int, parent: Block | None) -> None:
        self.type, self.start, self.end, self.parent = type, start, end, parent
        self.lines = range(0)  # Without the blank lines that follow.
        self.children: list[Block] = []
        self.level = 0  # Of a heading.
        self.label = ""  # Of a definition or a footnote; for fenced code, its opening fence.
        self.text = ""  # What code holds.

    def ancestors(self) -> Iterator[Block]:
        block = self.parent
        while block:
            yield block
            block = block.parent

    def item(self) -> Block | None:
        """The list item that this block opens."""
        parent = self.parent
        opens = parent and parent.type is BlockType.ITEM and parent.children[0] is self
        return parent if opens else None


class LinkForm(Enum):
    INLINE = auto()
    REFERENCE = auto()
    DEFINITION = auto()
    WIKI = auto()
    HTML = auto()  # An `href` or a `src`.


class Span(NamedTuple):
    start: int
    end: int


class LinkNode(NamedTuple):
    start: int
    end: int
    form: LinkForm
    target: str
    words: Span
    spelled: Span  # Where the target is written; empty for a reference.
    label: str = ""
    title: str = ""
    image: bool = False


class FootnoteUse(NamedTuple):
    start: int
    end: int
    label: str


def folded_label(label: str) -> str:
    return " ".join(label.split()).casefold()
