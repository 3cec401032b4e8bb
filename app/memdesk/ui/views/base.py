"""What every view has: a scan to draw, and the commands that it can carry out just now."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QSplitter, QStackedLayout, QWidget

from memdesk.model.plans import Plan
from memdesk.review.result import ScanResult
from memdesk.service.search import entry_linked
from memdesk.text.names import shorten
from memdesk.ui.commands import COMMANDS, Choice, CommandId, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.editing import Editing
from memdesk.ui.menus import fill_menu
from memdesk.ui.widgets.basics import Empty, Filter, Part, Text, button, column, frame, row
from memdesk.ui.widgets.form import chooser
from memdesk.ui.widgets.table import Table

Value = TypeVar("Value")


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
    """A button's label without its count or its object's value: “Archive 3…” gives “archive”."""
    words = (label[:1].lower() + label[1:]).rstrip("…").split()
    return " ".join(takewhile(lambda w: w[0].isalpha() and w != "anyway", words))


class View(QWidget):
    hints: Hints = ()  # For the footer: a command, and its word unless a button gives one.
    spans_stores = False
    moved_to = Signal()  # Another project is in view.
    entry_wanted = Signal(str)  # By a link, so that Back returns here.
    commands_changed = Signal()
    open_store = Signal(str, str, str)  # A store, a view in it, and what to show there.

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller, self.empty = controller, Empty()
        self.editing = Editing(self, controller)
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

    def follow(self, own_write: Plan | None = None) -> None:
        """Draw the latest scans."""
        if (scan := self.controller.scan) and own_write:
            self.refresh_after(scan, own_write)
        elif scan:
            self.refresh(scan)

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
        elif handler is not None:
            self.controller.said.emit(handler)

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
            "select": table.tick if table.has_ticks else None,
            "select-all": table.tick_all if table.has_ticks else None,
        }

    def _show_menu(self, table: Table[Any], spot: QPoint) -> None:
        if not table.indexAt(spot).isValid():
            return
        if table.current not in table.ticked:
            table.set_ticked(())  # The menu is about the row that was clicked.
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu, with_choices=not table.ticked)
        menu.popup(table.viewport().mapToGlobal(spot))

    def fill_menu(self, menu: QMenu, *, with_choices: bool = True) -> None:
        handlers, choices = self.handlers(), []
        for command in (each for each in COMMANDS.values() if each.menu == "&Review"):
            if handler := handlers.get(command.id):
                own = self.buttons.get(command.id)
                label = own.text().replace("&&", "&") if own else command.label
                choices.append(Choice(label, handler, command.key_hint if command.keys else ""))
        offered = {choice.label for choice in choices}
        others = self.choices() if with_choices else ()
        fill_menu(menu, choices, [each for each in others if each.label not in offered])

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


class ListView(View, Generic[Value]):
    """A list with its search, beside a heading and the detail of the current row.

    A subclass says which `rows` the search leaves, and how to `show_row`. A row may be of any
    store, and the detail pane is the subclass's own, so that two views can have the same one.
    """

    def __init__(self, controller: Controller, table: Table[Value]) -> None:
        super().__init__(controller)
        self.list = table
        self.search = Filter("Search", self.narrow, table, "filter")
        self.title, self.facts = Text(role="title"), Text(role="muted", wrap=True)
        table.moved.connect(self.show_current)
        self.work_on(table)

    def lay_out(self, name: str, left: Sequence[Part], right: Sequence[Part]) -> None:
        heading = column(self.title, self.facts, spacing=3)
        detail = column(heading, *right, margins=(24, 18, 24, 18), spacing=10)
        panes = (frame(column(*left, spacing=0)), 1), (frame(detail), 2)
        self.set_body(splitter(name, *panes), self.list)

    def search_bar(self, *beside: Part, below: Sequence[Part] = ()) -> QWidget:
        lines = [row((self.search, 1), *beside), *([row(*below, spacing=6)] if below else [])]
        return frame(column(*lines, margins=6, spacing=4), "bar")

    def filter_box(self, name: str, options: Sequence[tuple[str, str]] = ()) -> QComboBox:
        box = chooser(name, options)
        box.activated.connect(lambda: self.narrow())
        box.activated.connect(lambda: self.list.setFocus())
        return box

    def rows(self) -> Sequence[Value]:
        raise NotImplementedError

    def show_row(self, current: Value | None) -> None:
        raise NotImplementedError

    def say(self, title: str, facts: str = "") -> None:
        self.title.setText(title)
        self.facts.setText(facts)

    def fill(self, *, from_top: bool = False) -> None:
        with QSignalBlocker(self.list):
            self.list.fill(self.rows(), from_top=from_top)
        self.show_current()

    def narrow(self) -> None:
        """The search or a filter has changed."""
        self.fill(from_top=True)

    def show_current(self) -> None:
        self.show_row(self.list.current)
        self.show_commands()

    def reset(self) -> None:
        self.search.clear()
        self.list.fill([])

    def handlers(self) -> Handlers:
        steps = self.list_handlers(self.list) if self.list.current else {}
        return steps | {"filter": self.search.setFocus}
