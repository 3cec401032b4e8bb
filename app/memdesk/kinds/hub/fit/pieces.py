"""Cuts a hub into the smallest pieces that still make sense when they are moved."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memdesk.kinds.hub.outline import Outline, Section, is_listing
from memdesk.markdown.roles import Role, heading_level

# A link definition is no block: it is copied where needed, and stays while the hub uses it.
DEFINITION = re.compile(r' {0,3}\[([^\[\]]+)\]:[ \t]+\S+(?:[ \t]+".*")?\s*$')
_MOST_CHILD_LINES = 12
_DEEPEST_SPLIT = 4


class Piece(NamedTuple):
    start: int
    end: int
    role: Role
    # What must go with it to make sense: the subheadings above it, and a table's header.
    context: tuple[int, ...]

    @property
    def span(self) -> range:
        return range(self.start, self.end)


def pieces(hub: Outline, section: Section) -> Iterator[Piece]:
    """Bullets with their children, table rows, paragraphs, code and comments."""
    headings: list[tuple[int, int]] = []
    header: tuple[int, ...] = ()
    index = section.start + bool(section.level)
    while index < section.end:
        role, line, end = hub.roles[index], hub.lines[index], index + 1
        header = header if role is Role.TABLE else ()
        above = tuple(at for _, at in headings)
        if role is Role.HEADING and not is_listing(line):
            level = heading_level(line)
            if section.level:
                headings = [*(each for each in headings if each[0] < level), (level, index)]
        elif role is Role.TABLE and not header and _is_table_rule(hub, end):
            header, end = (index, end), end + 1
        elif role not in (Role.BLANK, Role.FRONTMATTER) and not DEFINITION.match(line):
            end = min(_end(hub, index), section.end)
            yield from _split_if_long(hub, Piece(index, end, role, (*above, *header)))
        index = end


def _split_if_long(hub: Outline, piece: Piece, depth: int = 0) -> Iterator[Piece]:
    """A bullet with very many children is a heading in all but form."""
    children = range(piece.start + 1, piece.end)
    long = (
        len(children) > _MOST_CHILD_LINES and piece.role is Role.BULLET and depth < _DEEPEST_SPLIT
    )
    index = next((i for i in children if hub.roles[i] is Role.BULLET), None) if long else None
    if index is None:
        yield piece
        return
    context = (*piece.context, *range(piece.start, index))
    while index < piece.end:
        end = min(_end(hub, index), piece.end)
        if hub.roles[index] is not Role.BLANK:
            yield from _split_if_long(hub, Piece(index, end, hub.roles[index], context), depth + 1)
        index = end


def _is_table_rule(hub: Outline, index: int) -> bool:
    return (
        index < len(hub.lines)
        and hub.roles[index] is Role.TABLE
        and not hub.lines[index].strip("|-: \t\r\n")
    )


def _end(hub: Outline, index: int) -> int:
    role = hub.roles[index]
    end = hub.item_end(index) if role is Role.BULLET else index + 1
    # A fence or a comment is never split, and neither is a sentence that wraps.
    while end < len(hub.lines) and hub.roles[end] is hub.roles[end - 1]:
        wraps = hub.roles[end] is Role.TEXT and end - index < 8 and len(hub.lines[end - 1]) < 120
        wraps = wraps and not DEFINITION.match(hub.lines[end])
        if not (wraps or hub.roles[end] in (Role.CODE, Role.COMMENT)):
            break
        end += 1
    return end


def excerpt(
    hub: Outline, section: Section, chosen: list[Piece], everything: list[Piece]
) -> list[int]:
    """The indexes of a section's lines without the other blocks, and what only they needed."""
    needed = {index for piece in chosen for index in (*piece.context, *piece.span)}
    owned = {index for piece in everything for index in (*piece.context, *piece.span)}
    indexes: list[int] = []
    skipped = False
    for index in range(section.start, section.end):
        blank = hub.roles[index] is Role.BLANK and index not in needed
        doubled = blank and skipped and (not indexes or not hub.lines[indexes[-1]].strip())
        if (index in owned and index not in needed) or doubled:
            skipped = True
        else:
            indexes.append(index)
            skipped = skipped and blank
    return indexes
