"""The detail beside a list: a heading, a body, and a button for each decision that applies."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QSizePolicy, QWidget

from memdesk.ui.commands import Choice, CommandId, Handlers, Hints, WhyNot
from memdesk.ui.views.base import View
from memdesk.ui.widgets.basics import STRETCH, Part, Text, button, column, frame, row

_MOST_BUTTONS = 5  # They fit a small screen. The rest are under More.


class Pane(QWidget):
    hints: Hints = ()
    main: CommandId | None = None  # By default, the first that applies.
    typed = Signal()  # The person has stopped typing in it, so it may be drawn again.

    def __init__(self, view: View, labels: Mapping[CommandId, str]) -> None:
        super().__init__()
        self.view, self.controller = view, view.controller
        self.title, self.facts = Text(role="title"), Text(role="muted", wrap=True)
        self.buttons = {c: button(label, partial(view.run, c)) for c, label in labels.items()}
        more, menu = button("More ▾", lambda: None), QMenu(self)
        more.setMenu(menu)
        menu.aboutToShow.connect(lambda: view.fill_menu(menu))
        self.button_bar = frame(row(*self.buttons.values(), STRETCH, more, spacing=6))
        self.button_bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def lay_out(self, *body: Part) -> None:
        heading = column(self.title, self.facts, spacing=3)
        self.setLayout(column(heading, *body, self.button_bar, spacing=10))

    def say(self, title: str, facts: str) -> None:
        self.title.setText(title)
        self.facts.setText(facts)

    def show_buttons(self, handlers: Handlers, labels: Mapping[CommandId, str]) -> None:
        """A button stays while its command only has to wait, so that the row does not jump."""
        shown = [c for c in self.buttons if handlers.get(c) or handlers.get(c) is WhyNot.BUSY]
        for command, each in self.buttons.items():
            each.setText(labels[command].replace("&", "&&"))
            each.setVisible(command in shown[:_MOST_BUTTONS])
            role = "primary" if command == (self.main or [*shown, None][0]) else ""
            if each.property("role") != role:
                each.setProperty("role", role)
                each.style().polish(each)

    @property
    def is_typing(self) -> bool:
        return not self.button_bar.isVisibleTo(self)

    def put_away(self) -> None:
        """Another row is about to be shown."""

    def labels(self) -> dict[CommandId, str]:
        raise NotImplementedError

    def handlers(self) -> Handlers:
        raise NotImplementedError

    def choices(self) -> list[Choice]:
        raise NotImplementedError

    def to_scroll(self, back: bool) -> QAbstractScrollArea | None:
        raise NotImplementedError
