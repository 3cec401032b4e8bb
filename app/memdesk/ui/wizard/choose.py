"""The first page: a project, and the stores found for it or anywhere else."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit

from memdesk.errors import MemdeskError
from memdesk.model.notes import Tone
from memdesk.model.projects import Group, by_project
from memdesk.model.store import Store
from memdesk.service.stores import Stores, kinds_in, root_of
from memdesk.setup.discovery import Hosts
from memdesk.setup.found import Found
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import STRETCH, Text, button, card, row
from memdesk.ui.widgets.table import Cell, Column, Table
from memdesk.ui.wizard.page import Page, typed_path

_FLAGS = ("Left behind", "Shared", "Split", "Never loaded", "Not loaded")
Row = Found | Group[Found]


class ChoosePage(Page):
    def __init__(self, controller: Controller) -> None:
        super().__init__(
            "Choose a project",
            "Memdesk looked where your agents' own settings point. It has read no memory yet.",
        )
        self._controller = controller
        self._discovered: list[Found] = []
        self._added: list[Found] = []
        self._known: list[Found] = []
        self._grouped: set[str] = set()
        self._ticked: set[str] = set()
        self.project_line = QLineEdit(placeholderText="The project's folder, or choose below")
        self.project_line.setAccessibleName("Project folder")
        self.stores = Table[Row]("Stores found", _keys, Column("", self._cell), two_lines=True)
        self.create_new = QCheckBox("Create a new memory store")
        self._count = Text("Looking…", "small")
        self._timer = QTimer(self, singleShot=True, interval=250)
        self._timer.timeout.connect(self.discover)
        self.project_line.textChanged.connect(lambda: self._timer.start())
        self.stores.clicked.connect(self.toggle)
        QShortcut(
            QKeySequence("Space"), self.stores, context=Qt.ShortcutContext.WidgetShortcut
        ).activated.connect(self.toggle)
        self.create_new.toggled.connect(self.completeChanged)
        self.lay_out(
            row((self.project_line, 1), button("Browse…", self._browse_project)),
            (card(self.stores, (Text("Stores found", "strong"), 1), self._count), 1),
            row(self.create_new, STRETCH, button("Add another folder…", self._browse_store)),
        )

    @property
    def project(self) -> Path | None:
        path = typed_path(self.project_line.text())
        return path.resolve() if self.project_line.text().strip() and path.is_dir() else None

    @property
    def chosen(self) -> list[Found]:
        ticked = (each for each in self._known if each.store.key in self._ticked)
        return [
            replace(each, store=each.store._replace(project=each.store.project or self.project))
            for each in ticked
        ]

    def isComplete(self) -> bool:
        return bool(self.chosen) or self.create_new.isChecked()

    def _cell(self, shown: Row) -> Cell:
        ticked = _keys(shown) <= self._ticked
        if isinstance(shown, Group):
            count = counted(len(shown.members), "store")
            return Cell(shown.name, detail=str(shown.folder), trailing=count, ticked=ticked)
        store, nested = shown.store, shown.store.key in self._grouped
        flags = (flag for flag in _FLAGS for note in shown.notes if note.startswith(flag))
        inside = nested and store.project and store.root.is_relative_to(store.project)
        return Cell(
            store.name_in_project if nested else store.name,
            next(flags, ""),
            Tone.WARNING,
            str(store.root.relative_to(store.project) if inside and store.project else store.root),
            store.kind,
            "text" if nested else "strong",
            ticked,
            nested,
        )

    def toggle(self) -> None:
        if current := self.stores.current:
            keys = _keys(current)
            self._ticked = self._ticked - keys if keys <= self._ticked else self._ticked | keys
            self._show()

    def discover(self) -> None:
        project = self.project
        typed = self.project_line.text().strip()
        self.complain(MemdeskError(f"{typed} is not a folder.") if typed and not project else None)

        def show(outcome: tuple[list[Found], list[str]]) -> None:
            found, problems = outcome
            if project != self.project:
                return
            if problems:
                self.complain(MemdeskError(problems[0]))
            self._discovered = [f for f in found if f.store.key not in self._controller.services]
            own = [f for f in found if project and project in (f.store.project, f.store.root)]
            self._ticked |= {each.store.key for each in own}
            self.create_new.setChecked(bool(project) and not self._added and not own)
            if own and not any(each in self._discovered for each in own):
                self.complain(MemdeskError("Memdesk watches this project's memory already."))
            self._show()

        work = partial(_find, self._controller.stores, project)
        self._controller.ask(self, work, show, self.complain, queue="wizard")

    def add_folder(self, path: Path, kind: str | None = None) -> None:
        def show(kinds: list[str]) -> None:
            # A repository's README does not make its root a hub as well.
            added = [
                Store(root_of(path), each) for each in kinds if each != "hub" or len(kinds) == 1
            ]
            self._added += [
                Found(store._replace(project=_project_holding(store))) for store in added
            ]
            self._ticked.update(store.key for store in added)
            self.create_new.setChecked(False)
            self._show()

        def take_as_project(error: MemdeskError) -> None:
            if path.is_dir():
                self.project_line.setText(str(path))
            else:
                self.complain(error)

        self._controller.ask(
            self,
            lambda: [kind] if kind else kinds_in(root_of(path)),
            show,
            take_as_project,
            queue="wizard",
        )

    def _show(self) -> None:
        known = {each.store.key: each for each in (*self._added, *self._discovered)}
        self._known, rows = list(known.values()), list[Row]()
        self._grouped = set()
        for group in by_project(self._known, lambda each: each.store):
            if len(group.members) > 1:
                rows.append(group)
                self._grouped |= _keys(group)
            rows += group.members
        self.stores.fill(rows)
        self._count.setText(
            f"{len(self.chosen)} of {len(known)} chosen"
            if known
            else "None yet: name a project, or add a folder"
        )
        self.completeChanged.emit()

    def _browse_project(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "The project's folder"):
            self.project_line.setText(folder)

    def _browse_store(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "A memory folder"):
            self.add_folder(Path(folder))


def _project_holding(store: Store) -> Path | None:
    """A store in one project's `.claude` folder is not of the project that was typed."""
    folders = (
        each.parent for each in store.root.parents[:2] if each.name in (".claude", ".agents")
    )
    return next((folder for folder in folders if folder != Path.home().resolve()), None)


def _keys(row: Row) -> frozenset[str]:
    return frozenset(each.store.key for each in (row.members if isinstance(row, Group) else [row]))


def _find(stores: Stores, project: Path | None) -> tuple[list[Found], list[str]]:
    """What was typed as the project may be the memory folder itself."""
    hosts = Hosts()
    found = hosts.discover([project] if project else [], stores.authorized())
    if project and (project / "MEMORY.md").is_file():
        found.insert(0, Found(stores.find(project)))
    return found, hosts.warnings()
