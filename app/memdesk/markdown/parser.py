"""Turns the events of pulldown-cmark, a CommonMark parser, into blocks and links."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import pyromark

from memdesk.markdown.nodes import (
    CONTAINERS,
    Block,
    BlockType,
    FootnoteUse,
    LinkForm,
    LinkNode,
    Span,
    folded_label,
)

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
)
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
_TARGET = re.compile(r"\]\(\s*+(?:(?<=\s)>[>\s]*+)?(<[^<>\n]*+>|\S*+)")
_FENCE = re.compile(r"`{3,}+|~{3,}+")
# Each level would cost memory, and no reader follows so many. The rest of such a line is text.
_TOO_DEEP = re.compile(r"^((?:[ \t]{0,4}+(?:>|[-*+][ \t]|\d{1,9}+[.)][ \t])){50}+).", re.MULTILINE)


class Parsed:
    """One pass over the events. `start` is where the Markdown begins, after any frontmatter.

    `attached` are definitions that the parser would take for text. It is given them first.
    """

    def __init__(self, text: str, start: int, attached: Sequence[Span] = ()) -> None:
        self.blocks: list[Block] = []
        self.leaves: list[Block] = []
        self.links: list[LinkNode] = []
        self.code_spans: list[Span] = []
        self.inline_html: list[Span] = []
        self.footnote_uses: list[FootnoteUse] = []
        self._text = text
        self._container: Block | None = None
        self._leaf: Block | None = None
        self._implied = False  # The parser gives the text of a tight list item no paragraph.
        self._open_links: list[dict[str, Any]] = []
        self._inline_end = 0
        first = ""
        for begin, end in attached:
            first += text[begin:end] + "\n\n"
            text = text[:begin] + " " * (end - begin) + text[end:]
        source = _for_the_parser(first + text[start:])
        self._data, self._start = b"" if source.isascii() else source.encode(), start - len(first)
        self._byte = self._character = 0
        events: Any = _PARSER.events_with_range(source)
        for event, place in events:
            self._take(event, place)

    def _offset(self, byte: int) -> int:
        """The parser counts bytes. Its events are near each other, so count from the last one."""
        if not self._data:
            return self._start + byte
        if byte >= self._byte:
            self._character += len(self._data[self._byte : byte].decode())
        else:
            self._character -= len(self._data[byte : self._byte].decode())
        self._byte = byte
        return self._start + self._character

    def _take(self, event: Any, place: dict[str, int]) -> None:
        name, value = (event, None) if type(event) is str else next(iter(event.items()))
        leaf = self._leaf
        if name in ("Text", "SoftBreak") and leaf and not self._implied and not self._open_links:
            if leaf.type is BlockType.CODE:
                leaf.text += value or ""
            return
        tag, details = value, None
        if type(value) is dict:
            tag, details = next(iter(value.items()))
        start, end = self._offset(place["start"]), self._offset(place["end"])
        if name == "Rule":
            self._open(BlockType.RULE, start, end, None)
            self._leaf = None
        elif name == "Start" and tag in _BLOCKS:
            self._open(_BLOCKS[tag], start, end, details)
        elif name == "End" and tag in _BLOCKS:
            self._close(_BLOCKS[tag])
        elif name not in ("Start", "End") or tag != "List":
            self._inline(name, tag, details, start, end)

    def _open(self, type: BlockType, start: int, end: int, details: Any) -> Block:
        while start < end - 1 and self._text[start].isspace():
            start += 1
        while end > start + 1 and self._text[end - 1].isspace():
            end -= 1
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

    def _inline(self, name: str, tag: Any, details: Any, start: int, end: int) -> None:
        if self._leaf is None:
            escaped = self._text[start - 1 : start] == "\\"
            self._open(BlockType.PARAGRAPH, start - escaped, end, None)
            self._implied = True
        if self._implied and self._leaf and name not in ("SoftBreak", "HardBreak"):
            self._leaf.end = max(self._leaf.end, end)
        if name == "Code":
            self.code_spans.append(Span(start, end))
        elif name == "InlineHtml":
            self.inline_html.append(Span(start, end))
        elif name == "FootnoteReference":
            self.footnote_uses.append(FootnoteUse(start, end, folded_label(tag)))
        elif name == "Start" and tag in ("Link", "Image"):
            self._open_links.append(details)
            end = start + 1 + (tag == "Image")
        elif name == "End" and tag in ("Link", "Image"):
            end = self._add_link(self._open_links.pop(), start, end, image=tag == "Image")
        self._inline_end = end

    def _add_link(self, details: dict[str, Any], start: int, end: int, *, image: bool) -> int:
        form, text = details["link_type"], self._text
        if form in ("Autolink", "Email"):
            return end
        words = Span(start + 1 + image, text.index("]", self._inline_end))
        spelled = Span(end, end)
        if form == "Inline" and (target := _TARGET.match(text, words.end, end - 1)):
            spelled = Span(*target.span(1))
        elif form == "Collapsed" and text.startswith("[]", end):
            end += 2
        kind = LinkForm.INLINE if form == "Inline" else LinkForm.REFERENCE
        label, title = folded_label(details["id"]), details["title"]
        self.links.append(
            LinkNode(start, end, kind, details["dest_url"], words, spelled, label, title, image)
        )
        return end


def _for_the_parser(text: str) -> str:
    """The same text, of the same length, but with an unclosed comment taken as words.

    A host keeps such a comment, and the agent reads all that follows it.
    """
    closed = text.rfind("-->") + 1
    text = text[:closed] + text[closed:].replace("<!--", "x!--")
    return _TOO_DEEP.sub(r"\1x", text).encode(errors="replace").decode()
