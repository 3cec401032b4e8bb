"""Reads and writes one topic file."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.outline import CATALOGUE, PENDING_SUFFIX
from memdesk.markdown import frontmatter
from memdesk.markdown.document import Document
from memdesk.markdown.links import find_links
from memdesk.markdown.nodes import Span
from memdesk.model.entries import Entry, Stamp, State
from memdesk.text.dates import date_length, date_or_none, first_date
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import lower_in_place
from memdesk.text.similarity import sketch

TYPES = ("project", "feedback", "reference", "user")
_LAST_VERIFIED = re.compile(r"last[ _-]verified(?![a-z])")
# What may stand between the label and its date. “?” is any letter or mark beyond ASCII.
_BEFORE_THE_DATE = re.compile(
    r"(?:[*_`:|(>#?= \t-]++|(?:on|at|as of|date|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?)\b)*+"
)
_NEXT_LINE = re.compile(r"\r?\n(?:[ \t\r=-]*+\n){0,3}+(?!#)")
_MEANT_AS_A_DATE = re.compile(
    r"\d++[-/.]\d|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\S* \d"
)
_ISO_DATE = re.compile(r"(?<![\w/-])20\d\d-\d\d-\d\d(?![\d_-])")
_FARTHEST_DATE = 120
_MARKED_SUPERSEDED = re.compile(r"[\s>*_#\[(]{0,20}(?:SUPERSEDED\b|Status:\W{0,5}(?i:superseded))")


def is_topic(file: str) -> bool:
    ending = file[-len(PENDING_SUFFIX) :].lower()
    return ending[-3:] == ".md" and ending != PENDING_SUFFIX and file not in (HUB, CATALOGUE)


def is_active_topic(entry: Entry) -> bool:
    return entry.state is State.ACTIVE and is_topic(entry.file)


def stem_of(file: str) -> str:
    return file.rpartition("/")[2][: -len(".md")]


def read_topic(file: str, data: bytes, listed_as: str = "") -> Entry:
    document = Document(text := text_of(data))
    block = document.frontmatter
    values, body = block.values(), text[block.body_offset :]
    description = one_line(values.get("description", ""))
    superseded = (
        values.get("status", "").lower().startswith("superseded")
        or values.get("superseded_by", "").lower() not in ("", "null", "~", "[]", "none")
        or _MARKED_SUPERSEDED.match(body)
        or _MARKED_SUPERSEDED.match(description)
    )
    # A stamp lists cited files, which are not the entry's own links or claims.
    stamp_key = block.find("verified_sources")
    links = (
        k for k in find_links(file, document) if not stamp_key or k.line != stamp_key.start + 1
    )
    return Entry(
        id=file,
        file=file,
        title=shorten(_title(values, listed_as, document) or stem_of(file), 120),
        text=text,
        body=body,
        revision=digest(data),
        description=description,
        type=values.get("type", "").partition(" #")[0].lower(),
        name=values.get("name", ""),
        state=State.SUPERSEDED if superseded else State.ACTIVE,
        stamp=_stamp(document, values),
        written=date_or_none(values.get("modified") or values.get("created", ""))
        or first_date(file),
        links=tuple(links),
        sketch=sketch(body),
    )


def _title(values: dict[str, str], listed_as: str, document: Document) -> str:
    name = values.get("name", "")
    prose = values.get("title") or (name if " " in name else "") or listed_as
    return prose or document.opening_heading or name


def _stamp(document: Document, values: dict[str, str]) -> Stamp | None:
    day, block = values.get("last_verified", ""), document.frontmatter
    day = "" if day.lower() in ("null", "~", "never", "none") else day
    if day or "verified_hash" in values:
        key = block.find("last_verified") or block.find("verified_hash")
        return Stamp.read(day, values, key.start + 1 if key else None)
    return body_stamp(document, Span(block.body_offset, len(document.text)))


def dates_in_body(document: Document, body: Span) -> list[Span]:
    """Those that verifying may renew. It never edits code."""
    return [span for span in _labelled_dates(document, body) if not document.code_at(span.start)]


def _labelled_dates(document: Document, body: Span) -> list[Span]:
    """The date after each “last verified” that opens a line, with what follows it on its line."""
    found, lowered = [], lower_in_place(document.source(body))
    for label in _LAST_VERIFIED.finditer(lowered):
        start = body.start + label.start()
        line_start = document.offset_of(document.line_of(start))
        if start - line_start > 12 or document.code_at(start):
            continue
        opens_its_line = not any(map(str.isalnum, document.text[line_start:start]))
        if opens_its_line and (date := _date_after(document, body, lowered, label.end())):
            found.append(date)
    return found


def _date_after(document: Document, body: Span, lowered: str, at: int) -> Span | None:
    """On the label's own line or, where the label stands alone as a heading does, on the next."""

    def past_marks(offset: int) -> int:
        marks = _BEFORE_THE_DATE.match(lowered, offset)
        return marks.end() if marks else offset

    at = past_marks(at)
    if next_line := _NEXT_LINE.match(lowered, at):
        at = past_marks(next_line.end())
    rest = lowered[at : at + _FARTHEST_DATE].partition("\n")[0].rstrip()
    start, end = body.start + at, body.start + at + len(rest)
    if date_length(document.text[start:end]) or _MEANT_AS_A_DATE.match(rest):
        return Span(start, end)
    later = _ISO_DATE.search(rest)  # As in “against main on 2026-03-05”.
    return Span(start + later.start(), end) if later else None


def body_stamp(document: Document, body: Span) -> Stamp | None:
    for span in _labelled_dates(document, body):
        return Stamp(document.source(span), line=document.line_of(span.start) + 1)
    return None


def topic_text(file: str, description: str, entry_type: str, body: str) -> str:
    name = PurePosixPath(file).stem
    block = [f"name: {frontmatter.quote(name)}", f"description: {frontmatter.quote(description)}"]
    ending = "" if body.endswith("\n") else "\n"
    return "\n".join(["---", *block, f"type: {entry_type}", "---", "", body]) + ending
