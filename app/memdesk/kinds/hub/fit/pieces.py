"""Cuts a hub into the smallest pieces that still make sense when they are moved."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from memdesk.kinds.hub.outline import Outline, Section, is_listing
from memdesk.markdown.document import Document
from memdesk.markdown.edits import would_join
from memdesk.markdown.nodes import Block, BlockType, LinkNode, Span

_MOST_CHILD_LINES = 12
_MOST_WRAPPED_LINES = 8
_DEEPEST_SPLIT = 4
# These are no pieces: they are copied where needed, and stay while the hub uses them.
SUPPORTING = (BlockType.DEFINITION, BlockType.FOOTNOTE)


class Piece(NamedTuple):
    lines: range
    type: BlockType
    # What must go with it to make sense: its subheadings, its introduction, a table's header.
    context: tuple[int, ...]

    @property
    def start(self) -> int:
        return self.lines.start


def pieces(hub: Outline, section: Section) -> Iterator[Piece]:
    """Bullets with their children, table rows, paragraphs, code and comments."""
    document, headings, done = hub.document, list[Block](), 0
    introduction: tuple[int, ...] = ()
    label: tuple[int, ...] = ()
    blocks = document.blocks_on(range(section.body, section.end))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.lines.start < done or block.type in SUPPORTING:
            continue
        if block.type is BlockType.HEADING:
            headings = [each for each in headings if each.level < block.level]
        if block.type in (BlockType.HEADING, BlockType.PARAGRAPH):
            introduction = ()
        context = (*(index for each in headings for index in each.lines), *introduction)
        if block.type is BlockType.HEADING and is_listing(document, block):
            done = hub.filled_end(
                section._replace(end=min(document.section_lines(block).stop, section.end))
            )
            yield Piece(range(block.lines.start, done), block.type, context)
        elif block.type is BlockType.HEADING:
            headings += [block] if section.level else []
        elif _introduces(document, block, following):
            introduction = tuple(block.lines)
        elif _labels(block, following):
            label = tuple(block.lines)
        else:
            yield from _split(document, block, (*context, *label))
            label = ()


def _labels(block: Block, following: Block | None) -> bool:
    """A comment directly over a bullet, in which OpenClaw keeps where the bullet came from."""
    bullet = following if following and following.type is BlockType.ITEM else None
    return block.type is BlockType.COMMENT and bool(
        bullet and bullet.lines.start == block.lines.stop
    )


def _introduces(document: Document, block: Block, following: Block | None) -> bool:
    """Such as “Never do these:”, without which the list below would say the opposite."""
    led = (BlockType.ITEM, BlockType.CODE, BlockType.TABLE)
    if block.type is not BlockType.PARAGRAPH or not following or following.type not in led:
        return False
    text = document.source(block)
    return len(text) < 300 and (
        text.rstrip("*_").endswith((":", "：")) or text[:2] == text[-2:] == "**"
    )


def _runs_on(line: str, following: str) -> bool:
    """Whether a sentence is wrapped here, as opposed to each line being an entry."""
    ended = line.rstrip().endswith((".", "!", "?", "。"))
    return not ended and not following.lstrip().startswith(("[", "**"))


def _split(
    document: Document, block: Block, context: tuple[int, ...], depth: int = 0
) -> Iterator[Piece]:
    lines, nested = block.lines, [each for each in block.children if each.type is BlockType.ITEM]
    if block.type is BlockType.TABLE and len(block.children) > 1:
        header = (*context, *range(lines.start, block.children[1].lines.start))
        yield from (Piece(row.lines, row.type, header) for row in block.children[1:])
    elif block.type is BlockType.PARAGRAPH and len(lines) > _MOST_WRAPPED_LINES:
        spans: list[LinkNode | Span] = [*document.links_in(block), *document.code]
        joined = {
            i
            for s in spans
            if block.start <= s.start < block.end
            for i in range(document.line_of(s.start), document.line_of(s.end - 1))
        }
        joined |= {i for i in lines[:-1] if _runs_on(document.lines[i], document.lines[i + 1])}
        ends = [index + 1 for index in lines if index not in joined]
        yield from (
            Piece(range(a, b), block.type, context)
            for a, b in zip([lines.start, *ends], ends, strict=False)
        )
    elif (
        block.type is BlockType.ITEM
        and nested
        and len(lines) > _MOST_CHILD_LINES
        and depth < _DEEPEST_SPLIT
        and nested[0].lines.start > lines.start
    ):
        # A bullet with very many children is a heading in all but form.
        context = (*context, *range(lines.start, nested[0].lines.start))
        for child in block.children[block.children.index(nested[0]) :]:
            yield from _split(document, child, context, depth + 1)
    else:
        yield Piece(lines, block.type, context)


def excerpt(hub: Outline, lines: range, chosen: list[Piece], dropped: set[int]) -> list[int | None]:
    """The indexes of these lines without the `dropped` ones that the chosen pieces do not need.

    None stands for a blank line, which keeps new neighbours apart.
    """
    needed = {index for piece in chosen for index in (*piece.context, *piece.lines)}
    indexes: list[int | None] = []
    skipped = False
    for index in lines:
        last = indexes[-1] if indexes else None
        blank = not hub.lines[index].strip() and index not in needed
        doubled = blank and skipped and (last is None or not hub.lines[last].strip())
        if (index in dropped and index not in needed) or doubled:
            skipped = True
            continue
        if skipped and last is not None and would_join(hub.document, last, index):
            apart = hub.document.leaf_on(last) is not hub.document.leaf_on(index)
            indexes += [None] * apart
        indexes.append(index)
        skipped = skipped and blank
    return indexes
