"""What a curator can ask for, and the forms through which front ends collect the details."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memdesk.editing.action import Action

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


class Place(NamedTuple):
    """A line, found again by its text if the file has moved on. Line 0 is the whole file."""

    file: str
    line: int = 0
    digest: str = ""


class Promote(NamedTuple):
    item: str
    values: Mapping[str, str] = {}
    text: str | None = None  # The curator's edit of the item's text.
    allow_over_budget: bool = False
    # Where a kept draft and an agent changed the same line: their merge with the draft's line,
    # from which `text` was edited, and their merge with the agent's.
    collision: tuple[str, str] | None = None
    reverted: frozenset[int] = frozenset()  # Parts of a live change to revert, counted from 1.


class Reject(NamedTuple):
    item: str
    reason: str


class Edit(NamedTuple):
    """Save an editor's text, which began as `before`."""

    file: str
    before: bytes | None
    after: bytes
    reason: str = ""
    done: str = "Edited"  # For the history.


class FixAll(NamedTuple):
    """Apply the fixes that need no judgement, every fix of one named rule, or the chosen ones."""

    rule: str | None = None
    chosen: tuple[Action, ...] = ()
    reason: str = ""


class Undo(NamedTuple):
    operation: int | None = None  # None is the latest one still in effect.
