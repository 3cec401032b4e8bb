"""Where links lead, which files a text names, and how to write a link."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote, unquote

from memdesk.markdown.document import Document, parse
from memdesk.markdown.nodes import LinkForm, LinkNode, Span
from memdesk.model.entries import Link
from memdesk.text.lines import LineCounter

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:(?!\d)|//|#|www\.|$")
_MD_SUFFIX = re.compile(r"\.md(?![\w-]|\.\w)")
_NAME_BACKWARDS = re.compile(r"[\w./~-]{1,200}")
# What `_PATH` cannot tell from other words: `Makefile` and its like, and a path with spaces.
_FORMS = {LinkForm.REFERENCE: "reference", LinkForm.HTML: "mention"}


@lru_cache(maxsize=4096)
def resolve(file: str, target: str) -> str | None:
    """A link's target as a path from the store's root; None for the web and for anchors."""
    if _SCHEME.match(target):
        return None
    path = unquote(target.partition("#")[0].partition("?")[0]).replace("\\", "/")
    if path.startswith(("/", "~")):
        return path
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


def path_of(file: str, link: LinkNode) -> str | None:
    """A wikilink has none: it goes by a name."""
    return None if link.form is LinkForm.WIKI else resolve(file, link.target)


def is_outside(path: str) -> bool:
    return path.startswith(("/", "~", "../")) or path == ".." or path[1:2] == ":"


def href(file: str, target: str) -> str:
    """How `file` writes a link to `target`."""
    root = "/root" * (target.count("../") + 1)  # So that the working folder plays no part.
    relative = posixpath.relpath(f"{root}/{target}", f"{root}/{posixpath.dirname(file)}")
    return re.sub(r"[\s()\[\]#%?<>\"'`|&]", lambda match: quote(match[0]), relative)


def link_text(words: str, file: str, target: str) -> str:
    return f"[{words}]({href(file, target)})"


def find_links(file: str, document: Document) -> tuple[Link, ...]:
    """Links, wikilinks and bare `.md` names, once a line. A reference counts where defined."""
    found: dict[Link, None] = {}
    lines = LineCounter(document.text)
    for link in document.links:
        line = lines.at(link.start)
        unused = link.form is LinkForm.DEFINITION and link.label not in document.used_labels
        if link.form is LinkForm.WIKI:
            found[Link(link.target, line, "wiki")] = None
        elif (target := resolve(file, link.target)) and (not unused or ".md" in target):
            found[Link(target, line, _FORMS.get(link.form, "link"))] = None
    lines = LineCounter(document.text)
    for span in mentions(document):
        name = document.source(span).removeprefix("./")
        found[Link(name, lines.at(span.start), "mention")] = None
    return tuple(found)


def target_at(line: str, column: int) -> str:
    """The target of the link, or the file's name, at a place in one line; empty if none is."""
    document = Document(f"x {line}")  # The letter keeps an indented line from reading as code.
    named = [(Span(link.start, link.end), link.target) for link in document.links]
    named += [(span, document.source(span)) for span in mentions(document)]
    return next((target for span, target in named if span.start <= column + 2 < span.end), "")


def mentions(document: Document) -> Iterator[Span]:
    """Names of Markdown files, in code too, that are not the target of a link."""
    targets = {link.spelled.start: link.spelled.end for link in document.links}
    starts = sorted(targets)
    for span in _names_before(_MD_SUFFIX, document.text):
        at = bisect_right(starts, span.start)
        if (
            not (at and span.start < targets[starts[at - 1]])
            and document.text[span.start : span.start + 2] != "//"
        ):
            yield span


def _names_before(suffix: re.Pattern[str], text: str) -> Iterator[Span]:
    """Names that end in `suffix`. Looking for the ending first is many times faster."""
    floor = 0
    for match in suffix.finditer(text):
        before = text[max(floor, match.start() - 200) : match.start()]
        if stem := _NAME_BACKWARDS.match(before[::-1]):
            yield Span(match.start() - stem.end(), match.end())
        floor = match.end()


def lines_linking(file: str, text: str, target: str) -> list[int]:
    """The indexes of the lines that link to a file of the store."""
    return sorted(
        {each.line - 1 for each in find_links(file, parse(text)) if each.target == target}
    )
