"""What every view has: a scan to draw, and the commands that it can carry out just now."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QStackedLayout, QWidget

from memdesk.editing.action import Action, Intent
from memdesk.editing.common import Archive, FitHub, Purge, Unlock, Verify
from memdesk.model.entries import Entry
from memdesk.model.intents import FixAll
from memdesk.model.plans import Plan
from memdesk.scan.first_review import STILL_PREFERRED, is_preference
from memdesk.scan.result import ScanResult
from memdesk.service.search import entry_linked
from memdesk.text.names import counted, shorten
from memdesk.ui.commands import COMMANDS, CommandId
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.copy import CopyDialog
from memdesk.ui.dialogs.editor import edit_file
from memdesk.ui.dialogs.fit.dialog import FitDialog
from memdesk.ui.dialogs.messages import confirm, tell
from memdesk.ui.dialogs.palette import Choice
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.external_editor import open_outside
from memdesk.ui.menus import fill_menu
from memdesk.ui.widgets.basics import Empty, button
from memdesk.ui.widgets.table import Table

Handler = Callable[[], object]
Handlers = dict[CommandId, Handler | None]
Hints = tuple[tuple[CommandId, str], ...]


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


def counting(verb: str, ticked: Sequence[object]) -> str:
    """A button's label, such as “Archive 3…”."""
    return f"{verb} {len(ticked):,}…" if ticked else f"{verb}…"


def _verb(label: str) -> str:
    words = label.rstrip("…").lower().split()
    return " ".join(takewhile(lambda word: word.isalpha() and word not in ("to", "anyway"), words))


class View(QWidget):
    hints: Hints = ()  # For the footer: a command, and its word unless a button gives one.
    entry_wanted = Signal(str)  # By a link, so that Back returns here.
    commands_changed = Signal()
    open_store = Signal(str, str, str)  # A store, a view in it, and what to show there.

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.empty = controller, Empty()
        self.buttons: dict[CommandId, QPushButton] = {}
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

    @property
    def is_empty(self) -> bool:
        return self._stack.currentIndex() == 0

    def take_focus(self) -> None:
        self._focus.setFocus()

    def reset(self) -> None:
        """Another store has been opened."""

    def refresh(self, scan: ScanResult) -> None:
        raise NotImplementedError

    def refresh_after(self, scan: ScanResult, own_write: Plan) -> None:
        """Draw the scan that follows the curator's own change."""
        self.refresh(scan)

    def reveal(self, target: str) -> None:
        """Go to what another view pointed at."""

    @property
    def place(self) -> str:
        """What `reveal` needs to come back here, if a link can move this view."""
        return ""

    def handlers(self) -> Handlers:
        return {}

    def run(self, command: CommandId) -> None:
        """Do for a button what the command's key does."""
        if handler := self.handlers().get(command):
            handler()

    def command_buttons(self, labels: Mapping[CommandId, str]) -> dict[CommandId, QPushButton]:
        """A button for each command. The first is the main one."""
        made = {
            command: button(label, partial(self.run, command), "" if position else "primary")
            for position, (command, label) in enumerate(labels.items())
        }
        self.buttons |= made
        return made

    def worded_hints(self) -> Hints:
        """A key's hint has the verb that is on its button."""
        return tuple(
            (command, _verb(self.buttons[command].text()) if command in self.buttons else word)
            for command, word in self.hints
        )

    def work_on(self, table: Table[Any]) -> None:
        """Give a list its context menu, and follow its selection."""
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(partial(self._show_menu, table))
        table.ticks_changed.connect(self.show_commands)

    def show_commands(self) -> None:
        self.commands_changed.emit()

    def list_handlers(self, table: Table[Any]) -> Handlers:
        return {
            "next": partial(table.step, 1),
            "previous": partial(table.step, -1),
            "select": table.tick,
            "select-all": table.tick_all,
        }

    def _show_menu(self, table: Table[Any], spot: QPoint) -> None:
        if table.current not in table.ticked:
            table.set_ticked(())  # The menu is about the row that was clicked.
        handlers, choices = self.handlers(), []
        for command in (each for each in COMMANDS.values() if each.menu == "&Review"):
            if handler := handlers.get(command.id):
                own = self.buttons.get(command.id)
                label = own.text().replace("&&", "&") if own else command.label
                choices.append(Choice(label, handler, command.key_hint if command.keys else ""))
        offered = {choice.label for choice in choices}
        others = [] if table.ticked else [c for c in self.choices() if c.label not in offered]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill_menu(menu, choices, others)
        menu.popup(table.viewport().mapToGlobal(spot))

    def follow_link(self, file: str, target: str) -> None:
        if (scan := self.controller.scan) and (entry := entry_linked(scan, file, target)):
            self.entry_wanted.emit(entry.id)
        else:
            self.controller.said.emit(f"{shorten(target, 60)} is no entry of this store")

    def show_available(self, buttons: Mapping[CommandId, QPushButton]) -> None:
        handlers = self.handlers()
        for command, each in buttons.items():
            each.setVisible(bool(handlers.get(command)))
        self.commands_changed.emit()

    def choices(self) -> list[Choice]:
        """The actions on whatever is selected, for the Actions menu and the palette."""
        return []

    def act(self, act: Action | FixAll, subject: str = "") -> None:
        if isinstance(act, FixAll):
            title = f"Fix every “{subject}”" if subject else "Fix all that need no judgement"
            PlanDialog(self, self.controller, title, act).open()
        elif isinstance(act, Unlock):
            self._unlock()
        elif isinstance(act, Purge):
            self._purge(act.entry)
        else:
            act = self.controller.service.actions.own_form_of(act)
            if isinstance(act, FitHub):
                FitDialog(self, self.controller, act).open()
                return
            label = act.label
            PlanDialog(
                self, self.controller, f"{label}: {subject}" if subject else label, act
            ).open()

    def entry_action(self, entry: Entry | None, action: type[Action]) -> Handler | None:
        offered = entry and any(
            issubclass(o, action) for o in self.controller.service.actions.for_entry(entry)
        )
        return (
            partial(self.act, action(entry=entry.id, revision=entry.revision), entry.title)
            if entry and offered
            else None
        )

    def archiver(self, entries: Sequence[Entry], reason: str = "") -> Handler | None:
        if not (able := [entry for entry in entries if self.entry_action(entry, Archive)]):
            return None
        actions = [Archive(entry=e.id, revision=e.revision, reason=reason) for e in able]
        if len(entries) == 1:
            return partial(self.act, actions[0], able[0].title)
        title = f"Archive {counted(len(able), 'entry', 'entries')}"
        lead = shorten("; ".join(entry.title for entry in able), 400)
        return partial(self.preview, title, *actions, lead=lead)

    def preview(self, title: str, *intents: Intent, lead: str = "") -> None:
        own = self.controller.service.actions.own_form_of
        intents = tuple(own(each) if isinstance(each, Action) else each for each in intents)
        PlanDialog(self, self.controller, title, *intents, lead=lead).open()

    def preferences_among(self, entries: Sequence[Entry]) -> list[Entry]:
        scan = self.controller.scan
        return [entry for entry in entries if scan and is_preference(scan, entry.id)]

    def confirmer(self, entries: Sequence[Entry], then: Handler) -> Handler | None:
        """Verifies the preferences among these on the person's word."""
        actions = [
            Verify(entry=entry.id, revision=entry.revision, evidence=STILL_PREFERRED)
            for entry in self.preferences_among(entries)
        ]
        return partial(self.controller.apply, *actions, owner=self, then=then) if actions else None

    def entry_choices(self, entry: Entry | None) -> list[Choice]:
        if entry is None:
            return []
        actions = self.controller.service.actions
        choices = [
            Choice(
                f"{available.label}…",
                partial(self.act, available(entry=entry.id, revision=entry.revision), entry.title),
            )
            for available in actions.for_entry(entry)
        ]
        if actions.copyable(entry) and self.controller.authorized.keys() - {self.controller.key}:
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
        on_disk = file and scan and file in scan.snapshot.sources.modes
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
