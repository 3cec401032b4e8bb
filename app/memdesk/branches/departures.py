"""What is stored about a file's reviewed lines while they are away with a branch or a stash."""

from __future__ import annotations

import json
from typing import NamedTuple

from memdesk.branches.line_keys import ChangedKeys, Keys

VERSION = 2  # Version 1 differs only in its keys of lines.
_MOST_DEPARTURES = 30  # For one file.


class Departure(NamedTuple):
    """What leaving a branch or making a stash did to a file's reviewed text."""

    source: str  # The commit that was left, or the stash.
    text: str  # The key of the reviewed text before.
    went: Keys
    came: Keys  # Earlier lines, which the source had taken out.

    def without(self, returned: ChangedKeys) -> Departure | None:
        """None once its last line has returned."""
        rest = self._replace(went=self.went - returned.added, came=self.came - returned.removed)
        return rest if rest.went or rest.came or rest == self else None


class Departures(NamedTuple):
    away: tuple[Departure, ...] = ()  # The oldest first.
    # The stashes and the checkout from before the reviewed text last changed. They explain no more.
    spent: frozenset[str] = frozenset()
    trusted: str = ""  # How much of the trusted ref the branch had then.

    @classmethod
    def load(cls, data: bytes | None) -> Departures:
        stored = json.loads(data) if data else {}
        if stored.get("version") not in (1, VERSION):
            return cls()
        away = (
            Departure(source, text, frozenset(went), frozenset(came))
            for source, text, went, came in stored["departures"]
        )
        return cls(tuple(away), frozenset(stored.get("spent", ())), stored.get("trusted", ""))

    def dump(self) -> bytes:
        away, spent, trusted = self
        stored = {"departures": away[-_MOST_DEPARTURES:], "spent": spent, "trusted": trusted}
        return json.dumps({"version": VERSION, **stored}, default=sorted).encode()
