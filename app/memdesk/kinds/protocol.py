"""What the service needs from a kind of store."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from enum import Enum, auto
from typing import NamedTuple, Protocol

from memdesk.editing.draft import Draft
from memdesk.kinds.changes import without
from memdesk.kinds.parse_cache import ParseCache
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.findings import Finding
from memdesk.model.inbox import Item, Proposal
from memdesk.model.intents import Act, Field, Values
from memdesk.model.store import Policy, Reader, Sources


class Scope(Enum):
    """What an action works on."""

    STORE = auto()
    ENTRY = auto()
    LINE = auto()  # A line of a file, or the whole of it.
    ARCHIVE = auto()  # An entry that is no longer in the store.


def is_active(entry: Entry) -> bool:
    return entry.state is State.ACTIVE


class Action(NamedTuple):
    """Something that a curator can do. Front ends draw its form and preview, knowing nothing else."""

    id: str
    label: str
    scope: Scope
    plan: Callable[[Draft, Act], None]
    form: Callable[[Snapshot, Act], Iterable[Field]] = lambda snapshot, act: ()
    applies: Callable[[Entry], bool] = is_active
    listed: bool = True  # Otherwise only a finding or a dialog of its own offers it.
    other_values: tuple[str, ...] = ()  # Names that it takes, though its form may not show them.


class Context(NamedTuple):
    """What lies beyond the store, for checks that must not raise a false alarm."""

    today: date
    # Which of these missing paths git ignores, or exist in the project instead.
    explained: Callable[[Collection[str]], Collection[str]] = lambda paths: ()


class Kind(Protocol):
    label: str
    entry_types: tuple[str, ...]  # What a proposal may be; the first is the default.
    type_aliases: Mapping[str, str] = {}  # So that one proposal suits every kind.
    choice_names: tuple[str, ...]  # Of every field that `choices` can offer.
    caution: str = ""  # Said when a store of this kind is authorized.

    @property
    def actions(self) -> tuple[Action, ...]: ...

    def gather(self, reader: Reader) -> None:
        """Take every file that `read` needs."""

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot: ...

    def check(self, snapshot: Snapshot, context: Context) -> Iterable[Finding]:
        """Faults beyond those that the snapshot and its entries already carry."""

    def reviews(self, file: str) -> bool:
        """Whether an outside change to this file goes to the Inbox."""

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterable[Item]:
        """What agents added, changed or removed since the reviewed text."""

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        """The pending entry that a proposal amounts to. Raises if it cannot be one."""

    def choices(self, snapshot: Snapshot, entry: Entry, replaces: str) -> Iterable[Field]:
        """What a curator may decide when promoting this entry."""
        return ()

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        """Make a pending entry live, as `text`."""

    def reject(self, draft: Draft, entry: Entry, reason: str) -> None:
        """Take a pending entry out of the store's own queue, if it has one."""
        return

    def revert(self, draft: Draft, item: Item, reason: str) -> None:
        """Take back an agent's live change."""
        for file, data in without(draft.files, item.patches).items():
            draft.put(file, data)

    def finish(self, draft: Draft) -> None:
        """Refuse a draft that breaks the format, or add what the curator should know."""
        return

    def editable(self, entry: Entry) -> bool:
        """Whether its file may be opened in the text editor."""
        return True

    def stamp(self, draft: Draft, entry: Entry, fields: Mapping[str, str]) -> bool:
        """Write a verification into the entry itself; False where the format has no room."""
        return False

    def make_room(self, snapshot: Snapshot, file: str) -> list[tuple[Entry, int]]:
        """Entries that use the budget of `file`, each with the bytes that it would free."""
        return [(e, len(e.text.encode())) for e in snapshot.active if e.file == file]
