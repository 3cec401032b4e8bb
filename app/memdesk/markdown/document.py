"""A Markdown file as blocks and links with their places. Rules and actions all read this."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

from memdesk.markdown import frontmatter
from memdesk.markdown.block_tree import BlockTree
from memdesk.markdown.marks import Marks
from memdesk.markdown.nodes import (
    Block,
    BlockType,
    FootnoteUse,
    LinkForm,
    LinkNode,
    Span,
    folded_label,
)
from memdesk.markdown.parser import Events
from memdesk.text.lines import newline_of, split_lines

# The parser gives no events for definitions, so they are the lines that it passes over.
_DEFINITION = re.compile(
    r"^[ \t>*+\d.)-]*+(\[((?:[^\[\]\\]|\\.){1,999}+)\]:)\s*+(<[^<>\n]*+>|\S++)"
    r"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\))(?=[ \t]*+\r?$))?""",
    re.MULTILINE,
)
# To CommonMark these are text when they follow text directly. An agent takes them as meant.
_DEFINITION_LINES = re.compile(
    r"(?:^\[[^\^\[\]\n][^\[\]\n]{0,200}+\]: ++(?:<[^<>\n]++>|[^\s./]*+[./]++\w\S*+)"
    r"""(?: ++"[^"\n]*+")?[ \t]*+\r?(?:\n|\Z))++""",
    re.MULTILINE,
)
# CommonMark sees no link in HTML, in frontmatter, or with a space in its target. An agent does.
_LOOSE_LINK = re.compile(
    r"\[(?<!\\\[)([^\[\]\n]{0,300}+)\]\(([^()\[\n\0]{1,200}\.md(?:#[\w-]*+)?)\)"
)
_WIKILINK = re.compile(
    r"\[\[(?<![\w\[]\[\[)(\w[^\[\]\n\0|#,=$\"'<>]{0,200}+)(?:#[^\[\]\n|]*+)?(?:\|([^\[\]\n]*+))?\]\]"
)
_ATTRIBUTE = re.compile(r"""\b(?:href|src)=["']([^"'\n]++)["']""")
_CELL = re.compile(r"(?:[^|\\]|\\.)++")
_HEADING_MARKS = re.compile(r"\A#{1,6}\s*+|\s#++\Z|\n[ \t>]*+(?:=++|-++)\Z")


@lru_cache(maxsize=32)
def parse(text: str) -> Document:
    return Document(text)


class Document:
    """Each part is worked out when it is first needed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.frontmatter = frontmatter.parse(text)

    @cached_property
    def _events(self) -> Events:
        events = Events(self.text, start := self.frontmatter.body_offset)
        attached = list(_attached_definitions(events)) if "]: " in self.text else []
        return Events(self.text, start, attached) if attached else events

    @cached_property
    def _parsed(self) -> BlockTree:
        return BlockTree(self._events)

    @cached_property
    def _marks(self) -> Marks:
        return Marks(self._events)

    # Lines

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def newline(self) -> str:
        return newline_of(self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    def offset_of(self, line: int) -> int:
        return self._line_starts[min(line, len(self.lines))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset, hi=max(len(self.lines), 1)) - 1

    def span_of(self, lines: range) -> Span:
        return Span(self.offset_of(lines.start), self.offset_of(lines.stop))

    def source(self, part: Block | LinkNode | Span) -> str:
        return self.text[part.start : part.end]

    # Blocks

    @cached_property
    def _tree(self) -> tuple[list[Block], list[Block]]:
        definitions = [block for block, _ in self._definitions]
        top = self._parsed.blocks
        waiting = [*top, *definitions]
        while waiting:
            block = waiting.pop()
            block.lines = range(self.line_of(block.start), self.line_of(block.end - 1) + 1)
            if block.type is BlockType.TABLE and len(block.children) == 1:
                block.lines = range(block.lines.start, block.lines.stop + 1)  # Its row of dashes.
            waiting += block.children
        outside = [
            each
            for each in definitions
            if not (at := bisect_right(top, each.start, key=_start))
            or top[at - 1].end <= each.start
        ]
        leaves = [*self._parsed.leaves, *definitions]
        return sorted([*top, *outside], key=_start), sorted(leaves, key=_start)

    @property
    def blocks(self) -> list[Block]:
        """Those at the top level."""
        return self._tree[0]

    @property
    def leaves(self) -> list[Block]:
        """Every block that holds no other, in order."""
        return self._tree[1]

    def leaves_in(self, span: Span) -> list[Block]:
        """Those that the span touches."""
        first = bisect_right(self.leaves, span.start, key=lambda leaf: leaf.end)
        return self.leaves[first : bisect_left(self.leaves, span.end, key=_start)]

    def leaf_on(self, line: int) -> Block | None:
        return next(iter(self.leaves_in(self.span_of(range(line, line + 1)))), None)

    def blocks_on(self, lines: range) -> list[Block]:
        """The top-level blocks that start on these lines."""
        start, end = self.span_of(lines)
        first, last = (bisect_left(self.blocks, offset, key=_start) for offset in (start, end))
        return self.blocks[first:last]

    def item_on(self, line: int) -> Block | None:
        """The innermost list item that holds this line."""
        leaf = self.leaf_on(line)
        return (
            next((b for b in leaf.ancestors() if b.type is BlockType.ITEM), None) if leaf else None
        )

    @cached_property
    def headings(self) -> list[Block]:
        return [block for block in self.blocks if block.type is BlockType.HEADING]

    @cached_property
    def title(self) -> Block | None:
        """A first heading that is above all others, and so says nothing about any one part."""
        top = [each for each in self.headings if each.level == 1]
        return top[0] if len(top) == 1 and top[0] is self.headings[0] else None

    @cached_property
    def _heading_paths(self) -> list[tuple[Block, ...]]:
        paths: list[tuple[Block, ...]] = [()]
        for heading in self.headings:
            paths.append((*(each for each in paths[-1] if each.level < heading.level), heading))
        return paths

    def headings_over(self, offset: int) -> tuple[Block, ...]:
        """The outermost first. A heading is over its own text."""
        return self._heading_paths[bisect_right(self.headings, offset, key=_start)]

    def heading_text(self, heading: Block) -> str:
        return _without_marks(self.source(heading))

    @property
    def opening_heading(self) -> str:
        """The text of a heading that comes before all else. It needs no blocks."""
        for event, place in self._events.all[:1]:
            if type(event) is dict and "Heading" in event.get("Start", ""):
                span = self._events.trimmed(*self._events.span(place))
                return _without_marks(self.source(span))
        return ""

    def section_lines(self, heading: Block) -> range:
        """A heading with all that is under it."""
        later = self.headings[bisect_right(self.headings, heading.start, key=_start) :]
        ends = (each.lines.start for each in later if each.level <= heading.level)
        return range(heading.lines.start, next(ends, len(self.lines)))

    @cached_property
    def unclosed_fence(self) -> str:
        """The fence that would swallow whatever is added at the end."""
        last = self.blocks[-1] if self.blocks else None
        if not last or last.type is not BlockType.CODE or not last.label:
            return ""
        inside = len(last.text.rstrip().split("\n")) if last.text.strip() else 0
        closing = self.lines[last.lines[-1]].strip()
        closed = closing.startswith(last.label) and not closing.strip(last.label[0])
        return "" if closed and len(last.lines) > inside + 1 else last.label

    # Code

    @property
    def code_spans(self) -> list[Span]:
        return self._marks.code_spans

    @cached_property
    def code(self) -> list[Span]:
        """Code blocks and code spans, in order."""
        return sorted([*self._marks.code_blocks, *self.code_spans])

    def code_at(self, offset: int) -> Span | None:
        at = bisect_right(self.code, offset, key=_start)
        return self.code[at - 1] if at and offset < self.code[at - 1].end else None

    @cached_property
    def comments(self) -> list[Span]:
        """Block comments, each up to its closing mark."""
        starts = (at for at, _ in self._marks.html_blocks if self.text.startswith("<!--", at))
        return [Span(start, self.text.find("-->", start) + 3) for start in starts]

    @cached_property
    def prose(self) -> str:
        """The text with NUL in place of code and block comments, every offset unchanged."""
        return blanked(self.text, sorted([*self.code, *self.comments]))

    # Links

    @cached_property
    def _definitions(self) -> list[tuple[Block, LinkNode]]:
        if "]:" not in self.text:
            return []
        taken = [
            Span(0, self.frontmatter.body_offset),
            *(Span(b.start, b.end) for b in self._parsed.leaves),
        ]
        found = []
        for match in _DEFINITION.finditer(blanked(self.text, taken)):
            if match[2].startswith("^") or "\0" in match[3]:
                continue
            block = Block(BlockType.DEFINITION, match.start(1), match.end(), None)
            block.label = folded_label(match[2])
            spans = Span(*match.span(2)), Span(*match.span(3))
            target = match[3].removeprefix("<").removesuffix(">")
            link = LinkNode(
                block.start, block.end, LinkForm.DEFINITION, target, *spans, block.label
            )
            found.append((block, link))
        return found

    @cached_property
    def links(self) -> list[LinkNode]:
        """Every link outside code, in order."""
        parsed = [link for link in self._marks.links if not self._is_call(link)]
        parsed += [link for _, link in self._definitions]
        parsed.sort()
        rest = blanked(self.prose, (Span(link.start, link.end) for link in parsed))
        return sorted([*parsed, *self._other_links(rest)])

    def _is_call(self, link: LinkNode) -> bool:
        """`items[0](x)` is code, `a[i]` an index, and `[[rules]](ask)` a wikilink and an aside."""
        if link.form is LinkForm.INLINE and ("." in link.target or "/" in link.target):
            return False
        attached = self.text[link.start - 1 : link.start].isalnum()
        if link.form is LinkForm.REFERENCE:
            return attached and link.end == link.words.end + 1 and link.start > 0
        return attached or self.source(link.words).startswith("[")

    def _other_links(self, rest: str) -> Iterator[LinkNode]:
        for match in _LOOSE_LINK.finditer(rest):
            spans = Span(*match.span(1)), Span(*match.span(2))
            yield LinkNode(*match.span(), LinkForm.INLINE, match[2], *spans)
        for match in _WIKILINK.finditer(rest):
            spans = Span(*match.span(2 if match[2] else 1)), Span(*match.span(1))
            yield LinkNode(*match.span(), LinkForm.WIKI, match[1].strip(), *spans)
        for start, end in (*self._marks.html_blocks, *self._marks.inline_html):
            is_comment = self.text.startswith("<!--", start)
            for match in () if is_comment else _ATTRIBUTE.finditer(rest, start, end):
                spans = Span(match.end(), match.end()), Span(*match.span(1))
                yield LinkNode(*match.span(), LinkForm.HTML, match[1], *spans)

    def links_in(self, part: Block | Span) -> list[LinkNode]:
        starts = self._link_starts
        return self.links[bisect_left(starts, part.start) : bisect_left(starts, part.end)]

    @cached_property
    def _link_starts(self) -> list[int]:
        return [link.start for link in self.links]

    @cached_property
    def used_labels(self) -> frozenset[str]:
        return frozenset(link.label for link in self._marks.links if link.label)

    @cached_property
    def definitions(self) -> dict[str, Block]:
        """By label. As in Markdown, the first wins."""
        return {
            block.label: block
            for block in reversed(self.leaves)
            if block.type is BlockType.DEFINITION
        }

    @cached_property
    def footnotes(self) -> dict[str, Block]:
        return {b.label: b for b in reversed(self.blocks) if b.type is BlockType.FOOTNOTE}

    def footnote_uses_in(self, part: Block | Span) -> list[FootnoteUse]:
        uses = self._marks.footnote_uses
        first, last = (bisect_left(uses, at, key=_start) for at in (part.start, part.end))
        return uses[first:last]

    def needed_by(self, part: Block | Span) -> list[Block]:
        """The definitions and footnotes without which this part would mean something else."""
        needed: dict[Block, None] = {}
        waiting = [part]
        while waiting:
            each = waiting.pop()
            labels = (k.label for k in self.links_in(each) if k.form is LinkForm.REFERENCE)
            notes = (self.footnotes.get(use.label) for use in self.footnote_uses_in(each))
            fresh = [
                b for b in (*map(self.definitions.get, labels), *notes) if b and b not in needed
            ]
            needed |= dict.fromkeys(fresh)
            waiting += fresh
        return sorted(needed, key=_start)

    def cells(self, row: Block) -> list[Span]:
        return [Span(*match.span()) for match in _CELL.finditer(self.prose, row.start, row.end)]

    def wording_in(self, part: Block | Span) -> Iterator[Span]:
        """The runs of text between its links and footnote marks."""
        start = part.start
        marks = [(link.start, link.end) for link in self.links_in(part)]
        marks += [(use.start, use.end) for use in self.footnote_uses_in(part)]
        for first, last in [*sorted(marks), (part.end, part.end)]:
            if start < first:
                yield Span(start, first)
            start = max(start, last)

    def words(self, part: Block | Span) -> str:
        """The source on one line, with each link reduced to its words."""
        changes: list[tuple[int, int, str]] = []
        for link in self.links_in(part):
            if link.form is not LinkForm.WIKI:
                changes += [(link.start, link.words.start, ""), (link.words.end, link.end, "")]
        changes += [(use.start, use.end, "") for use in self.footnote_uses_in(part)]
        return " ".join(replaced(self.text, sorted(changes), part.start, part.end).split())


def _without_marks(heading: str) -> str:
    return " ".join(_HEADING_MARKS.sub("", heading).split())


def _attached_definitions(events: Events) -> Iterator[Span]:
    """Those that end a paragraph or a table, with no blank line before them."""
    parsed = BlockTree(events)
    for run in _DEFINITION_LINES.finditer(events.text):
        at = bisect_right(parsed.leaves, run.start(), key=_start)
        leaf = parsed.leaves[at - 1] if at else None
        if leaf and leaf.type in (BlockType.PARAGRAPH, BlockType.ROW) and run.start() < leaf.end:
            whole = leaf.parent if leaf.type is BlockType.ROW and leaf.parent else leaf
            if whole.end <= run.end():
                yield Span(run.start(), run.start() + len(run[0].rstrip()))


def _start(part: Block | LinkNode | Span | FootnoteUse) -> int:
    return part.start


def blanked(text: str, spans: Iterable[Span]) -> str:
    return replaced(text, ((start, end, "\0" * (end - start)) for start, end in spans))


def replaced(
    text: str, changes: Iterable[tuple[int, int, str]], start: int = 0, end: int | None = None
) -> str:
    """A change is a start, an end and new text, in rising order. A nested one is dropped."""
    pieces = []
    for change_start, change_end, new in changes:
        if change_start >= start:
            pieces += [text[start:change_start], new]
            start = change_end
    return "".join([*pieces, text[start:end]])
