"""What every view has: a scan to draw, and the commands that it can carry out just now."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QSplitter, QStackedLayout, QWidget

from memdesk.model.entries import Entry
from memdesk.model.intents import Act, FixAll
from memdesk.model.review import ScanResult
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.copy import CopyDialog
from memdesk.ui.dialogs.editor import edit_file
from memdesk.ui.dialogs.messages import confirm, tell
from memdesk.ui.dialogs.palette import Choice
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.external_editor import open_outside
from memdesk.ui.widgets.basics import Empty, button

Handler = Callable[[], object]
Handlers = dict[str, Handler | None]


def splitter(name: str, *panes: tuple[QWidget, int], open_gap: bool = False) -> QSplitter:
    made = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
    made.setObjectName(name)
    made.setHandleWidth(14 if open_gap else 1)
    made.setProperty("role", "open" if open_gap else "")
    for position, (pane, share) in enumerate(panes):
        made.addWidget(pane)
        made.setStretchFactor(position, share)
    made.setSizes([share * 1000 for _, share in panes])
    return made


class View(QWidget):
    hints: tuple[tuple[str, str], ...] = ()  # For the footer: a command, and a word for it.
    commands_changed = Signal()
    open_store = Signal(str, str, str)  # A store, a view in it, and what to show there.

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.empty = controller, Empty()
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty)

    def set_body(self, body: QWidget, focus: QWidget) -> None:
        self._stack.addWidget(body)
        self._focus = focus
        self.show_empty("", "")

    def show_empty(self, title: str, advice: str) -> None:
        """With no title, show the body."""
        self.empty.say(title, advice)
        self._stack.setCurrentIndex(0 if title else 1)

    def take_focus(self) -> None:
        self._focus.setFocus()

    def reset(self) -> None:
        """Another store has been opened."""

    def refresh(self, scan: ScanResult) -> None:
        raise NotImplementedError

    def reveal(self, target: str) -> None:
        """Go to what another view pointed at."""

    def handlers(self) -> Handlers:
        return {}

    def run(self, command: str) -> None:
        """Do for a button what the command's key does."""
        if handler := self.handlers().get(command):
            handler()

    def command_buttons(self, labels: Mapping[str, str]) -> dict[str, QPushButton]:
        """A button for each command. The first is the main one."""
        return {
            command: button(label, partial(self.run, command), "" if position else "primary")
            for position, (command, label) in enumerate(labels.items())
        }

    def show_available(self, buttons: Mapping[str, QPushButton]) -> None:
        handlers = self.handlers()
        for command, each in buttons.items():
            each.setVisible(bool(handlers.get(command)))
        self.commands_changed.emit()

    def choices(self) -> list[Choice]:
        """The actions on whatever is selected, for the Actions menu and the palette."""
        return []

    def act(self, act: Act | FixAll, subject: str = "") -> None:
        if isinstance(act, FixAll):
            title = f"Fix every “{subject}”" if subject else "Fix all that need no judgement"
            PlanDialog(self, self.controller, title, act).open()
        elif act.action == "unlock":
            self._unlock()
        elif act.action == "purge":
            self._purge(act.entry or "")
        else:
            label = self.controller.service.actions.label(act.action)
            PlanDialog(
                self, self.controller, f"{label}: {subject}" if subject else label, act
            ).open()

    def entry_action(self, entry: Entry | None, action: str) -> Handler | None:
        offered = entry and any(
            o.action == action for o in self.controller.service.actions.for_entry(entry)
        )
        return (
            partial(self.act, Act(action, entry.id, entry.revision), entry.title)
            if entry and offered
            else None
        )

    def entry_choices(self, entry: Entry | None) -> list[Choice]:
        if entry is None:
            return []
        actions = self.controller.service.actions
        choices = [
            Choice(
                f"{available.label}…",
                partial(self.act, Act(available.action, entry.id, entry.revision), entry.title),
            )
            for available in actions.for_entry(entry)
        ]
        if actions.copyable(entry) and len(self.controller.services) > 1:
            choices.append(
                Choice(
                    "Copy to another store…",
                    lambda: CopyDialog(self, self.controller, entry).open(),
                )
            )
        return [*choices, Choice("Purge from Memdesk's records…", partial(self._purge, entry.id))]

    def file_editor(self, file: str | None, line: int | None = None) -> Handler | None:
        scan = self.controller.scan
        if (
            not file
            or not scan
            or not self.controller.service.actions.editable(scan.snapshot, file)
        ):
            return None
        return partial(edit_file, self, self.controller, file, line)

    def own_editor(self, file: str | None, line: int | None = None) -> Handler | None:
        scan = self.controller.scan
        on_disk = file and scan and file in scan.snapshot.sources.modified
        return (
            partial(open_outside, self.controller.service.store.root / (file or ""), line or 1)
            if on_disk
            else None
        )

    def _unlock(self) -> None:
        controller, service = self.controller, self.controller.service
        if holder := service.lock_holder():
            question = (
                f"{holder.file} was {holder}. Remove it only if nothing is writing to this store."
            )
            remove = partial(
                controller.ask,
                self,
                lambda: service.unlock(holder),
                lambda _: controller.said.emit("Removed the lock"),
                writes=True,
            )
            confirm(self, question, "Remove the lock", remove)

    def _purge(self, entry: str) -> None:
        controller, service = self.controller, self.controller.service

        def done(caveat: str) -> None:
            controller.said.emit(f"Purged {entry}")
            controller.rescan(service.store.key)
            if caveat:
                tell(self, "Purged, but not gone", caveat)

        question = (
            f"Erase the text of {entry} from Memdesk's history, "
            "archive and proposals? The store's own files stay as they are. This cannot be undone."
        )
        confirm(
            self,
            question,
            "Purge",
            partial(controller.ask, self, lambda: service.purge(entry), done, writes=True),
        )
