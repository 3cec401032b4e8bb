"""Chooses the entries and the agent, and says what is sent to whom before anything starts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from memdesk.agent_check import own_agent
from memdesk.agent_check.agent_choice import CUSTOM, AgentChoice, time_limit
from memdesk.agent_check.checks import Wanted
from memdesk.agent_check.own_agent import request_text
from memdesk.agent_check.presets import PRESETS
from memdesk.agent_check.requests import amount
from memdesk.agent_check.run import AT_ONCE, Asking, Run
from memdesk.editing.intents import Field, Input
from memdesk.errors import MemdeskError
from memdesk.model.entries import Entry
from memdesk.service.asking import askings_for
from memdesk.service.store_service import StoreService
from memdesk.text.names import counted
from memdesk.ui.commands import Handler, WhyNot
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button
from memdesk.ui.widgets.form import Form

_NOTHING = "Every entry is answered, verified, or denied to agents."


class EntryChoice(NamedTuple):
    label: str
    services: Sequence[StoreService]
    wanted: Wanted = Wanted(inbox=True)


def check_them_all(
    parent: QWidget, controller: Controller, *first: EntryChoice, every_project: bool = False
) -> Handler | WhyNot:
    def ask() -> None:
        own, everything = controller.of_project, list(controller.authorized.values())
        wide = [EntryChoice(f"All of this project's {len(own)} stores", own)] * (len(own) > 1)
        widest = everything if every_project else own
        scopes = [
            *first,
            *[EntryChoice("Every project", everything)] * (len(widest) > len(own)),
            *wide,
            EntryChoice(f"All of {own[0].store.name}", own[:1]),
            EntryChoice("The ten most doubtful", widest, Wanted(limit=10)),
            EntryChoice("Only what waits in the Inbox", widest, Wanted(live=False, inbox=True)),
        ]
        ask_agent(parent, controller, scopes)

    return WhyNot("Your agent is still checking") if controller.agent_run.running else ask


def ask_about(parent: QWidget, controller: Controller, entries: list[Entry]) -> Handler | WhyNot:
    label = f"Only “{entries[0].title}”" if len(entries) == 1 else f"{len(entries)} selected"
    own = EntryChoice(label, [controller.service], Wanted([entry.id for entry in entries]))
    return check_them_all(parent, controller, own)


def ask_agent(parent: QWidget, controller: Controller, scopes: Sequence[EntryChoice]) -> None:
    agent = own_agent.OwnAgent(controller.stores.folders.config)
    controller.ask(
        parent,
        lambda: (agent.choice(), own_agent.installed_presets()),
        lambda found: AskAgentDialog(parent, controller, scopes, *found).open(),
    )


class AskAgentDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        scopes: Sequence[EntryChoice],
        saved: AgentChoice,
        installed: Sequence[str],
    ) -> None:
        super().__init__(parent, "Check with my agent")
        self._controller, self._counting = controller, Latest(controller, self)
        self._agent, self._saved = own_agent.OwnAgent(controller.stores.folders.config), saved
        self._scopes = {str(at): scope for at, scope in enumerate(scopes)}
        self._scope: EntryChoice | None = None
        self._askings: list[Asking] = []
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
                Field("seconds", "Seconds an entry", default=str(saved.seconds)),
            )
        )
        about = "The command. It gets a request on standard input, and prints its answers."
        line = own_agent.join_command(saved.command)
        self.custom.show_fields((Field("command", about, default=line),))
        self.notice, self.command = Text(wrap=True), Text(role="small", wrap=True)
        self.amount = Text(role="strong", wrap=True)
        self._start = button("Start", self._prepare, "primary")
        self._copy_button = button("Copy the request", self._copy)
        self.form.changed.connect(self._describe)
        self.custom.changed.connect(self._describe)
        self._describe()
        buttons = (self._copy_button, self.cancel_button(), self._start)
        parts = (self.form, self.custom, self.amount, self.notice, self.command, STRETCH)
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
        self.notice.setText(own_agent.notice(chosen))
        self.command.setText(
            "" if is_custom else own_agent.join_command(own_agent.written_command(chosen)) + " …"
        )
        try:
            agreed = self._agent.is_agreed(self._choice())
        except MemdeskError:  # A command that is half typed. Starting says what is wrong with it.
            agreed = False
        self._start.setText("Start" if agreed else "Agree and start")
        self.error.say("")
        if (scope := self._scopes[self.form.values["scope"]]) is not self._scope:
            self._scope = scope
            self._count([], "Counting what there is to ask…")
            self._counting.ask(
                lambda: _counted(scope), lambda found: self._count(*found), self._cannot_count
            )

    def _count(self, askings: list[Asking], words: str) -> None:
        self._askings = askings
        self.amount.setText(words)
        self._start.setEnabled(bool(askings))
        self._copy_button.setEnabled(bool(askings))

    def _cannot_count(self, error: MemdeskError) -> None:
        self._count([], "")
        self.complain(error)

    def _copy(self) -> None:
        """As much as one chat can take: the first request."""
        checks, request, _ = self._askings[0]
        QGuiApplication.clipboard().setText(request_text(request, checks.store))
        entries = counted(len(request.briefs), "entry", "entries")
        self._controller.said.emit(f"Copied the request for {entries}. Paste it into your agent")
        self.accept()

    def _prepare(self) -> None:
        agent, askings, scope = self._agent, self._askings, self._scopes[self.form.values["scope"]]
        again = partial(ask_agent, self.parentWidget() or self, self._controller, [scope])
        try:
            choice = self._choice()._replace(seconds=time_limit(self.form.values["seconds"]))
        except MemdeskError as error:
            self.complain(error)
            return

        def work() -> Run:
            run = Run(choice, askings, AT_ONCE)
            agent.choose(choice, agree=True)
            return run

        def start(run: Run) -> None:
            if self.isVisible():  # It may have been cancelled meanwhile.
                self._controller.agent_run.start(run, again)
                self.accept()

        def failed(error: MemdeskError) -> None:
            self._start.setEnabled(True)
            self.complain(error)

        self._start.setEnabled(False)
        self._controller.ask(self, work, start, failed)


def _counted(scope: EntryChoice) -> tuple[list[Asking], str]:
    askings = askings_for(scope.services, scope.wanted)
    return askings, f"{amount(each.request for each in askings)}." if askings else _NOTHING
