"""A file is UTF-8, or what its byte-order mark declares. Nothing else is guessed."""

from __future__ import annotations

import codecs
from typing import NamedTuple

from memdesk.errors import Refused

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


class Decoded(NamedTuple):
    text: str  # With U+FFFD for each bad byte, as an agent gets it.
    codec: str = "utf-8"
    mark: bytes = b""
    bad_line: int | None = None

    @property
    def codec_name(self) -> str:
        return "an unknown encoding" if self.bad_line else self.codec.upper()[:6]

    def encode(self, text: str, file: str = "The file") -> bytes:
        """An edit of the text, saved as the original was."""
        if self.bad_line:
            raise Refused(
                f"{file} is not UTF-8 on line {self.bad_line}, so saving it would destroy text.",
                "Convert it first, in the Inbox or with `memdesk do DIR convert FILE`.",
            )
        return self.mark + well_formed(text).encode(self.codec)


def decode(data: bytes) -> Decoded:
    mark = next(filter(data.startswith, _MARKS))
    codec, data = _MARKS[mark], data[len(mark) :]
    try:
        text, bad_line = data.decode(codec), None
    except UnicodeDecodeError as error:
        text = data.decode(codec, "replace")
        bad_line = data[: error.start].decode(codec).count("\n") + 1
    if not bad_line and "\0" in text:
        bad_line = text.count("\n", 0, text.index("\0")) + 1
    return Decoded(text, codec, mark, bad_line)


def is_binary(data: bytes) -> bool:
    return b"\0" in data and "\0" in decode(data).text


def text_of(data: bytes | None) -> str:
    """The text of any bytes, for reading and never for writing back."""
    return decode(data or b"").text


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON and file names can carry but UTF-8 cannot."""
    return text.encode(errors="replace").decode()
