"""Promotes, rejects or edits the item that is on screen, and never one that is not."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from memdesk.agent_check.disagreement import OTHER, OWN
from memdesk.editing.action import Intent
from memdesk.editing.intents import Promote, Reject
from memdesk.model.inbox import Item
from memdesk.model.plans import Plan
from memdesk.review.item_preview import ItemPreview
from memdesk.ui.commands import Handlers, WhyNot
from memdesk.ui.decisions import ByStore
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.editing import open_outside
from memdesk.ui.views.inbox.dialogs import Drafts, PartsDialog, ask_reason
from memdesk.ui.views.inbox.item_pane import ItemPane

_OVER_BUDGET = "This breaks a budget, so the agent may then not load all of its memory."


class ItemDecisions:
    def __init__(self, pane: ItemPane, decide: Callable[[ByStore, Plan | None], object]) -> None:
        self._pane, self._controller, self._write = pane, pane.controller, decide
        self._drafts = Drafts(pane, pane.controller)

    def handlers(self) -> Handlers:
        pane, item, preview = self._pane, self._pane.item, self._pane.preview
        if pane.held:  # Nothing is decided unseen, so the first press shows the new text.
            return {"promote": pane.show_latest, "reject": pane.show_latest}
        editable = item and not (item.answer or item.members or item.is_request)
        if not preview or self._controller.writing:
            return {
                "promote": WhyNot.BUSY,
                "reject": WhyNot.BUSY,
                "edit": (editable and WhyNot.BUSY) or None,
            }
        if pane.shows_two:
            return self._between_two(preview)
        return {
            "promote": partial(self._promote, preview),
            "keep-part": partial(self._promote_part, preview) if preview.parts else None,
            "reject": partial(self._reject, preview.item),
            "edit": partial(self._edit, preview) if editable else None,
        }

    def _decide(self, *intents: Intent, seen: Plan | None = None) -> None:
        self._write({self._controller.key: list(intents)}, seen)

    def _promote(self, preview: ItemPreview) -> None:
        item, values = preview.item, self._pane.form.values
        if item.members:
            self._decide(*(Promote(each.id) for each in item.members))
        elif preview.over_budget:
            intent = Promote(item.id, values, allow_over_budget=True)
            decide = partial(self._decide, intent, seen=preview.plan)
            confirm(self._pane, _OVER_BUDGET, "Promote anyway", decide)
        else:
            self._decide(Promote(item.id, values), seen=preview.plan)

    def _promote_part(self, preview: ItemPreview) -> None:
        def promote(rest: frozenset[int]) -> None:
            self._decide(Promote(preview.item.id, reverted=rest))

        PartsDialog(self._pane, preview, promote).open()

    def _reject(self, item: Item) -> None:
        def reject(reason: str) -> None:
            self._decide(*(Reject(each.id, reason) for each in item.members or [item]))

        ask_reason(self._pane, f"Reject: {item.title}", reject)

    def _edit(self, preview: ItemPreview) -> None:
        item, values = preview.item, self._pane.form.values
        if not (form := preview.edit_form):
            self._drafts.edit(item, values)
            return
        title, intent = f"Edit: {item.title}", Promote(item.id, values)
        dialog = PlanDialog(self._pane, self._controller, title, intent, more_fields=form)
        dialog.apply_button.setText("Promote")
        dialog.open()

    def _between_two(self, preview: ItemPreview) -> Handlers:
        item, (left, right), editing = preview.item, preview.sides, self._pane.view.editing
        scan = self._controller.scans[self._controller.key]
        own, other = (scan.snapshot.by_id.get(side.file) for side in (left, right))
        project = scan.store.project or scan.store.root
        return {
            "promote": WhyNot("Choose which of the two to keep, with 1 or 2"),
            "reject": partial(self._decide, Reject(item.id, "Both stand")),
            "keep-left": partial(self._keep_one, item, OWN, left.file)
            if other
            else WhyNot("Memdesk edits no instruction file. Shift+E opens it in your editor"),
            "keep-right": partial(self._keep_one, item, OTHER, right.file),
            "edit": editing.file_editor(own and own.file, left.quoted.start),
            "edit-right": editing.file_editor(other.file, right.quoted.start)
            if other
            else partial(open_outside, project / right.file, right.quoted.start),
        }

    def _keep_one(self, item: Item, keep: str, name: str) -> None:
        controller, values = self._controller, {"keep": keep}
        service, scan, intent = controller.service, controller.scan, Promote(item.id, values)

        def show(preview: ItemPreview) -> None:
            if self._pane.item == item:
                how = preview.fields[1:]
                PlanDialog(self._pane, controller, f"Keep {name}", intent, more_fields=how).open()

        controller.ask(self._pane, lambda: service.preview_item(item.id, values, scan), show)
