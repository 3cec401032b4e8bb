"""Characters that a reader cannot see but an agent reads."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator

_INVISIBLE = (
    "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_ORDINARY_BYTES = bytes(range(32, 127)) + b"\t\r\n"
# Also marked: what an editor widget would change, and the bracket that opens a marker.
_MARKED = re.compile(f"[{_INVISIBLE}\xa0\u202f\ufdd0\ufdd1\ufffc\ud800-\udfff⟦]|\r(?!\n)")
MARKER = re.compile(r"⟦U\+((?:10|[0-9A-F])?[0-9A-F]{4})⟧")
# These show as a gap or a break, so the words on either side are separate words.
_GAPS = "\x0b\x0c\x1c\x1d\x1e\x1f\x85\u115f\u1160\u180e\u2028\u2029\u3164\uffa0"
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f")


def hidden_offsets(text: str) -> Iterator[int]:
    """Where the text has invisible characters that its script or emoji do not need."""
    unusual = text.encode(errors="replace").translate(None, _ORDINARY_BYTES)
    if not unusual or not _HIDDEN.search(unusual.decode()):
        return
    flag_end = 0
    for match in _HIDDEN.finditer(text):
        at = match.start()
        if at and (flag := _FLAG.match(text, at - 1)):
            flag_end = flag.end()
        if at >= flag_end and not _is_needed(text, at):
            yield at


def _is_needed(text: str, at: int) -> bool:
    character = text[at]
    before = text[at - 1 : at] or " "
    after = text[at + 1 : at + 2] or " "
    if character in "\ufe0e\ufe0f":
        return _is_pictograph(before) or after == "\u20e3"
    if character == "\u200d" and (_is_pictograph(before) or before == "\ufe0f"):
        return _is_pictograph(after)
    if character in "\u200c\u200d":
        return _joins_letters(before) or _joins_letters(after)
    if character in "\u200e\u200f\u061c":
        nearby = text[max(at - 12, 0) : at + 12]
        return any(c.isalpha() and unicodedata.bidirectional(c) in ("R", "AL") for c in nearby)
    if character == "\u200b":  # Thai, Lao, Myanmar and Khmer mark word breaks with it.
        return "\u0e00" <= before <= "\u109f" or "\u1780" <= before <= "\u17b3"
    if "\u180b" <= character <= "\u180f":
        return "\u1820" <= before <= "\u18af"
    if "\ufe00" <= character <= "\ufe0d" or "\U000e0100" <= character <= "\U000e01ef":
        return "\u3400" <= before <= "\u9fff"
    return False


def _joins_letters(character: str) -> bool:
    """Arabic, Indic and neighbouring scripts, whose spelling needs the two joiners."""
    blocks = ("\u0600\u0dff", "\u1000\u109f", "\u1780\u18af", "\ufb50\ufdff", "\ufe70\ufefc")
    return any(first <= character <= last for first, last in map(tuple, blocks))


def _is_pictograph(character: str) -> bool:
    symbol = unicodedata.category(character) in ("So", "Sk", "Sm") and not character.isascii()
    return symbol or character in "‼⁉ℹ〰〽" or "\U0001f000" <= character <= "\U0001faff"


def strip_hidden(text: str, offsets: Iterable[int] | None = None) -> str:
    """Remove hidden characters, all by default. One that kept two words apart becomes a space."""
    pieces, start, after_space = [], 0, True
    for at in hidden_offsets(text) if offsets is None else offsets:
        if kept := text[start:at]:
            after_space = kept[-1].isspace()
        start = at + 1
        gap = text[at] in _GAPS and not after_space and text[start : start + 1] not in " \t\r\n"
        after_space |= gap
        pieces.append(kept + " " * gap)
    return "".join([*pieces, text[start:]])


def reveal(text: str) -> str:
    """Spell out every invisible character, apart from the one that makes a sign an emoji."""

    def spelled(match: re.Match[str]) -> str:
        is_emoji = match[0] == "\ufe0f" and _is_needed(text, match.start())
        return match[0] if is_emoji else f"⟦U+{ord(match[0]):04X}⟧"

    return _MARKED.sub(spelled, text)


def conceal(text: str) -> str:
    """The inverse of `reveal`."""
    return MARKER.sub(lambda match: chr(int(match[1], 16)), text)
