"""A working copy of a store, in which actions are planned without touching the disk."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memdesk.editing.action import Action
from memdesk.editing.intents import Place
from memdesk.errors import Refused, Stale
from memdesk.markdown import edits
from memdesk.markdown.document import Document, parse
from memdesk.markdown.edits import Effect, TextEdit
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.fitting import HubPart
from memdesk.model.inbox import FileEdit
from memdesk.model.notes import Note, Tone
from memdesk.model.store import Sources, Store
from memdesk.storage.disk import read_small
from memdesk.text.encoding import decode, text_of
from memdesk.text.lines import line_digest, splice
from memdesk.text.names import FreeNames


class Removal(NamedTuple):
    entry: Entry
    state: State
    reason: str
    restore_when: str = ""


class Edited(NamedTuple):
    document: Document
    edits: list[TextEdit]


class Draft:
    """Markdown is changed through `edit`, `create` and `delete`, which the planner then checks.

    `write` and `put` take raw text. They are for the editor, undo, generated files, and formats
    that only look like Markdown.
    """

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        reread: Callable[[Sources], Snapshot],
        today: date,
        now: datetime,
        actor: str,
    ) -> None:
        self.store, self.original, self.policy = store, snapshot, snapshot.policy
        self.today, self.now, self.actor = today, now, actor
        self.files = dict(snapshot.files)
        self.touched: dict[str, None] = {}
        self.edited: dict[str, list[Edited]] = {}
        self.outside: dict[str, FileEdit] = {}  # A host's settings files, by absolute path.
        self.made_to_load = False  # One of those edits has the host load this store.
        self.renamed: dict[str, str] = {}  # Each new name, with the old one.
        self.modes: dict[str, int] = {}  # Permissions that files must get.
        self.log_lines: dict[str, str] = {}
        self.notes: list[Note] = []
        self.removals: list[Removal] = []
        self.hub_parts: tuple[HubPart, ...] = ()
        self._reread = reread
        self._snapshot, self._changed_since = snapshot, set[str]()

    @property
    def snapshot(self) -> Snapshot:
        """The store as it would be with every edit so far."""
        if self._changed_since:
            sources, touched = self.original.sources, self.touched
            sources = sources._replace(
                files=dict(self.files),
                names=sources.names.union(touched) - (touched.keys() - self.files.keys()),
                unread={f: why for f, why in sources.unread.items() if f not in touched},
                undecoded={f: data for f, data in sources.undecoded.items() if f not in touched},
            )
            self._snapshot, self._changed_since = self._reread(sources), set()
        return self._snapshot

    @property
    def taken(self) -> frozenset[str]:
        return self.original.sources.names.union(self.files)

    @cached_property
    def free_names(self) -> FreeNames:
        return FreeNames(self.taken)

    def entry(self, action: Action) -> Entry:
        entry = self._snapshot.by_id.get(action.entry)
        if entry is None or entry.file in self._changed_since:
            entry = self.snapshot.by_id.get(action.entry)
        if entry is None:
            raise Stale(f"There is no entry {action.entry}.", "`memdesk list` shows their ids.")
        # An earlier action of this plan may have edited it, as archiving edits the links to a file.
        # The id of a part of a file can pass to another part meanwhile, so it must still match.
        first = self.original.by_id.get(entry.id, entry)
        seen = first if first.file == entry.file and first.end_line is None else entry
        if action.revision and action.revision not in (entry.revision, seen.revision):
            raise Stale(f"{entry.id} changed after you saw it.", "Read it again, then decide.")
        return entry

    def file(self, place: Place) -> str:
        if place.file not in self.files:
            raise Stale(f"There is no file {place.file!r} in this store.", "Rescan the store.")
        return place.file

    def line(self, place: Place) -> int:
        """The index of a place's line, wherever that line has moved."""
        lines, at = self.document(self.file(place)).lines, max(place.line - 1, 0)
        if at < len(lines) and place.digest in ("", line_digest(lines[at])):
            return at
        same = (index for index, line in enumerate(lines) if line_digest(line) == place.digest)
        if (found := min(same, key=lambda index: abs(index - at), default=None)) is None:
            raise Stale(f"Line {place.line} of {place.file} has changed.", "Look at it again.")
        return found

    def text(self, file: str) -> str:
        return text_of(self.files.get(file))

    def document(self, file: str) -> Document:
        return parse(text_of(self.files.get(file)))

    def require_text(self, file: str) -> None:
        """Text that is copied out of a file with bad bytes would arrive without them."""
        decode(self.files.get(file, b"")).encode("", file)

    def edit(self, file: str, changes: Iterable[TextEdit]) -> None:
        """Apply edits that were all made for the file's present `document`."""
        document, changes = self.document(file), list(changes)
        if (text := edits.apply(document, changes)) != document.text or file not in self.files:
            self._store(file, decode(self.files.get(file, b"")).encode(text, file))
        self.edited.setdefault(file, []).append(Edited(document, changes))

    def create(self, file: str, text: str) -> None:
        if file in self.files:
            raise Refused(f"{file} exists already.", "Choose another name.")
        self.edit(file, [TextEdit(0, 0, text, Effect.ARRIVE)])

    def delete(self, file: str, effect: Effect = Effect.REMOVE) -> None:
        document = self.document(file)
        whole = TextEdit(0, len(document.text), "", effect)
        self.edited.setdefault(file, []).append(Edited(document, [whole]))
        self._store(file, None)

    def rename(self, old: str, new: str, text: str) -> None:
        """`text` is what the file must say in its new place."""
        data = self.files[old]
        self.edited[new] = [Edited(parse(""), [])]
        self._store(new, data if text == self.text(old) else decode(data).encode(text, old))
        self.delete(old, Effect.MOVE)
        self.renamed[new] = old
        if mode := self.original.sources.modes.get(old):
            self.modes[new] = mode

    def write(self, file: str, text: str) -> None:
        """Replace a file's text, keeping its encoding and byte-order mark."""
        self.put(file, decode(self.files.get(file, b"")).encode(text, file))

    def splice(self, file: str, start: int, end: int, lines: list[str]) -> None:
        self.write(file, splice(self.text(file), start, end, lines))

    def put(self, file: str, data: bytes | None, *, was_unread: bool = False) -> None:
        self.edited.pop(file, None)
        self._store(file, data, was_unread=was_unread)

    def _store(self, file: str, data: bytes | None, *, was_unread: bool = False) -> None:
        if not was_unread and (reason := self.original.sources.unread.get(file)):
            raise Refused(f"{file} could not be read ({reason.lower()}).", "Fix that first.")
        self.touched[file] = None
        self._changed_since.add(file)
        if "free_names" in vars(self):
            self.free_names.take(file)
        if data is None:
            self.files.pop(file, None)
        else:
            self.files[file] = data

    def current(self, key: str) -> bytes | None:
        """A file of the store, or one of a host's settings files by its absolute path."""
        if not Path(key).is_absolute():
            return self.files.get(key)
        try:
            return self.outside[key].after if key in self.outside else read_small(key)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Refused(f"{key} cannot be read: {error.strerror}.", "Fix that first.") from None

    def put_anywhere(self, key: str, data: bytes | None) -> None:
        if Path(key).is_absolute():
            before = self.outside[key].before if key in self.outside else self.current(key)
            self.outside[key] = FileEdit(key, before, data)
        else:
            self.put(key, data)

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
