"""The page before anything is written: what only a person can answer, and each file to come."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QWizard

from memdesk.hosts.claude_code.memory_loading import LoadStatus, loading_of
from memdesk.hosts.registry import USUAL, host_of
from memdesk.model.plans import Plan
from memdesk.model.store import Store
from memdesk.review.settings import Adopt, Configure, Create
from memdesk.service.stores import Stores
from memdesk.setup import onboarding
from memdesk.setup.found import Found
from memdesk.setup.onboarding import READ_TRANSCRIPTS, Setup
from memdesk.text.names import counted
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.widgets.basics import STRETCH, Text, clear, column, frame, scrolled
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.wizard.choose import ChoosePage
from memdesk.ui.wizard.new_hub import LOAD, NewHubPage
from memdesk.ui.wizard.page import Page

_LEAD = (
    "From now on, whatever agents add to this memory, change or remove waits in the Inbox. "
    "You can change these answers later, and set more, in the Store menu."
)
_ADVISE = (
    "Claude Code is told when its turn breaks a memory, or it reads one that is out of date. That "
    "uses a few of your tokens. It adds hooks to .claude/settings.json, which teammates get too if "
    "you commit it."
)


class _Look(NamedTuple):
    found: Found
    remarks: list[str]
    loading: LoadStatus
    links: list[Path]


def _look_at(stores: Stores, found: Found) -> _Look:
    """No rule is run and no project is read: the window does that, once."""
    reader, root = stores.reader(found.store), found.store.root
    links = onboarding.links_out_of(root, reader.snapshot().sources.unread)
    remarks = [onboarding.audience(root), reader.kind.caution]
    return _Look(found, remarks, loading_of(found.store), links)


def _is_claudes(setup: Setup) -> bool:
    return bool(setup.tied().project) and host_of(setup.store) is USUAL


class ConfirmPage(Page):
    def __init__(self, controller: Controller, choose: ChoosePage, new_hub: NewHubPage) -> None:
        super().__init__("", _LEAD)
        self.setCommitPage(True)
        self._controller, self._choose, self._new_hub = controller, choose, new_hub
        self._latest, self._cards = Latest(controller, self, "wizard"), column(spacing=10)
        self.copies: dict[str, QCheckBox] = {}
        self.loads: dict[str, QCheckBox] = {}
        self.links: dict[tuple[str, Path], QCheckBox] = {}
        self.review_all = QCheckBox("Put all that is there now in the Inbox too")
        self.diff, self._notes, self._remarks = Diff(), Notes(), Text(role="muted", wrap=True)
        self._writes = Text(role="strong")
        self.advise = QCheckBox("Let the agent keep its memory true as it works")
        self.advise.clicked.connect(self._preview)
        self.transcripts = QCheckBox(READ_TRANSCRIPTS.label)
        offers = ((self.advise, _ADVISE), (self.transcripts, READ_TRANSCRIPTS.hint))
        lines = (part for box, why in offers for part in (box, Text(why, "muted", wrap=True)))
        self._offers = frame(column(*lines, margins=12, spacing=5), "card")
        questions = scrolled(
            column(self._cards, self.review_all, self._offers, self._remarks, STRETCH, spacing=10)
        )
        self.lay_out((questions, 1), self._notes, self._writes, (self.diff, 1))

    def initializePage(self) -> None:
        chosen, stores = self._choose.chosen, self._controller.stores
        self.copies, self.loads, self.links = {}, {}, {}
        clear(self._cards)
        self.set_ready(False)
        self.review_all.setVisible(bool(chosen))
        self._offers.setVisible(any(map(_is_claudes, self.setups())))
        self.heading.setText(f"Add {counted(len(self.setups()), 'store')}")

        def show(looks: list[_Look]) -> None:
            for look in looks:
                self._ask_about(look)
            remarks = dict.fromkeys(remark for look in looks for remark in look.remarks)
            self._remarks.setText(" ".join(filter(None, remarks)))
            self._preview()

        self._latest.ask(lambda: [_look_at(stores, found) for found in chosen], show, self.complain)

    def _ask_about(self, look: _Look) -> None:
        found, _, loading, links = look
        key, doubt = found.store.key, str(loading) if loading.is_off else ""
        notes = dict.fromkeys(filter(None, [*found.notes, "" if found.belongs_at else doubt]))
        boxes: list[tuple[QCheckBox, object]] = []
        if found.belongs_at:
            self.copies[key] = QCheckBox(
                "Copy it to where Claude Code looks now, overwriting nothing"
            )
            # A store that split off is still in use where it is.
            self.copies[key].setChecked(not any(note.startswith("Split") for note in found.notes))
            boxes.append((self.copies[key], found.belongs_at))
        elif loading.is_off and loading.can_be_set:
            self.loads[key] = QCheckBox(LOAD)
            self.loads[key].clicked.connect(partial(self._untick_rivals, found.store))
            boxes.append((self.loads[key], ""))
        for target in links:
            allow = QCheckBox("Follow its link to this file, to read it and to write to it")
            boxes.append((self.links.setdefault((key, target), allow), target))
        if not boxes:
            return
        said = Text(" ".join(f"{note}." for note in notes), "muted", wrap=True)
        body = column(Text(found.store.name, "strong"), said, margins=12, spacing=5)
        for box, path in boxes:
            box.clicked.connect(self._preview)
            body.addWidget(box)
            if path:
                body.addWidget(Text(str(path), "small"))
        self._cards.addWidget(frame(body, "card"))

    def _untick_rivals(self, store: Store, *_: object) -> None:
        """Claude Code loads one folder for a project."""
        for other in (found.store for found in self._choose.chosen):
            if other.project == store.project and other != store and other.key in self.loads:
                self.loads[other.key].setChecked(False)

    def setups(self) -> list[Setup]:
        setups = [self._setup(found) for found in self._choose.chosen]
        if self._choose.create_new.isChecked():
            store = Store(self._new_hub.folder, "hub", self._choose.project)
            setups.append(Setup(store, Create().with_values(self._new_hub.values)))
        return onboarding.connected_once(list(map(self._with_offers, setups)))

    def _with_offers(self, setup: Setup) -> Setup:
        """An empty box leaves a project that was added before as it is."""
        if not _is_claudes(setup):
            return setup
        action = setup.action.with_values({"advise": "on" * self.advise.isChecked()})
        return replace(setup, action=action, read_transcripts=self.transcripts.isChecked() or None)

    def _setup(self, found: Found) -> Setup:
        store, review_all = found.store, self.review_all.isChecked()
        copy, load = self.copies.get(store.key), self.loads.get(store.key)
        if found.belongs_at and copy and copy.isChecked():
            heir = store._replace(root=found.belongs_at, project=found.heir or store.project)
            return Setup(heir, Adopt(from_=str(store.root)), review_all)
        ticked = (place for place, box in self.links.items() if box.isChecked())
        store = store._replace(links=tuple(target for key, target in ticked if key == store.key))
        return Setup(store, Configure(load="on" if load and load.isChecked() else ""), review_all)

    def _preview(self) -> None:
        setups, stores = self.setups(), self._controller.stores
        first_time = not self.ready
        self.set_ready(False)

        def show(plans: list[Plan]) -> None:
            edits = [
                edit._replace(file=str(setup.store.root / edit.file))
                for setup, plan in zip(setups, plans, strict=True)
                for edit in plan.edits
            ]
            self.complain(None)
            self.diff.show_edits(edits)
            self.diff.setVisible(bool(edits))
            names = ", ".join(dict.fromkeys(Path(edit.file).name for edit in edits))
            self._writes.setText(f"This writes {names}" if edits else "No file will be changed.")
            self._notes.show_notes(list(dict.fromkeys(n for p in plans for n in p.notes))[:8])
            self.set_ready(True)
            if first_time and self.isVisible():  # Its button could not take the keyboard sooner.
                self.wizard().button(QWizard.WizardButton.CommitButton).setFocus()

        self._latest.ask(
            lambda: [onboarding.preview(stores, s) for s in setups], show, self.complain
        )
