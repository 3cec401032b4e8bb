"""Where one note points at another: Serena's `mem:name`, and ordinary links."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memdesk.markdown.document import Document
from memdesk.markdown.links import is_outside, path_of
from memdesk.markdown.nodes import LinkNode, Span

PREFIX = "mem:"
# In backticks a name may be anything. Elsewhere it ends where Serena ends it.
_REFERENCE = re.compile(
    r"(?<=`)mem:([^`\s<>*{}]++)(?=`)|(?<![\w/:-])mem:([A-Za-z_][A-Za-z0-9_/-]*+(?:\.md)?+)(?![<*{:])"
)


class NoteReference(NamedTuple):
    span: Span
    file: str  # Which need not exist.
    link: LinkNode | None = None  # None for `mem:`.


def name_of(file: str) -> str:
    return file[: -len(".md")]


def references(document: Document, file: str) -> Iterator[NoteReference]:
    for match in _REFERENCE.finditer(document.text):
        name = (match[1] or match[2]).removesuffix(".md")
        if not name.endswith(("/", "...")):
            yield NoteReference(Span(*match.span()), f"{name}.md")
    for link in document.links:
        target = path_of(file, link)
        if target and target.lower().endswith(".md") and not is_outside(target):
            yield NoteReference(Span(link.start, link.end), target, link)
