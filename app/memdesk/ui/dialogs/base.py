"""The two sorts of dialog that change something: a small form, and a live preview of a plan."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QPushButton, QWidget

from memdesk.editing.action import Intent
from memdesk.editing.intents import Field
from memdesk.errors import MemdeskError
from memdesk.model.plans import Plan
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.dialogs.messages import Dialog, confirm
from memdesk.ui.widgets.basics import STRETCH, Part, Text, button
from memdesk.ui.widgets.form import Form

Result = TypeVar("Result")


class FormDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        title: str,
        *fields: Field,
        stacked: bool = False,
    ) -> None:
        super().__init__(parent, title)
        self._controller, self.form = controller, Form(stacked=stacked)
        self.form.show_fields(fields)
        self.advice = Text(role="muted", wrap=True)

    def ask(
        self,
        verb: str,
        submit: Callable[[], object],
        *more: Part,
        size: tuple[int, int],
        others: Sequence[QPushButton] = (),
    ) -> None:
        buttons = (*others, self.cancel_button(), button(verb, submit, "primary"))
        self.lay_out(self.form, self.advice, *more, STRETCH, buttons=buttons, size=size)
        self.open()

    def carry_out(
        self, work: Callable[[], Result], then: Callable[[Result], object], queue: str | None = None
    ) -> None:
        """Close if the work succeeds, and else say why not. Only the store's own queue writes."""

        def done(result: Result) -> None:
            self.accept()
            then(result)

        self._controller.ask(self, work, done, self.complain, queue=queue, writes=not queue)


class PreviewDialog(Dialog):
    """A subclass gives its `intents`, and draws their plan. That plan is what is written."""

    def __init__(self, parent: QWidget, controller: Controller, title: str) -> None:
        super().__init__(parent, title)
        self._controller, self._previews = controller, Latest(controller, self)
        self._apply_when_ready = False
        self.plan: Plan | None = None  # Set only while the preview matches the intents.
        self.apply_button = button("Apply", self.apply, "primary")

    def intents(self) -> Sequence[Intent]:
        raise NotImplementedError

    def show_plan(self, plan: Plan | None) -> None:
        raise NotImplementedError

    def outdate(self) -> None:
        self.plan, self._apply_when_ready = None, False
        self._previews.drop()

    def preview(self, refusal: MemdeskError | None = None) -> None:
        def show(plan: Plan | None, error: MemdeskError | None = refusal) -> None:
            self.plan = plan
            self.complain(error)
            self.apply_button.setEnabled(bool(plan))
            self.show_plan(plan)
            if plan and self._apply_when_ready:
                self.apply()

        controller = self._controller
        checked = controller.checks.found(controller.key)
        work = partial(controller.service.preview, *self.intents(), checked=checked)
        self._previews.ask(work, show, partial(show, None))

    def apply(self) -> None:
        # Enter may follow the last letter before its preview has come back.
        self._apply_when_ready = self.plan is None
        if self.plan and self.plan.to_confirm:  # Its warning may not have been read yet.
            confirm(self, " ".join(self.plan.to_confirm), "Go on", partial(self._write, self.plan))
        elif self.plan:
            self._write(self.plan)

    def _write(self, plan: Plan) -> None:
        self.apply_button.setEnabled(False)
        self._controller.apply(
            *self.intents(),
            seen=plan,
            confirmed=bool(plan.to_confirm),
            owner=self,
            then=self.accept,
            failed=self._refused,
        )

    def _refused(self, error: MemdeskError) -> None:
        self.outdate()
        self.preview(error)
