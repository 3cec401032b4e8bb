"""What a fit does with each part of a hub, and what a curator wants instead."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

REWORD = "Reword"  # The badge of a note that names a bullet which was left too long.


class Fate(Enum):
    STAYS = auto()  # Word for word.
    SHORTENED = auto()  # A short line stays, and links the full text.
    MOVES = auto()


class Role(Enum):
    HEADING = auto()
    ENTRY = auto()  # A bullet with those under it, a paragraph, a table row or a listing.
    POINTER = auto()  # A new line that leads to entries which have moved.


class HubPart(NamedTuple):
    key: str  # It depends on the part's text and not on its place, so it outlasts other edits.
    role: Role
    section: str  # The key of its section's heading.
    fate: Fate
    before: str
    lines: tuple[int, ...]  # Its line numbers in the fitted hub.
    file: str = ""  # Where its full text goes, or what a pointer links.
    pointer: str = ""  # The key of the line that leads to it, once it has moved.
    wording: str | None = None  # What a curator may reword; None if nothing.
    too_long: tuple[int, ...] = ()  # Those of its lines on which a bullet needs rewording.


class FitChoice(NamedTuple):
    key: str
    fate: Fate  # With `SHORTENED` and no wording, an entry stays, and is joined if it is wrapped.
    wording: str = ""
