"""Copies an entry to another store, once the curator has seen what it would disclose."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from memdesk.editing.intents import Field, Input
from memdesk.errors import MemdeskError
from memdesk.model.entries import Entry
from memdesk.review import copy_entry
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button
from memdesk.ui.widgets.diff import Notes
from memdesk.ui.widgets.form import Form


class CopyDialog(Dialog):
    def __init__(self, parent: QWidget, controller: Controller, entry: Entry) -> None:
        super().__init__(parent, "Copy to another store")
        self._controller, self._entry = controller, entry
        others = tuple(
            (key, f"{w.store.name} ({w.store.root})")
            for key, w in controller.authorized.items()
            if key != controller.key
        )
        self.form = Form()
        self.notes = Notes()
        self._audience = Text(role="muted", wrap=True)
        self.form.show_fields(
            (
                Field("to", "Store", Input.CHOICE, options=others),
                Field("title", "Title", default=entry.title),
                Field("text", "Text", Input.TEXT, entry.body.strip()),
                Field("confirmed", "Everyone who reads that store may see this text", Input.SWITCH),
            )
        )
        self.form.changed.connect(self._show_exposure)
        buttons = (self.cancel_button(), button("Propose it there", self._copy, "primary"))
        self.lay_out(
            self.form, self._audience, self.notes, STRETCH, buttons=buttons, size=(760, 520)
        )
        self._show_exposure()

    def _show_exposure(self) -> None:
        values = self.form.values
        scan = self._controller.scans.get(values["to"])
        readers = scan.snapshot.policy.readers if scan else ""
        self._audience.setText(
            f"It arrives as a proposal. That store's readers: {readers or 'not recorded'}."
        )
        self.notes.show_notes(
            copy_entry.exposures(
                f"{values['title']}\n{values['text']}", self._controller.service.store
            )
        )

    def _copy(self) -> None:
        values, entry = self.form.values, self._entry
        if values["confirmed"] != "on":
            self.complain(MemdeskError("Confirm the wider audience first."))
            return
        target = self._controller.services[values["to"]]

        def done(item: str) -> None:
            self._controller.said.emit(f"Proposed in {target.store.name}")
            self.accept()

        self._controller.ask(
            self,
            lambda: copy_entry.copy_to(target, entry, values["title"], values["text"]),
            done,
            self.complain,
            writes=True,
        )
