"""What Claude Code takes out of a file before its agent gets it: frontmatter and comments.

Its rules are not Markdown's. `make hosts` holds these against the real program.
"""

from __future__ import annotations

import re
from itertools import pairwise

from memdesk.errors import MemdeskError
from memdesk.markdown.document import Document
from memdesk.markdown.nodes import BlockType
from memdesk.text.lines import split_lines

Numbered = dict[int, str]  # What is left of each line, by its number in the file.
_MOST_PARSES = 10  # Or a crafted file would be parsed once for each of its lines.
_FRONTMATTER = re.compile(r"---[^\S\n]*+\n(.*?)---(?:\s*\n)?[^\S\n]*+", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+) *")
_ENDS_A_TITLE = re.compile(r"\s*$| {4}| {0,3}(?:(?:[*+-]|\d{1,9}[.)]) |```|~~~|[>#]|<[^>]+>$)")


def frontmatter_of(text: str) -> re.Match[str] | None:
    """From an opening `---` to the next, even across prose and in the middle of a line."""
    return _FRONTMATTER.match(text)


def as_written(text: str) -> Numbered:
    return dict(enumerate(split_lines(text), 1))


def stripped(text: str, *, has_bom: bool = False, comments: bool = True) -> Numbered:
    start = head.end() if (head := frontmatter_of(text)) else 0
    body, first = text[start:], text.count("\n", 0, start) + 1
    lines = dict(enumerate(split_lines(body), first))
    if not comments or "-->" not in body:
        return lines
    # The host's parser takes a byte-order mark for a word. Memdesk's would see more frontmatter.
    for numbers in _comments(lines, first, lead="x" if has_bom and not head else "x\n\n"):
        _drop_comment(lines, numbers)
    if sum(map(len, lines.values())) == len(body):
        return lines
    return {number: line.replace("\r\n", "\n") for number, line in sorted(lines.items())}


def _comments(lines: Numbered, first: int, lead: str) -> list[range]:
    """Between prose and an underline the host sees only words, so no comment opens there.

    Such lines are parsed again as words, which can uncover more that an open comment had hidden.
    """
    underlines, shift = _underlines(lines), first - lead.count("\n")
    for _ in range(_MOST_PARSES):
        document = Document(lead + "".join(lines.values()))
        words: Numbered = {}
        for before, block in pairwise(document.blocks):
            follows = before.type is BlockType.PARAGRAPH and before.lines.stop == block.lines.start
            if follows and (start := block.lines.start + shift) not in words:
                words |= dict.fromkeys(range(start, underlines.get(start, start)), "x\n")
        if not words:
            return [
                range(block.lines.start + shift, block.lines.stop + shift)
                for block in document.blocks
                if block.type is BlockType.COMMENT and "-->" in document.source(block)
            ]
        lines = lines | words
    raise MemdeskError(
        f"{_MOST_PARSES} or more comments in a row are opened with <!-- and never closed.",
        "Close each with -->, so that Memdesk can tell what the agent gets.",
    )


def _underlines(lines: Numbered) -> dict[int, int]:
    """For each line that runs on into `---`, the number of that underline."""
    found = dict[int, int]()
    for number in reversed(lines):
        line = lines[number].rstrip("\r\n")
        if _UNDERLINE.fullmatch(line):
            found[number] = number
        elif number + 1 in found and not _ENDS_A_TITLE.match(line):
            found[number] = found[number + 1]
    return found


def _drop_comment(lines: Numbered, numbers: range) -> None:
    """Text after it on its line stays. Otherwise the empty lines after it go too."""
    rest = _COMMENT.sub("", "".join(map(lines.pop, numbers)))
    if rest.strip():
        lines[numbers[-1]] = rest
        return
    following = numbers.stop
    while lines.get(following) in ("\n", "\r\n"):
        del lines[following]
        following += 1


def missing_from(lines: Numbered, text: str) -> frozenset[int]:
    return frozenset(range(1, len(split_lines(text)) + 1)).difference(lines)
