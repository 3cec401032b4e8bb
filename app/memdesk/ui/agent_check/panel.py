"""How far the person's agent has got, and what it said of each entry."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from memdesk.agent_check.answers import Verdict
from memdesk.agent_check.run import Outcome
from memdesk.model.notes import Tone
from memdesk.ui.controller import Controller, in_words
from memdesk.ui.dialogs.messages import tell
from memdesk.ui.widgets.basics import Complaint, Text, button, card, column
from memdesk.ui.widgets.table import Cell, Column, Table

_MOST_ROWS = 5
_BADGES = {
    Verdict.HOLDS: ("Still true", Tone.GOOD),
    Verdict.OUTDATED: ("Outdated", Tone.BAD),
    Verdict.FINISHED: ("Finished", Tone.WARNING),
    Verdict.CANNOT_TELL: ("Cannot tell", Tone.QUIET),
}


class AgentPanel(QFrame):
    inbox_wanted = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._run = controller, controller.agent_run
        self.status, self.problem = Text(role="strong"), Complaint()
        self.table = Table[Outcome](
            "What the agent said",
            lambda each: each.entry,
            Column("", self._state_cell, 11),
            Column("", lambda each: Cell(each.entry, style="text")),
        )
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.table.moved.connect(self._show_problem)
        self._cancel = button("Cancel", self._run.cancel)
        self._inbox = button("Review", self.inbox_wanted.emit, "primary")
        self._close = button("Close", self._run.dismiss)
        self._details = button("What it printed…", self._show_details)
        head = ((self.status, 1), self._inbox, self._cancel, self._close)
        self.setLayout(column(card(self.table, *head), self.problem, self._details))
        self._run.changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        run = self._run
        service = self._controller.services.get(run.key)
        elsewhere = (
            f" in {service.store.name}" if service and run.key != self._controller.key else ""
        )
        self.setVisible(bool(run.entries))
        self.status.setText(run.summary + elsewhere)
        self._cancel.setVisible(run.running)
        self._close.setVisible(not run.running)
        self._inbox.setVisible(bool(service) and any(each.item for each in run.outcomes))
        self._details.setVisible(bool(getattr(run.error, "detail", "")))
        self.table.fill([*run.outcomes, *map(Outcome, run.entries[len(run.outcomes) :])])
        rows = min(len(run.entries), _MOST_ROWS)
        self.table.setFixedHeight(self.table.verticalHeader().defaultSectionSize() * rows + 2)
        if run.running and not self.table.hasFocus():
            self.table.selectRow(min(len(run.outcomes), len(run.entries) - 1))
        elif failed := next((each for each in run.outcomes if each.problem), None):
            self.table.select(failed.entry)
        self._show_problem()

    def _state_cell(self, outcome: Outcome) -> Cell:
        run, at = self._run, len(self._run.outcomes)
        if outcome.verdict:
            return Cell("", *_BADGES[outcome.verdict])
        if outcome.problem:
            return Cell("", "No answer", Tone.WARNING)
        if run.running and run.entries[at : at + 1] == [outcome.entry]:
            return Cell("", "Checking…", Tone.INFO)
        return Cell("", "Waiting" if run.running else "Not checked")

    def _show_problem(self) -> None:
        current, error = self.table.current, self._run.error
        problems = (current.problem if current else "", str(in_words(error)) if error else "")
        self.problem.say("\n".join(filter(None, problems)))

    def _show_details(self) -> None:
        if self._run.error:
            error = in_words(self._run.error)
            tell(self, "The agent stopped", str(error), error.detail)
