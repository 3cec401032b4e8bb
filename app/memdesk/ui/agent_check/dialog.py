"""Chooses the entries and the agent, and says what is sent to whom before anything starts."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from memdesk.agent_check import own_agent
from memdesk.agent_check.agent_choice import CUSTOM, AgentChoice, time_limit
from memdesk.agent_check.answers import Brief
from memdesk.agent_check.own_agent import request_text
from memdesk.agent_check.presets import PRESETS
from memdesk.editing.intents import Field, Input
from memdesk.errors import MemdeskError
from memdesk.service.store_service import StoreService
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button
from memdesk.ui.widgets.form import Form


class EntryChoice(NamedTuple):
    label: str
    entries: tuple[str, ...] = ()  # With none, the most doubtful.


MOST_DOUBTFUL = EntryChoice("The ten most doubtful that have no answer yet")


def _briefs(service: StoreService, scope: EntryChoice) -> list[Brief]:
    if briefs := service.agent_checks.briefs(scope.entries):
        return briefs
    raise MemdeskError("Every entry is answered or verified.", "Choose one to ask again.")


def _copy(controller: Controller, service: StoreService, briefs: Sequence[Brief]) -> None:
    QGuiApplication.clipboard().setText(request_text(briefs, service.store))
    entries = counted(len(briefs), "entry", "entries")
    controller.said.emit(f"Copied the request for {entries}. Paste it into your agent")


def copy_request(owner: QWidget, controller: Controller, scope: EntryChoice) -> None:
    service = controller.service
    controller.ask(
        owner, lambda: _briefs(service, scope), lambda briefs: _copy(controller, service, briefs)
    )


def ask_agent(parent: QWidget, controller: Controller, scopes: Sequence[EntryChoice]) -> None:
    service, agent = controller.service, own_agent.OwnAgent(controller.stores.folders.config)
    controller.ask(
        parent,
        lambda: (service.agent_checks.project_root, agent.choice(), own_agent.installed_presets()),
        lambda found: AskAgentDialog(parent, controller, service, scopes, *found).open(),
    )


class AskAgentDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        service: StoreService,
        scopes: Sequence[EntryChoice],
        project: Path,
        saved: AgentChoice,
        installed: Sequence[str],
    ) -> None:
        super().__init__(parent, "Ask my agent to check")
        self._controller, self._service, self._project = controller, service, project
        self._agent, self._saved = own_agent.OwnAgent(controller.stores.folders.config), saved
        self._scopes = {str(at): scope for at, scope in enumerate(scopes)}
        agents = (
            *((n, p.label + " (not found)" * (n not in installed)) for n, p in PRESETS.items()),
            (CUSTOM, "A command of my own"),
        )
        labels = tuple((at, scope.label) for at, scope in self._scopes.items())
        self.form, self.custom = Form(), Form(stacked=True)
        self.form.show_fields(
            (
                Field("scope", "Entries", Input.CHOICE, "0", labels),
                Field("agent", "Agent", Input.CHOICE, saved.agent or [*installed, ""][0], agents),
                Field("seconds", "Seconds for each", default=str(saved.seconds)),
            )
        )
        about = "The command. It gets a brief on standard input, and prints its answer."
        line = own_agent.join_command(saved.command)
        self.custom.show_fields((Field("command", about, default=line),))
        self.notice, self.command = Text(wrap=True), Text(role="small", wrap=True)
        self._start = button("Start", self._prepare, "primary")
        self.form.changed.connect(self._describe)
        self.custom.changed.connect(self._describe)
        self._describe()
        buttons = (button("Copy the request", self._copy), self.cancel_button(), self._start)
        parts = (self.form, self.custom, self.notice, self.command, STRETCH)
        self.lay_out(*parts, buttons=buttons, size=(660, 460))

    def _choice(self) -> AgentChoice:
        choice = self._saved._replace(agent=self.form.values["agent"])
        if choice.agent != CUSTOM:
            return choice
        return choice._replace(command=own_agent.split_command(self.custom.values["command"]))

    def _describe(self) -> None:
        chosen = AgentChoice(self.form.values["agent"])
        is_custom = chosen.agent == CUSTOM
        self.custom.setVisible(is_custom)
        self.notice.setText(own_agent.notice(chosen, self._project))
        self.command.setText(
            "" if is_custom else own_agent.join_command(own_agent.written_command(chosen)) + " …"
        )
        try:
            agreed = self._agent.is_agreed(self._choice())
        except MemdeskError:  # A command that is half typed. Starting says what is wrong with it.
            agreed = False
        self._start.setText("Start" if agreed else "Agree and start")
        self.error.say("")

    def _copy(self) -> None:
        service, scope = self._service, self._scopes[self.form.values["scope"]]

        def done(briefs: list[Brief]) -> None:
            _copy(self._controller, service, briefs)
            self.accept()

        self._controller.ask(self, lambda: _briefs(service, scope), done, self.complain)

    def _prepare(self) -> None:
        service, agent, project = self._service, self._agent, self._project
        scope = self._scopes[self.form.values["scope"]]
        try:
            choice = self._choice()._replace(seconds=time_limit(self.form.values["seconds"]))
        except MemdeskError as error:
            self.complain(error)
            return

        def work() -> tuple[own_agent.Launch, list[Brief]]:
            prepared = own_agent.launch_for(choice, project), _briefs(service, scope)
            agent.choose(choice, agree=True)
            return prepared

        def start(prepared: tuple[own_agent.Launch, list[Brief]]) -> None:
            if self.isVisible():  # It may have been cancelled while the briefs were written.
                self._controller.agent_run.start(service, *prepared)
                self.accept()

        def failed(error: MemdeskError) -> None:
            self._start.setEnabled(True)
            self.complain(error)

        self._start.setEnabled(False)
        self._controller.ask(self, work, start, failed)
