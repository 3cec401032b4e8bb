"""What the window shows in place of a store whose review history is lost."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QFormLayout, QWidget

from memdesk.review.result import LostHistory
from memdesk.review.review_history import Recovery
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.widgets.basics import STRETCH, Text, button, column, frame, row

_WHAT_HAPPENED = (
    "Memdesk's database for this store was deleted, emptied or damaged. The store itself is "
    "untouched, but what agents have changed in it is unknown until you choose how to go on."
)
_RESTORE = "What has changed since then will wait in the Inbox."
_REVIEW = "Every entry will wait in the Inbox, as if an agent had just written it."
_ACCEPT = "Whatever agents have written here since the last review will count as reviewed."


class RecoveryPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        restore, review, accept = (
            partial(self._recover, choice)
            for choice in (Recovery.FROM_BACKUP, Recovery.REVIEW_ALL, Recovery.ACCEPT)
        )
        self._restore = button("Restore the backup", restore, "primary")
        self._review = button("Review everything", review)
        self._backup = Text(role="muted", wrap=True)
        ask = partial(confirm, self, _ACCEPT, "Accept everything", accept)
        choices = QFormLayout(horizontalSpacing=16, verticalSpacing=14)
        for choice, meaning in (
            (self._restore, self._backup),
            (self._review, Text(_REVIEW, "muted", wrap=True)),
            (button("Accept everything…", ask), Text(_ACCEPT, "muted", wrap=True)),
        ):
            choice.setAutoDefault(True)  # So that Enter presses the one with the focus.
            choice.setMinimumWidth(self._restore.sizeHint().width() + 12)
            choices.addRow(choice, meaning)
        title = self._title = Text(role="title", wrap=True)
        body = frame(column(title, Text(_WHAT_HAPPENED, wrap=True), choices, spacing=16))
        body.setMaximumWidth(620)
        self.setLayout(column(STRETCH, row(STRETCH, (body, 20), STRETCH), STRETCH))

    def show_loss(self, lost: LostHistory) -> None:
        self._title.setText(f"The review history is lost: {self._controller.service.store.name}")
        self._restore.setEnabled(lost.backup is not None)
        self._backup.setText(
            f"There is a backup from {lost.backup:%Y-%m-%d %H:%M}. {_RESTORE}"
            if lost.backup
            else "There is no backup."
        )
        if not self.isAncestorOf(self.window().focusWidget() or self.window()):
            (self._restore if lost.backup else self._review).setFocus()

    def _recover(self, choice: Recovery) -> None:
        controller, service, key = self._controller, self._controller.service, self._controller.key
        controller.ask(
            self,
            lambda: service.history.recover(choice),
            lambda _: controller.rescan(key),
            writes=True,
        )
