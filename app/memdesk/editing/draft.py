"""A working copy of a store, in which intents are planned without touching the disk."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime
from typing import NamedTuple

from memdesk.errors import Refused, Stale
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.intents import Act, Place
from memdesk.model.notes import Note, Tone
from memdesk.model.store import Sources
from memdesk.text.encoding import decode, text_of
from memdesk.text.lines import line_digest, splice, split_lines


class Removal(NamedTuple):
    entry: Entry
    state: State
    reason: str
    restore_when: str = ""


class Draft:
    def __init__(
        self,
        snapshot: Snapshot,
        reread: Callable[[Sources], Snapshot],
        today: date,
        now: datetime,
        actor: str,
    ) -> None:
        self.original, self.policy = snapshot, snapshot.policy
        self.today, self.now, self.actor = today, now, actor
        self.files = dict(snapshot.files)
        self.touched: dict[str, None] = {}
        self.renamed: dict[str, str] = {}  # Each new name, with the old one.
        self.modes: dict[str, int] = {}  # Permissions that files must get.
        self.log_lines: dict[str, str] = {}
        self.notes: list[Note] = []
        self.removals: list[Removal] = []
        self._reread = reread
        self._snapshot: Snapshot | None = snapshot

    @property
    def snapshot(self) -> Snapshot:
        """The store as it would be with every edit so far."""
        if self._snapshot is None:
            sources = self.original.sources
            gone = {file for file in self.touched if file not in self.files}
            names = sources.names.union(self.touched) - gone
            unread, undecoded = (
                {file: value for file, value in each.items() if file not in self.touched}
                for each in (sources.unread, sources.undecoded)
            )
            self._snapshot = self._reread(
                sources._replace(
                    files=dict(self.files),
                    names=names,
                    unread=unread,  # type: ignore[arg-type]
                    undecoded=undecoded,  # type: ignore[arg-type]
                )
            )
        return self._snapshot

    @property
    def taken(self) -> frozenset[str]:
        return self.original.sources.names.union(self.files)

    def entry(self, act: Act) -> Entry:
        entry = self.snapshot.by_id.get(act.entry or "")
        if entry is None:
            raise Stale(f"There is no entry {act.entry}.", "`memdesk list` shows their ids.")
        if act.revision and act.revision != entry.revision:
            raise Stale(f"{entry.id} changed after you saw it.", "Read it again, then decide.")
        return entry

    def locate(self, act: Act) -> tuple[str, int]:
        """The file and line index of an act's place, wherever that line has moved."""
        place = act.place or Place("")
        if place.file not in self.files:
            raise Stale(f"There is no file {place.file!r} in this store.", "Rescan the store.")
        if not place.line:
            return place.file, 0
        lines = split_lines(self.text(place.file))
        nearest = sorted(range(len(lines)), key=lambda index: abs(index + 1 - place.line))
        for index in nearest:
            if line_digest(lines[index]) == place.digest or (
                not place.digest and index + 1 == place.line
            ):
                return place.file, index
        raise Stale(f"Line {place.line} of {place.file} has changed.", "Look at it again.")

    def text(self, file: str) -> str:
        return text_of(self.files.get(file))

    def require_text(self, file: str) -> None:
        """Text that is copied out of a file with bad bytes would arrive without them."""
        decode(self.files.get(file, b"")).encode("", file)

    def write(self, file: str, text: str) -> None:
        """Replace a file's text, keeping its encoding and byte-order mark."""
        self.put(file, decode(self.files.get(file, b"")).encode(text, file))

    def splice(self, file: str, start: int, end: int, lines: list[str]) -> None:
        self.write(file, splice(self.text(file), start, end, lines))

    def put(self, file: str, data: bytes | None, *, was_unread: bool = False) -> None:
        if not was_unread and (reason := self.original.sources.unread.get(file)):
            raise Refused(f"{file} could not be read ({reason.lower()}).", "Fix that first.")
        self.touched[file] = None
        self._snapshot = None
        if data is None:
            self.files.pop(file, None)
        else:
            self.files[file] = data

    def rename(self, old: str, new: str) -> None:
        self.put(new, self.files[old])
        self.put(old, None)
        self.renamed[new] = old
        if mode := self.original.sources.modes.get(old):
            self.modes[new] = mode

    def log(self, file: str, line: str) -> None:
        self.log_lines[file] = self.log_lines.get(file, "") + line + "\n"

    def note(self, badge: str, text: str, tone: Tone = Tone.INFO) -> None:
        if (note := Note(badge, text, tone)) not in self.notes:
            self.notes.append(note)

    def keep_in_archive(
        self, entry: Entry, state: State, reason: str, restore_when: str = ""
    ) -> None:
        """Keep an entry that is being taken out, so that it can be listed and restored."""
        self.removals.append(Removal(entry, state, reason, restore_when))
