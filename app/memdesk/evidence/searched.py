"""What earlier searches found, by content, so that only changed files are searched again."""

from __future__ import annotations

from collections.abc import Set
from contextlib import suppress
from typing import Any, NamedTuple

_MOST_KEYS, _MOST_CONTENTS = 100_000, 500_000


class Line(NamedTuple):
    number: int
    text: str


Hits = dict[str, list[Line]]  # By key.


class Seen(NamedTuple):
    """A working file, as it was when it was last read."""

    mark: str  # Of its size and times.
    ids: list[str]  # Of its content as it is and, if that differs, with LF endings.


class Searched:
    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.given_up: set[str] = set()  # Keys so common that not every content was searched.
        self.hits: dict[str, Hits] = {}  # By the id of the content.
        self.files: dict[str, Seen] = {}

    def prepare_for(self, keys: Set[str]) -> None:
        """One new key means that every content must be searched again."""
        if not keys <= self.keys or len(self.hits) > _MOST_CONTENTS:
            self.keys = {*keys, *(self.keys if len(self.keys) < _MOST_KEYS else ())}
            self.forget()

    def forget(self) -> None:
        self.given_up, self.hits = set(), {}

    def dump(self) -> dict[str, Any]:
        return vars(self) | {"keys": list(self.keys), "given_up": list(self.given_up)}

    @classmethod
    def load(cls, stored: Any) -> Searched:
        """Empty if it cannot be read."""
        with suppress(KeyError, TypeError, AttributeError):
            searched = cls()
            searched.keys, searched.given_up = set(stored["keys"]), set(stored["given_up"])
            searched.files = {file: Seen(*seen) for file, seen in stored["files"].items()}
            searched.hits = {
                content: hits and {key: [Line(*each) for each in own] for key, own in hits.items()}
                for content, hits in stored["hits"].items()
            }
            return searched
        return cls()
