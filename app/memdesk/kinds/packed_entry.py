"""A file's entry with offsets in place of its strings, so that it is stored without any text."""

from __future__ import annotations

from bisect import bisect_left
from datetime import date
from typing import Any

from memdesk.model.entries import Entry, Link, Stamp, State

Offsets = list[int]  # The start and end of each piece. Most strings are in one piece.
_MOST_PIECES = 20
_MOST_SEARCHING = 10_000_000  # Characters. Beyond this, parsing the file again is quicker.


def packed(entry: Entry, *arguments: str) -> list[Any] | None:
    """`arguments` are what the parse got beside the file's bytes. None if it cannot be packed."""
    source, stamp = _source(entry.text, arguments), entry.stamp
    if len(entry.links) * len(source) > _MOST_SEARCHING:
        return None
    labels = (entry.title, entry.description, entry.type, entry.name)
    try:
        return [
            [_offsets(label, source) for label in labels],
            len(entry.text) - len(entry.body),
            entry.revision,
            entry.state,
            stamp and ([_offsets(part, source) for part in stamp[:-1]], stamp.line),
            entry.written and entry.written.toordinal(),
            [(_offsets(link.target, source), link.line, link.form) for link in entry.links],
            entry.sketch,
        ]
    except LookupError:
        return None


def unpacked(row: list[Any], text: str, file: str, *arguments: str) -> Entry:
    labels, body_offset, revision, state, stamp, written, links, sketch = row
    source = _source(text, (file, *arguments))
    title, description, entry_type, name = [_string(each, source) for each in labels]
    return Entry(
        id=file,
        file=file,
        title=title,
        text=text,
        body=text[body_offset:],
        revision=revision,
        description=description,
        type=entry_type,
        name=name,
        state=State(state),
        stamp=stamp and Stamp._make([*(_string(part, source) for part in stamp[0]), stamp[1]]),
        written=written and date.fromordinal(written),
        links=tuple([Link(_string(target, source), line, form) for target, line, form in links]),
        sketch=tuple(sketch),
    )


def _source(text: str, arguments: tuple[str, ...]) -> str:
    """With the marks that shortening a title or resolving a link may add."""
    return "".join((text, *arguments, " …/"))


def _offsets(string: str, source: str) -> Offsets:
    offsets: Offsets = []
    while (start := source.find(string)) < 0:
        length = _longest_opening(string, source)
        if not length or len(offsets) > 2 * _MOST_PIECES:
            raise LookupError
        start = source.find(string[:length])
        offsets += start, start + length
        string = string[length:]
    return [*offsets, start, start + len(string)]


def _longest_opening(string: str, source: str) -> int:
    return bisect_left(range(1, len(string)), True, key=lambda end: string[:end] not in source)


def _string(offsets: Offsets, source: str) -> str:
    first = source[offsets[0] : offsets[1]]
    return first if len(offsets) == 2 else first + _string(offsets[2:], source)
