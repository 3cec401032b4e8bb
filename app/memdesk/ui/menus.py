"""Builds the menu bar from the table of commands."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from memdesk.ui.commands import COMMANDS, Choice, CommandId, Handlers


def build_menus(
    window: QMainWindow,
    run: Callable[[CommandId], object],
    handlers: Callable[[], Handlers],
    choices: Callable[[], list[Choice]],
) -> dict[CommandId, QAction]:
    """A command is greyed out only in an open menu, so that its key can say why it cannot act."""

    def enable(able: Handlers | None) -> None:
        for command, action in actions.items():
            action.setEnabled(able is None or bool(able.get(command)))

    menus = {
        title: QMenu(title, window)
        for title in ("&Store", "&Review", "&Actions", "&Go", "&View", "&Help")
    }
    for menu in menus.values():
        window.menuBar().addMenu(menu)
        menu.aboutToShow.connect(lambda: enable(handlers()))
        menu.aboutToHide.connect(lambda: enable(None))
    actions: dict[CommandId, QAction] = {}
    for command in COMMANDS.values():
        action = actions[command.id] = QAction(command.label, window, autoRepeat=command.repeats)
        action.setCheckable(command.menu == "&View")
        action.setShortcuts([QKeySequence(keys) for keys in command.keys])
        action.triggered.connect(partial(_trigger, run, command.id))
        menus[command.menu].addAction(action)
    menus["&Actions"].aboutToShow.connect(lambda: fill_menu(menus["&Actions"], choices()))
    return actions


def fill_menu(menu: QMenu, *groups: list[Choice]) -> None:
    menu.clear()
    for group in groups:
        menu.addSeparator()
        for choice in group:
            label = choice.label.replace("&", "&&").replace("\t", " ")
            menu.addAction(f"{label}\t{choice.keys}" if choice.keys else label, choice.run)


def _trigger(run: Callable[[CommandId], object], command: CommandId, checked: bool = False) -> None:
    run(command)
