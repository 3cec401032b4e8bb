"""Previews the next item while the open one is read, as it will be once that is promoted."""

from __future__ import annotations

from PySide6.QtCore import QObject, QTimer

from memdesk.editing.intents import Promote
from memdesk.model.inbox import Item
from memdesk.review.item_preview import ItemPreview
from memdesk.ui.controller import Controller
from memdesk.ui.views.inbox.item_pane import ItemPane

_PAUSE_MS = 150  # Moving through the list must not plan two promotions for every row.


class NextItem(QObject):
    def __init__(self, controller: Controller, pane: ItemPane) -> None:
        super().__init__(pane)
        self._controller, self._pane = controller, pane
        self._next: Item | None = None
        self._prepared: tuple[object, ItemPreview | None] = (None, None)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._prepare)

    def expect(self, item: Item | None) -> None:
        """Name the item that will take the open one's place."""
        self._next = item
        self._timer.start()

    @property
    def preview(self) -> ItemPreview | None:
        """None unless it was worked out for what is on screen now."""
        return self._prepared[1] if self._prepared[0] == self._question() else None

    def _question(self) -> object:
        pane, item = self._pane, self._next
        if item and not item.members and pane.item and pane.ready and pane.plan:
            return pane.item.id, pane.plan.edits, item, pane.chosen_for(item)
        return None

    def _prepare(self) -> None:
        pane, item, scan, question = self._pane, self._next, self._controller.scan, self._question()
        if question in (None, self._prepared[0]):
            return
        if not (item and pane.item and scan and (state := scan.state)):
            return
        service = self._controller.service
        first = Promote(pane.item.id, pane.values, allow_over_budget=True)
        then = Promote(item.id, pane.chosen_for(item))

        def work() -> ItemPreview | None:
            return service.preview_after(first, then, state) if item is self._next else None

        def keep(preview: ItemPreview | None) -> None:
            self._prepared = (question, preview) if preview else (None, None)

        # If it fails, the item is previewed in the usual way, which says why.
        self._controller.ask(self, work, keep, lambda _: None, queue="next item")
