"""Names lines and whole texts by digests, so that they can be recognised without being kept."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from memdesk.markdown.document import parse
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.merge import bare, byte_lines

Keys = frozenset[str]


class LineChange(NamedTuple):
    added: Keys
    removed: Keys


@lru_cache(maxsize=512)
def key_of_each_line(file: str, data: bytes | None) -> tuple[str, ...]:
    """Empty for a blank line. The same words under another heading get another key."""
    lines = bare(byte_lines(data))
    if file.lower().endswith(".md"):
        headings = {heading.lines.start for heading in parse(text_of(data)).headings}
    else:
        headings = {at for at, line in enumerate(lines) if line.startswith(b"[")}
    keys, heading, seen = [], b"", Counter[tuple[bytes, bytes]]()
    for at, line in enumerate(lines):
        heading = line if at in headings else heading
        seen[heading, line] += 1
        keys.append(
            digest(file, heading, line, str(seen[heading, line]), length=16) if line.strip() else ""
        )
    return tuple(keys)


def keys_of(file: str, data: bytes | None) -> Keys:
    return frozenset(key_of_each_line(file, data)) - {""}


def line_change(file: str, before: bytes | None, after: bytes | None) -> LineChange:
    old, new = keys_of(file, before), keys_of(file, after)
    return LineChange(new - old, old - new)


def text_key(file: str, data: bytes | None) -> str:
    """The same under any line endings. Empty if the file does not exist."""
    return "" if data is None else digest(file, *bare(byte_lines(data)), length=32)
