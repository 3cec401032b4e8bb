"""Finds the spans of a text that a project could confirm or refute. It asks the project nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memdesk.facts.tense import Tense, tense_at
from memdesk.markdown.document import Document, blanked, parse, replaced
from memdesk.markdown.nodes import BlockType, Span
from memdesk.model.claims import Claim, ClaimKind

MOST_MENTIONS = 400  # In one entry.
_LONGEST = 200
_NUMBER = r"-?\d[\d_]*(?:,\d{3})*(?:\.\d+)?"
_LITERAL = rf"""{_NUMBER}(?![\w%]|[.,/:-]\d)|"[^"\n]{{1,60}}"|'[^'\n]{{1,60}}'|(?i:true|false)\b"""
_NO_BREAK_SPACE = re.compile(r"[\xa0\u2007\u202f]")
_URL = re.compile(r"\b[a-z][a-z+]{1,9}://[^\s`)>]+")
_PATH = re.compile(
    r"(?<![\w./\\@~$*{}<>-])(?P<path>[\w.@+-]{1,100}+(?:[/\\][\w.@+\[\]-]{1,100}+){0,20}+/?)"
    r"(?:(?::|#L)(?P<line>\d{1,6})\b)?(?![*{<])"
)
_HAS_SUFFIX = re.compile(r"[\w-]{2}\.[A-Za-z][A-Za-z0-9]{0,9}$|(?:^|/)\.[a-z][\w.-]+$")
_NAME = re.compile(r"(?<![\w*-])(?:--[a-z][\w-]{2,60}+|[A-Za-z_]\w{3,80}+)(?![*])", re.ASCII)
_COMPOUND = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][A-Z]")
_COMMIT_ID = re.compile(r"[0-9a-f]{7,40}")
_HYPHENATED = re.compile(r"[a-z][a-z0-9]+(?:[-:][a-z0-9]+)+")
_VALUE = re.compile(
    r"(?<!\w)(?P<name>[A-Za-z_]\w{2,80}+)"
    r"(?P<between>[`*]{0,3}(?: ?[=:] ?| is | \(| )[`*]{0,3})"
    rf"(?P<value>{_LITERAL})",
    re.ASCII,
)
_TASK = re.compile(
    r"\b(?:(?P<runner>make|just|task)|(?:npm|bun|pnpm|yarn|composer)(?: run(?:-script)?)?)"
    r" (?P<task>[a-z][\w:.-]{0,60}\w)"
)
_VERSION = re.compile(
    r"(?<![\w@/.-])(?P<name>@?[A-Za-z][\w./-]{1,60}+)[`*]{0,3}(?:@| ?[=~>]= ?| | \()[`*]{0,3}[v^~]?"
    r"(?P<value>\d{1,4}(?:\.\d{1,4}){0,3})(?![\w%+]|[.,-]\d)"
)
# A path, a pattern, a placeholder or a shell variable, none of which is meant word for word.
_NO_QUOTATION = re.compile(rf"{_PATH.pattern}|\S*\*\S*|[A-Z_0-9]+=\S+|.* <[a-z]+>")
_QUOTED = re.compile(r'"([^"\n`]{16,200})"|“([^”\n`]{16,200})”|「([^」\n`]{8,200})」')


class Mention(NamedTuple):
    claim: Claim  # Not yet judged.
    key: str  # What to look for.
    value: str  # A value, a version or a line number.
    in_code: bool  # Marked as code. Other text is often just an ordinary word.
    source: str  # The whole text, with ordinary spaces.

    @property
    def tense(self) -> Tense:
        return tense_at(parse(self.source), Span(self.claim.start, self.claim.end))


@lru_cache(maxsize=20_000)  # As many as a store can hold, since a check asks several times.
def mentions_in(text: str) -> tuple[Mention, ...]:
    document = parse(_NO_BREAK_SPACE.sub(" ", text))  # Pasted text often has them.
    found: dict[tuple[ClaimKind, str, int], Mention] = {}
    for kind, span, key, value in _spans(document):
        line = document.line_of(span.start)
        if (kind, key, line) in found:
            continue
        claim = Claim(kind, text[span.start : span.end], span.start, line)
        in_code = document.code_at(span.start) is not None
        found[kind, key, line] = Mention(claim, key, value, in_code, document.text)
        if len(found) > MOST_MENTIONS:
            break
    return tuple(sorted(found.values(), key=lambda each: each.claim.start))


def is_plain_word(name: str) -> bool:
    return name.isalpha() and not _COMPOUND.search(name)


def names_a_task(command: str) -> bool:
    """As opposed to `pnpm install`, which may be the package manager's own."""
    return " run" in command or command.startswith(("make ", "just ", "task "))


def _said(document: Document) -> str:
    """The text with its bookkeeping, comments and web addresses blanked."""
    hidden = [*document.comments, *(Span(*url.span()) for url in _URL.finditer(document.text))]
    for index in range(document.frontmatter.lines):
        if not document.lines[index].startswith("description:"):
            hidden.append(document.span_of(range(index, index + 1)))
    spaces = ((start, end, " " * (end - start)) for start, end in sorted(hidden))
    return replaced(document.text, spaces)


def _spans(document: Document) -> Iterator[tuple[ClaimKind, Span, str, str]]:
    text, paths = _said(document), []
    for match in _PATH.finditer(text):
        path = match["path"].rstrip(".")
        key, span = path.replace("\\", "/"), Span(match.start(), match.start() + len(path))
        if _HAS_SUFFIX.search(key) or ("/" in key and document.code_at(span.start)):
            if match["line"]:
                yield ClaimKind.LINE, Span(*match.span()), key, match["line"]
            else:
                yield ClaimKind.PATH, span, key, ""
            if "/" in key:  # Otherwise it may as well be `object.member`.
                paths.append(span)
    words = blanked(text, paths)
    for match in _VALUE.finditer(words):
        loose = "=" not in match["between"] and not document.code_at(match.start())
        if _COMPOUND.search(match["name"]) or match["name"].isupper() or not loose:
            yield ClaimKind.VALUE, Span(*match.span()), match["name"], match["value"]
    for match in _TASK.finditer(text):
        if document.code_at(match.start()):
            yield ClaimKind.COMMAND, Span(*match.span()), match["task"], match["runner"] or ""
    for match in _VERSION.finditer(text):
        yield ClaimKind.VERSION, Span(*match.span()), match["name"].lower(), match["value"]
    for match in _NAME.finditer(words):
        if match[0].startswith("--") or _COMPOUND.search(match[0]):
            yield ClaimKind.NAME, Span(*match.span()), match[0], ""
    for span in _quotations(document, text):
        quoted = text[span.start : span.end]
        name = quoted.removesuffix("()")
        if name.isidentifier() or _HYPHENATED.fullmatch(name):
            if len(name) > 3 and not _COMMIT_ID.fullmatch(name):
                yield ClaimKind.NAME, Span(span.start, span.start + len(name)), name, ""
        elif 8 <= len(quoted) <= _LONGEST and not _NO_QUOTATION.fullmatch(quoted):
            yield ClaimKind.QUOTE, span, quoted, ""


def _quotations(document: Document, text: str) -> Iterator[Span]:
    """Code spans, lines of code blocks, and words between quotation marks."""
    spans = list(document.code_spans)
    for block in document.leaves:
        if block.type is BlockType.CODE:
            spans += (document.span_of(range(n, n + 1)) for n in block.lines[bool(block.label) :])
    spans += (Span(*m.span(m.lastindex or 0)) for m in _QUOTED.finditer(text))
    for start, end in spans:
        whole = text[start:end]
        if (inner := whole.strip("` \t\r\n")) and "\n" not in inner:
            start += whole.index(inner)
            yield Span(start, start + len(inner))
