"""Finds the code among the lines on screen, and has Pygments colour it on another thread."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Tokens = dict[int, list[tuple[int, int, str]]]  # For each row: a start, an end and a theme colour.
LONGEST_COLOURED = 2000
_MOST_CHARACTERS = 300_000  # The rest stays plain.
_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})[ \t]*([^`\s]*)[^`]*")
_COLOURS = {
    ("Comment",): "faint",
    ("Keyword",): "keyword",
    ("Operator", "Word"): "keyword",
    ("Literal", "String"): "good",
    ("Literal", "Number"): "warning",
    ("Name", "Function"): "link",
    ("Name", "Class"): "link",
    ("Name", "Tag"): "link",
    ("Name", "Decorator"): "link",
}


class CodeLine(NamedTuple):
    number: int | None
    text: str
    style: str = ""  # "+", "-", "gap", or the name of another background.
    file: str = ""  # Its name gives the language. With none, the line is Markdown.


class CodeRun(NamedTuple):
    """Rows that are read as one text."""

    file: str
    language: str  # As a fence names it.
    rows: list[int]


def code_in(lines: Sequence[CodeLine]) -> Iterator[CodeRun]:
    """Each side of each hunk is read apart, since the other's quotes and fences are not its own."""
    for file, group in groupby(range(len(lines)), lambda at: _file_of(lines[at])):
        hunk = list(group) if file is not None else []
        for other_side in "+-" if any(lines[at].style == "-" for at in hunk) else "-":
            rows = [at for at in hunk if lines[at].style != other_side]
            if file and not _is_markdown(file):
                yield CodeRun(file, "", rows)
            else:
                yield from _fenced(lines, rows)


def _file_of(line: CodeLine) -> str | None:
    return None if line.style in ("gap", "file") else line.file


def _is_markdown(file: str) -> bool:
    return PurePosixPath(file).suffix.lower() in (".md", ".mdc", ".markdown")


def _fenced(lines: Sequence[CodeLine], rows: list[int]) -> Iterator[CodeRun]:
    fence, language, start = "", "", 0
    for position, at in enumerate(rows):
        if not (found := _FENCE.fullmatch(lines[at].text[:LONGEST_COLOURED])):
            continue
        if not fence:
            (fence, language), start = found.groups(), position + 1
        elif found[1].startswith(fence) and not found[2]:
            yield CodeRun("", language, rows[start:position])
            fence = ""
    if fence and language:  # A lone bare fence may be the end of a block that began above a hunk.
        yield CodeRun("", language, rows[start:])


def colour_later(runs: Sequence[CodeRun], texts: Sequence[str]) -> Future[Tokens]:
    return _worker().submit(_tokens, runs, texts)


@cache
def _worker() -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, "memdesk-colours")


def _tokens(runs: Sequence[CodeRun], texts: Sequence[str]) -> Tokens:
    from pygments import lexers
    from pygments.util import ClassNotFound

    found: Tokens = {}
    room = _MOST_CHARACTERS
    for file, language, rows in runs:
        lines = (texts[at] if len(texts[at]) <= LONGEST_COLOURED else "" for at in rows)
        text = "\n".join(lines)[:room]
        room -= len(text)
        if not text:
            continue
        try:
            lexer = (
                lexers.get_lexer_for_filename(file) if file else lexers.get_lexer_by_name(language)
            )
        except ClassNotFound:
            continue
        found |= {at: [] for at in rows}
        position = column = 0
        for _, token, value in lexer.get_tokens_unprocessed(text + "\n"):
            colour = _COLOURS.get(token[:2]) or _COLOURS.get(token[:1])
            for number, piece in enumerate(value.split("\n")):
                if number:
                    position, column = position + 1, 0
                if colour and piece and position < len(rows):
                    found[rows[position]].append((column, column + len(piece), colour))
                column += len(piece)
    return found
