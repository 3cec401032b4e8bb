"""Short forms of one line of Markdown, for titles and hints."""

from __future__ import annotations

import re

from memdesk.markdown.bullets import MARKER
from memdesk.markdown.document import Document, replaced
from memdesk.markdown.nodes import BlockType, Span
from memdesk.text.names import one_line, shorten

_REFERENCE = re.compile(r"\[([^\[\]\n]++)\]\[[^\[\]\n]*+\]")
# A pair, or a closing mark alone. Those of `src/**`, `2**8` and `**kwargs` are no bold.
_BOLD = re.compile(r"(?<![/\d])(\*\*)(?=[^\s/])(?:(?!\*\*).)*+(\*\*)|(?<!/)(\*\*)(?![/\w])")
_BOLD_OPENING = re.compile(r"\*\*(.{3,80}?)\*\*")
_CHECKBOX = re.compile(r"\[[ xX]\] ")


def plain(text: str) -> str:
    """The words of a line, without link syntax or bold. Code is left as it is."""
    if not any(mark in text for mark in "[*_<\\"):
        return one_line(text)
    document = Document(f"x {one_line(text)}")  # The letter keeps it from reading as a block.
    document = Document(document.words(Span(0, len(document.text))))
    bold = _BOLD.finditer(document.prose)
    marks = [(*match.span(group), "") for match in bold for group in (1, 2, 3) if match[group]]
    marks += [
        (*m.span(), document.source(Span(*m.span(1)))) for m in _REFERENCE.finditer(document.prose)
    ]
    return one_line(replaced(document.text, sorted(marks), start=1))


def inert(text: str) -> str:
    """Plain words that can add no link, comment or line where they are put."""
    document = Document(f"x {plain(text[:2000])}")
    swaps = {"[": "(", "]": ")", "<!--": "<! --"}
    marks = re.finditer(r"[\[\]]|<!--", document.prose)
    return replaced(document.text, ((*m.span(), swaps[m[0]]) for m in marks), start=2)


def without_marker(line: str) -> str:
    """A bullet, heading or table row as its text."""
    marker = MARKER.match(line)
    return line[marker.end() :].strip() if marker else line.lstrip("#").strip("|\r\n \t")


def checkbox_of(text: str) -> str:
    return box[0] if (box := _CHECKBOX.match(text)) else ""


def bold_opening(text: str) -> str:
    return match[1] if (match := _BOLD_OPENING.match(text)) else ""


def opening_words(text: str) -> str:
    """The words of the link that opens a line, and else the whole line as plain words."""
    document = Document(f"x {without_marker(text[:600])}")
    first = next(iter(document.links), None)
    return plain(document.source(first.words) if first and first.start < 5 else document.text[2:])


def first_sentence(text: str) -> str:
    document = Document(text[:4000])
    prose = (leaf for leaf in document.leaves if leaf.type in (BlockType.PARAGRAPH, BlockType.ROW))
    words = next((plain(document.source(leaf)) for leaf in prose), "")
    return shorten(words.partition(". ")[0], 150)
