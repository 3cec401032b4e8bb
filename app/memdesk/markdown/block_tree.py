"""Builds a document's blocks from the parser's events."""

from __future__ import annotations

import re
from typing import Any

from memdesk.markdown.nodes import CONTAINERS, Block, BlockType, folded_label
from memdesk.markdown.parser import Events

_BLOCKS = {
    "Paragraph": BlockType.PARAGRAPH,
    "Heading": BlockType.HEADING,
    "CodeBlock": BlockType.CODE,
    "HtmlBlock": BlockType.HTML,
    "TableHead": BlockType.ROW,
    "TableRow": BlockType.ROW,
    "Item": BlockType.ITEM,
    "BlockQuote": BlockType.QUOTE,
    "Table": BlockType.TABLE,
    "FootnoteDefinition": BlockType.FOOTNOTE,
}
_FENCE = re.compile(r"`{3,}+|~{3,}+")


class BlockTree:
    def __init__(self, events: Events) -> None:
        self.blocks: list[Block] = []
        self.leaves: list[Block] = []
        self._events, self._text = events, events.text
        self._container: Block | None = None
        self._leaf: Block | None = None
        self._implied = False  # The parser gives the text of a tight list item no paragraph.
        for event, place in events.all:
            [(name, tag)] = event.items() if type(event) is dict else [(event, "")]
            if name == "End" or name == "Start":
                [(tag, details)] = tag.items() if type(tag) is dict else [(tag, None)]
                if tag in _BLOCKS and name == "End":
                    self._close(_BLOCKS[tag])
                elif tag in _BLOCKS:
                    self._open(_BLOCKS[tag], *events.span(place), details)
                if tag in _BLOCKS or tag == "List":
                    continue
            if name == "Rule":
                self._open(BlockType.RULE, *events.span(place), None)
                self._leaf = None
            elif self._leaf is None or self._implied:
                self._extend(name, *events.span(place))
            elif self._leaf.type is BlockType.CODE:
                self._leaf.text += tag

    def _open(self, type: BlockType, start: int, end: int, details: Any) -> Block:
        start, end = self._events.trimmed(start, end)
        block = Block(type, start, end, self._container)
        (self._container.children if self._container else self.blocks).append(block)
        self._implied = False
        if type is BlockType.HEADING:
            block.level = int(details["level"][1])
        elif type is BlockType.FOOTNOTE:
            block.label = folded_label(details)
        elif type is BlockType.CODE and details != "Indented":
            block.label = fence[0] if (fence := _FENCE.search(self._text, start, end)) else "```"
        elif type is BlockType.HTML and self._text.startswith("<!--", start):
            block.type = BlockType.COMMENT
        if type in CONTAINERS:
            self._container, self._leaf = block, None
        else:
            self._leaf = block
            self.leaves.append(block)
        return block

    def _close(self, type: BlockType) -> None:
        self._leaf, self._implied = None, False
        if type in CONTAINERS and (block := self._container):
            # The parser's own range can take in a definition that follows.
            line_end = self._text.find("\n", block.start, block.end)
            block.end = block.children[-1].end if block.children else max(line_end, block.start + 1)
            self._container = block.parent

    def _extend(self, name: str, start: int, end: int) -> None:
        """Begin or lengthen the paragraph of a tight list item."""
        escaped = self._text[start - 1 : start] == "\\"
        leaf = self._leaf or self._open(BlockType.PARAGRAPH, start - escaped, end, None)
        self._implied = True
        if name not in ("SoftBreak", "HardBreak"):
            leaf.end = max(leaf.end, end)
