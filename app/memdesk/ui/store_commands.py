"""The commands of the Store menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from memdesk.editing.intents import Field
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.review.settings import Configure
from memdesk.setup.disconnecting import disconnect
from memdesk.ui.commands import Handlers
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.host import HostDialog
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.dialogs.team import TeamDialog

_NO_PROJECT = "To connect agents or follow sources, choose the project folder in the Store menu."


def store_handlers(window: QWidget, controller: Controller) -> Handlers:
    if not controller.key:
        return {}
    if controller.service.store.worktree:  # Its settings are those of the original.
        return {"rescan": controller.check_again}
    readable = controller.scan is not None and not controller.scan.problem
    is_hub = controller.service.store.kind == "hub"
    return {
        "settings": partial(_settings, window, controller) if readable else None,
        "team": lambda: TeamDialog(window, controller).open(),
        "project": partial(_choose_project, window, controller) if readable else None,
        "host": (lambda: HostDialog(window, controller).open()) if is_hub else None,
        "export": partial(_export, window, controller),
        "rescan": controller.check_again,
        "forget": partial(_forget, window, controller),
    }


def open_wizard(
    window: QWidget, controller: Controller, folder: Path | None = None, kind: str | None = None
) -> None:
    from memdesk.ui.wizard.wizard import Wizard  # Most starts do not need it.

    Wizard(window, controller, folder, kind).open()


def _export(window: QWidget, controller: Controller) -> None:
    from memdesk.ui.dialogs.export import ExportDialog  # With all the reports behind it.

    ExportDialog(window, controller, every_store=False).open()


def _settings(window: QWidget, controller: Controller) -> None:
    store = controller.service.store

    def show(switches: tuple[Field, ...]) -> None:
        lead = f"Project: {store.project}" if store.project else _NO_PROJECT
        title = f"Settings: {store.name}"
        PlanDialog(window, controller, title, Configure(), lead=lead, more_fields=switches).open()

    controller.ask(
        window,
        lambda: host_settings.fields(store) if store.project else (),
        show,
    )


def _choose_project(window: QWidget, controller: Controller) -> None:
    store, stores = controller.service.store, controller.stores
    if folder := QFileDialog.getExistingDirectory(
        window, "The code that this memory describes", str(store.project or "")
    ):
        controller.ask(
            window,
            lambda: stores.authorize(store._replace(project=Path(folder).resolve())),
            lambda _: controller.load_stores(),
            writes=True,
        )


def _forget(window: QWidget, controller: Controller) -> None:
    store, stores = controller.service.store, controller.stores

    def forget(switch: QCheckBox) -> None:
        disconnecting = switch.isChecked()

        def work() -> None:
            if disconnecting:
                disconnect(stores, store)
            stores.forget(store)

        controller.ask(window, work, lambda _: controller.load_stores(), writes=True)

    def ask(remaining: str) -> None:
        question = f"Stop watching {store.root}? Its files stay, and so does its history."
        switch = QCheckBox("Also remove the project's hook and server")
        more = [switch] if remaining else []
        confirm(window, question, "Forget", partial(forget, switch), *more)

    controller.ask(window, partial(host_settings.left_behind, store), ask, queue="settings")
