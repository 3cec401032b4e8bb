"""Guides the first review: a bar above the views that opens each step in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QWidget

from memdesk.model.findings import Severity
from memdesk.model.plans import Plan
from memdesk.model.verification import Status
from memdesk.review.first_review import ReviewStep, remaining
from memdesk.review.folding import folded
from memdesk.review.result import ScanResult
from memdesk.text.lines import digest
from memdesk.text.names import counted
from memdesk.ui.commands import ViewName
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.preferences import Preferences
from memdesk.ui.widgets.basics import RIGHT, STRETCH, Text, button, column, row

_WHERE: dict[ReviewStep, tuple[ViewName, str]] = {
    ReviewStep.SECRETS: (
        "findings",
        "Take each out with f, or dismiss it with d if it is harmless.",
    ),
    ReviewStep.UNREACHED: (
        "findings",
        "The agent cannot read these. f shows a fix before making it.",
    ),
    ReviewStep.OUT_OF_DATE: (
        "staleness",
        "The project contradicts these. f updates, e corrects, a archives.",
    ),
    ReviewStep.FINISHED: ("entries", "x takes one out of the selection. a archives the rest."),
    ReviewStep.PREFERENCES: (
        "entries",
        "y says that it is still your preference. x selects several.",
    ),
}
_STEPS = list(ReviewStep)
_NEED_THE_PROJECT = (ReviewStep.OUT_OF_DATE, ReviewStep.PREFERENCES)
# What is remembered of a store is one of these, and how many steps were passed.
_RUNNING, _LEFT, _OVER = "running", "left", "over"
_Place = tuple[str, ViewName | None]
_ELSEWHERE = "This step is not on screen."
_UNCHECKED = {
    Status.WRONG: "that your agent found wrong",
    Status.CHECK: "still to check",
    Status.UNCHECKED: "that nobody has read against the project",
    Status.UNASSESSED: "that could not be checked",
}
_ADVICE = (
    "Memdesk checks names, paths and values. It takes reading to see that a bug has been fixed or "
    "a design reversed, and your own agent can do that."
)


class FirstReview(QFrame):
    step_opened = Signal(str, str)  # A view, and what to show there.
    ask_agent = Signal()
    step_left = Signal()  # The views may show everything again.

    def __init__(self, controller: Controller, preferences: Preferences) -> None:
        super().__init__()
        self.setProperty("role", "guide")
        self._controller, self._preferences = controller, preferences
        self._opened: dict[str, ReviewStep] = {}
        # The store and view on screen, and those in which the review last put the curator.
        self._shown: _Place = ("", None)
        self._put: _Place | None = None
        self._decided_in: dict[tuple[str, int], int] = {}  # The step of each operation.
        self._wants_summary = True
        self.title, self.advice = Text(role="strong"), Text(role="muted")
        self._go_on = button("", self._start_or_go_on)
        self._leave = button("", self._leave_or_close, "link")
        words = column(self.title, self.advice, spacing=1)
        self.setLayout(
            row((words, 1), self._go_on, self._leave, margins=(20, 7, 20, 7), spacing=14)
        )
        self.hide()

    @property
    def _setting(self) -> str:
        return f"first-review/{digest(self._controller.key, length=16)}"

    def _recall(self) -> tuple[str, int]:
        state, _, position = self._preferences.get(self._setting).partition(" ")
        return state, int(position) if position.isdecimal() else 0

    def _remember(self, state: str, position: int = 0) -> None:
        self._preferences.put(self._setting, f"{state} {position}")

    @property
    def running(self) -> bool:
        return self._recall()[0] == _RUNNING

    @property
    def _is_elsewhere(self) -> bool:
        """The review never takes the window from someone who has turned to other work."""
        return self._put not in (None, self._shown)

    def begin(self) -> None:
        """For a store that has just been added. If nothing needs deciding, a line says so."""
        if self._controller.key:
            self._wants_summary = False
            self._remember(_RUNNING)
            self._return()

    def toggle(self) -> None:
        if self.running:
            self._leave_or_close()
        else:
            self._wants_summary = True
            self._remember(_RUNNING, self._recall()[1])
            self._return()

    def go_on(self) -> None:
        """To the next step, or back to this one if it is not on screen."""
        if not self._is_elsewhere:
            self._remember(_RUNNING, self._recall()[1] + 1)
        self._return()

    def _return(self) -> None:
        self._opened.pop(self._controller.key, None)
        self._put = None
        self._draw(self._controller.scan)

    def follow(
        self, scan: ScanResult | None, view: ViewName | None, own_write: Plan | None
    ) -> None:
        """Draw the bar for this scan, and move on if the step has nothing left."""
        if self._shown[0] not in ("", self._controller.key):
            self._put = ("", None)  # Opening another store has cleared the step's list.
        self._shown = (self._controller.key, view)
        if scan and scan.history and own_write and self.running:
            self._follow_undo(scan, own_write)
        self._draw(scan)

    def _follow_undo(self, scan: ScanResult, own_write: Plan) -> None:
        """Undoing a decision returns to the step in which it was made."""
        key, position = scan.store.key, self._recall()[1]
        if own_write.undoes is None:
            self._decided_in.setdefault((key, scan.history[0].id), position)
        else:
            self._remember(_RUNNING, self._decided_in.get((key, own_write.undoes), position))

    def _draw(self, scan: ScanResult | None) -> None:
        state, position = self._recall()
        if not scan or scan.problem or state == _OVER:
            self.hide()
        elif state == _RUNNING:
            self._put = self._put or self._shown
            self._go_on_from(position, scan)
        else:
            self._offer(scan, _STEPS[position:], resuming=state == _LEFT)

    def _go_on_from(self, position: int, scan: ScanResult) -> None:
        key, left = scan.store.key, remaining(scan)
        # Nothing can be called up to date until the project has been checked.
        waits = bool(scan.unchecked) and key not in self._controller.checks.stopped
        waiting = _NEED_THE_PROJECT if waits else ()
        ahead = [step for step in _STEPS[position:] if left[step] or step in waiting]
        if not ahead:
            self._remember(_RUNNING, len(_STEPS))
            if waits:
                self._show("First review: checking against the project…", "", "")
            elif self._is_elsewhere and self._wants_summary:
                self._show("First review: nothing is left to decide", "", "Finish")
            else:
                self._finish(scan)
            return
        step, (view, advice) = ahead[0], _WHERE[ahead[0]]
        self._remember(_RUNNING, _STEPS.index(step))
        self._wants_summary |= bool(left[step])
        later = sum(left[each] for each in ahead[1:])
        counts = f"{left[step]:,} left here" + (f", {later:,} after this" if later else "")
        number = f"step {_STEPS.index(step) + 1} of {len(_STEPS)}"
        counts = counts if left[step] else "checking against the project…"
        title = f"First review, {number}: {step.label} · {counts}"
        if self._is_elsewhere:
            self._show(title, _ELSEWHERE, "Go to this step")
            return
        self._show(title, advice if left[step] else "", "Skip this step")
        if left[step] and self._opened.get(key) != step:
            self._opened[key] = step
            self._put = self._shown = (key, view)
            self.step_left.emit()
            self.step_opened.emit(view, step.value)

    def _offer(self, scan: ScanResult, steps: list[ReviewStep], *, resuming: bool) -> None:
        left = {step: count for step, count in remaining(scan).items() if step in steps}
        # A store that is already being looked after is not asked to begin again.
        new = len(scan.history) <= 1 and not scan.items
        if not any(left.values()) or not (resuming or new):
            self.hide()
            return
        things = counted(sum(left.values()), "thing")
        parts = "; ".join(f"{each.label}: {n:,}" for each, n in left.items() if n)
        self._show(f"First review: {things} to decide", parts, "Resume" if resuming else "Start")

    def _show(self, title: str, advice: str, verb: str) -> None:
        self.title.setText(title)
        self.advice.setText(advice)
        self._go_on.setText(f"{verb}  ({'s' if self.running else 'Ctrl+R'})")
        self._go_on.setVisible(bool(verb))
        self._leave.setText("Leave" if self.running else "Hide")
        self.show()

    def _start_or_go_on(self) -> None:
        (self.go_on if self.running else self.toggle)()

    def _leave_or_close(self) -> None:
        was_running = self.running
        self._remember(_LEFT if was_running else _OVER, self._recall()[1])
        self._draw(self._controller.scan)
        if was_running:
            self.step_left.emit()

    def _finish(self, scan: ScanResult) -> None:
        self._remember(_OVER)
        self.hide()
        if not self._wants_summary:
            self._controller.said.emit("The first review found nothing to decide")
            return
        self.step_left.emit()
        self.step_opened.emit("staleness", "")
        ReviewSummary(self, scan, self.ask_agent.emit).open()


class ReviewSummary(Dialog):
    def __init__(self, parent: QWidget, scan: ScanResult, ask_agent: Callable[[], object]) -> None:
        super().__init__(parent, "The first review is over")
        left, findings = remaining(scan), folded(scan.findings).findings
        unread = scan.severities[Severity.UNASSESSED]
        faults = [
            (left[ReviewStep.SECRETS], "likely secrets or hidden texts"),
            (left[ReviewStep.UNREACHED], "faults that keep memory from the agent"),
        ]
        known = [(scan.statuses[Status.CONFIRMED], "entries confirmed")]
        known += [] if unread else [fault for fault in faults if not fault[0]]
        others = sum(f.severity in (Severity.ERROR, Severity.WARNING) for f in findings)
        unchecked = [
            *faults,
            *((scan.statuses[state], f"entries {words}") for state, words in _UNCHECKED.items()),
            (unread, "files or checks that could not be read or run"),
            (others, "errors and warnings in all, listed in Findings"),
            (len(scan.items), "items waiting in the Inbox"),
        ]
        ask = button("Check them all…", self.accept)
        ask.setVisible(bool(scan.store.project and scan.trust))
        self.accepted.connect(ask_agent)
        close = button("Close", self.reject, "primary")
        self.lay_out(
            _figures("What is known", known),
            _figures("What is still open or unchecked", (row for row in unchecked if row[0])),
            Text(_ADVICE, "muted", wrap=True),
            STRETCH,
            buttons=(ask, close),
            size=(640, 400),
        )
        close.setFocus()


def _figures(title: str, rows: Iterable[tuple[int, str]]) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(10)
    grid.setColumnMinimumWidth(0, 40)
    grid.setColumnStretch(1, 1)
    for position, (count, words) in enumerate(rows):
        grid.addWidget(Text(f"{count:,}", "strong"), position, 0, RIGHT)
        grid.addWidget(
            Text(words.replace("entries", "entry") if count == 1 else words), position, 1
        )
    return column(Text(title if grid.count() else "", "strong"), grid, margins=(0, 6, 0, 0))
