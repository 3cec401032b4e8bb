"""Finds the spans of a text that a project can be asked about. It asks the project nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memdesk.facts.manifests import LOCK_FILES, task_key, version_key
from memdesk.facts.source import is_comment
from memdesk.markdown.document import Document, blanked, replaced
from memdesk.markdown.nodes import BlockType, Span
from memdesk.model.claims import ClaimKind

MOST_MENTIONS = 5000  # In one text.
_LONGEST = 200
_NUMBER = r"-?\d[\d_]*(?:,\d{3})*(?:\.\d+)?"
_LITERAL = rf"""{_NUMBER}(?![\w%]|[.,/:-]\d)|"[^"\n]{{1,60}}"|'[^'\n]{{1,60}}'|(?i:true|false)\b"""
_NO_BREAK_SPACE = re.compile(r"[\xa0\u2007\u202f]")
_URL = re.compile(r"\b[a-z][a-z+]{1,9}://[^\s`)>]+")
_PART = r"(?:[\w.@+-]|\[[\w.]+\]|\([\w-]+\)(?=/)){1,100}+"  # Web frameworks use the brackets.
_PATH = re.compile(
    rf"(?<![\w./\\@~$*{{}}<>-])(?P<path>[\w.@+-]{{1,100}}+(?:[/\\]{_PART}){{0,20}}+/?)"
    r"(?:(?::|#L)(?P<line>\d{1,6})\b)?(?![*{<])"
)
_UNUSUAL_PATH = re.compile(r"[A-Z][a-z]++(?<=file)|[\w-]++/[\w./-]++(?: \w[\w/-]*+){1,4}+\.\w++")
_HAS_SUFFIX = re.compile(r"[\w-]{2}\.[A-Za-z][A-Za-z0-9]{0,9}$|(?:^|/)\.[a-z][\w.-]+$")
_NAME = re.compile(r"(?<![\w*-])(?:--[a-z][\w-]{2,60}+|[A-Za-z_]\w{3,80}+)", re.ASCII)
_STEM = re.compile(r"(?<=_)|…|\.\.\.|\*(?!\*)|[{<][a-z]")  # After a name of which there are many.
_COMPOUND = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][A-Z]")
_COMMIT_ID = re.compile(r"[0-9a-f]{7,40}")
_HYPHENATED = re.compile(r"[a-z][a-z0-9]+(?:[-:][a-z0-9]+)+")
_VALUE = re.compile(
    r"(?<!\w)(?P<name>[A-Za-z_]\w{2,80}+)"
    r"(?P<between>[`*]{0,3}(?: ?[=:] ?| is set to | defaults to | is | \(| )[`*]{0,3})"
    rf"(?P<value>{_LITERAL})",
    re.ASCII,
)
_TASK = re.compile(
    r"\b(?P<runner>make|just|task|npm|bun|pnpm|yarn|composer|mise|deno|poetry|pipenv|uv|pdm)"
    r"(?: run(?:-script)?| task)? (?P<task>[a-z][\w:.-]{0,60}\w)(?![\w/]| (?:-g|--global)\b)"
)
_MODULE = re.compile(r"\bpython[\d.]* -m (?P<module>[a-z_]\w*(?:\.\w+)*)")
_VERSION = re.compile(
    r"(?<![\w@/.-])(?P<name>[@.]?[A-Za-z][\w./-]{1,60}+)(?: [Vv]ersion)?"
    r"[`*]{0,3}(?:@| ?[=~>]= ?|:\*{0,2} | | \()[`*]{0,3}[v^~]?"
    r"(?P<value>\d{1,4}(?:\.\d{1,4}){0,3})(?![\w%]|[.,-]\d)"
)
# A path, a pattern, a placeholder or a shell variable, none of which is meant word for word.
_NO_QUOTATION = re.compile(rf"{_PATH.pattern}|\S*\*\S*|[A-Z_0-9]+=\S*|.* <[a-z]+>")
_QUOTED = re.compile(r'"([^"\n`]{16,200})"|“([^”\n`]{16,200})”|「([^」\n`]{8,200})」')
_MANAGERS = {name for family in LOCK_FILES for name in family}


class Mention(NamedTuple):
    kind: ClaimKind
    span: Span
    text: str
    line: int  # Counted from 0.
    key: str  # What to look for.
    value: str  # A value, a version, a line number, or the program of a command.
    in_code: bool  # Marked as code. Other text is often just an ordinary word.

    @property
    def is_path(self) -> bool:
        return self.kind in (ClaimKind.PATH, ClaimKind.LINE)


def document_of(text: str) -> Document:
    return Document(_NO_BREAK_SPACE.sub(" ", text))  # Pasted text often has them.


def mentions_in(text: str, document: Document) -> list[Mention]:
    """One more than `MOST_MENTIONS` if there are too many."""
    found = {
        (span.start, kind): Mention(
            kind,
            span,
            text[span.start : span.end],
            document.line_of(span.start),
            key,
            value,
            in_code=document.code_at(span.start) is not None,
        )
        for kind, span, key, value in islice(_spans(document), 2 * MOST_MENTIONS)
    }
    return [found[place] for place in sorted(found)][: MOST_MENTIONS + 1]


def is_plain_word(name: str) -> bool:
    return name.isalpha() and not _COMPOUND.search(name)


def _said(document: Document) -> str:
    """The text without its bookkeeping, its web addresses, and the comments in its samples."""
    hidden = [*document.comments, *(Span(*url.span()) for url in _URL.finditer(document.text))]
    lines = [
        n for n in range(document.frontmatter.lines) if document.lines[n][:12] != "description:"
    ]
    for block in document.leaves:
        if block.type is BlockType.CODE:
            lines += (n for n in block.lines if _is_remark(document.lines[n]))
    hidden += (document.span_of(range(n, n + 1)) for n in lines)
    spaces = ((start, end, " " * (end - start)) for start, end in sorted(hidden))
    return replaced(document.text, spaces)


def _is_remark(line: str) -> bool:
    """A comment that names a path usually says which file the sample comes from."""
    return is_comment(line) and not ("/" in line.lstrip(" /") and _HAS_SUFFIX.search(line.rstrip()))


def _spans(document: Document) -> Iterator[tuple[ClaimKind, Span, str, str]]:
    text, paths, commands = _said(document), [], set()
    quotations = list(_quotations(document, text))
    for span in quotations:
        if _UNUSUAL_PATH.fullmatch(text, *span):
            paths.append(span)
            yield ClaimKind.PATH, span, text[span.start : span.end], ""
    for match in _PATH.finditer(blanked(text, paths)):
        path = match["path"].rstrip(".")
        key, span = path.replace("\\", "/"), Span(match.start(), match.start() + len(path))
        if _HAS_SUFFIX.search(key) or ("/" in key and document.code_at(span.start)):
            if match["line"]:
                yield ClaimKind.LINE, Span(*match.span()), key, match["line"]
            else:
                yield ClaimKind.PATH, span, key, ""
            if "/" in key:  # Otherwise it may as well be `object.member`.
                paths.append(span)
    for match in _TASK.finditer(text):
        if document.code_at(match.start()):
            commands.add(match.start())
            runner, task = match["runner"], match["task"]
            key = "" if runner in _MANAGERS - set(LOCK_FILES[0]) else task_key(runner, task)
            yield ClaimKind.COMMAND, Span(*match.span()), key, runner
    for match in _MODULE.finditer(text):
        commands.add(match.start())
        yield ClaimKind.COMMAND, Span(*match.span()), match["module"].replace(".", "/"), "python"
    for match in _VERSION.finditer(text):
        yield ClaimKind.VERSION, Span(*match.span()), version_key(match["name"]), match["value"]
    words = blanked(text, sorted(paths))
    for match in _VALUE.finditer(words):
        loose = "=" not in match["between"] and not document.code_at(match.start())
        if _COMPOUND.search(match["name"]) or match["name"].isupper() or not loose:
            yield ClaimKind.VALUE, Span(*match.span()), match["name"], match["value"]
    for match in _NAME.finditer(words):
        if (match[0][0] == "-" or _COMPOUND.search(match[0])) and not _STEM.match(
            text, match.end()
        ):
            yield ClaimKind.NAME, Span(*match.span()), match[0], ""
    for span in (each for each in quotations if each.start not in commands):
        name, quoted = words[span.start : span.end].removesuffix("()"), text[span.start : span.end]
        if name.isidentifier() or _HYPHENATED.fullmatch(name):
            if len(name) > 3 and not _COMMIT_ID.fullmatch(name) and not name.endswith("_"):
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
    for start, end in sorted(spans):
        whole = text[start:end]
        if (inner := whole.strip("` \t\r\n")) and "\n" not in inner:
            start += whole.index(inner)
            yield Span(start, start + len(inner))
