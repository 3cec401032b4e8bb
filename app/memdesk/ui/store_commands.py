"""The commands of the Store menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QRadioButton, QWidget

from memdesk.editing.intents import Field, Input
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.hosts.registry import HOSTS, host_of
from memdesk.review.settings import Configure
from memdesk.setup.disconnecting import disconnect
from memdesk.setup.teams import with_team_settings
from memdesk.ui.commands import Handlers
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog, confirm
from memdesk.ui.dialogs.plan import PlanDialog
from memdesk.ui.widgets.basics import STRETCH, Text, button, column
from memdesk.ui.widgets.form import Form

_NO_PROJECT = "To connect agents or follow sources, choose the project folder in the Store menu."
_LEAD = "That decides the load limit, and how a fit works. No file is changed."
_SHARE = (
    "Each decision leaves a receipt in the store, with your name, your reason and no memory text. "
    "Once you commit it, teammates see that you have reviewed that text."
)
_TRUST = (
    "Text on a trusted branch skips your Inbox. Name one only if every change to it is reviewed, "
    "as in a pull request, and no agent can push to it."
)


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


class HostDialog(Dialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        self._controller, self._store = controller, controller.service.store
        super().__init__(parent, f"Which program loads {self._store.name}?")
        self._options = {name: QRadioButton(host.label) for name, host in HOSTS.items()}
        choices = column(spacing=2)
        for name, option in self._options.items():
            limit = Text(HOSTS[name].memory.limit, "muted", wrap=True)
            choices.addWidget(option)
            choices.addLayout(column(limit, margins=(24, 0, 0, 8)))
        buttons = (self.cancel_button(), button("Use this program", self._use, "primary"))
        self.lay_out(Text(_LEAD, wrap=True), choices, STRETCH, buttons=buttons, size=(660, 440))
        present = self._options[host_of(self._store).id or next(iter(HOSTS))]
        present.setChecked(True)
        present.setFocus()

    def _use(self) -> None:
        controller = self._controller
        chosen = next(name for name, option in self._options.items() if option.isChecked())

        def done(_: object) -> None:
            self.accept()
            controller.load_stores()

        store = self._store._replace(host=chosen)
        controller.ask(
            self, lambda: controller.stores.authorize(store), done, self.complain, writes=True
        )


class TeamDialog(Dialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent, "Review with a team")
        self._controller, store = controller, controller.service.store
        self.form = Form(stacked=True)
        sharing = "on" if store.shares_reviews else "off"
        self.form.show_fields(
            (
                Field("share", "Share my reviews", Input.SWITCH, sharing, hint=_SHARE),
                Field(
                    "trust", "Trusted branch", default=store.trusted_ref, hint="Such as origin/main"
                ),
            )
        )
        buttons = (self.cancel_button(), button("Save", self._save, "primary"))
        advice = Text(_TRUST, "small", wrap=True)
        self.lay_out(self.form, advice, STRETCH, buttons=buttons, size=(560, 320))

    def _save(self) -> None:
        controller, values = self._controller, self.form.values
        store, trust, share = controller.service.store, values["trust"], values["share"] == "on"

        def save() -> None:
            controller.stores.authorize(with_team_settings(store, trust.strip(), share))

        def done(_: None) -> None:
            self.accept()
            controller.load_stores()

        controller.ask(self, save, done, self.complain, writes=True)
