"""Entries, and the snapshot of a store that holds them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from datetime import date, datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, TypeVar

from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.store import Policy, Sources

Result = TypeVar("Result")


class State(StrEnum):
    ACTIVE = "active"
    PENDING = "pending"
    ARCHIVED = "archived"
    QUARANTINED = "quarantined"
    SUPERSEDED = "superseded"
    REJECTED = "rejected"


class Reach(StrEnum):
    """How an agent gets to an entry."""

    LOADED = "loaded"
    LINKED = "linked"
    INDIRECT = "reached indirectly"
    PAST_CUT = "past the load limit"
    ORPHAN = "orphan"

    @property
    def label(self) -> str:
        words = {Reach.PAST_CUT: "linked only past the load limit", Reach.ORPHAN: "not linked"}
        return words.get(self, self.value)


class Stamp(NamedTuple):
    """A claim that an entry was verified. With no `hash` it is only a date."""

    day: str
    by: str = ""
    against: str = ""
    commit: str = ""
    hash: str = ""
    sources: str = ""
    claims: str = ""  # Marks of the refuted claims that the verifier accepted.
    line: int | None = None

    @classmethod
    def read(cls, day: str, keys: Mapping[str, object], line: int | None = None) -> Stamp:
        """From the `verified_` keys, which frontmatter and the stamps file spell alike."""
        parts = ("by", "against", "commit", "hash", "sources", "claims")
        return cls(day, line=line, **{p: str(keys.get(f"verified_{p}", "")) for p in parts})


class Link(NamedTuple):
    target: str  # A path from the store's root, a wiki name, or a bead's id.
    line: int
    form: str  # "link", "reference", "wiki" or "mention".


class Outcomes(NamedTuple):
    success: int = 0
    failure: int = 0


class Entry(NamedTuple):
    id: str
    file: str
    title: str
    text: str  # The whole source.
    body: str  # The claim, without frontmatter or bookkeeping.
    revision: str
    description: str = ""
    type: str = ""
    name: str = ""
    state: State = State.ACTIVE
    line: int = 1  # 0 while the entry is not in the store.
    end_line: int | None = None  # Its last line; None if it is the whole file.
    stamp: Stamp | None = None
    written: date | None = None  # Orders never-verified entries, and verifies nothing.
    links: tuple[Link, ...] = ()
    sketch: tuple[int, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    outcomes: Outcomes | None = None

    def holds(self, line: int | None) -> bool:
        return self.end_line is None or (line is not None and self.line <= line <= self.end_line)


class Event(NamedTuple):
    """A line of a store's own log."""

    at: datetime
    op: str
    title: str
    actor: str = ""
    reason: str = ""


class _SnapshotFields(NamedTuple):
    sources: Sources
    policy: Policy
    entries: tuple[Entry, ...] = ()
    loaded_texts: tuple[LoadedText, ...] = ()
    unread_loaded: tuple[str, ...] = ()  # Files without which the pages are incomplete.
    links_out: Mapping[str, tuple[str, ...]] = {}  # Between entries.
    reach: Mapping[str, Reach] = {}
    broken_links: tuple[tuple[str, Link], ...] = ()  # Each with its file.
    leads_somewhere: Callable[[str, Link], bool] = lambda file, link: False
    events: tuple[Event, ...] = ()
    arrived: Mapping[str, datetime] = {}  # When entries came, where the store itself says.
    mode: str = ""  # A word on how the store is set up, for the header.
    notices: tuple[str, ...] = ()
    failing_ratio: float = 0.66
    failing_attempts: int = 5


class Snapshot(_SnapshotFields):
    """A subclass, since a named tuple itself has no room to cache what follows from it."""

    @property
    def files(self) -> Mapping[str, bytes]:
        return self.sources.files

    def derived(self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """`function(self, *arguments)`, worked out once for this snapshot."""
        known: dict[object, Result] = vars(self).setdefault("_derived", {})
        if (function, arguments) not in known:
            known[function, arguments] = function(self, *arguments)
        return known[function, arguments]

    @cached_property
    def by_id(self) -> Mapping[str, Entry]:
        return {entry.id: entry for entry in reversed(self.entries)}

    @cached_property
    def whole_file_entries(self) -> Mapping[str, str]:
        """For each file that is one entry, that entry's id."""
        return {entry.file: entry.id for entry in self.entries if entry.end_line is None}

    def raw_files(self) -> list[tuple[str, bytes]]:
        """With those that could not be read as text."""
        return [*self.files.items(), *self.sources.undecoded.items()]

    @cached_property
    def active(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.entries if entry.state is State.ACTIVE)

    @cached_property
    def names_in_use(self) -> list[str]:
        """Sorted and in lower case: every file's name, and every entry's as if it were a file's."""
        own = (f"{entry.name}.md" for entry in self.entries)
        return sorted(map(str.casefold, (*self.sources.names, *own)))

    @property
    def budgets(self) -> tuple[Budget, ...]:
        return tuple(budget for loaded_text in self.loaded_texts for budget in loaded_text.budgets)
