"""The pages between choosing and applying: health, a new hub, the policy and the connections."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from memdesk.errors import MemdeskError
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.model.intents import Field, Input
from memdesk.scan.folding import folded
from memdesk.scan.result import ScanResult
from memdesk.setup import onboarding
from memdesk.setup.discovery import Found, Hosts
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import STRETCH, Badge, Text, clear, column, frame, row, scrolled
from memdesk.ui.widgets.form import Form
from memdesk.ui.wizard.choose import ChoosePage
from memdesk.ui.wizard.page import Page, typed_path


class HealthPage(Page):
    def __init__(self, controller: Controller, choose: ChoosePage) -> None:
        super().__init__(
            "A first look",
            "Nothing has been changed. The window has a fix for most of what is found here.",
        )
        self._controller, self._choose = controller, choose
        self._cards, self._ready = column(spacing=10), False
        self.copies: dict[str, QCheckBox] = {}
        self.review_all = QCheckBox(
            "Queue everything that they hold for review, and not only later changes"
        )
        self.lay_out((scrolled(column(self._cards, STRETCH)), 1), self.review_all)

    def isComplete(self) -> bool:
        return self._ready

    def initializePage(self) -> None:
        chosen, stores = self._choose.chosen, self._controller.stores
        self._ready, self.copies = False, {}
        clear(self._cards)
        self._cards.addWidget(Text("Reading…", "muted"))

        def look() -> list[tuple[ScanResult, str]]:
            services = [stores.service(each.store) for each in chosen]
            return [
                (w.assess(), f"{onboarding.audience(w.store.root)} {w.kind.caution}")
                for w in services
            ]

        def show(looks: list[tuple[ScanResult, str]]) -> None:
            clear(self._cards)
            for found, (scan, remarks) in zip(chosen, looks, strict=True):
                self._cards.addWidget(self._card(found, scan, remarks))
            self._ready = not any(scan.problem for scan, _ in looks)
            self.completeChanged.emit()

        self._controller.ask(self, look, show, self.complain, queue="wizard")

    def _card(self, found: Found, scan: ScanResult, remarks: str) -> QWidget:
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
            Text(" ".join([*(f"{note}." for note in found.notes), remarks]), "muted", wrap=True),
            margins=12,
            spacing=5,
        )
        if found.belongs_at:
            self.copies[found.store.key] = QCheckBox(
                "Copy it to where Claude Code looks now, overwriting nothing"
            )
            self.copies[found.store.key].setChecked(True)
            body.addWidget(self.copies[found.store.key])
            body.addWidget(Text(str(found.belongs_at), "small"))
        return frame(body, "card")


class NewHubPage(Page):
    def __init__(self, controller: Controller, choose: ChoosePage) -> None:
        super().__init__(
            "Start the hub",
            "It will hold only what you type here, with the lasting sections first.",
        )
        self._controller, self._choose, self.form = controller, choose, Form(stacked=True)
        self.form.changed.connect(self.completeChanged)
        self.lay_out(self.form, STRETCH)

    @property
    def folder(self) -> Path:
        return typed_path(self.form.values["folder"]).resolve()

    @property
    def values(self) -> dict[str, str]:
        """What the hub will say. The folder belongs to the store."""
        return {name: value for name, value in self.form.values.items() if name != "folder"}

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
