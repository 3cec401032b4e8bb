"""The pages between choosing and applying: health, a new hub, the policy and the connections."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QWidget

from memdesk.editing.intents import Field, Input
from memdesk.errors import MemdeskError
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.hosts.claude_code.memory_loading import LoadStatus, loading_of
from memdesk.model.projects import by_project
from memdesk.model.store import Store
from memdesk.review.folding import folded
from memdesk.review.result import ScanResult
from memdesk.service.stores import Stores
from memdesk.setup import onboarding
from memdesk.setup.discovery import Hosts
from memdesk.setup.found import Found
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import STRETCH, Badge, Text, clear, column, frame, row, scrolled
from memdesk.ui.widgets.form import Form
from memdesk.ui.wizard.choose import ChoosePage
from memdesk.ui.wizard.page import Page, typed_path

_LOAD = "Have Claude Code load this folder for the project"


class _Look(NamedTuple):
    found: Found
    scan: ScanResult
    remarks: str
    loading: LoadStatus
    links: list[Path]


def _look_at(stores: Stores, found: Found) -> _Look:
    service, root = stores.service(found.store), found.store.root
    scan, remarks = service.assess(), f"{onboarding.audience(root)} {service.kind.caution}"
    links = onboarding.links_out_of(root, scan.snapshot.sources.unread)
    return _Look(found, scan, remarks, loading_of(found.store), links)


class HealthPage(Page):
    def __init__(self, controller: Controller, choose: ChoosePage) -> None:
        super().__init__(
            "A first look",
            "Nothing has been changed. The window has a fix for most of what is found here.",
        )
        self._controller, self._choose = controller, choose
        self._cards, self._ready = column(spacing=10), False
        self.copies: dict[str, QCheckBox] = {}
        self.loads: dict[str, QCheckBox] = {}
        self.links: dict[tuple[str, Path], QCheckBox] = {}
        self.review_all = QCheckBox(
            "Queue everything that they hold for review, and not only later changes"
        )
        self.lay_out((scrolled(column(self._cards, STRETCH)), 1), self.review_all)

    def isComplete(self) -> bool:
        return self._ready

    def initializePage(self) -> None:
        chosen, stores = self._choose.chosen, self._controller.stores
        self._ready, self.copies, self.loads, self.links = False, {}, {}, {}
        clear(self._cards)
        self._cards.addWidget(Text("Reading…", "muted"))

        def show(looks: list[_Look]) -> None:
            clear(self._cards)
            for name, _, members in by_project(looks, lambda look: look.found.store):
                if len(members) > 1:
                    self._cards.addWidget(
                        Text(f"{name}: {counted(len(members), 'store')}", "strong")
                    )
                for look in members:
                    self._cards.addWidget(self._card(look))
            self._ready = not any(look.scan.problem for look in looks)
            self.completeChanged.emit()

        self._controller.ask(
            self, lambda: [_look_at(stores, f) for f in chosen], show, self.complain, queue="wizard"
        )

    def _untick_rivals(self, store: Store, *_: object) -> None:
        """Claude Code loads one folder for a project."""
        for other in (found.store for found in self._choose.chosen):
            if other.project == store.project and other != store and other.key in self.loads:
                self.loads[other.key].setChecked(False)

    def allowed(self, store: Store) -> Store:
        """With the links that the person has ticked."""
        ticked = (key for key, box in self.links.items() if box.isChecked())
        return store._replace(links=tuple(target for key, target in ticked if key == store.key))

    def _card(self, look: _Look) -> QWidget:
        found, scan, remarks, loading, links = look
        doubt = "" if found.belongs_at else str(loading)
        notes = dict.fromkeys(filter(None, [*found.notes, doubt]))
        facts = [
            scan.label,
            counted(len(scan.snapshot.active), "entry", "entries"),
            counted(len(folded(scan.findings).findings), "finding"),
        ]
        if scan.tightest:
            facts.append(f"{scan.tightest.share:.0%} of its tightest budget")
        body = column(
            row(
                Text(scan.store.name, "strong"),
                Badge(*scan.verdict),
                (Text(str(scan.store.root), "small"), 1),
            ),
            Text(scan.problem or " · ".join(facts), wrap=True),
            Text(" ".join([*(f"{note}." for note in notes), remarks]), "muted", wrap=True),
            margins=12,
            spacing=5,
        )
        if found.belongs_at:
            self.copies[found.store.key] = QCheckBox(
                "Copy it to where Claude Code looks now, overwriting nothing"
            )
            # A store that split off is still in use where it is.
            split = any(note.startswith("Split") for note in found.notes)
            self.copies[found.store.key].setChecked(not split)
            body.addWidget(self.copies[found.store.key])
            body.addWidget(Text(str(found.belongs_at), "small"))
        elif loading.is_off and loading.can_be_set:
            load = self.loads[found.store.key] = QCheckBox(_LOAD)
            load.clicked.connect(partial(self._untick_rivals, found.store))
            body.addWidget(load)
        for target in links:
            allow = QCheckBox("Follow its link to this file, to read it and to write to it")
            body.addWidget(self.links.setdefault((found.store.key, target), allow))
            body.addWidget(Text(str(target), "small"))
        return frame(body, "card")


class NewHubPage(Page):
    def __init__(self, controller: Controller, choose: ChoosePage) -> None:
        super().__init__(
            "Start the hub",
            "It will hold only what you type here, with the lasting sections first.",
        )
        self._controller, self._choose, self.form = controller, choose, Form(stacked=True)
        self._usual_folder: Path | None = None
        self.load = QCheckBox(_LOAD)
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


class PolicyPage(Page):
    def __init__(self) -> None:
        super().__init__(
            "Who looks after it", "All of this is optional, and can be changed later in Settings."
        )
        self.form = Form()
        self.switches = Form()
        self.audience = Text(role="muted", wrap=True)
        self.form.show_fields(
            (
                Field("owner", "Owner", hint="Who answers for this memory"),
                Field("readers", "Readers", hint="Who may read it"),
                Field("review_days", "Review every (days)", hint="90"),
                Field("retention_days", "Keep rejected text (days)", hint="For ever"),
            )
        )
        self.switches.show_fields(host_settings.CONNECTIONS)
        self.caveat = Text(role="muted", wrap=True)
        self.lay_out(
            self.form,
            self.audience,
            Text("Connect Claude Code", "strong"),
            self.switches,
            self.caveat,
            STRETCH,
        )

    @property
    def values(self) -> dict[str, str]:
        """Only what was given, so that a store's present settings stay."""
        switches = self.switches.values if self.switches.isEnabled() else {}
        return {
            name: value
            for name, value in (self.form.values | switches).items()
            if value.strip() not in ("", "off")
        }

    def validatePage(self) -> bool:
        values = self.values
        days = (field for field in self.form.fields if field.name.endswith("_days"))
        wrong = [
            f
            for f in days
            if not (text := values.get(f.name, "1").strip()).isdecimal() or not int(text)
        ]
        self.complain(
            MemdeskError(f"“{wrong[0].label}” needs a number, 1 or more.") if wrong else None
        )
        return not wrong

    def offer_connections(self, *, possible: bool) -> None:
        self.switches.setEnabled(possible)
        self.caveat.setText(
            "One hook and one server serve the whole project, and can be committed. "
            "They are aids to review, not access control: "
            "a write from a shell passes the hook, and then shows up in the Inbox."
            if possible
            else (
                "These are written into a project's settings, "
                "so name the project on the first page to use them."
            )
        )
