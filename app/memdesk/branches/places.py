"""The place of each line: the headings, the parent items and the lead-in that give it a meaning."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdesk.markdown.document import parse
from memdesk.markdown.nodes import BlockType
from memdesk.text.lines import digest

_PROSE = (BlockType.PARAGRAPH, BlockType.HEADING)  # A heading in a quote or an item is a lead-in.


class _Over(NamedTuple):
    """A line or a paragraph that later lines may stand under."""

    indent: int
    place: str  # Of those lines.
    is_item: bool = False
    label: str = ""  # The place after its line that ends in a colon, for plain lines that follow.


def places(text: str, lines: Sequence[bytes]) -> Iterator[str]:
    """Nesting goes by indentation, as an agent reads it.

    To Markdown, a “Never do:” directly below a list item is only more of that item.
    """
    document = parse(text)
    headings = {each.lines.start: each for each in document.headings}
    types = {at: leaf.type for leaf in document.leaves for at in leaf.lines}
    items = {
        block.lines.start
        for leaf in document.leaves
        for block in (leaf, *leaf.ancestors())
        if block.type in (BlockType.ITEM, BlockType.ROW)
    }
    body = text.count("\n", 0, document.frontmatter.body_offset)
    sections, over, runs_on = [(0, "")], list[_Over](), False
    for at, line in enumerate(lines):
        words = line.lstrip(b" \t>")
        indent = len(line[: len(line) - len(words)].expandtabs(4))
        if heading := headings.get(at):
            sections = [each for each in sections if each[0] < heading.level]
            yield sections[-1][1]
            own = lines[at : heading.lines.stop]
            sections.append((heading.level, digest(sections[-1][1], *own)))
            over, runs_on = [], False
        elif at < body:
            yield "frontmatter"
        elif at not in items and (not words or types.get(at) not in _PROSE):
            # Code, a comment or a rule stands under a lead-in, and does not end its reach.
            above = next((o for o in over[::-1] if o.indent + o.is_item <= indent), None)
            sort = types.get(at)
            yield (above.place if above else sections[-1][1]) + (sort.name if sort else "")
            runs_on = False
        else:
            after_item = bool(over) and over[-1].is_item
            while over and over[-1].indent + over[-1].is_item > indent:
                over.pop()
            beside = over.pop() if at not in items and over and over[-1].indent == indent else None
            place = over[-1].place if over else sections[-1][1]
            if at in items:
                yield place
                over.append(_Over(indent, digest(place, line), is_item=True))
            else:
                is_label = words.rstrip(b" \t*_").endswith(b":")
                label = beside.label if beside and not (after_item or is_label) else ""
                yield label or place
                whole = digest(beside.place if beside and runs_on else label or place, line)
                over.append(_Over(indent, whole, label=digest(place, line) if is_label else label))
            runs_on = at not in items
