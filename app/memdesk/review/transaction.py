"""A draft of the store together with Memdesk's records, which it keeps in step with each change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from memdesk.editing.draft import Draft, Removal
from memdesk.errors import Stale
from memdesk.kinds.changes import without
from memdesk.model.findings import Finding
from memdesk.model.inbox import Change, FileEdit, Item
from memdesk.model.notes import Tone
from memdesk.model.plans import Area, Step
from memdesk.model.store import own_file_title
from memdesk.records import formats as stored
from memdesk.review.authorship import Authorship
from memdesk.review.inbox import build_inbox, holds_lines
from memdesk.review.store_state import StoreState
from memdesk.text.lines import digest
from memdesk.text.merge import follow


class Transaction(Draft):
    def __init__(self, state: StoreState, actor: str) -> None:
        super().__init__(
            state.store, state.snapshot, state.reread, state.today, datetime.now(UTC), actor
        )
        self.state, self.kind = state, state.kind
        self.records = state.records.copy()
        self.entries: list[str] = []
        self.kept: list[Item] = []  # Live changes that were accepted as they are.
        self._items: dict[str, Item] = {item.id: item for item in state.items}
        self._items_from = self.original.files
        self._decided: list[Item] = []
        self._taken_out: list[Step] = []

    def findings(self, *, previewing: bool = False) -> Sequence[Finding]:
        return self.state.findings_of(self.snapshot, previewing=previewing)

    def is_settled(self, item_id: str) -> bool:
        """Whether an earlier decision of this transaction has dealt with the item as well."""
        first = next((item for item in self.state.items if item.id == item_id), None)
        return bool(first and first.patches) and not any(
            p.file == first.file for item in self._items_now() for p in item.patches if first
        )

    def _items_now(self) -> tuple[Item, ...]:
        state = self.state
        return build_inbox(
            self.kind, self.snapshot, self.records, state.database, state.history, state.answers
        )

    def item(self, item_id: str) -> Item:
        """The item as it stands after this transaction's earlier decisions."""
        item = self._items.get(item_id)
        files = [item.file, *(patch.file for patch in item.patches)] if item else []
        if item and any(self._items_from.get(file) != self.files.get(file) for file in files):
            self._items = {each.id: each for each in self._items_now()}
            self._items_from = self.snapshot.files
            item = self._items.get(item_id)
        if item is None:
            raise Stale(
                f"That item ({item_id}) is gone, or has changed since it was shown.",
                "Look at the Inbox again; nothing was changed.",
            )
        if item.entry:
            self.entries.append(item.entry)
        return item

    @contextmanager
    def change(
        self, deciding: Item | None = None, *, trusted: bool = False, follow: bool = True
    ) -> Iterator[None]:
        """Count what the block writes as reviewed, along with the item that it decides.

        `trusted` means that the curator has read, or typed, every line that is written.
        """
        before = {**self.original.sources.undecoded, **self.files}
        reviewed = dict(self.records[Area.REVIEWED])
        yield
        edits = _edits(self.touched, before, self.files)
        if follow:
            self._follow(edits, before, deciding, trusted=trusted)
        if deciding and deciding.patches:
            self._decided.append(self._items.pop(deciding.id))
        reviewed_edits = _edits((e.file for e in edits), reviewed, self.records[Area.REVIEWED])
        for removal in self.removals:
            self._archive(removal, edits, reviewed_edits, deciding)
        self.removals.clear()

    def _follow(
        self,
        edits: list[FileEdit],
        before: Mapping[str, bytes],
        item: Item | None,
        *,
        trusted: bool,
    ) -> None:
        reviewed, bases = self.records[Area.REVIEWED], {edit.file: edit.before for edit in edits}
        bases |= without(before, item.patches) if item else {}
        if item and (entry := item.candidate) and entry.line and entry.end_line is None:
            self.put_reviewed(entry.file, before.get(entry.file))  # It was read whole.
        for new, old in self.renamed.items():
            self.put_reviewed(new, reviewed.get(old))
            bases[new] = before[old]
        moving = (FileEdit(f, base, self.files.get(f)) for f, base in bases.items())
        staying = (
            e for e in moving if e.file not in self.renamed.values() and self.kind.reviews(e.file)
        )
        authorship = Authorship(() if trusted else staying, reviewed)
        loaded_texts = {loaded_text.file for loaded_text in self.original.loaded_texts}
        for file, base in bases.items():
            # A hub is reviewed item by item, so it may have no reviewed text yet.
            known, now = (
                reviewed.get(file, b"" if file in loaded_texts else None),
                self.files.get(file),
            )
            if base is None and known and file not in loaded_texts:
                continue  # An agent removed a file of this name, which is still to be decided.
            if base is not None or not authorship.is_agents_file(now):
                self.put_reviewed(file, follow(known, base, now, authorship.is_agents))
        self.renamed.clear()

    def settle_loaded_texts(self) -> None:
        """Set each loaded file's reviewed text to its live text without the waiting items.

        Following one item among its neighbours can misplace their lines, which would then
        come back as changes that nobody made.
        """
        every = (*self._decided, *self._items.values())
        if not self._decided or any(item.change is Change.OVERWRITTEN for item in every):
            return
        decided = {patch.file for item in self._decided for patch in item.patches}
        for file in decided.intersection(
            loaded_text.file for loaded_text in self.original.loaded_texts
        ):
            waiting = [p for item in self._items.values() for p in item.patches if p.file == file]
            if not waiting or self._items_from.get(file) == self.files.get(file):
                self.put_reviewed(file, (self.files | without(self.files, waiting)).get(file))

    def put_reviewed(self, file: str, data: bytes | None) -> None:
        if self.kind.reviews(file) or own_file_title(file):
            self.records.put(Area.REVIEWED, file, data)

    def _archive(
        self, removal: Removal, edits: list[FileEdit], reviewed: list[FileEdit], item: Item | None
    ) -> None:
        entry = removal.entry
        self.entries.append(entry.id)
        proposal = stored.dump(item.proposal).decode() if item and item.proposal else ""
        record = stored.ArchiveRecord(
            entry=entry.id,
            file=entry.file,
            title=entry.title,
            type=entry.type,
            state=removal.state,
            text=entry.text,
            reason=removal.reason,
            restore_when=removal.restore_when,
            actor=self.actor,
            at=self.now.isoformat(timespec="seconds"),
            proposal=proposal,
        )
        key = digest(entry.id, entry.text, self.now.isoformat())
        self.records.put(Area.ARCHIVE, key, stored.dump(record))
        modes = self.original.sources.modes
        for area, found in ((Area.TAKEN_FROM_FILE, edits), (Area.TAKEN_FROM_REVIEWED, reviewed)):
            self._taken_out += [
                Step(area, f"{key}:{e.file}", e.before, e.after, modes.get(e.file)) for e in found
            ]

    def keep_conflict(self, file: str, *, theirs: bytes, ours: bytes) -> None:
        at = self.now.isoformat(timespec="seconds")
        conflict = stored.Conflict(file, at, theirs, ours, base=ours)
        self.records.put(Area.CONFLICT, digest(file, theirs), stored.dump(conflict))
        text = "An agent changed the same lines. Its text waits in the Inbox as a conflict."
        self.note("Both kept", text, Tone.WARNING)

    def retire_carried(self) -> None:
        """Stop tracking text that an agent appended mid-commit, once a person has decided on it."""
        for key, data in list(self.records[Area.CARRIED].items()):
            carried = stored.load_conflict(data)
            was, now, reviewed = (
                holds_lines(files, carried.file, carried.theirs)
                for files in (self.original.files, self.files, self.records[Area.REVIEWED])
            )
            if was and (reviewed or not now):
                self.records.put(Area.CARRIED, key, None)

    def steps(self) -> list[Step]:
        before = {**self.original.sources.undecoded, **self.original.files}
        edits = [*_edits(self.touched, before, self.files), *self.outside.values()]
        return [
            *(Step(Area.FILE, e.file, e.before, e.after) for e in edits if e.before != e.after),
            *(Step(Area.LOG, file, None, text.encode()) for file, text in self.log_lines.items()),
            *self._taken_out,
            *self.records.steps(),
        ]


def _edits(
    files: Iterable[str], before: Mapping[str, bytes], after: Mapping[str, bytes]
) -> list[FileEdit]:
    edits = (FileEdit(file, before.get(file), after.get(file)) for file in files)
    return [edit for edit in edits if edit.before != edit.after]


def transaction_of(draft: Draft) -> Transaction:
    """The planner hands every action a transaction. Most need no more than a draft."""
    assert isinstance(draft, Transaction)
    return draft
