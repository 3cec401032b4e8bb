"""Joins the pages, previews every file, and applies the set-up."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget, QWizard

from memdesk.errors import MemdeskError
from memdesk.model.notes import Note, Tone
from memdesk.model.plans import Plan
from memdesk.model.store import Store
from memdesk.review.settings import Adopt, Configure, Create
from memdesk.setup import onboarding
from memdesk.setup.onboarding import Setup
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import STRETCH, Text
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.wizard.choose import ChoosePage
from memdesk.ui.wizard.page import Page
from memdesk.ui.wizard.pages import HealthPage, NewHubPage, PolicyPage

_MOST_NAMED = 3


class _Waiting(Page):
    """A page whose button waits for a job."""

    ready = False

    def isComplete(self) -> bool:
        return self.ready

    def set_ready(self, ready: bool) -> None:
        self.ready = ready
        self.completeChanged.emit()


class Wizard(QWizard):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        folder: Path | None = None,
        kind: str | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a store")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOptions(
            QWizard.WizardOption.NoBackButtonOnStartPage
            | QWizard.WizardOption.NoCancelButtonOnLastPage
        )
        for which, text in (
            (QWizard.WizardButton.NextButton, "&Next"),
            (QWizard.WizardButton.CommitButton, "&Apply"),
            (QWizard.WizardButton.FinishButton, "&Start reviewing"),
        ):
            self.setButtonText(which, text)
            self.button(which).setProperty("role", "primary")
            self.style().polish(self.button(which))  # Qt has already styled it without the role.
        self.setButtonText(QWizard.WizardButton.BackButton, "&Back")
        self.resize(780, 600)
        self._controller = controller
        self.accepted.connect(controller.review_wanted)
        self.choose = ChoosePage(controller)
        self.health = HealthPage(controller, self.choose)
        self.new_hub = NewHubPage(controller, self.choose)
        self.policy = PolicyPage()
        self.preview = _Waiting(
            "What will be written",
            "History can undo the changes to files. Forget, in the Store menu, ends the watching.",
        )
        self.diff, self._notes = Diff(), Notes()
        self.preview.lay_out(self._notes, (self.diff, 1))
        self.preview.setCommitPage(True)
        self.ending = _Waiting("Setting up…", "")
        self._how_to_confirm = Text(wrap=True)
        self.ending.lay_out(self._how_to_confirm, STRETCH)
        self._pages = (
            self.choose,
            self.health,
            self.new_hub,
            self.policy,
            self.preview,
            self.ending,
        )
        for page in self._pages:
            self.addPage(page)
        self.choose.discover()
        if folder:
            self.choose.add_folder(folder, kind)

    def nextId(self) -> int:
        skipped = {
            self.health: not self.choose.chosen,
            self.new_hub: not self.choose.create_new.isChecked(),
        }
        later = range(self.currentId() + 1, len(self._pages))
        return next((at for at in later if not skipped.get(self._pages[at])), -1)

    def initializePage(self, page_id: int) -> None:
        super().initializePage(page_id)
        prepare = {
            self.policy: self._describe_audience,
            self.preview: self._preview,
            self.ending: self._apply,
        }
        if step := prepare.get(self._pages[page_id]):
            step()

    def setups(self) -> list[Setup]:
        values, review_all = self.policy.values, self.health.review_all.isChecked()
        setups = []
        for found in self.choose.chosen:
            copy = self.health.copies.get(found.store.key)
            if found.belongs_at and copy and copy.isChecked():
                store = found.store._replace(
                    root=found.belongs_at, project=found.heir or found.store.project
                )
                adopt = Adopt(from_=str(found.store.root))
                setups.append(Setup(store, adopt.with_values(values), review_all))
            else:
                load = self.health.loads.get(found.store.key)
                action = Configure(load="on" if load and load.isChecked() else "")
                store = self.health.allowed(found.store)
                setups.append(Setup(store, action.with_values(values), review_all))
        if self.choose.create_new.isChecked():
            setups.append(
                Setup(
                    Store(self.new_hub.folder, "hub", self.choose.project),
                    Create().with_values(values | self.new_hub.values),
                )
            )
        return onboarding.connected_once(setups)

    def _describe_audience(self) -> None:
        setups = self.setups()

        def describe() -> tuple[str, bool]:
            audiences = dict.fromkeys(onboarding.audience(setup.store.root) for setup in setups)
            return next(iter(audiences)) if len(audiences) == 1 else "", all(
                setup.tied().project for setup in setups
            )

        def show(description: tuple[str, bool]) -> None:
            self.policy.audience.setText(description[0])
            self.policy.offer_connections(possible=description[1])

        self._controller.ask(self, describe, show, self.policy.complain, queue="wizard")

    def _preview(self) -> None:
        setups, stores = self.setups(), self._controller.stores
        self.preview.set_ready(False)
        self.preview.complain(None)
        self.diff.show_edits(())

        def show(plans: list[Plan]) -> None:
            pairs = list(zip(setups, plans, strict=True))
            self.diff.show_edits(
                [
                    e._replace(file=str(setup.store.root / e.file))
                    for setup, plan in pairs
                    for e in plan.edits
                ]
            )
            notes = [
                Note(
                    "Authorize",
                    f"{setup.store.root}" + (". No file in it changes." if not plan.edits else ""),
                    Tone.INFO,
                )
                for setup, plan in pairs
            ]
            if len(notes) > _MOST_NAMED:
                notes = [Note("Authorize", counted(len(notes), "store"), Tone.INFO)]
            self._notes.show_notes([*notes, *dict.fromkeys(n for p in plans for n in p.notes)][:8])
            self.preview.set_ready(True)
            # With its button disabled, the page had nothing to take the keyboard.
            if self.currentPage() is self.preview:
                self.button(QWizard.WizardButton.CommitButton).setFocus()

        self._controller.ask(
            self,
            lambda: [onboarding.preview(stores, setup) for setup in setups],
            show,
            self.preview.complain,
            queue="wizard",
        )

    def _apply(self) -> None:
        setups, controller = self.setups(), self._controller

        def finish(outcome: object) -> None:
            failed = isinstance(outcome, MemdeskError)
            self.ending.heading.setText("That did not work" if failed else "Memdesk is watching")
            self.ending.lead.setText(
                str(outcome)
                if failed
                else "Whatever agents add, change or remove from now on waits in the Inbox."
            )
            self._how_to_confirm.setText("" if failed else onboarding.HOW_TO_CONFIRM)
            self.ending.set_ready(True)
            controller.load_stores(setups[0].store.key)

        stores = controller.stores
        controller.ask(
            self,
            lambda: [onboarding.set_up(stores, setup) for setup in setups],
            finish,
            finish,
            queue="wizard",
            writes=True,
        )
