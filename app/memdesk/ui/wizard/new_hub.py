"""The page that starts a hub for a project with no memory yet."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from memdesk.editing.intents import Field, Input
from memdesk.errors import MemdeskError
from memdesk.setup.discovery import Hosts
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import STRETCH
from memdesk.ui.widgets.form import Form
from memdesk.ui.wizard.choose import ChoosePage
from memdesk.ui.wizard.page import Page, typed_path

LOAD = "Have Claude Code load this folder for the project"


class NewHubPage(Page):
    def __init__(self, controller: Controller, choose: ChoosePage) -> None:
        super().__init__(
            "Start the hub",
            "It will hold only what you type here, with the lasting sections first.",
        )
        self._controller, self._choose, self.form = controller, choose, Form(stacked=True)
        self._usual_folder: Path | None = None
        self.load = QCheckBox(LOAD)
        self.load.setChecked(True)
        self.load.hide()
        self.form.changed.connect(self.completeChanged)
        self.form.changed.connect(self._offer_setting)
        self.lay_out(self.form, self.load, STRETCH)

    def _offer_setting(self) -> None:
        self.load.setVisible(self._usual_folder not in (None, self.folder))

    @property
    def folder(self) -> Path:
        return typed_path(self.form.values["folder"]).resolve()

    @property
    def values(self) -> dict[str, str]:
        """What the hub will say. The folder belongs to the store."""
        typed = {name: value for name, value in self.form.values.items() if name != "folder"}
        return typed | (
            {"load": "on"} if self.load.isChecked() and not self.load.isHidden() else {}
        )

    def initializePage(self) -> None:
        project = self._choose.project

        def show(folder: Path | None) -> None:
            self.form.show_fields(
                (
                    Field("name", "Project name", default=project.name if project else ""),
                    Field("mission", "What is the project for?", hint="A sentence or two"),
                    Field(
                        "preferences",
                        "Confirmed preferences",
                        Input.TEXT,
                        hint="One on each line, or none",
                    ),
                    Field(
                        "folder",
                        "Memory folder"
                        + (" (where Claude Code looks for this project)" if folder else ""),
                        default=str(folder or ""),
                        required=True,
                    ),
                )
            )
            self._usual_folder = folder
            self._offer_setting()
            self.form.inputs["mission" if project else "name"].setFocus()
            self.completeChanged.emit()

        self._controller.ask(
            self,
            lambda: project and Hosts().memory_folder(project),
            show,
            self.complain,
            queue="wizard",
        )

    def isComplete(self) -> bool:
        return bool(self.form.fields) and not self.form.missing

    def validatePage(self) -> bool:
        absolute = typed_path(self.form.values["folder"]).is_absolute()
        self.complain(None if absolute else MemdeskError("Give the memory folder's full path."))
        return absolute
