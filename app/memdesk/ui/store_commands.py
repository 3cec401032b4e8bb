"""The commands of the Store menu."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from memdesk.editing.intents import Field, Input
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.hosts.registry import HOSTS, host_of
from memdesk.model.store import Store
from memdesk.review.settings import Configure
from memdesk.setup.disconnecting import disconnect
from memdesk.setup.onboarding import READ_TRANSCRIPTS
from memdesk.setup.teams import with_team_settings
from memdesk.ui.commands import Handlers
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.base import FormDialog
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.dialogs.plan import PlanDialog

_NO_PROJECT = "To connect agents or follow sources, choose the project folder in the Store menu."
_HOST = "That decides the load limit, and how a fit works. No file is changed."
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
    is_hub, project = controller.service.store.kind == "hub", controller.service.store.project
    return {
        "settings": partial(_settings, window, controller) if readable else None,
        "team": partial(_team, window, controller),
        "transcripts": partial(_transcripts, window, controller) if project else None,
        "project": partial(_choose_project, window, controller) if readable else None,
        "host": partial(_host, window, controller) if is_hub else None,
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
    from memdesk.ui.dialogs.export import export_audit  # With all the reports behind it.

    export_audit(window, controller, every_store=False)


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


def _host(window: QWidget, controller: Controller) -> None:
    store, names = controller.service.store, tuple((n, host.label) for n, host in HOSTS.items())
    field = Field("host", "Program", Input.CHOICE, host_of(store).id or names[0][0], names)
    dialog = FormDialog(window, controller, f"Which program loads {store.name}?", field)

    def describe() -> None:
        dialog.advice.setText(f"{HOSTS[dialog.form.values['host']].memory.limit}\n\n{_HOST}")

    describe()
    dialog.form.changed.connect(describe)
    use = partial(_save, dialog, controller, lambda values: store._replace(host=values["host"]))
    dialog.ask("Use this program", use, size=(600, 280))


def _transcripts(window: QWidget, controller: Controller) -> None:
    store, stores = controller.service.store, controller.stores
    field = READ_TRANSCRIPTS._replace(default="on" if store.reads_transcripts else "off")
    dialog = FormDialog(window, controller, "Origins and reads", field, stacked=True)
    dialog.advice.setText("Switching it off deletes the counts.")

    def save() -> None:
        allowed, project = dialog.form.values[field.name] == "on", store.project or store.root
        work = partial(stores.allow_transcripts, project, allowed)
        dialog.carry_out(work, lambda _: controller.load_stores())

    dialog.ask("Save", save, size=(560, 240))


def _team(window: QWidget, controller: Controller) -> None:
    store = controller.service.store
    sharing = "on" if store.shares_reviews else "off"
    fields = (
        Field("share", "Share my reviews", Input.SWITCH, sharing, hint=_SHARE),
        Field("trust", "Trusted branch", default=store.trusted_ref, hint="Such as origin/main"),
    )
    dialog = FormDialog(window, controller, "Review with a team", *fields, stacked=True)
    dialog.advice.setText(_TRUST)

    def changed(values: dict[str, str]) -> Store:
        return with_team_settings(store, values["trust"].strip(), values["share"] == "on")

    dialog.ask("Save", partial(_save, dialog, controller, changed), size=(560, 320))


def _save(
    dialog: FormDialog, controller: Controller, changed: Callable[[dict[str, str]], Store]
) -> None:
    values, stores = dialog.form.values, controller.stores
    dialog.carry_out(lambda: stores.authorize(changed(values)), lambda _: controller.load_stores())
