"""Joins the pages, and ends in the Inbox once the new stores have been checked."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget, QWizard

from memdesk.errors import MemdeskError
from memdesk.model.notes import Tone
from memdesk.model.store import Store
from memdesk.setup import onboarding
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import card
from memdesk.ui.widgets.table import Cell, Column, Table
from memdesk.ui.wizard.choose import ChoosePage
from memdesk.ui.wizard.confirm import ConfirmPage
from memdesk.ui.wizard.new_hub import NewHubPage
from memdesk.ui.wizard.page import Page
from memdesk.worklist.inbox import rows_of


class ProgressPage(Page):
    def __init__(self, controller: Controller, confirm: ConfirmPage) -> None:
        super().__init__("Reading the memory", "The Inbox opens as soon as this is done.")
        self._controller, self._confirm = controller, confirm
        self.stores = Table[Store]("Stores", lambda store: store.key, Column("", self._cell))
        self.lay_out((card(self.stores), 1))

    def _cell(self, store: Store) -> Cell:
        if not (scan := self._controller.scans.get(store.key)):
            return Cell(store.name, "Waiting", style="text")
        entries = counted(len(scan.trust), "entry", "entries")
        if store.key in self._controller.unread:
            return Cell(store.name, "Checking", Tone.INFO, trailing=entries, style="text")
        found = f"{entries} · {len(rows_of(scan)):,} to decide"
        return Cell(store.name, "Done", Tone.GOOD, trailing=found, style="text")

    def initializePage(self) -> None:
        setups, controller = self._confirm.setups(), self._controller
        self.set_ready(False)
        self.stores.fill([setup.tied() for setup in setups])

        def finish(outcome: object) -> None:
            if isinstance(outcome, MemdeskError):
                self.heading.setText("That did not work")
                self.lead.setText(str(outcome))
            else:
                controller.scanned.connect(self._follow)
                if any(setup.makes_files for setup in setups):
                    controller.said.emit(onboarding.HOW_TO_CONFIRM)
            self.set_ready(True)
            controller.load_stores(setups[0].store.key)

        def work() -> None:
            for setup in setups:
                onboarding.set_up(controller.stores, setup)

        controller.ask(self, work, finish, finish, queue="wizard", writes=True)

    def _follow(self) -> None:
        self.stores.viewport().update()
        if self.isVisible() and not {s.key for s in self.stores.values} & self._controller.unread:
            self.wizard().accept()


class Wizard(QWizard):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        folder: Path | None = None,
        kind: str | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a project")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOptions(
            QWizard.WizardOption.NoBackButtonOnStartPage
            | QWizard.WizardOption.NoCancelButtonOnLastPage
        )
        for which, text in (
            (QWizard.WizardButton.NextButton, "&Next"),
            (QWizard.WizardButton.CommitButton, "&Add"),
            (QWizard.WizardButton.FinishButton, "&Open the Inbox"),
        ):
            self.setButtonText(which, text)
            self.button(which).setProperty("role", "primary")
            self.style().polish(self.button(which))  # Qt has already styled it without the role.
        self.setButtonText(QWizard.WizardButton.BackButton, "&Back")
        self.resize(780, 660)
        self.accepted.connect(controller.added)
        self.choose = ChoosePage(controller)
        self.new_hub = NewHubPage(controller, self.choose)
        self.confirm = ConfirmPage(controller, self.choose, self.new_hub)
        for page in (
            self.choose,
            self.new_hub,
            self.confirm,
            ProgressPage(controller, self.confirm),
        ):
            self.addPage(page)
        self.choose.discover()
        if folder:
            self.choose.add_folder(folder, kind)

    def nextId(self) -> int:
        skips = self.currentPage() is self.choose and not self.choose.create_new.isChecked()
        return super().nextId() + skips
