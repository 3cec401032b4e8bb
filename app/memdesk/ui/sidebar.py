"""The sidebar: the views of the open store, and each project's stores with their verdicts."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame

from memdesk.model.notes import Tone
from memdesk.model.projects import Group, by_project
from memdesk.model.store import Store
from memdesk.review.folding import folded
from memdesk.review.health import Health
from memdesk.review.result import ScanResult
from memdesk.text.names import counted
from memdesk.ui import theme
from memdesk.ui.commands import VIEWS, ViewName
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
    scrolled,
)


class SidebarButton(QAbstractButton):
    def __init__(
        self, name: str, *, filled: bool = True, ink: str = "text", nested: bool = False
    ) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._name, self._filled, self._ink = name, filled, ink
        self._indent = 12 * nested
        self.show_state(False)

    def show_state(
        self, current: bool, figure: str = "", tone: Tone | None = None, waiting: int = 0
    ) -> None:
        self._current, self.figure, self._tone, self.waiting = current, figure, tone, waiting
        words = (self._name, figure, f"{waiting:,} waiting" if waiting else "")
        self.setAccessibleName(" ".join(filter(None, words)))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height() + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        lit = self._current and self._filled
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if lit or self.underMouse() or self.hasFocus():
                painter.setPen(theme.colour("accent") if self.hasFocus() else Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("info_back" if lit else "track"))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            box = self.rect().adjusted(10 + self._indent, 0, -10, 0)
            painter.setFont(theme.font(0.92))
            if self._tone:
                width = self._draw_verdict(painter, box, self._tone)
            else:
                width = painter.fontMetrics().horizontalAdvance(self.figure)
                painter.setPen(theme.colour("muted"))
                draw_text(painter, box, self.figure, RIGHT)
            painter.setFont(theme.font(bold=self._current))
            painter.setPen(theme.colour("info" if lit else self._ink))
            draw_text(
                painter, QRect(box.left(), 0, box.width() - width - 4, box.height()), self._name
            )

    def _draw_verdict(self, painter: QPainter, box: QRect, tone: Tone) -> int:
        """What waits is always counted. The verdict shrinks to a dot where the name needs room."""
        middle, width = box.center().y() + 1, 0
        if self.waiting:
            count = f"{self.waiting:,}"
            width = badge_size(count).width() + 4
            draw_badge(painter, box.right() - width + 6, middle, count, Tone.INFO)
            if tone is Tone.INFO:  # The verdict would only repeat the count.
                return width
        name = QFontMetrics(theme.font(bold=self._current)).horizontalAdvance(self._name)
        whole = width + badge_size(self.figure).width()
        if name + whole + 6 <= box.width():
            draw_badge(painter, box.right() - whole + 2, middle, self.figure, tone)
            return whole
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(f"{tone}_bar"))
        painter.drawEllipse(box.right() - width - 8, middle - 4, 8, 8)
        return width + 10


class Sidebar(QFrame):
    view_chosen = Signal(str)
    store_chosen = Signal(str)
    add_chosen = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 27)
        self._controller = controller
        self.views = {name: SidebarButton(name.capitalize()) for name in VIEWS}
        for name, button in self.views.items():
            button.clicked.connect(partial(self.view_chosen.emit, name))
        self.stores: dict[str, SidebarButton] = {}
        self.projects: dict[Group[Store], SidebarButton] = {}  # Those with several stores.
        self._listed: list[Store] = []
        self._store_list, self._open_store = column(spacing=0), self._heading("")
        add = SidebarButton("+ Add a store…", ink="muted")
        add.clicked.connect(self.add_chosen)
        overview, *own = self.views.values()
        stores = scrolled(column(self._store_list, add, STRETCH, spacing=0))
        self.setLayout(
            column(
                overview,
                self._open_store,
                *own,
                self._heading("PROJECTS"),
                (stores, 1),
                margins=10,
                spacing=0,
            )
        )

    @staticmethod
    def _heading(text: str) -> Text:
        heading = Text(text, "small")
        heading.setFont(theme.font(0.82, bold=True))
        heading.setContentsMargins(10, 18, 10, 5)
        return heading

    def refresh(self, view: ViewName | None) -> None:
        controller = self._controller
        stores = [service.store for service in controller.listed.values()]
        if stores != self._listed:
            self._list(stores)
        for key, button in self.stores.items():
            scan = controller.scans.get(key)
            verdict, tone = scan.verdict if scan else ("…", None)
            button.show_state(key == controller.key, verdict, tone, len(scan.items) if scan else 0)
        for group, button in self.projects.items():
            self._show_project(group, button)
        store = controller.service.store if controller.key else None
        # Beside the project's name there would be no room for what tells its stores apart.
        nested = any(store in group.members for group in self.projects)
        title = (store.name_in_project if nested else store.name) if store else ""
        self._open_store.setText(title.upper())
        figures = {"overview": counted(len(controller.authorized), "store")} | (
            _figures(controller.scan) if controller.scan else {}
        )
        for name, button in self.views.items():
            button.show_state(name == view, figures.get(name, ""))
            button.setEnabled(bool(controller.key))

    def _list(self, stores: list[Store]) -> None:
        clear(self._store_list)
        self._listed, self.stores, self.projects = stores, {}, {}
        for group in by_project(stores, lambda store: store.original):
            if nested := len(group.members) > 1:
                button = self.projects[group] = SidebarButton(group.name, filled=False)
                button.clicked.connect(partial(self._open_project, group))
                self._store_list.addWidget(button)
            for store in group.members:
                name = store.name_in_project if nested else group.name
                button = self.stores[store.key] = SidebarButton(name, filled=False, nested=nested)
                button.clicked.connect(partial(self.store_chosen.emit, store.key))
                self._store_list.addWidget(button)

    def _scans(self, group: Group[Store]) -> list[ScanResult]:
        return list(filter(None, (self._controller.scans.get(s.key) for s in group.members)))

    def _show_project(self, group: Group[Store], button: SidebarButton) -> None:
        """Only the open project lists its stores. The others give their totals."""
        is_open = any(store.key == self._controller.key for store in group.members)
        for store in group.members:
            self.stores[store.key].setVisible(is_open)
        scans = self._scans(group)
        if is_open or len(scans) < len(group.members):
            button.show_state(is_open, "" if is_open else "…")
        else:
            health = Health.of(scans)
            waiting = sum(len(scan.items) for scan in scans)
            button.show_state(False, health.label.lower(), health.tone, waiting)

    def _open_project(self, group: Group[Store]) -> None:
        """At a store in which something waits, or else at the worst."""
        scans = sorted(self._scans(group), key=lambda s: (not s.items, Health.of([s]).rank))
        self.store_chosen.emit((scans[0].store if scans else group.members[0]).key)


def _figures(scan: ScanResult) -> dict[str, str]:
    counts = {
        "inbox": len(scan.items),
        "findings": len(folded(scan.findings).findings),
        "staleness": scan.stale_count,
        "entries": len(scan.snapshot.active),
    }
    return {name: f"{count:,}" for name, count in counts.items() if count} | (
        {"hub": f"{scan.tightest.share:.0%}"} if scan.tightest else {}
    )
