"""The sidebar: the views of the open store, and every store with its verdict."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame

from memdesk.model.notes import Tone
from memdesk.scan.folding import folded
from memdesk.scan.result import ScanResult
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
    def __init__(self, name: str, *, filled: bool = True, ink: str = "text") -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._name, self._filled, self._ink = name, filled, ink
        self.show_state(False)

    def show_state(self, current: bool, figure: str = "", tone: Tone | None = None) -> None:
        self._current, self.figure, self._tone = current, figure, tone
        self.setAccessibleName(f"{self._name} {figure}".strip())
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
            box = self.rect().adjusted(10, 0, -10, 0)
            painter.setFont(theme.font(0.92))
            if self._tone:
                width = badge_size(self.figure).width()
                draw_badge(
                    painter, box.right() - width + 2, box.center().y() + 1, self.figure, self._tone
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
                self._heading("STORES"),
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
        if list(self.stores) != list(controller.services):
            clear(self._store_list)
            self.stores = {
                key: SidebarButton(each.store.name, filled=False)
                for key, each in controller.services.items()
            }
            for key, button in self.stores.items():
                button.clicked.connect(partial(self.store_chosen.emit, key))
                self._store_list.addWidget(button)
        for key, button in self.stores.items():
            scan = controller.scans.get(key)
            button.show_state(key == controller.key, *(scan.verdict if scan else ("…", None)))
        self._open_store.setText(controller.service.store.name.upper() if controller.key else "")
        figures = {"overview": counted(len(self.stores), "store")} | (
            _figures(controller.scan) if controller.scan else {}
        )
        for name, button in self.views.items():
            button.show_state(name == view, figures.get(name, ""))
            button.setEnabled(bool(controller.key))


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
