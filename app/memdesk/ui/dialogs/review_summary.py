"""The end of the first review: what is known of the store, and what is still unchecked."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from memdesk.model.findings import Severity
from memdesk.model.verification import Standing
from memdesk.review.first_review import ReviewStep, remaining
from memdesk.review.folding import folded
from memdesk.review.result import ScanResult
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import RIGHT, STRETCH, Text, button, column

_KNOWN = {
    Standing.VERIFIED: "verified by a person",
    Standing.UNCHANGED: "with no sign of change in the code that they name",
}
_UNCHECKED = {
    Standing.OUT_OF_DATE: "still out of date",
    Standing.DUE: "due to be verified again",
    Standing.CODE_CHANGED: "about code that has changed since; nobody has read them against it",
    Standing.NOTHING: "with nothing that Memdesk can look up in the project",
    Standing.UNASSESSED: "that could not be checked",
}
_ADVICE = (
    "Memdesk checks names, paths and values. It takes reading to see that a bug has been fixed or "
    "a design reversed, and your own agent can do that."
)


class ReviewSummary(Dialog):
    def __init__(self, parent: QWidget, scan: ScanResult, ask_agent: Callable[[], object]) -> None:
        super().__init__(parent, "The first review is over")
        left, findings = remaining(scan), folded(scan.findings).findings
        unread = scan.severities[Severity.UNASSESSED]
        faults = [
            (left[ReviewStep.SECRETS], "likely secrets or hidden texts"),
            (left[ReviewStep.UNREACHED], "faults that keep memory from the agent"),
        ]
        known = [(scan.standings[state], f"entries {words}") for state, words in _KNOWN.items()]
        known += [] if unread else [fault for fault in faults if not fault[0]]
        others = sum(f.severity in (Severity.ERROR, Severity.WARNING) for f in findings)
        unchecked = [
            *faults,
            *((scan.standings[state], f"entries {words}") for state, words in _UNCHECKED.items()),
            (unread, "files or checks that could not be read or run"),
            (others, "errors and warnings in all, listed in Findings"),
            (len(scan.items), "items waiting in the Inbox"),
        ]
        ask = button("Ask my agent to check…", self.accept)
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
