"""Changes to the nodes of a document. Each says what it means to do, so that it can be checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from memdesk.markdown import frontmatter
from memdesk.markdown.bullets import MARKER, starts_a_list
from memdesk.markdown.document import Document, replaced
from memdesk.markdown.nodes import BlockType, LinkForm, LinkNode, Span


class Effect(Enum):
    ADD = auto()  # New blocks.
    REMOVE = auto()
    REWRITE = auto()  # The blocks that it touches may read differently.
    RELINK = auto()  # Their words stay, and a link may lead elsewhere.
    MOVE = auto()  # They must arrive whole, under the headings that they had.
    REGROUP = auto()  # They must arrive whole, and a person has chosen their new heading.
    ARRIVE = auto()  # Text that another edit moves.


class TextEdit(NamedTuple):
    start: int
    end: int
    text: str
    effect: Effect
    keys: tuple[str, ...] = ()  # Frontmatter keys that it sets.


def apply(document: Document, edits: Iterable[TextEdit]) -> str:
    """An edit inside a range that another one replaces is dropped."""
    ordered = sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end))
    return replaced(document.text, (edit[:3] for edit in ordered))


def _in_style(document: Document, text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", document.newline)


def remove(
    document: Document, parts: Iterable[range], effect: Effect = Effect.REMOVE
) -> list[TextEdit]:
    """Take out whole blocks, given by their lines, and keep their neighbours one line apart."""
    runs: list[range] = []
    for part in sorted(parts, key=lambda lines: lines.start):
        if runs and part.start <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(part.stop, runs[-1].stop))
        else:
            runs.append(part)
    blank = {i for run in runs for i in (run.start - 1, run.stop) if _is_blank(document, i)}
    runs = [range(r.start, r.stop + ({r.start - 1, r.stop} <= blank)) for r in runs]
    gaps = (document.newline * would_join(document, run.start - 1, run.stop) for run in runs)
    return [TextEdit(*document.span_of(r), gap, effect) for r, gap in zip(runs, gaps, strict=True)]


def _is_blank(document: Document, line: int) -> bool:
    return 0 <= line < len(document.lines) and not document.lines[line].strip()


def would_join(document: Document, above: int, below: int) -> bool:
    """Whether two lines could become one block, if what is between them went."""
    if above < 0 or below >= len(document.lines):
        return False
    first, second, line = document.leaf_on(above), document.leaf_on(below), document.lines[below]
    if not first or not second or not line.strip() or first.type is BlockType.HEADING:
        return False
    if first.type is BlockType.HTML or (first.parent and first.parent.type is BlockType.QUOTE):
        return True
    if first.type is second.type and first.type in (BlockType.ROW, BlockType.DEFINITION):
        return False
    listed = starts_a_list(line) or bool(MARKER.match(line) and document.item_on(above))
    return not listed and not (second.type is BlockType.HEADING and len(second.lines) == 1)


def insert(document: Document, line: int, text: str, effect: Effect = Effect.ADD) -> list[TextEdit]:
    """Put blocks before a line, with whatever keeps them apart from their neighbours."""
    lines, at = document.lines, document.offset_of(line)
    at_end, above = line >= len(lines), document.leaf_on(line - 1) if line else None
    before = "\n" if at_end and lines and not lines[-1].endswith("\n") else ""
    if at_end and document.unclosed_fence:
        before += document.unclosed_fence + "\n\n"
    elif line and lines[line - 1].strip():
        prose = above and above.type in (BlockType.PARAGRAPH, BlockType.HEADING)
        in_list = document.item_on(line - 1) and MARKER.match(text)
        before += "" if in_list or (prose and starts_a_list(text)) else "\n"
    after = "\n\n" if not at_end and lines[line].strip() else "\n"
    if at_end and lines and not lines[-1].endswith("\n"):
        after = ""
    pieces = ((before, Effect.ARRIVE), (text.strip("\r\n") + after, effect))
    return [TextEdit(at, at, _in_style(document, piece), each) for piece, each in pieces]


def append(document: Document, text: str, effect: Effect = Effect.ADD) -> list[TextEdit]:
    """Add blocks at the end, after a blank line, so that they join no list there."""
    edits = insert(document, len(document.lines), text, effect)
    if (
        document.lines
        and document.lines[-1].strip()
        and "\n\n" not in (document.text[-1] + edits[0].text).replace("\r", "")
    ):
        edits[0] = edits[0]._replace(text=edits[0].text + document.newline)
    return edits


def replace_lines(
    document: Document, lines: range, text: str, effect: Effect = Effect.REWRITE
) -> TextEdit:
    start, end = document.span_of(lines)
    ending = "\n" if text and (document.text[end - 1 : end] == "\n" or start == end) else ""
    ending += "\n" * bool(text and lines and needs_gap_after(document, lines))
    return TextEdit(start, end, _in_style(document, text.rstrip("\r\n") + ending), effect)


def needs_gap_after(document: Document, lines: range) -> bool:
    """Code ends by itself, but text in its place would take in the line below."""
    last, below = document.leaf_on(lines.stop - 1), document.leaf_on(lines.stop)
    closed = last and last is not below and last.type is not BlockType.PARAGRAPH
    return bool(closed) and would_join(document, lines.stop - 1, lines.stop)


def rewrite(span: Span, text: str) -> TextEdit:
    return TextEdit(span.start, span.end, text, Effect.REWRITE)


def retarget(document: Document, link: LinkNode, target: str) -> list[TextEdit]:
    """Keep its words, anchor and title. A reference follows its definition, and needs no edit."""
    if link.form is LinkForm.WIKI:
        return [rewrite(link.spelled, target)]
    _, hash_sign, anchor = link.target.partition("#")
    spelled = target + hash_sign + anchor.replace(" ", "%20")
    if link.form is LinkForm.REFERENCE:
        return [TextEdit(link.start, link.start + 1, document.text[link.start], Effect.RELINK)]
    return [TextEdit(*link.spelled, spelled, Effect.RELINK)]


def unlink(document: Document, link: LinkNode) -> list[TextEdit]:
    """Leave only its words."""
    if link.form is LinkForm.DEFINITION:
        lines = range(document.line_of(link.start), document.line_of(link.end - 1) + 1)
        alone = not document.lines[lines.start][
            : link.start - document.offset_of(lines.start)
        ].strip()
        return (
            remove(document, [lines])
            if alone
            else [TextEdit(link.start, link.end, "", Effect.REMOVE)]
        )
    effect = Effect.REWRITE if link.form is LinkForm.WIKI else Effect.RELINK
    marks = ((link.start, link.words.start), (link.words.end, link.end))
    return [TextEdit(start, end, "", effect) for start, end in marks]


def set_keys(document: Document, values: Mapping[str, str]) -> TextEdit:
    return replace_frontmatter(
        document, frontmatter.set_values(document.text, dict(values)), values
    )


def replace_frontmatter(document: Document, new_text: str, keys: Iterable[str]) -> TextEdit:
    """`new_text` is the whole file, with the same body."""
    end = document.frontmatter.body_offset
    head = new_text[: len(new_text) - len(document.text) + end]
    return TextEdit(0, end, head, Effect.ARRIVE, tuple(keys))
