"""Reads and writes one topic file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from memdesk.kinds.checks import HARMLESS, text_findings
from memdesk.kinds.hub import rules
from memdesk.kinds.hub.outline import CATALOGUE, HUB, PENDING_SUFFIX
from memdesk.markdown import frontmatter
from memdesk.markdown.frontmatter import Frontmatter, Key
from memdesk.markdown.links import citations, find_links
from memdesk.model.entries import Entry, Stamp, State
from memdesk.model.findings import Finding
from memdesk.model.intents import Act, Place
from memdesk.text.dates import date_or_none, first_date
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.names import one_line, shorten
from memdesk.text.secrets import lower_in_place
from memdesk.text.similarity import sketch

TYPES = ("project", "feedback", "reference", "user")
_HOST_KEYS = ("name", "description", "type")
_BODY_DATE = re.compile(
    r"^[>*_#\- \t]{0,12}last[ _]verified[*_: \t]{0,8}+(?:\r?\n\s{0,8}[-*] [*_]{0,2})?"
    r"((?:[a-z]{3,9}\.? )?\d.{0,60})",
    re.MULTILINE | re.IGNORECASE,
)
_TITLE = re.compile(r"\s{0,20}#{1,3} ([^\n]+)")
_MARKED_SUPERSEDED = re.compile(r"[\s>*_#\[(]{0,20}(?:SUPERSEDED\b|Status:\W{0,5}(?i:superseded))")
_VAGUE_NAME = re.compile(r"(?:notes?|misc|te?mp|untitled|new|stuff|file|.?)[-_ ]?\d*$")


def is_topic(file: str) -> bool:
    ending = file[-len(PENDING_SUFFIX) :].lower()
    return ending[-3:] == ".md" and ending != PENDING_SUFFIX and file not in (HUB, CATALOGUE)


def stem_of(file: str) -> str:
    return file.rpartition("/")[2][: -len(".md")]


def read_topic(file: str, data: bytes, listed_as: str = "") -> Entry:
    text = text_of(data)
    block = frontmatter.parse(text)
    values, body = block.values(), text[block.body_offset :]
    name, description = values.get("name", ""), one_line(values.get("description", ""))
    entry_type = values.get("type", "").partition(" #")[0].lower()
    second = frontmatter.second_block_line(text)
    superseded = (
        values.get("status", "").lower().startswith("superseded")
        or values.get("superseded_by", "").lower() not in ("", "null", "~", "[]", "none")
        or _MARKED_SUPERSEDED.match(body)
        or _MARKED_SUPERSEDED.match(description)
    )
    # A stamp lists cited files, which are not the entry's own links or claims.
    stamp_key = block.find("verified_sources")
    links = find_links(file, text)
    links = tuple(k for k in links if k.line != stamp_key.start + 1) if stamp_key else links
    findings = (
        *_unsafe(file, text, block, second),
        *(() if second else _incomplete(file, block, values, entry_type, body)),
        *text_findings(file, text, entry=file, body=body),
    )
    return Entry(
        id=file,
        file=file,
        title=_title(file, values, listed_as, body),
        text=text,
        body=body,
        revision=digest(data),
        description=description,
        type=entry_type,
        name=name,
        state=State.SUPERSEDED if superseded else State.ACTIVE,
        stamp=_stamp(block, values, body),
        written=date_or_none(values.get("modified") or values.get("created", ""))
        or first_date(file),
        links=links,
        citations=citations(f"{description}\n{body}", links),
        sketch=sketch(body),
        findings=findings,
    )


def _title(file: str, values: dict[str, str], listed_as: str, body: str) -> str:
    name = values.get("name", "")
    heading = _TITLE.match(body)
    prose = values.get("title") or (name if " " in name else "") or listed_as
    return shorten(prose or (heading[1] if heading else "") or name or stem_of(file), 120)


def _stamp(block: Frontmatter, values: dict[str, str], body: str) -> Stamp | None:
    day = values.get("last_verified", "")
    day = "" if day.lower() in ("null", "~", "never", "none") else day
    if day or "verified_hash" in values:
        key = block.find("last_verified") or block.find("verified_hash")
        return Stamp.read(day, values, key.start + 1 if key else None)
    return body_stamp(body, block.lines + 1)


def body_stamp(body: str, first_line: int) -> Stamp | None:
    if ("erified" in body or "ERIFIED" in body) and (match := _BODY_DATE.search(body)):
        return Stamp(match[1], line=first_line + body.count("\n", 0, match.start()))
    return None


def misread_keys(block: Frontmatter) -> Iterator[tuple[Key, str]]:
    """Keys that quoting or lower-casing would fix, each with its fault."""
    for key in block.keys:
        if key.unsafe:
            yield key, f"The value of {key.name} {key.unsafe}"
        elif key.spelling != key.name and key.name in _HOST_KEYS:
            yield key, f"The host reads {key.name} in lower case only"


def repeats(text: str, block: Frontmatter) -> set[Key]:
    """Keys whose lines, comments included, are the same as an earlier key's."""
    lines, first = text.split("\n", block.lines), dict[str, Key]()
    sources = ((key, "\n".join(lines[key.start : key.end])) for key in block.keys)
    return {key for key, source in sources if first.setdefault(source, key) is not key}


def is_harmless(block: Frontmatter, key: Key) -> bool:
    """Whether fixing the key leaves one reading, which is the one that it has now."""
    alone = sum(other.name == key.name for other in block.keys) == 1
    return not key.ambiguous and (alone or key.spelling == key.name)


def _unsafe(file: str, text: str, block: Frontmatter, second: int | None) -> Iterator[Finding]:
    def unsafe(line: int, message: str, *, harmless: bool, fixable: bool = True) -> Finding:
        fix = Act("quote", place=Place(file), values=HARMLESS if harmless else {})
        return rules.FRONTMATTER_UNSAFE.at(
            file,
            line,
            message,
            entry=file,
            fix=fix if fixable else None,
            needs_judgement=not harmless,
        )

    if block.start:
        message = "The host sees frontmatter only when it starts on the first line"
        yield unsafe(1, message, harmless=True)
    if second:
        message = f"A second frontmatter block starts on line {second}, and only the first is read"
        yield unsafe(second, message, harmless=False, fixable=False)
    for key, fault in misread_keys(block):
        yield unsafe(key.start + 1, fault, harmless=is_harmless(block, key))
    seen: dict[str, Key] = {}
    for key in block.keys:
        earlier = seen.setdefault(key.name, key)
        if earlier is not key and (earlier.indent == key.indent or earlier.value != key.value):
            how = "repeats" if earlier.indent == key.indent else "disagrees with"
            message = f"{key.name} {how} line {earlier.start + 1}"
            same = key in repeats(text, block)
            yield unsafe(key.start + 1, message, harmless=True, fixable=same)


def _incomplete(
    file: str, block: Frontmatter, values: dict[str, str], entry_type: str, body: str
) -> Iterator[Finding]:
    missing = [key for key in _HOST_KEYS if not values.get(key)]
    if missing or entry_type not in TYPES:
        message = f"No {', '.join(missing)}" if missing else "The type is none of the usual four"
        yield rules.FRONTMATTER_INCOMPLETE.at(
            file,
            None,
            message if block.lines else "No frontmatter",
            entry=file,
            fix=Act("describe", file),
        )
    if entry_type == "feedback":
        lowered = lower_in_place(body)
        lacking = [
            part for part in ("Why", "How to apply") if not _has_label(lowered, part.lower())
        ]
        if lacking:
            yield rules.FEEDBACK_INCOMPLETE.at(file, None, f"No {' or '.join(lacking)}", entry=file)
    stem = stem_of(file.replace(PENDING_SUFFIX, ".md"))
    if stem != stem.lower() or " " in stem or _VAGUE_NAME.match(stem):
        message = "Not lower case and descriptive"
        yield rules.FILE_NAME.at(file, None, message, entry=file, fix=Act("rename", file))


def _has_label(lowered: str, label: str) -> bool:
    return f"{label}:" in lowered or f"**{label}" in lowered or f"# {label}" in lowered


def topic_text(file: str, description: str, entry_type: str, body: str) -> str:
    name = PurePosixPath(file).stem
    block = [f"name: {frontmatter.quote(name)}", f"description: {frontmatter.quote(description)}"]
    ending = "" if body.endswith("\n") else "\n"
    return "\n".join(["---", *block, f"type: {entry_type}", "---", "", body]) + ending
