"""The commands of the Store menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from memdesk.hosts.claude_code import settings as host_settings
from memdesk.model.intents import Act, Field
from memdesk.ui.controller import Desk
from memdesk.ui.dialogs.export import ExportDialog
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.views.base import Handlers

_NO_PROJECT = "To connect agents or follow sources, choose the project folder in the Store menu."


def store_handlers(window: QWidget, desk: Desk) -> Handlers:
    if not desk.key:
        return {}
    readable = desk.review is not None and not desk.review.problem
    return {
        "settings": partial(_settings, window, desk) if readable else None,
        "project": partial(_choose_project, window, desk) if readable else None,
        "export": lambda: ExportDialog(window, desk, every_store=False).open(),
        "rescan": partial(desk.look_again, desk.key),
        "forget": partial(_forget, window, desk),
    }


def open_wizard(
    window: QWidget, desk: Desk, folder: Path | None = None, kind: str | None = None
) -> None:
    from memdesk.ui.wizard.wizard import Wizard  # Most starts do not need it.

    Wizard(window, desk, folder, kind).open()


def _settings(window: QWidget, desk: Desk) -> None:
    store = desk.workspace.store

    def show(switches: tuple[Field, ...]) -> None:
        lead = f"Project: {store.project}" if store.project else _NO_PROJECT
        title = f"Settings: {store.name}"
        PlanDialog(window, desk, title, Act("settings"), lead=lead, more_fields=switches).open()

    desk.ask(
        window,
        lambda: host_settings.fields(store) if store.project else (),
        show,
    )


def _choose_project(window: QWidget, desk: Desk) -> None:
    store, home = desk.workspace.store, desk.home
    if folder := QFileDialog.getExistingDirectory(
        window, "The code that this memory describes", str(store.project or "")
    ):
        desk.ask(
            window,
            lambda: home.authorize(store._replace(project=Path(folder).resolve())),
            lambda _: desk.load_stores(),
            writes=True,
        )


def _forget(window: QWidget, desk: Desk) -> None:
    store, home = desk.workspace.store, desk.home

    def forget() -> None:
        desk.ask(window, lambda: home.forget(store), lambda _: desk.load_stores(), writes=True)

    def ask(remaining: str) -> None:
        question = f"Stop watching {store.root}? Its files stay, and so does its history."
        if remaining:
            question += f"\n\n{remaining} To remove them, switch them off in Settings first."
        confirm(window, question, "Forget", forget)

    desk.ask(window, partial(host_settings.left_behind, store), ask, lane="settings")
