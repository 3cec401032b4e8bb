"""What a curator can ask for, and the forms through which fronts collect the details."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

Values = Mapping[str, str]


class Input(Enum):
    LINE = auto()
    TEXT = auto()
    SWITCH = auto()  # "on" or "off".
    CHOICE = auto()
    CHOICES = auto()  # Several options; the value holds one on each line.


class Field(NamedTuple):
    name: str
    label: str
    input: Input = Input.LINE
    default: str = ""
    options: tuple[tuple[str, str], ...] = ()  # Value and label.
    required: bool = False
    hint: str = ""


def plain_options(*values: str) -> tuple[tuple[str, str], ...]:
    return tuple((value, value) for value in values)


class Offer(NamedTuple):
    """An action that a store or an entry allows."""

    action: str
    label: str


class Place(NamedTuple):
    """A line, found again by its text if the file has moved on. Line 0 is the whole file."""

    file: str
    line: int = 0
    digest: str = ""


@dataclass(frozen=True)
class Promote:
    item: str
    values: Values = field(default_factory=dict)
    text: str | None = None  # The curator's edit of the item's text.
    allow_over_budget: bool = False


@dataclass(frozen=True)
class Reject:
    item: str
    reason: str


@dataclass(frozen=True)
class Act:
    """Run a named action on the store, on an entry or on a line."""

    action: str
    entry: str | None = None
    revision: str = ""  # The entry's revision that the curator saw.
    place: Place | None = None
    values: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Edit:
    """Save an editor's text, which began as `before`."""

    file: str
    before: bytes | None
    after: bytes
    reason: str = ""


@dataclass(frozen=True)
class FixAll:
    """Apply the fixes that need no judgement, or every fix of one named rule."""

    rule: str | None = None


@dataclass(frozen=True)
class Undo:
    operation: int | None = None  # None is the latest one still in effect.


Intent = Promote | Reject | Act | Edit | FixAll | Undo
