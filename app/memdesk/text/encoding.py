"""Decodes files as people save them, and encodes edits back the same way."""

from __future__ import annotations

import codecs
from typing import NamedTuple

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Decoded(NamedTuple):
    text: str
    codec: str = "utf-8"
    mark: bytes = b""

    @property
    def codec_name(self) -> str:
        return "Windows-1252" if self.codec == "cp1252" else self.codec.upper()[:6]

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)


def decode(data: bytes) -> Decoded | None:
    """The text of a file, or None if it is binary."""
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return _attempt(data[len(mark) :], codec, mark)
    if b"\0" not in data:
        return _attempt(data, "utf-8") or _attempt(data, "cp1252")
    # UTF-16 without a mark: mostly Latin text has a zero in every other byte.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) // 4 and min(even, odd) <= len(data) // 50:
        return _attempt(data, "utf-16-le" if odd > even else "utf-16-be")
    return None


def _attempt(data: bytes, codec: str, mark: bytes = b"") -> Decoded | None:
    try:
        text = data.decode(codec)
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else Decoded(text, codec, mark)


def text_of(data: bytes | None) -> str:
    """The best reading of any bytes, for display."""
    decoded = decode(data or b"")
    return decoded.text if decoded else (data or b"").decode(errors="replace")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON and file names can carry but UTF-8 cannot."""
    return text.encode(errors="replace").decode()
