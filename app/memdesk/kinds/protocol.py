"""What the service needs from a kind of store."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Protocol

from memdesk.editing.action import Action
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Values
from memdesk.kinds.changes import without
from memdesk.kinds.parse_cache import ParseCache
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.inbox import Item, Proposal
from memdesk.model.plans import Step
from memdesk.model.store import Policy, Reader, Sources, Store
from memdesk.rules.checks import Passage
from memdesk.storage.folder import FolderReader


class Backend(Protocol):
    """Another program that holds some of a store, which Memdesk handles as small files."""

    def read_into(self, reader: FolderReader) -> None: ...

    def holds(self, file: str) -> bool: ...

    def carry_out(self, steps: Iterable[Step]) -> None:
        """Make the changes that are not made yet. `Refused` means that none of them remains."""


class Kind(Protocol):
    label: str
    entry_types: tuple[str, ...]  # What a proposal may be; the first is the default.
    type_aliases: Mapping[str, str] = {}  # So that one proposal suits every kind.
    choice_names: tuple[str, ...]  # Of every field that `choices` can offer.
    caution: str = ""  # Said when a store of this kind is authorized.
    read_only: str = ""  # Why Memdesk changes no file of such a store.
    records_corrections: bool = False  # Then text is corrected only through its `Correct`.
    skipped_rules: frozenset[str] = frozenset()  # Those of its own that this store has no use for.
    rules: ModuleType  # The package of its own rules.
    actions: tuple[type[Action], ...]  # In the order of the menu. Its rules bring their fixes.

    def __hash__(self) -> int:
        return id(self)

    def for_store(self, store: Store) -> Kind:
        """The kind as it applies to one store, where that depends on the store's place or host."""
        return self

    def backend(self, store: Store, actor: str) -> Backend | None:
        return None

    def gather(self, reader: Reader) -> None:
        """Take every file that `read` needs."""

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot: ...

    def passages(self, snapshot: Snapshot) -> Iterable[Passage]:
        """All text that can reach an agent, in the pieces that text checks report on."""
        return map(Passage.of, snapshot.entries)

    def reviews(self, file: str) -> bool:
        """Whether an outside change to this file goes to the Inbox."""

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterable[Item]:
        """What agents added, changed or removed since the reviewed text."""

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        """The pending entry that a proposal amounts to. Raises if it cannot be one."""

    def choices(self, snapshot: Snapshot, entry: Entry, replaces: str) -> Iterable[Field]:
        """What a curator may decide when promoting this entry."""
        return ()

    def edit_form(self, item: Item) -> Iterable[Field]:
        """The form in which an item is edited before its promotion; none means as text."""
        return ()

    def edited(self, item: Item, values: Values) -> str:
        """The item's text with the values of that form."""
        return item.text

    def for_reading(self, snapshot: Snapshot, file: str, data: bytes | None) -> bytes | None:
        """A file as a preview shows it, where its own text would mean little to a person."""
        return data

    def as_markdown(self, snapshot: Snapshot, file: str, text: str) -> str:
        """An entry's or an item's text, ready to be rendered."""
        return text

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        """Make a pending entry live, as `text`."""

    def reject(self, draft: Draft, entry: Entry, reason: str) -> None:
        """Take a pending entry out of the store's own queue, if it has one."""
        return

    def keep(self, draft: Draft, item: Item) -> None:
        """Mend what an agent's live change has left broken, now that it is accepted."""
        return

    def revert(self, draft: Draft, item: Item, reason: str) -> None:
        """Take back an agent's live change."""
        for file, data in without(draft.files, item.patches).items():
            draft.put(file, data)

    def let_through(self, draft: Draft, new_files: Iterable[str]) -> None:
        """Complete an agent's writes that the gate held, and that have now been made."""
        return

    def finish(self, draft: Draft) -> None:
        """Refuse a draft that breaks the format, or add what the curator should know."""
        return

    def editable(self, entry: Entry) -> bool:
        """Whether its file may be opened in the text editor."""
        return True

    def redate(self, draft: Draft, entry: Entry) -> None:
        """Before a verification, update any date of it that the entry's own text gives."""
        return

    def stamp(self, draft: Draft, entry: Entry, fields: Mapping[str, str]) -> bool:
        """Write a verification into the entry itself; False where the format has no room."""
        return False

    def make_room(self, snapshot: Snapshot, file: str) -> list[tuple[Entry, int]]:
        """Entries that use the budget of `file`, each with the bytes that it would free."""
        return [(e, len(e.text.encode())) for e in snapshot.active if e.file == file]
