"""The open Inbox item: its diff, its cost, its warnings and the choices that go with it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtWidgets import QAbstractScrollArea

from memdesk.errors import MemdeskError, Stale
from memdesk.model.inbox import Change, Item
from memdesk.model.notes import Note
from memdesk.model.store import Store
from memdesk.review.common_actions import NOT_A_PROBLEM
from memdesk.review.item_groups import review_notes
from memdesk.review.item_preview import ItemPreview
from memdesk.ui.commands import Choice, CommandId, Handlers, Hints
from memdesk.ui.controller import Latest
from memdesk.ui.dialogs.messages import compare
from memdesk.ui.views.base import View
from memdesk.ui.views.entry_tabs import EntryTabs
from memdesk.ui.views.origins import Origins
from memdesk.ui.views.pane import Pane
from memdesk.ui.widgets.basics import Banner, Text, button, column, frame
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.widgets.form import Form
from memdesk.worklist.items import provenance

_LABELS: dict[CommandId, str] = {
    "promote": "Promote",
    "keep-left": "Keep the left…",
    "keep-right": "Keep the right…",
    "reject": "Reject…",
    "edit": "Edit…",
    "edit-right": "Edit the right…",
    "keep-part": "Promote a part…",
    "unfold": "List its changes",
    "archive": "Archive…",  # These two are for selected rows of other sorts.
    "dismiss": NOT_A_PROBLEM,
}
_BOTH_STAND = "Keep one, and choose what becomes of the other. Reject lets both stand."


class ItemPane(Pane):
    hints: Hints = (*((command, "") for command in _LABELS), ("select", "select"))

    def __init__(self, view: View, show_latest: Callable[[], object]) -> None:
        super().__init__(view, _LABELS)
        self._previews, self.show_latest = Latest(self.controller, self), show_latest
        self.item: Item | None = None
        self.held = ""  # Why the text on screen is no longer the one that would be decided.
        self.preview: ItemPreview | None = None  # Of the item and the choices as they stand.
        self._question: object = None  # What the latest preview was asked for.
        self._store: Store | None = None
        self._chosen: dict[str, dict[str, str]] = {}
        self.banner = Banner(button("Show what is there now", show_latest))
        self.diff, self.notes, self.form = Diff(), Notes(self._compare), Form()
        self.form.hide()
        self.form.changed.connect(self._choice_changed)
        self.form.chosen.connect(view.take_focus)
        change = frame(column((self.diff, 1), self.form, self.notes, spacing=12))
        self.tabs, self._effects = (
            EntryTabs(self.controller, (change, "Change")),
            Text(role="small"),
        )
        self.tabs.link_chosen.connect(
            lambda to: view.follow_link(self.item.file if self.item else "", to)
        )
        self.tabs.related.entry_chosen.connect(view.entry_wanted)
        self.origins = Origins(self.controller, brief=True)
        self.lay_out(self.banner, self.origins, (self.tabs, 1), self._effects)

    @property
    def ready(self) -> bool:
        return self.preview is not None and not self.held

    @property
    def shows_two(self) -> bool:
        """Whether it is an answer that two memories disagree."""
        return bool(self.preview and self.preview.item.answer and self.preview.sides)

    def to_scroll(self, back: bool) -> QAbstractScrollArea | None:
        return self.diff.to_scroll(back) if self.diff.isVisible() else self.tabs.to_scroll(back)

    def labels(self) -> dict[CommandId, str]:
        if self.shows_two:
            return _LABELS | {"reject": "Reject", "edit": "Edit the left…"}
        over = self.preview and self.preview.over_budget
        return _LABELS | ({"promote": "Promote anyway…"} if over else {})

    def handlers(self) -> Handlers:
        item, note = self.item, _rival(self.notes.notes)
        line = item.candidate.line if item and item.candidate else None
        return {
            "compare": partial(self._compare, note) if note else None,
            "open": self.view.editing.own_editor(item and item.file, line),
        }

    def choices(self) -> list[Choice]:
        item, scan, editing = self.item, self.controller.scan, self.view.editing
        if entry := item and scan and scan.entry(item.entry):
            return editing.entry_choices(entry)
        if not item or item.members:
            return []
        return [Choice("Purge from Memdesk's records…", partial(editing.purge, item.id))]

    def chosen_for(self, item: Item) -> dict[str, str]:
        """The choices that the curator made for an item, which outlast moving away from it."""
        return self._chosen.get(item.id, {})

    def hold(self, why: str) -> None:
        self.held = why
        if why:
            self.preview = self._question = None
            self._previews.drop()
        self.banner.say(why)

    def show_item(self, item: Item, where: str, sought: Sequence[str] = ()) -> None:
        scan = self.controller.scans[self.controller.key]
        if not self.item or (item.id, scan.store) != (self.item.id, self._store):
            self.preview = self._question = None
            self.form.show_fields((), {})
        self.item, self._store = item, scan.store
        self.say(item.title, f"{where} · {provenance(item)}")
        self.main = "reject" if item.is_grave else None
        self._effects.setText(_BOTH_STAND if item.answer and item.answer.other else item.effects)
        self.origins.show_for(None if item.answer or item.members or item.is_request else item)
        markdown = self.controller.service.kind.as_markdown(scan.snapshot, item.file, item.text)
        self.tabs.show_text(item.text, sought=sought, markdown=markdown)
        self.tabs.show_history(scan.history, item.entry, item.file)
        self.tabs.related.show_for(f"{item.title}\n{item.text}", item.entry)
        self.tabs.offer_only_first(bool(item.members))
        self._examine()

    def _show_preview(self, item: Item, preview: ItemPreview) -> None:
        self.preview = preview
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
        self.view.show_commands()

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
        self.preview = self._question = None
        self._examine()

    def _examine(self) -> None:
        item, scan = self.item, self.controller.scan
        if not item or not scan:
            self._previews.drop()
            return
        # A check of the project leaves the reading as it is, and seldom has news of this item.
        question = (item, id(scan.snapshot), scan.checked.waiting.get(item.text))
        if question == self._question:
            return
        self._reading = scan.snapshot  # Held, so that its id stays its own.
        self._question, service = question, self.controller.service
        work = (
            partial(service.preview_group, item, scan)
            if item.members
            else partial(service.preview_item, item.id, self.chosen_for(item), scan)
        )
        self._previews.ask(work, partial(self._show_preview, item), self._failed)

    def _failed(self, error: MemdeskError) -> None:
        if not isinstance(error, Stale):  # A newer scan is on its way, and will say so.
            self.controller.failed.emit(error)


def _rival(notes: Iterable[Note]) -> Note | None:
    return next((note for note in notes if note.beside), None)
