"""One entry's claim, beside the commits and diffs that bear on it, and the box to verify it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from memdesk.editing.common import Verify
from memdesk.errors import MemdeskError
from memdesk.evidence.source_changes import Source
from memdesk.model.entries import Entry
from memdesk.model.verification import Verification
from memdesk.ui.commands import CommandId
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import (
    STRETCH,
    Complaint,
    Text,
    button,
    card,
    clear,
    column,
    frame,
    row,
    scrolled,
)
from memdesk.ui.widgets.code import Line, diff_lines, source_lines
from memdesk.ui.widgets.diff import FittedCode

_MOST_COMMITS = 8


class EvidencePane(QFrame):
    verified = Signal()

    def __init__(
        self, controller: Controller, run: Callable[[CommandId], object], back_to: QWidget
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._controller, self._back_to = controller, back_to
        self._shown: tuple[Entry | None, Verification | None] = (None, None)
        self.title = Text(role="title")
        self.why = Text(role="muted", wrap=True)
        self.error = Complaint()
        self._sources: tuple[Source, ...] = ()
        self._cards = column(spacing=10)
        self.evidence = QLineEdit(placeholderText="The file, command or person that confirms it")
        self.evidence.setAccessibleName("What did you check?")
        self.evidence.returnPressed.connect(self._verify)
        QShortcut(
            QKeySequence("Escape"), self.evidence, context=Qt.ShortcutContext.WidgetShortcut
        ).activated.connect(back_to.setFocus)
        self._buttons: dict[CommandId, QWidget] = {
            "verify": button("Verify", self._verify, "primary"),
            "edit": button("Correct…", partial(run, "edit")),
            "archive": button("Archive…", partial(run, "archive")),
        }
        self.setLayout(
            column(
                self.title,
                self.why,
                (scrolled(column(self._cards, STRETCH)), 1),
                Text("What did you check?", "strong"),
                self.evidence,
                self.error,
                row(*self._buttons.values(), STRETCH),
                margins=16,
            )
        )

    def enable(self, handlers: Mapping[CommandId, object]) -> None:
        for command, each in self._buttons.items():
            each.setEnabled(bool(handlers.get(command)))

    def show_entry(self, entry: Entry | None, trust: Verification | None) -> None:
        earlier, unchanged = self._shown[0], (entry, trust) == self._shown
        self._shown = (entry, trust)
        if not unchanged:
            same = entry is not None and earlier is not None and entry.id == earlier.id
            interrupted = same and self.evidence.text()
            self.error.say(
                "This changed just now. Read it again before verifying." if interrupted else ""
            )
            self.evidence.setText(self.evidence.text() if same else "")
            self.title.setText(entry.title if entry else "No entry is in this state")
            self.why.setText(_story(trust) if trust else "")
            self._show_sources(())

        def show(found: tuple[Source, ...]) -> None:
            if self._shown == (entry, trust):
                self._show_sources(found)

        if entry and entry.citations:
            self._controller.ask(
                self,
                partial(self._controller.service.evidence, entry.id, self._controller.scan),
                show,
            )

    def _show_sources(self, sources: tuple[Source, ...]) -> None:
        entry = self._shown[0]
        if sources and sources == self._sources:
            return
        self._sources = sources
        clear(self._cards)
        if entry is None:
            return
        claim = source_lines(entry.body.strip() or entry.description)
        self._cards.addWidget(
            card(
                FittedCode(
                    "The claim", [line._replace(number=None) for line in claim], numbered=False
                )
            )
        )
        for source in (each for each in sources if each.edit):
            commits = [Text(commit, "small") for commit in source.commits[:_MOST_COMMITS]]
            lines = list(diff_lines(filter(None, [source.edit]), headed=False)) or [
                Line(None, "The same as at that commit.", "gap")
            ]
            body = column(
                column(*commits, margins=(12, 6 if commits else 0, 12, 0), spacing=2),
                FittedCode(f"Changes to {source.file}", lines),
                spacing=2,
            )
            self._cards.addWidget(
                card(frame(body), (Text(source.file, "strong"), 1), Text(source.summary, "small"))
            )
        if cited := [each.file for each in sources if not each.edit]:
            self._cards.addWidget(Text(f"Cites {', '.join(cited)}", "muted", wrap=True))

    def _verify(self) -> None:
        if not (entry := self._shown[0]):
            return
        if not self.evidence.text().strip():
            self.error.say("Say what you checked. A new date alone is not evidence.")
            self.evidence.setFocus()
            return

        def done() -> None:
            self.evidence.clear()
            self._back_to.setFocus()
            self.verified.emit()

        def refused(error: MemdeskError) -> None:
            self.error.say(str(error))

        act = Verify(entry=entry.id, revision=entry.revision, evidence=self.evidence.text())
        self._controller.apply(act, owner=self, then=done, failed=refused)


def _story(trust: Verification) -> str:
    stamp = trust.stamp
    if not stamp or not stamp.hash:
        return f"{trust.why}."
    at = f" at {stamp.commit[:7]}" if stamp.commit else ""
    return f"{trust.why}.\nVerified {stamp.day}{at} by {stamp.by}: “{stamp.against}”"
