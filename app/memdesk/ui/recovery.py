"""What the window shows in place of a store whose review history is lost."""

from __future__ import annotations

from functools import partial

from memdesk.scan.result import LostHistory
from memdesk.service.review_history import Recovery
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.widgets.basics import Empty, button

_WHAT_HAPPENED = (
    "Memdesk's database for this store was deleted, emptied or damaged. The store itself is "
    "untouched, but what agents have changed in it is unknown until you choose how to go on."
)
_ACCEPT = "Whatever agents have written here since the last review will count as reviewed."


class RecoveryPage(Empty):
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        accept = partial(self._recover, Recovery.ACCEPT)
        self.buttons = {
            Recovery.FROM_BACKUP: button(
                "Restore the backup", partial(self._recover, Recovery.FROM_BACKUP), "primary"
            ),
            Recovery.REVIEW_ALL: button(
                "Review everything", partial(self._recover, Recovery.REVIEW_ALL)
            ),
            Recovery.ACCEPT: button(
                "Accept everything…", lambda: confirm(self, _ACCEPT, "Accept everything", accept)
            ),
        }
        super().__init__(*self.buttons.values())

    def show_loss(self, lost: LostHistory) -> None:
        backup = (
            f"There is a backup from {lost.backup:%Y-%m-%d %H:%M}."
            if lost.backup
            else "There is no backup."
        )
        self.say("The review history is lost", f"{_WHAT_HAPPENED}\n{backup}")
        self.buttons[Recovery.FROM_BACKUP].setVisible(lost.backup is not None)

    def _recover(self, choice: Recovery) -> None:
        controller, service, key = self._controller, self._controller.service, self._controller.key
        controller.ask(
            self,
            lambda: service.history.recover(choice),
            lambda _: controller.rescan(key),
            writes=True,
        )
