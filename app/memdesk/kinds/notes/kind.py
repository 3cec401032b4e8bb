"""The notes store, behind the `Kind` protocol."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Values
from memdesk.kinds.changes import differing, live_item, whole_file
from memdesk.kinds.notes import read, rules
from memdesk.kinds.notes.actions import (
    ArchiveNote,
    CorrectNote,
    NewNote,
    RenameNote,
    free_name,
    note_text,
    warn_of_references,
)
from memdesk.kinds.notes.layout import is_serenas
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Kind
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Item, Proposal
from memdesk.model.store import Policy, Reader, Sources, Store
from memdesk.text.names import shorten


class NotesKind(Kind):
    entry_types = ("note",)
    type_aliases = dict.fromkeys(("project", "feedback", "reference", "user"), "note")
    choice_names = ()
    rules = rules
    actions = (NewNote, CorrectNote, RenameNote, ArchiveNote)

    def __init__(self, *, serenas: bool = False) -> None:
        self.label, self._serenas = "Serena memories" if serenas else "Notes", serenas

    def for_store(self, store: Store) -> Kind:
        return NotesKind(serenas=is_serenas(store.root))

    def gather(self, reader: Reader) -> None:
        reader.take_tree(suffix=".md")

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
        return read.read(sources, policy, cache, names_load=self._serenas)

    def reviews(self, file: str) -> bool:
        return read.is_note(file)

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterator[Item]:
        for edit in differing(snapshot, reviewed, read.is_note):
            note = snapshot.by_id.get(edit.file) or read.read_note(edit.file, edit.before or b"")
            yield live_item(snapshot.files, [whole_file(edit)], note.title, note)

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        replaced = snapshot.by_id.get(proposal.replaces)
        file = replaced.file if replaced else free_name(snapshot, proposal.title)
        note = read.read_note(file, note_text(proposal.title, proposal.body).encode())
        return note._replace(state=State.PENDING, line=0, title=shorten(proposal.title, 120))

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        draft.write(entry.file, text)

    def finish(self, draft: Draft) -> None:
        for file in sorted(draft.original.files.keys() - draft.files.keys()):
            warn_of_references(draft, file)
