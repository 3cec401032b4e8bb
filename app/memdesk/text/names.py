"""File names, titles and short forms made from untrusted text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from memdesk.model.store import LOOSEST_SPELLING

# Names that Windows reserves, or that hosts and Memdesk read as something other than a topic.
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d|memory|claude|agents|readme)$")
_MAX_SLUG_BYTES = 60
_BREAKS = " 、。，；！？"


def slug(title: str, fallback: str = "note") -> str:
    """Lower-case words joined by hyphens. Accents go; other scripts stay."""
    letters = []
    for character in title.replace("ı", "i").replace("İ", "i").casefold():
        base = unicodedata.normalize("NFKD", character)[0]
        letters.append(base if base.isascii() else character)
    words = re.findall(r"[^\W_]+", "".join(letters))
    name = "-".join(words)
    if len(name.encode()) > _MAX_SLUG_BYTES:
        name = name.encode()[: _MAX_SLUG_BYTES + 1].decode(errors="ignore")
        name = name.rpartition("-")[0] or name[:-1]
    return name or fallback


class FreeNames:
    """Hands out Markdown file names that are free even where the file system ignores case."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(LOOSEST_SPELLING.key, taken))
        self._numbers: dict[str, int] = {}

    def take(self, name: str) -> str:
        self._taken.add(LOOSEST_SPELLING.key(name))
        return name

    def new(self, stem: str, folder: str = "") -> str:
        stem = f"{stem}-notes" if _RESERVED.match(stem) else stem
        stem = f"{folder}/{stem}" if folder else stem
        number = self._numbers.get(stem, 1)
        key = LOOSEST_SPELLING.key
        while key(name := f"{stem}-{number}.md" if number > 1 else f"{stem}.md") in self._taken:
            number += 1
        self._numbers[stem] = number
        return self.take(name)


def unused_file(stem: str, taken: Iterable[str], folder: str = "") -> str:
    return FreeNames(taken).new(stem, folder)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` code points on one line, cut at a word."""
    text = one_line(text[: limit * 8 + 200])
    if len(text) <= limit:
        return text
    if limit < 2:
        return ""
    cut = max(text.rfind(mark, 0, limit) for mark in _BREAKS)
    head = text[: cut if cut > limit // 3 else limit - 1]
    if head.count("`") % 2:
        before = head.rpartition("`")[0]
        head = before if len(before) > limit // 3 else head.replace("`", "")
    return head.rstrip(" ,;:—-(") + "…"


def fold(name: str) -> str:
    """A name as wikilinks compare it."""
    return LOOSEST_SPELLING.key(name).removesuffix(".md").replace("_", "-").replace(" ", "-")


def mentions(text: str, query: str) -> bool:
    """Whether the text holds every word that was typed into a filter."""
    folded = text.casefold()
    return all(word in folded for word in query.casefold().split())


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
