"""A draft of the store together with Memdesk's records, which it keeps in step with each change."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from memdesk.errors import Refused, Stale
from memdesk.kinds.changes import without
from memdesk.kinds.draft import Draft, Shelving
from memdesk.model.findings import Finding
from memdesk.model.inbox import FileEdit, Item
from memdesk.model.plans import Area, Step
from memdesk.storage import records as stored
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.merge import changed_lines, follow
from memdesk.text.similarity import vocabulary
from memdesk.workspace.inbox import OWN_FILES, build_inbox, holds_lines
from memdesk.workspace.view import View


class Sitting(Draft):
    def __init__(self, view: View, actor: str) -> None:
        super().__init__(view.snapshot, view.reread, view.today, datetime.now(UTC), actor)
        self.view, self.kind = view, view.kind
        self.records = view.records.copy()
        self.entries: list[str] = []
        self.undoes: int | None = None
        self.adds_text = False  # Whether the budget guard applies.
        self._outside: dict[str, FileEdit] = {}
        self._items: dict[str, Item] = {item.id: item for item in view.items}
        self._items_from = self.original.files

    @cached_property
    def staleness(self) -> Mapping[str, int]:
        return {entry: rank for rank, entry in enumerate(self.view.verified[0])}

    def findings(self) -> tuple[Finding, ...]:
        return self.view.findings_of(self.snapshot)[0]

    def item(self, item_id: str) -> Item:
        """The item as it stands after this sitting's earlier decisions."""
        item = self._items.get(item_id)
        files = [item.file, *(patch.file for patch in item.patches)] if item else []
        if item and any(self._items_from.get(file) != self.files.get(file) for file in files):
            view = self.view
            items = build_inbox(self.kind, self.snapshot, self.records, view.ledger, view.history)
            self._items, self._items_from = {each.id: each for each in items}, self.snapshot.files
            item = self._items.get(item_id)
        if item is None:
            raise Stale(
                f"Item {item_id} is gone, or its text has changed since it was shown.",
                "Look at the Inbox again; nothing was changed.",
            )
        self.entries += [item.entry] if item.entry else []
        return item

    @contextmanager
    def change(self, deciding: Item | None = None, *, by_hand: bool = False) -> Iterator[None]:
        """Count what the block writes as reviewed, along with the item that it decides."""
        before = dict(self.files)
        yield
        edits = [FileEdit(f, before.get(f), self.files.get(f)) for f in self.touched]
        edits = [edit for edit in edits if edit.before != edit.after]
        bases = {edit.file: edit.before for edit in edits}
        bases |= without(before, deciding.patches) if deciding else {}
        unreviewed = self._agents_words([] if deciding or by_hand else edits)
        pages = {page.file for page in self.original.pages}
        pending = deciding.candidate if deciding else None
        read_whole = pending.file if pending and pending.line and not pending.end_line else None
        for file, base in bases.items():
            if self.kind.reviews(file) or file in OWN_FILES:
                # A page is reviewed a piece at a time, so part of it can be before all of it is.
                known = self.records[Area.REVIEWED].get(file, b"" if file in pages else None)
                known = base if file == read_whole else known
                self.records.put(
                    Area.REVIEWED, file, follow(known, base, self.files.get(file), unreviewed)
                )
        for shelving in self.shelvings:
            self._shelve(shelving, edits, deciding)
        self.shelvings.clear()

    def _agents_words(self, edits: Sequence[FileEdit]) -> Callable[[bytes], bool]:
        """Recognises unreviewed lines that a change moves or rewords, so that they stay so."""
        moved: set[bytes] = set()
        for edit in edits:
            known = self.records[Area.REVIEWED].get(edit.file)
            if known != edit.before and self.kind.reviews(edit.file):
                theirs = set(changed_lines(known, edit.before)[1])
                moved |= theirs.intersection(changed_lines(edit.before, edit.after)[0])
        exact = {line.strip() for line in moved} - {b""}
        telling = [
            words for line in list(exact)[:500] if len(words := vocabulary(text_of(line))) > 2
        ]

        def is_theirs(line: bytes) -> bool:
            words = vocabulary(text_of(line)) if telling else set()
            reworded = (
                len(words & each) >= 0.6 * max(min(len(words), len(each)), 3) for each in telling
            )
            return line.strip() in exact or any(reworded)

        return is_theirs

    def _shelve(self, shelving: Shelving, edits: list[FileEdit], item: Item | None) -> None:
        entry = shelving.entry
        proposal = stored.dump(item.proposal).decode() if item and item.proposal else ""
        record = stored.Shelved(
            entry=entry.id,
            file=entry.file,
            title=entry.title,
            type=entry.type,
            state=shelving.state,
            text=entry.text,
            reason=shelving.reason,
            restore_when=shelving.restore_when,
            actor=self.actor,
            at=self.now.isoformat(timespec="seconds"),
            edits=tuple(edits),
            proposal=proposal,
        )
        self.records.put(
            Area.SHELF, digest(entry.id, entry.text, self.now.isoformat()), stored.dump(record)
        )

    def keep_conflict(self, file: str, *, theirs: bytes, ours: bytes, base: bytes | None) -> None:
        at = self.now.isoformat(timespec="seconds")
        clash = stored.Clash((FileEdit(file, theirs, ours),), at, stored.as_text(base or b""))
        self.records.put(Area.CONFLICT, digest(file, theirs), stored.dump(clash))

    def retire_carried(self) -> None:
        """A carried append needs no more watching once a curator has kept or removed it."""
        for key, data in list(self.records[Area.CARRIED].items()):
            sides = stored.load_clash(data).sides
            was, now, reviewed = (
                holds_lines(files, sides.file, sides.before)
                for files in (self.original.files, self.files, self.records[Area.REVIEWED])
            )
            if was and (reviewed or not now):
                self.records.put(Area.CARRIED, key, None)

    def current(self, key: str) -> bytes | None:
        """A file of the store, or one of the host's settings files by its absolute path."""
        if not Path(key).is_absolute():
            return self.files.get(key)
        try:
            return self._outside[key].after if key in self._outside else read_small(key)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Refused(f"{key} cannot be read: {error.strerror}.", "Mend that first.") from None

    def put_anywhere(self, key: str, data: bytes | None) -> None:
        if Path(key).is_absolute():
            self._outside[key] = FileEdit(key, self.current(key), data)
        else:
            self.put(key, data)

    def steps(self) -> list[Step]:
        edits = [FileEdit(f, self.original.files.get(f), self.files.get(f)) for f in self.touched]
        edits += self._outside.values()
        return [
            *(Step(Area.FILE, e.file, e.before, e.after) for e in edits if e.before != e.after),
            *(Step(Area.LOG, file, None, text.encode()) for file, text in self.log_lines.items()),
            *self.records.steps(),
        ]
