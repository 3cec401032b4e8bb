"""How far the person's agent has got, above whichever view is open."""

from __future__ import annotations

from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from memdesk.agent_check.answers import Verdict
from memdesk.model.notes import Tone
from memdesk.ui.agent_check.run import AgentRun
from memdesk.ui.controller import in_words
from memdesk.ui.dialogs.messages import tell
from memdesk.ui.widgets.basics import STRETCH, Badge, Complaint, Text, button, clear, column, row


class AgentBar(QFrame):
    review_wanted = Signal()

    def __init__(self, run: AgentRun) -> None:
        super().__init__()
        self.setProperty("role", "guide")
        self._run = run
        self.status, self.problem, self._tally = Text(role="strong"), Complaint(), row()
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Entries answered")
        self._progress.setFixedWidth(140)
        self._stop, self._close = button("Stop", run.stop), button("Close", run.dismiss)
        self._details = button("Details…", self._show_details)
        self._rest = button("Carry on…", lambda: run.carry_on())
        self._review = button("Review", self.review_wanted.emit, "primary")
        buttons = (self._details, self._rest, self._review, self._stop, self._close)
        line = row(self._progress, self.status, self._tally, STRETCH, *buttons, spacing=10)
        self.setLayout(column(line, self.problem, margins=(20, 6, 20, 6), spacing=4))
        run.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        run = self._run
        self.setVisible(run.run is not None)
        verdicts = Counter(each.verdict for each in run.outcomes)
        total = run.run.progress.total if run.run else 0
        self._progress.setRange(0, total)
        self._progress.setValue(len(run.outcomes))
        self.status.setText(run.summary)
        self.status.setMinimumWidth(self.status.sizeHint().width())
        clear(self._tally)
        for verdict in (each for each in (*Verdict, None) if verdicts[each]):
            word, tone = verdict.badge if verdict else ("No answer", Tone.WARNING)
            self._tally.addWidget(Badge(f"{word} {verdicts[verdict]:,}", tone))
        self.problem.say(str(in_words(run.error)) if run.error else "")
        self._stop.setVisible(run.running)
        self._close.setVisible(not run.running)
        self._rest.setVisible(not run.running and len(run.outcomes) - verdicts[None] < total)
        self._review.setVisible(any(each.item for each in run.outcomes))
        self._details.setVisible(bool(self._problems()))

    def _problems(self) -> str:
        printed = in_words(self._run.error).detail if self._run.error else ""
        unanswered = (f"{o.entry}: {o.problem}" for o in self._run.outcomes if o.problem)
        return "\n".join(filter(None, (printed, *unanswered)))

    def _show_details(self) -> None:
        tell(self, "What went wrong", self._run.summary, self._problems())
