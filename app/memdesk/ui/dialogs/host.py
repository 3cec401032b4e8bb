"""Lets a person say which host's limits apply to a hub store."""

from __future__ import annotations

from PySide6.QtWidgets import QRadioButton, QWidget

from memdesk.hosts.registry import HOSTS, host_of
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button, column

_LEAD = "That decides the load limit, and how a fit works. No file is changed."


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
