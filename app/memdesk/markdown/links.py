"""Finds Markdown links, wikilinks, file-name mentions and cited paths."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from memdesk.markdown.roles import Role, classify
from memdesk.model.entries import Link
from memdesk.text.lines import LineCounter, split_lines

# Patterns open with a literal where they can: the engine skips straight to one.
_LINK = re.compile(
    r"\[(?P<text>(?:[^\[\]\n\\]++|\\.|\[[^\[\]\n]*+\]){0,40}+)\]\([ \t]*+"
    r"(?P<target><[^<>\n]++>|(?:[^()\[\s]++|\([^()\[\s]*+\)){1,9}+|[^()\[\n]{1,200}\.md)"
    r"""(?:[ \t]++(?:"[^"\[\n]*+"|'[^'\[\n]*+'))?[ \t]*+\)"""
)
DEFINITION = re.compile(
    r"^ {0,3}\[(?P<text>[^\[\]\n^][^\[\]\n]*+)\]:[ \t]++(?P<target><[^<>\n]++>|\S++)",
    re.MULTILINE,
)
REFERENCE = re.compile(r"\[(?<![\w\[\]]\[)([^\[\]\n]++)\](?:\[([^\[\]\n]*+)\]|(?![(:\]]))")
_WIKILINK = re.compile(
    r"\[\[(?<![\w\[]\[\[)(\w[^\[\]\n|#,=$\"'<>]{0,200}+)(?:[|#][^\[\]\n]*+)?\]\]"
)
_CODE_SPAN = re.compile(r"`(?<!``)(`{0,2})(?!`).{1,1000}?(?<!`)`\1(?!`)")
# Prose whose only code is plain spans and plain fences, none of which holds a bracket.
_PLAIN_CODE_ONLY = re.compile(
    r"(?:[^`]*+(?:`[^`\]\n]++`(?!`)|(?<=\n)```[^`\]]++(?<=\n)```\r?(?:\n|\Z)))*+[^`]*+"
)
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:(?!\d)|//|#|www\.")
_MD_SUFFIX = re.compile(r"\.md\b")
_PLAIN_NAME = re.compile(r"[\w-][\w.-]*")
_NAME_BACKWARDS = re.compile(r"[\w./~-]{1,200}")
_BACKTICKED = re.compile(r"`([^`\s]{3,200})`")
# What `_PATH` cannot tell from other words: `Makefile` and its like, and a path with spaces.
_UNUSUAL_PATH = re.compile(
    r"`([A-Z][a-z]++(?<=file)|[\w-]++/[\w./-]++(?: \w[\w/-]*+){1,4}+\.\w++)`"
)
_PATH = re.compile(
    r"(?:\./)?((?:[\w.@+-]++/)*+[\w@+-]*+(?:\.[\w+-]++)++|(?:[\w.@+-]++/)++[\w.-]++)"
    r"(?::\d[\d,:-]*+|#L\d[\dL-]*+|::?\w++)?$"
)
_LINE_NUMBER = re.compile(r"\.[a-z]{1,5}(?=:\d)")


class Span(NamedTuple):
    start: int
    end: int
    text: str
    target: str
    target_start: int
    target_end: int


def without_code(text: str) -> str:
    """The text with code and block comments blanked out, every offset unchanged."""
    if not _may_hold_links_in_code(text):
        return text
    if "```" in text or "~~~" in text or "<!--" in text:
        lines = split_lines(text)
        text = "".join(
            " " * (len(line) - 1) + "\n" if role in (Role.CODE, Role.COMMENT) else line
            for line, role in zip(lines, classify(lines), strict=True)
        )
    return _CODE_SPAN.sub(lambda span: "\0" * len(span[0]), text) if "`" in text else text


def _may_hold_links_in_code(text: str) -> bool:
    """A quick look that spares most files the line-by-line one."""
    if "]" not in text:
        return False
    if ("<" in text and "<!--" in text) or ("~" in text and "~~~" in text):
        return True
    return "`" in text and not _PLAIN_CODE_ONLY.fullmatch(text)


def link_spans(text: str, prose: str | None = None) -> list[Span]:
    """Every Markdown link and link definition outside code."""
    if "]" not in text:
        return []
    prose = without_code(text) if prose is None else prose
    matches = list(_LINK.finditer(prose)) if ")" in prose else []
    if "]: " in prose:
        # `[note]: see below` has the form of a definition, so only those of a topic count.
        defining = (m for m in DEFINITION.finditer(prose) if ".md" in m["target"])
        matches = sorted([*matches, *defining], key=re.Match.start)
    return [
        Span(*m.span(), text[m.start("text") : m.end("text")], m["target"], *m.span("target"))
        for m in matches
        # `[[rules]](ask)` is a wikilink and an aside; `items[0](x)` is code.
        if "." in m["target"] or "/" in m["target"] or not _is_aside(prose, m)
    ]


def _is_aside(prose: str, match: re.Match[str]) -> bool:
    return match["text"].startswith("[") or prose[match.start() - 1 : match.start()].isalnum()


def resolve(file: str, target: str) -> str | None:
    """A link's target as a path from the store's root; None for the web and for anchors."""
    if _PLAIN_NAME.fullmatch(target) and "/" not in file and not target.startswith("www."):
        return target
    target = target.strip("<>")
    if _SCHEME.match(target):
        return None
    path = unquote(target.partition("#")[0].partition("?")[0]).replace("\\", "/")
    if path.startswith(("/", "~")):
        return path
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


def is_outside(path: str) -> bool:
    return path.startswith(("/", "~", "../")) or path == ".." or path[1:2] == ":"


def href(file: str, target: str) -> str:
    """How `file` writes a link to `target`."""
    relative = posixpath.relpath(target, posixpath.dirname(file) or ".")
    return re.sub(r"[\s()\[\]#%?<>]", lambda match: quote(match[0]), relative)


def find_links(file: str, text: str, first_line: int = 1) -> tuple[Link, ...]:
    """Links, wikilinks and bare `.md` names, once for each line."""
    found: dict[Link, None] = {}
    unlinked = text.count(".md")
    if "]" in text:
        prose = without_code(text)
        counter, seen = LineCounter(text, first_line), set()
        for span in link_spans(text, prose):
            spot = (counter.at(span.start), span.target)
            unlinked -= span.target.endswith(".md")
            if spot not in seen and (target := resolve(file, span.target)):
                found[Link(target, spot[0], "link")] = None
            seen.add(spot)
        counter = LineCounter(text, first_line)
        for match in _WIKILINK.finditer(prose):
            found[Link(match[1].strip(), counter.at(match.start()), "wiki")] = None
    counter = LineCounter(text, first_line)
    for start, name in _names_before(_MD_SUFFIX, text) if unlinked else ():
        if text[max(start - 2, 0) : start] != "](" and not name.startswith("//"):
            found[Link(name.removeprefix("./"), counter.at(start), "mention")] = None
    return tuple(found)


def _names_before(suffix: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    """Names that end in `suffix`. Looking for the ending first is many times faster."""
    floor = 0
    for match in suffix.finditer(text):
        before = text[max(floor, match.start() - 200) : match.start()]
        if stem := _NAME_BACKWARDS.match(before[::-1]):
            start = match.start() - stem.end()
            yield start, text[start : match.end()]
        floor = match.end()


def retarget(text: str, change: Callable[[Span], str | None]) -> str:
    """Replace each link for which `change` returns new source text."""
    return replaced(text, ((span.start, span.end, change(span)) for span in link_spans(text)))


def replaced(text: str, changes: Iterable[tuple[int, int, str | None]]) -> str:
    """Each change is a start, an end and new text, in rising order. None leaves it as it is."""
    pieces, at = [], 0
    for start, end, new in changes:
        if start >= at and new is not None:
            pieces += [text[at:start], new]
            at = end
    return "".join([*pieces, text[at:]])


def with_target(text: str, span: Span, target: str) -> str:
    """The link's source with another target, keeping its anchor and title."""
    _, hash_sign, anchor = span.target.strip("<>").partition("#")
    head, tail = text[span.start : span.target_start], text[span.target_end : span.end]
    return f"{head}{target}{hash_sign}{anchor}{tail}"


def plain(text: str) -> str:
    """The words of a line, without link syntax or emphasis."""
    text = retarget(text, lambda span: span.text)
    text = REFERENCE.sub(lambda match: match[0] if match[2] is None else match[1], text)
    return " ".join(text.replace("**", "").split())


def citations(text: str, links: tuple[Link, ...] = ()) -> tuple[str, ...]:
    """Paths in the project that the text may cite: backticked, `file:line` or linked."""
    spoken = _BACKTICKED.findall(text) if "`" in text else []
    spoken += [name for _, name in _names_before(_LINE_NUMBER, text)]
    for link in links:
        if link.form == "link" and (link.target.startswith("../") or link.target[-3:] != ".md"):
            spoken.append(link.target.rpartition("../")[2])
    paths = (_PATH.match(word) for word in dict.fromkeys(spoken) if "." in word or "/" in word)
    unusual = _UNUSUAL_PATH.finditer(text) if "`" in text else ()
    return tuple(dict.fromkeys(m[1] for m in (*paths, *unusual) if m and ".." not in m[1]))
