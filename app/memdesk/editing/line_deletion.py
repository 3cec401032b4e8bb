"""Deletes one line for a person, unless what is left would then say something else."""

from __future__ import annotations

import re

from memdesk.editing.intents import Edit
from memdesk.errors import Refused
from memdesk.markdown.document import Document, parse
from memdesk.markdown.nodes import BlockType
from memdesk.text.encoding import decode

_ENDS_A_SENTENCE = re.compile(r"[.!?。][)*_`\"”]*\s*$")


def line_deletion(file: str, data: bytes, number: int) -> Edit:
    decoded = decode(data)
    document, line = parse(decoded.text), number - 1
    if why := _bound(document, line):
        raise Refused(f"Line {number} {why}, so it cannot go alone.", "Edit it instead.")
    start, end = document.span_of(range(line, line + 1))
    before, after = decoded.text[:start], decoded.text[end:]
    if before.endswith(document.newline * 2):  # It was a paragraph, with a blank line on each side.
        after = after.removeprefix(document.newline)
    return Edit(file, data, decoded.encode(before + after, file), done=f"Deleted line {number} of")


def _bound(document: Document, line: int) -> str:
    if line < document.frontmatter.lines:
        return "is in the frontmatter"
    if not (leaf := document.leaf_on(line)):
        return "is empty"
    if leaf.type is BlockType.HEADING:
        return "is a heading"
    if leaf.type is BlockType.CODE:
        return "is a fence" if leaf.label and line in (leaf.lines[0], leaf.lines[-1]) else ""
    if leaf.type is BlockType.ROW:
        return "heads a table" if leaf.parent and leaf.parent.children[0] is leaf else ""
    if (item := leaf.item()) and line == leaf.lines[0] and len(item.lines) > 1:
        return "has more lines under it"
    edges = [at for at in (line - 1, line) if at in leaf.lines and len(leaf.lines) > 1]
    whole = all(_ENDS_A_SENTENCE.search(document.lines[at]) for at in edges)
    return "" if whole else "is part of a longer sentence"
