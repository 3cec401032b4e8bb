"""Lines as they are on disk: only LF ends one, and each keeps its own ending."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256


def split_lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


def newline_of(text: str) -> str:
    """The line ending that most of the text uses."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def splice(text: str, start: int, end: int, new_lines: Iterable[str]) -> str:
    """Replace lines `start` to `end` (from 0, end excluded), leaving every other byte alone."""
    lines, newline = split_lines(text), newline_of(text)
    added = [line.rstrip("\r\n") + newline for line in new_lines]
    head, tail = lines[:start], lines[end:]
    if added and head and not head[-1].endswith("\n"):
        head[-1] += newline
    if added and not tail and text and not text.endswith("\n"):
        added[-1] = added[-1].removesuffix(newline)
    return "".join(head + added + tail)


def digest(*parts: str | bytes | None, length: int = 12) -> str:
    """A short, stable name for some content."""
    hasher = sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(b"-" if data is None else b"%d:%b" % (len(data), data))
    return hasher.hexdigest()[:length]


def line_digest(line: str) -> str:
    return digest(line.strip())


class LineCounter:
    """Turns rising offsets into line numbers without counting from the top each time."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line
