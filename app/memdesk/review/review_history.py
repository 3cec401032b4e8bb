"""Starts, backs up and recovers the database in which a store's review is kept."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from memdesk.errors import Refused
from memdesk.kinds.protocol import Kind
from memdesk.model.plans import Area
from memdesk.model.store import Sources, Store, own_file_title
from memdesk.records import moved_stores
from memdesk.records.database import Database
from memdesk.review.trends import unrecorded_modes
from memdesk.writer.writer import Writer


class Recovery(StrEnum):
    """What a person may choose when a store's history is lost."""

    FROM_BACKUP = "from-backup"
    REVIEW_ALL = "review-all"
    ACCEPT = "accept"


class ReviewHistory:
    def __init__(
        self,
        store: Store,
        kind: Kind,
        database: Database,
        writer: Writer,
        read: Callable[[], Sources],
    ) -> None:
        self._store, self._kind, self._read = store, kind, read
        self._database, self._writer = database, writer

    def begin(self, *, review_all: bool, earlier: Callable[[Sources], Path | None]) -> None:
        """Find the records of a store that is being authorized, or else start them.

        `earlier` names the records that the store had in another place, if it has moved.
        """
        sources, database = self._read(), self._database
        with self._writer.exclusive():
            if database.exists():
                pass
            elif database.file.backup_time():
                database.restore_backup()
            elif records := earlier(sources):
                moved_stores.take_over(database, records)
            else:
                database.start(self._reviewable(sources))
            if review_all:
                reviewed = database.texts(Area.REVIEWED)[Area.REVIEWED]
                database.start({f: text for f, text in reviewed.items() if own_file_title(f)})
                database.put(Area.LEFT, dict.fromkeys(database.texts(Area.LEFT)[Area.LEFT]))
            moved_stores.note_place(database, self._store)
            database.put_steps(unrecorded_modes(sources.modes, {}))
        self.back_up()

    def recover(self, choice: Recovery) -> None:
        """Go on after the history was lost. What is left of the old one is kept."""
        sources, database = self._read(), self._database
        with self._writer.exclusive():
            if choice is Recovery.FROM_BACKUP:
                database.restore_backup()
            elif database.exists():
                raise Refused("The history of this store is not lost.", "Nothing was changed.")
            elif choice is Recovery.ACCEPT and sources.read_only:
                raise Refused(sources.read_only)
            else:
                database.file.set_aside()
                database.file.keep_backup_aside()
                database.start(self._reviewable(sources) if choice is Recovery.ACCEPT else {})
            moved_stores.note_place(database, self._store)
        self.back_up()

    def _reviewable(self, sources: Sources) -> dict[str, bytes]:
        return {
            f: data
            for f, data in sources.files.items()
            if own_file_title(f) or self._kind.reviews(f)
        }

    def back_up(self) -> None:
        with suppress(Refused), self._writer.exclusive(timeout=0):  # The next write tries again.
            self._database.file.back_up()

    def require(self) -> None:
        self._database.identity()

    def former_place(self) -> str:
        return moved_stores.former_place(self._database)
