"""The one dialog for every action: its form, beside a live preview of what it will write."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from memdesk.errors import MemdeskError
from memdesk.model.intents import Act, Field, FixAll, Input, Intent, Undo
from memdesk.model.plans import Plan
from memdesk.ui.desk import Desk
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button, column, row, scrolled
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.widgets.form import Form
from memdesk.ui.widgets.gauges import Gauges

_TYPING_MS = 150
_STAND_IN = "…"


class PlanDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        title: str,
        intent: Act | FixAll | Undo,
        more_fields: Sequence[Field] = (),
    ) -> None:
        super().__init__(parent, title)
        self._desk, self._workspace, self._intent, self._more_fields = (
            desk,
            desk.workspace,
            intent,
            tuple(more_fields),
        )
        self.plan: Plan | None = None  # Set only while the preview matches the form.
        self._request, self._apply_when_ready = 0, False
        self.form, self._gauges, self.diff, self.notes = (
            Form(stacked=True),
            Gauges(),
            Diff(),
            Notes(),
        )
        self._status = Text("Working out the change…", "muted")
        self._gauges.hide()
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._timer.timeout.connect(self._preview)
        self.apply_button = button("Apply", self._apply, "primary")

        side = scrolled(column(self.form, STRETCH, margins=(0, 0, 4, 0)))
        side.setFixedWidth(300)
        preview = column(self._gauges, self._status, (self.diff, 1), self.notes, spacing=12)
        self.lay_out(
            (row(side, (preview, 1), spacing=16), 1),
            buttons=(self.cancel_button(), self.apply_button),
            size=(1140, 700),
        )
        self.form.show_fields(
            self._fields(), dict(intent.values) if isinstance(intent, Act) else {}
        )
        side.setVisible(bool(self.form.fields))
        self.form.changed.connect(self._changed)
        first = [*self.form.missing, *self.form.fields]
        (self.form.inputs[first[0].name] if first else self.apply_button).setFocus()
        self._preview()

    def _current(self, *, stand_ins: bool = False) -> Intent:
        if not isinstance(self._intent, Act):
            return self._intent
        blank = {
            f.name: _STAND_IN
            for f in self.form.missing
            if stand_ins and f.input is not Input.CHOICE
        }
        return replace(self._intent, values={**self._intent.values, **self.form.values, **blank})

    def _fields(self) -> tuple[Field, ...]:
        intent, review = self._current(), self._desk.review
        try:
            own = (
                self._workspace.offers.form(review.snapshot, intent)
                if review and isinstance(intent, Act)
                else ()
            )
        except MemdeskError:
            return tuple(
                self.form.fields
            )  # The entry is gone; the preview says so, and the draft stays.
        return (*own, *self._more_fields)

    def _changed(self) -> None:
        self.plan, self._apply_when_ready = None, False
        self._request += 1
        self._timer.start()

    def _preview(self) -> None:
        self.form.show_fields(self._fields())
        request, workspace, intent = self._request, self._workspace, self._current(stand_ins=True)

        def show(outcome: Plan | MemdeskError) -> None:
            if request == self._request:
                self._show(outcome)

        self._desk.ask(self, lambda: workspace.preview(intent), show, show)

    def _show(self, outcome: Plan | MemdeskError) -> None:
        self.plan = plan = outcome if isinstance(outcome, Plan) else None
        self.complain(None if isinstance(outcome, Plan) else outcome)
        edits = list(plan.edits) if plan else []
        if plan and not (isinstance(self._intent, Act) and self._intent.action == "new"):
            loaded = {budget.file for budget in plan.budgets_after}
            edits.sort(key=lambda edit: edit.file not in loaded)  # What the agent gets comes first.
        self.diff.show_edits(edits)
        self.notes.show_notes(plan.notes if plan else ())
        self._status.setText(
            "No file changes." if plan and plan.steps else "There is nothing to change."
        )
        self._status.setVisible(bool(plan and not plan.edits))
        moved = (
            [budget for budget in plan.budgets_after if budget not in plan.budgets_before]
            if plan
            else []
        )
        near = self._desk.review.snapshot.policy.near_percent if self._desk.review else 80
        self._gauges.show_budgets(moved[:3], near, plan.budgets_before if plan else ())
        if plan and self._apply_when_ready:
            self._apply()

    def _apply(self) -> None:
        self._apply_when_ready = False
        if missing := self.form.missing:
            self.complain(MemdeskError(f"Fill in “{missing[0].label}”."))
            self.form.inputs[missing[0].name].setFocus()
        elif self.plan is None:
            self._apply_when_ready = bool(
                self.form.fields
            )  # Enter may come hard on the last letter.
        else:
            self.apply_button.setEnabled(False)
            self._desk.apply(
                self._current(), seen=self.plan, owner=self, then=self.accept, failed=self._refused
            )

    def _refused(self, error: MemdeskError) -> None:
        self.apply_button.setEnabled(True)
        workspace, intent = self._workspace, self._current()

        def show(outcome: Plan | MemdeskError) -> None:
            self._show(outcome)
            self.complain(error)

        self._desk.ask(self, lambda: workspace.preview(intent), show, show)
