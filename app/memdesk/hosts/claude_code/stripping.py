"""What Claude Code takes out of a file before its agent gets it: frontmatter and comments.

Its rules are not Markdown's. `make hosts` holds these against the real program.
"""

from __future__ import annotations

import re

from memdesk.markdown.document import Document
from memdesk.markdown.nodes import BlockType
from memdesk.text.lines import split_lines

Numbered = dict[int, str]  # What is left of each line, by its number in the file.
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
    lead = "x" if has_bom and not head else "x\n\n"
    document, shift = Document(lead + body), first - lead.count("\n")
    underlined, prose_ends = _underlined(lines), 0
    for block in document.blocks:
        numbers = range(block.lines.start + shift, block.lines.stop + shift)
        is_in_a_title = numbers.start == prose_ends and numbers.start in underlined
        if block.type is BlockType.PARAGRAPH or is_in_a_title:
            prose_ends = numbers.stop
        elif block.type is BlockType.COMMENT and "-->" in document.source(block):
            _drop_comment(lines, numbers)
    if sum(map(len, lines.values())) == len(body):
        return lines
    return {number: line.replace("\r\n", "\n") for number, line in sorted(lines.items())}


def _underlined(lines: Numbered) -> set[int]:
    """The lines that run on into `---`. After prose, the host takes them all for one title."""
    found, runs_on = set[int](), False
    for number in reversed(lines):
        line = lines[number].rstrip("\r\n")
        runs_on = bool(_UNDERLINE.fullmatch(line)) or (runs_on and not _ENDS_A_TITLE.match(line))
        if runs_on:
            found.add(number)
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
