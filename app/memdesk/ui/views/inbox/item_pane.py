"""The open Inbox item: its diff, its cost, its warnings and the choices that go with it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from memdesk.agent_check.answers import Excerpt
from memdesk.editing.intents import Field
from memdesk.errors import MemdeskError, Stale
from memdesk.model.inbox import Change, Item
from memdesk.model.notes import Note
from memdesk.model.plans import Plan
from memdesk.review.item_groups import review_notes
from memdesk.review.item_preview import ItemPreview
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.dialogs.messages import compare
from memdesk.ui.views.entry_tabs import EntryTabs
from memdesk.ui.widgets.basics import Banner, button, column, frame
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.widgets.form import Form


class ItemPane(QWidget):
    changed = Signal()

    def __init__(self, controller: Controller, show_latest: Callable[[], object]) -> None:
        super().__init__()
        self._controller, self._previews = controller, Latest(controller, self)
        self.item: Item | None = None
        self.held = ""  # Why the text on screen is no longer the one that would be decided.
        self._preview: ItemPreview | None = None
        self._question: object = None  # What the latest preview was asked for.
        self._chosen: dict[str, dict[str, str]] = {}
        self.banner = Banner(button("Show what is there now", show_latest))
        self.diff, self.notes, self.form = Diff(), Notes(self._compare), Form()
        self.form.hide()
        self.form.changed.connect(self._choice_changed)
        self.tabs = EntryTabs(
            controller, (frame(column((self.diff, 1), self.form, self.notes, spacing=12)), "Change")
        )
        self.setLayout(column(self.banner, (self.tabs, 1), spacing=10))

    @property
    def ready(self) -> bool:
        """Whether the diff on screen is that of the item and the choices as they stand."""
        return self._preview is not None and not self.held

    @property
    def plan(self) -> Plan | None:
        return self._preview.plan if self._preview else None

    @property
    def divisible(self) -> ItemPreview | None:
        return self._preview if self.ready and self._preview and self._preview.parts else None

    def to_scroll(self, back: bool) -> QAbstractScrollArea | None:
        return self.diff.to_scroll(back) if self.diff.isVisible() else self.tabs.to_scroll(back)

    @property
    def over_budget(self) -> bool:
        return bool(self._preview and self._preview.over_budget)

    @property
    def edit_form(self) -> tuple[Field, ...]:
        return self._preview.edit_form if self._preview else ()

    @property
    def sides(self) -> tuple[Excerpt, ...]:
        """Of an answer that two memories disagree."""
        return self._preview.sides if self._preview and self._preview.item.answer else ()

    @property
    def values(self) -> dict[str, str]:
        return self.form.values

    def chosen_for(self, item: Item) -> dict[str, str]:
        """The choices that the curator made for an item, which outlast moving away from it."""
        return self._chosen.get(item.id, {})

    def hold(self, why: str) -> None:
        self.held = why
        if why:
            self._question = None
            self._previews.drop()
        self.banner.say(why)
        self.changed.emit()

    def show_item(self, item: Item | None, sought: Sequence[str] = ()) -> None:
        if not item or not self.item or item.id != self.item.id:
            self._preview = self._question = None
            self.form.show_fields((), {})
        self.item = item
        self.tabs.setVisible(item is not None)
        if item and (scan := self._controller.scan):
            kind = self._controller.service.kind
            markdown = kind.as_markdown(scan.snapshot, item.file, item.text)
            self.tabs.show_text(item.text, sought=sought, markdown=markdown)
            self.tabs.show_history(scan.history, item.entry, item.file)
            self.tabs.offer_only_first(bool(item.members))
        self._examine()

    def _show_preview(self, item: Item, preview: ItemPreview) -> None:
        self._preview = preview
        collided = item.change is Change.CONFLICT  # Its diff shows both texts already.
        self.diff.show_edits(
            preview.edits,
            None if collided else _rival(preview.notes),
            preview.excerpts,
            preview.sides,
        )
        if preview.fields != self.form.fields and not item.answer:  # Its buttons ask.
            self.form.show_fields(preview.fields, self.chosen_for(item))
        self.notes.show_notes((*review_notes(item), *preview.notes))
        self.changed.emit()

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
        self._preview = self._question = None
        self._examine()

    def _examine(self) -> None:
        self.changed.emit()
        item, scan = self.item, self._controller.scan
        if not item or not scan:
            self._previews.drop()
            return
        # A check of the project leaves the reading as it is, and seldom has news of this item.
        question = (item, id(scan.snapshot), scan.checked.waiting.get(item.text))
        if question == self._question:
            return
        self._reading = scan.snapshot  # Held, so that its id stays its own.
        self._question, service = question, self._controller.service
        work = (
            partial(service.preview_group, item, scan)
            if item.members
            else partial(service.preview_item, item.id, self.chosen_for(item), scan)
        )
        self._previews.ask(work, partial(self._show_preview, item), self._failed)

    def _failed(self, error: MemdeskError) -> None:
        if not isinstance(error, Stale):  # A newer scan is on its way, and will say so.
            self._controller.failed.emit(error)


def _rival(notes: Iterable[Note]) -> Note | None:
    return next((note for note in notes if note.beside), None)
