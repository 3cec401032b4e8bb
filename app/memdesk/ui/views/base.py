"""What every view has: a review to draw, and the commands that it can carry out just now."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QSplitter, QStackedLayout, QWidget

from memdesk.model.entries import Entry
from memdesk.model.intents import Act, FixAll
from memdesk.model.review import Review
from memdesk.ui.controller import Desk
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

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.empty = desk, Empty()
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

    def refresh(self, review: Review) -> None:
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
            PlanDialog(self, self.desk, title, act).open()
        elif act.action == "unlock":
            self._unlock()
        elif act.action == "purge":
            self._purge(act.entry or "")
        else:
            label = self.desk.workspace.offers.label(act.action)
            PlanDialog(self, self.desk, f"{label}: {subject}" if subject else label, act).open()

    def entry_action(self, entry: Entry | None, action: str) -> Handler | None:
        offered = entry and any(
            o.action == action for o in self.desk.workspace.offers.for_entry(entry)
        )
        return (
            partial(self.act, Act(action, entry.id, entry.revision), entry.title)
            if entry and offered
            else None
        )

    def entry_choices(self, entry: Entry | None) -> list[Choice]:
        if entry is None:
            return []
        offers = self.desk.workspace.offers
        choices = [
            Choice(
                f"{offer.label}…",
                partial(self.act, Act(offer.action, entry.id, entry.revision), entry.title),
            )
            for offer in offers.for_entry(entry)
        ]
        if offers.copyable(entry) and len(self.desk.workspaces) > 1:
            choices.append(
                Choice("Copy to another store…", lambda: CopyDialog(self, self.desk, entry).open())
            )
        return [*choices, Choice("Purge from Memdesk's records…", partial(self._purge, entry.id))]

    def file_editor(self, file: str | None, line: int | None = None) -> Handler | None:
        review = self.desk.review
        if not file or not review or not self.desk.workspace.offers.editable(review.snapshot, file):
            return None
        return partial(edit_file, self, self.desk, file, line)

    def own_editor(self, file: str | None, line: int | None = None) -> Handler | None:
        review = self.desk.review
        on_disk = file and review and file in review.snapshot.sources.modified
        return (
            partial(open_outside, self.desk.workspace.store.root / (file or ""), line or 1)
            if on_disk
            else None
        )

    def _unlock(self) -> None:
        desk, workspace = self.desk, self.desk.workspace
        if holder := workspace.lock_holder():
            question = (
                f"{holder.file} was {holder}. Remove it only if nothing is writing to this store."
            )
            remove = partial(
                desk.ask,
                self,
                lambda: workspace.unlock(holder),
                lambda _: desk.said.emit("Removed the lock"),
                writes=True,
            )
            confirm(self, question, "Remove the lock", remove)

    def _purge(self, entry: str) -> None:
        desk, workspace = self.desk, self.desk.workspace

        def done(caveat: str) -> None:
            desk.said.emit(f"Purged {entry}")
            desk.look_again(workspace.store.key)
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
            partial(desk.ask, self, lambda: workspace.purge(entry), done, writes=True),
        )
