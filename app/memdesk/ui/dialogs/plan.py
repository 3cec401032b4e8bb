"""The one dialog for every action: its form, beside a live preview of what it will write."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from memdesk.editing.action import Action, Intent
from memdesk.editing.common import REASON, Merge
from memdesk.editing.intents import Field, FixAll, Input, Promote
from memdesk.errors import MemdeskError
from memdesk.model.plans import Area, Plan, file_edits
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.base import PreviewDialog
from memdesk.ui.dialogs.editor import edit_result
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.widgets.basics import STRETCH, Text, button, column, row, scrolled
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.widgets.form import Form
from memdesk.ui.widgets.gauges import Gauges

_TYPING_MS = 150
_STAND_IN = "…"  # Lets the preview show before a required field is filled in.
_ANY_REASON = Field("reason", "Reason", hint="For the history; it may stay empty")


class PlanDialog(PreviewDialog):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        title: str,
        *intents: Intent,
        lead: str = "",
        more_fields: Sequence[Field] = (),
    ) -> None:
        """Several actions share one form, whose values go to each."""
        super().__init__(parent, controller, title)
        self._intents = intents
        self._act = intents[0] if isinstance(intents[0], Action) else None
        self._more_fields = tuple(more_fields)

        self.form = Form(stacked=True)
        self.gauges, self.diff, self.notes = Gauges(slim=True), Diff(), Notes()
        self._status = Text("Working out the change…", "muted")
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._timer.timeout.connect(self.preview)

        self._edit_button = button("Edit the result…", self._edit_result)
        self.form.show_fields(self._fields(), dict(self._act.values) if self._act else {})
        typing = self.form.has_long_text
        side = scrolled(column(self.form, *[STRETCH] * (not typing), margins=(0, 0, 4, 0)))
        side.setMinimumWidth(290)
        preview = column(self.gauges, self._status, (self.diff, 1), self.notes, spacing=12)
        body = row((side, 5 if typing else 1), (preview, 4 if typing else 3), spacing=16)
        leads = [Text(lead, "muted", wrap=True)] if lead else []
        buttons = (self._edit_button, self.cancel_button(), self.apply_button)
        self.lay_out(*leads, (body, 1), buttons=buttons, size=(1240, 780))

        self.gauges.hide()
        self._edit_button.setVisible(isinstance(self._act, Merge))
        self._edit_button.setEnabled(False)
        self.form.changed.connect(self._changed)
        side.setVisible(bool(self.form.fields))
        first = [*self.form.missing, *self.form.fields]
        (self.form.inputs[first[0].name] if first else self.apply_button).setFocus()
        self.preview()

    def _values(self) -> dict[str, str]:
        missing = (field for field in self.form.missing if field.input is not Input.CHOICE)
        return self.form.values | {field.name: _STAND_IN for field in missing}

    def _filled(self, act: Action) -> Action:
        return act.with_values(self._values())

    def intents(self) -> Sequence[Intent]:
        return [self._with_form(intent) for intent in self._intents]

    def _with_form(self, intent: Intent) -> Intent:
        match intent:
            case Action():
                return self._filled(intent)
            case Promote():
                return intent._replace(values={**intent.values, **self._values()})
            case FixAll():
                return intent._replace(reason=self._values().get("reason", ""))
        return intent

    def _fields(self) -> Sequence[Field]:
        if isinstance(first := self._intents[0], FixAll) and first.chosen:
            needed = any("reason" in fix.value_names() for fix in first.chosen)
            return (REASON if needed else _ANY_REASON,)
        if not self._act or not (scan := self._controller.scan):
            return self.form.fields or self._more_fields
        try:
            own = self._controller.service.actions.form(scan.snapshot, self._filled(self._act))
        except MemdeskError:
            return self.form.fields  # The entry is gone. The preview says so, and the draft stays.
        return (*own, *self._more_fields)

    def _changed(self) -> None:
        self.outdate()
        self.apply_button.setEnabled(True)
        self._timer.start()

    def preview(self, refusal: MemdeskError | None = None) -> None:
        self.form.show_fields(self._fields())
        if unchosen := [field for field in self.form.missing if field.input is Input.CHOICE]:
            self.show_plan(None)
            self._status.setText(f"Choose under “{unchosen[0].label}” to see the change.")
            self._status.show()
        else:
            super().preview(refusal)

    def show_plan(self, plan: Plan | None) -> None:
        shown = plan or Plan("", "", ())
        self.apply_button.setEnabled(bool(plan or self.form.missing))
        # Keeping an agent's change writes no file, so what becomes reviewed is shown instead.
        kept = file_edits(shown.steps, Area.REVIEWED) if shown.op == "promote" else ()
        edits = list({edit.file: edit for edit in (*shown.edits, *kept)}.values())
        if len(edits) > 2:  # In a long preview, what the agent gets comes first.
            loaded = {budget.file for budget in shown.budgets_after}
            edits.sort(key=lambda edit: edit.file not in loaded)
        self.diff.show_edits(edits)
        self._edit_button.setEnabled(bool(edits))
        self.notes.show_notes(shown.notes)
        self._status.setText("No file changes." if shown.steps else "There is nothing to change.")
        self._status.setVisible(plan is not None and not edits)
        moved = [budget for budget in shown.budgets_after if budget not in shown.budgets_before]
        self.gauges.show_budgets(moved, self._controller.near_percent, shown.budgets_before)

    def apply(self) -> None:
        if missing := self.form.missing:
            self.complain(MemdeskError(f"Fill in “{missing[0].label}”."))
            self.form.inputs[missing[0].name].setFocus()
        elif self.plan or self.form.fields:  # With no form, the preview has not been seen yet.
            super().apply()

    def _edit_result(self) -> None:
        [merge] = self.intents()
        scan, plan = self._controller.scan, self.plan
        target = scan.entry(merge.into) if scan and isinstance(merge, Merge) else None
        for edit in plan.edits if plan and target else ():
            if target and edit.file == target.file and edit.after:
                edit_result(self, self._controller, merge, edit).accepted.connect(self.accept)

    def reject(self) -> None:
        values = self.form.values
        if any(f.input is Input.TEXT and values[f.name] != f.default for f in self.form.fields):
            confirm(self, "What you typed has not been saved.", "Discard it", partial(self.done, 0))
        else:
            super().reject()
