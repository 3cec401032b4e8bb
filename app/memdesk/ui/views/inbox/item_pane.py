"""The open Inbox item: its diff, its cost, its warnings and the choices that go with it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memdesk.errors import MemdeskError, Stale
from memdesk.model.inbox import Change, Item
from memdesk.model.notes import Note
from memdesk.model.plans import Plan
from memdesk.operations.item_preview import Examination
from memdesk.ui.controller import Desk
from memdesk.ui.dialogs.messages import compare
from memdesk.ui.widgets.basics import Banner, Text, button, column, frame
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.widgets.entry_tabs import Reading
from memdesk.ui.widgets.form import Form


class ItemPane(QWidget):
    changed = Signal()

    def __init__(self, desk: Desk, show_latest: Callable[[], object]) -> None:
        super().__init__()
        self._desk = desk
        self.item: Item | None = None
        self.held = ""  # Why the text on screen is no longer the one that would be decided.
        self._examined: Examination | None = None
        self._request = 0
        self._chosen: dict[str, dict[str, str]] = {}
        self.title, self._origin = Text(role="title"), Text(role="muted")
        self.banner = Banner(button("Show what is there now", show_latest))
        self.diff, self.notes, self.form = Diff(), Notes(self._compare), Form()
        self.form.hide()
        self.form.changed.connect(self._choice_changed)
        self.reading = Reading(
            (frame(column((self.diff, 1), self.form, self.notes, spacing=12)), "Change")
        )
        self.setLayout(
            column(
                column(self.title, self._origin, spacing=3),
                self.banner,
                (self.reading, 1),
                spacing=10,
            )
        )

    @property
    def ready(self) -> bool:
        """Whether the diff on screen is that of the item and the choices as they stand."""
        return self._examined is not None and not self.held

    @property
    def plan(self) -> Plan | None:
        return self._examined.plan if self._examined else None

    @property
    def over_budget(self) -> bool:
        return bool(self._examined and self._examined.over_budget)

    @property
    def values(self) -> dict[str, str]:
        return self.form.values

    def chosen_for(self, item: Item) -> dict[str, str]:
        """The choices that the curator made for an item, which outlast moving away from it."""
        return self._chosen.get(item.id, {})

    def hold(self, why: str) -> None:
        self.held = why
        self.banner.say(why)
        self.changed.emit()

    def show_item(self, item: Item | None) -> None:
        if not item or not self.item or item.id != self.item.id:
            self._examined = None
            self.form.show_fields((), {})
        self.item = item
        self.title.setText(item.title if item else "No item matches the filter")
        self._origin.setText(_origin(item) if item else "")
        self.reading.setVisible(item is not None)
        if item and (review := self._desk.review):
            self.reading.show_text(item.text)
            self.reading.show_history(review.history, item.entry)
        self._examine()

    def comparison(self) -> Callable[[], None] | None:
        note = _rival(self.notes.notes)
        return partial(self._compare, note) if note else None

    def _compare(self, note: Note) -> None:
        if item := self.item:
            collided = item.change is Change.CONFLICT
            compare(
                self,
                ("Ours" if collided else note.text, note.beside),
                ("The agent's" if collided else item.title, item.text),
            )

    def _choice_changed(self) -> None:
        if self.item:
            self._chosen[self.item.id] = self.form.values
        self._examined = None
        self._examine()

    def _examine(self) -> None:
        self._request += 1
        self.changed.emit()
        if not (item := self.item):
            return
        request = self._request
        workspace = self._desk.workspace
        values = self.chosen_for(item)

        def show(examined: Examination | None) -> None:
            if examined and request == self._request and not self.held:
                self._examined = examined
                collided = item.change is Change.CONFLICT  # Its diff shows both texts already.
                self.diff.show_edits(examined.edits, None if collided else _rival(examined.notes))
                if examined.fields != self.form.fields:
                    self.form.show_fields(examined.fields, values)
                self.notes.show_notes(examined.notes)
                self.changed.emit()

        def failed(error: MemdeskError) -> None:
            if not isinstance(error, Stale):  # A newer review is on its way, and will say so.
                self._desk.failed.emit(error)

        # Holding j down leaves many requests behind; only the latest is worth working out.
        self._desk.ask(
            self,
            lambda: workspace.examine(item.id, values) if request == self._request else None,
            show,
            failed,
        )


def _rival(notes: Iterable[Note]) -> Note | None:
    return next((note for note in notes if note.beside), None)


def _origin(item: Item) -> str:
    who = (
        f"Proposed by {item.actor}"
        if item.actor
        else {
            Change.PROPOSED: f"Pending in {item.file}",
            Change.CONFLICT: f"Two texts of {item.file}",
            Change.OVERWRITTEN: f"A stale copy of {item.file} undid this decision",
        }.get(item.change, f"{item.change.capitalize()} outside Memdesk")
    )
    when = f", {item.at.astimezone():%Y-%m-%d %H:%M}" if item.at else ""
    return who + when + (f" · {item.type}" if item.type else "")
