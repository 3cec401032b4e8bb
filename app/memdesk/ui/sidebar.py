"""The sidebar: the Inbox, the Overview, and each project with what waits in it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame

from memdesk.model.notes import Tone
from memdesk.model.projects import Group, by_project
from memdesk.model.store import Store
from memdesk.review.result import ScanResult
from memdesk.ui import theme
from memdesk.ui.commands import EVERY_PROJECT, VIEWS, ViewName
from memdesk.ui.controller import Controller
from memdesk.ui.widgets.basics import (
    RIGHT,
    STRETCH,
    Text,
    badge_size,
    clear,
    column,
    draw_badge,
    draw_text,
    frame,
    scrolled,
)
from memdesk.worklist.rows import InboxRow


class SidebarButton(QAbstractButton):
    def __init__(self, name: str, *, ink: str = "text", nested: bool = False) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._name, self._ink, self._indent = name, ink, 14 * nested
        self.show_state(False)

    def show_state(self, current: bool, figure: str = "", tone: Tone | None = None) -> None:
        self._current, self.figure, self._tone = current, figure, tone
        self.setAccessibleName(f"{self._name} {figure}".strip())
        self.update()

    def show_rows(self, current: bool, rows: Sequence[InboxRow], *, unread: bool) -> None:
        """In the colour of the most harmful."""
        figure = f"{len(rows):,}" if rows else "…" * unread
        self.show_state(current, figure, rows[0].harm.tone if rows else None)

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height() + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        lit = self._current
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if lit or self.underMouse() or self.hasFocus():
                painter.setPen(theme.colour("accent") if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("info_back" if lit else "track"))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            box = self.rect().adjusted(10 + self._indent, 0, -10, 0)
            painter.setFont(theme.font(0.92))
            if self._tone:
                width = badge_size(self.figure).width()
                draw_badge(
                    painter, box.right() - width + 4, box.center().y() + 1, self.figure, self._tone
                )
            else:
                width = painter.fontMetrics().horizontalAdvance(self.figure)
                painter.setPen(theme.colour("muted"))
                draw_text(painter, box, self.figure, RIGHT)
            painter.setFont(theme.font(bold=self._current))
            painter.setPen(theme.colour("info" if lit else self._ink))
            draw_text(
                painter, QRect(box.left(), 0, box.width() - width - 4, box.height()), self._name
            )


class Sidebar(QFrame):
    chosen = Signal(str, str, str)  # A store, a view, and what to show there.
    add_chosen = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 25)
        self._controller, self._store = controller, ""
        self.views = {v: SidebarButton(v.capitalize(), nested=v in VIEWS[2:]) for v in VIEWS}
        for name, button in self.views.items():
            button.clicked.connect(partial(self._choose, name))
        self.projects: dict[str, SidebarButton] = {}
        self._groups: list[Group[Store]] = []
        overview, inbox, *of_a_store = self.views.values()
        self._list, self._views = column(spacing=0), frame(column(*of_a_store, spacing=0))
        add, heading = SidebarButton("+ Add a project…", ink="muted"), Text("PROJECTS", "small")
        add.clicked.connect(self.add_chosen)
        heading.setFont(theme.font(0.82, bold=True))
        heading.setContentsMargins(10, 18, 10, 5)
        projects = scrolled(column(self._list, add, STRETCH, spacing=0))
        self.setLayout(column(inbox, overview, heading, (projects, 1), margins=10, spacing=0))

    def _choose(self, view: ViewName) -> None:
        self.chosen.emit(self._store, view, EVERY_PROJECT * (view == "inbox"))

    def refresh(self, view: ViewName, place: str) -> None:
        """`place` is the project or store that the Inbox is narrowed to."""
        controller = self._controller
        stores = {key: service.store.original for key, service in controller.services.items()}
        self._show_groups(by_project(dict.fromkeys(stores.values()), lambda store: store))
        within = [key for key, store in stores.items() if place in (key, store.project_key)]
        # The open project does not follow the Inbox's cursor, or the sidebar would jump about.
        if view != "inbox" or self._store not in stores:
            self._store = controller.key
        elif within and self._store not in within:
            self._store = within[0]
        rows: dict[str, list[InboxRow]] = {key: [] for key in self.projects}
        for each in controller.inbox:
            rows[each.store.original.project_key].append(each)
        unread = {stores[key].project_key for key in controller.unread}
        own = stores[self._store].project_key if self._store else ""
        for key, button in self.projects.items():
            current = view == "inbox" and bool(within) and key == own
            button.show_rows(current, rows[key], unread=key in unread)
        if own and self._list.indexOf(self._views) != (at := list(self.projects).index(own) + 1):
            self._list.removeWidget(self._views)
            self._list.insertWidget(at, self._views)
        self._views.setVisible(bool(own) and self._views.parent() is not None)
        figures = _figures(scan) if (scan := controller.scans.get(self._store)) else {}
        for name, button in self.views.items():
            button.show_state(name == view, figures.get(name, ""))
        everything = view == "inbox" and not within
        self.views["inbox"].show_rows(everything, controller.inbox, unread=bool(unread))

    def _show_groups(self, groups: list[Group[Store]]) -> None:
        if groups == self._groups:
            return
        self._list.removeWidget(self._views)
        clear(self._list)
        self._groups, self.projects = groups, {}
        for name, _, (first, *_) in groups:
            button = self.projects[first.project_key] = SidebarButton(name)
            button.clicked.connect(partial(self.chosen.emit, first.key, "inbox", first.project_key))
            self._list.addWidget(button)


def _figures(scan: ScanResult) -> dict[str, str]:
    counts = {"staleness": scan.stale_count, "entries": len(scan.snapshot.active)}
    return {name: f"{count:,}" for name, count in counts.items() if count} | (
        {"hub": f"{scan.tightest.share:.0%}"} if scan.tightest else {}
    )
