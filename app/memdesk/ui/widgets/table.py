"""Lists and tables over plain values. The selection follows a key, never a row number."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QAbstractSlider,
    QDialog,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from memdesk.model.notes import Tone
from memdesk.ui import theme
from memdesk.ui.widgets.basics import RIGHT, draw_badge, draw_text

Value = TypeVar("Value")
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_PADDING, _TICK_PIXELS = 12, 34
_Key, _Held = Qt.Key, Qt.KeyboardModifier
_READ_ALOUD = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class Cell(NamedTuple):
    text: str = ""
    badge: str = ""
    tone: Tone = Tone.QUIET
    detail: str = ""  # A second line.
    trailing: str = ""
    style: str = "strong"  # Or "text", "muted" or "link".
    ticked: bool | None = None
    nested: bool = False  # Under the row of its group.

    def __str__(self) -> str:
        """What a screen reader says, and what a filter looks in."""
        parts = (self.ticked and "Selected", self.badge, self.text, self.detail, self.trailing)
        return " · ".join(part for part in parts if part)


class Column(NamedTuple, Generic[Value]):
    title: str
    cell: Callable[[Value], Cell]
    width: int = 0  # In characters; 0 takes what is left.
    order: Callable[[Value], Any] | None = None
    hint: str = ""  # The heading's tooltip.


class _Model(QAbstractTableModel, Generic[Value]):
    def __init__(self, columns: Sequence[Column[Value]], parent: QTableView) -> None:
        super().__init__(parent)
        self.columns = columns
        self.values: Sequence[Value] = ()
        self.is_ticked: Callable[[Value], bool] | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.values)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def cell(self, index: Index) -> Cell:
        value = self.values[index.row()]
        cell = self.columns[index.column()].cell(value)
        has_box = self.is_ticked and not index.column()
        return cell._replace(ticked=self.is_ticked(value)) if has_box and self.is_ticked else cell

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return str(self.cell(index)) if role in _READ_ALOUD and index.isValid() else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return self.columns[section].hint or None
        return self.columns[section].title if role == Qt.ItemDataRole.DisplayRole else None


class _Painter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, box = index.model(), option.rect
        assert isinstance(model, _Model)
        cell = model.cell(index)
        painter.save()
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(box, theme.colour("selected"))
            if index.column() == 0:
                active = option.widget.hasFocus()
                painter.fillRect(
                    box.left(),
                    box.top(),
                    3,
                    box.height(),
                    theme.colour("accent" if active else "edge"),
                )
        painter.fillRect(box.left(), box.bottom(), box.width(), 1, theme.colour("line"))
        box = box.adjusted(_PADDING + 18 * cell.nested, 0, -_PADDING // 2, -1)
        if cell.ticked is not None:
            _draw_tick(painter, QRect(box.left(), box.center().y() - 7, 14, 14), cell.ticked)
            box.setLeft(box.left() + 24)
        if cell.detail:
            line = painter.fontMetrics().height()
            painter.setFont(theme.font(0.9))
            painter.setPen(theme.colour("muted"))
            draw_text(
                painter, QRect(box.left(), box.center().y() + 3, box.width(), line), cell.detail
            )
            box = QRect(box.left(), box.center().y() - line - 2, box.width(), line + 2)
        if cell.badge:
            box.setLeft(
                box.left()
                + draw_badge(painter, box.left(), box.center().y() + 1, cell.badge, cell.tone)
                + 7
            )
        if cell.trailing:
            painter.setFont(theme.font(0.95))
            painter.setPen(theme.colour("muted"))
            width = min(
                painter.fontMetrics().horizontalAdvance(cell.trailing) + 2, box.width() // 2
            )
            draw_text(
                painter,
                QRect(box.right() - width - 4, box.top(), width, box.height()),
                cell.trailing,
                RIGHT,
            )
            box.setRight(box.right() - width - 12)
        painter.setFont(theme.font(bold=cell.style == "strong"))
        painter.setPen(theme.colour("text" if cell.style == "strong" else cell.style))
        draw_text(painter, box, cell.text)
        painter.restore()


def _draw_tick(painter: QPainter, box: QRect, ticked: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(theme.colour("accent" if ticked else "edge"))
    painter.setBrush(theme.colour("accent" if ticked else "page"))
    painter.drawRoundedRect(box, 4, 4)
    if ticked:
        painter.setPen(Qt.GlobalColor.white)
        painter.setFont(theme.font(0.85, bold=True))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "✓")


class Table(QTableView, Generic[Value]):
    """Sorting is done here in Python: a proxy model takes seconds on a few thousand rows."""

    moved = Signal()  # The current value is now a different one.
    chosen = Signal()  # By Enter or a double click.
    ticks_changed = Signal()

    def __init__(
        self,
        name: str,
        key: Callable[[Value], Hashable],
        *columns: Column[Value],
        two_lines: bool = False,
        ticks: bool = False,
        revision: Callable[[Value], Hashable] = lambda value: None,
        as_links: bool = False,
    ) -> None:
        """With `ticks`, rows can be selected for a batch, and one whose `revision` changes drops
        out of it. With `as_links`, one click chooses.
        """
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self._key, self._given, self._filling = key, list[Value](), False
        self.has_ticks = ticks
        self._ticked: set[Hashable] = set()
        self._tick_key: Callable[[Value], Hashable] = lambda value: (key(value), revision(value))
        # The pane that Space and the page keys scroll. It is told whether they go back.
        self.reading_pane: Callable[[bool], QAbstractScrollArea | None] = lambda back: None
        self._model: _Model[Value] = _Model(columns, self)
        if ticks:
            self._model.is_ticked = lambda value: self._tick_key(value) in self._ticked
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(
            metrics.height() * (1 + two_lines) + (26 if two_lines else 20)
        )
        header.setVisible(any(column.title for column in columns))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self.fill(self._given))
        for position, column in enumerate(columns):
            header.setSectionResizeMode(
                position,
                QHeaderView.ResizeMode.Fixed if column.width else QHeaderView.ResizeMode.Stretch,
            )
            header.resizeSection(
                position, metrics.horizontalAdvance("0") * column.width + _PADDING * 2
            )
        self.selectionModel().currentRowChanged.connect(self._announce)
        (self.clicked if as_links else self.doubleClicked).connect(self.chosen)
        if as_links:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self.setSelectionMode(QTableView.SelectionMode.NoSelection)
            header.setSectionsClickable(False)

    @property
    def values(self) -> Sequence[Value]:
        return self._model.values

    @property
    def current(self) -> Value | None:
        position = self.currentIndex().row()
        return self.values[position] if position >= 0 else None

    @property
    def ticked(self) -> list[Value]:
        values = self.values if self._ticked else ()
        return [each for each in values if self._tick_key(each) in self._ticked]

    @property
    def batch(self) -> list[Value]:
        """What a command works on: the ticked rows, or else the current one."""
        return self.ticked or ([] if self.current is None else [self.current])

    def set_ticked(self, values: Iterable[Value]) -> None:
        self._ticked = set(map(self._tick_key, values))
        self.viewport().update()
        self.ticks_changed.emit()

    def tick(self, *, advance: bool = True) -> None:
        if self.current is not None:
            self._ticked ^= {self._tick_key(self.current)}
            self.step(advance)
            self.set_ticked(self.ticked)

    def tick_all(self) -> None:
        self.set_ticked(() if self._ticked else self.values)

    def _tick_up_to(self, row: int) -> None:
        if 0 <= row < len(self.values):
            first, last = sorted((max(self.currentIndex().row(), 0), row))
            self.selectRow(row)
            self.set_ticked([*self.ticked, *self.values[first : last + 1]])

    def fill(self, values: Sequence[Value], *, from_top: bool = False) -> None:
        """Keep the current value; if it is gone, take whatever now stands in its place."""
        before = self.current
        position = self.currentIndex().row()
        scroll = self.verticalScrollBar().value()
        was_in_view = self.viewport().rect().intersects(self.visualRect(self.currentIndex()))
        self._given, self._filling = list(values), True
        self._model.beginResetModel()
        self._model.values = self._sorted(self._given)
        self._model.endResetModel()
        if self._ticked:  # What has not been seen is never decided.
            self._ticked &= set(map(self._tick_key, self.values))
        kept = before is not None and not from_top and self.select(self._key(before))
        if self.values and not kept:
            self.selectRow(0 if from_top else min(max(position, 0), len(self.values) - 1))
        self.updateGeometries()
        self.verticalScrollBar().setValue(0 if from_top else scroll)
        if was_in_view:
            self.scrollTo(self.currentIndex())
        self._filling = False
        if not kept:
            self.moved.emit()

    def select(self, key: Hashable) -> bool:
        position = next(
            (at for at, value in enumerate(self.values) if self._key(value) == key), None
        )
        if position is not None:
            self.selectRow(position)
        return position is not None

    def step(self, rows: int) -> bool:
        position = self.currentIndex().row() + rows
        if inside := 0 <= position < len(self.values):
            self.selectRow(position)
        return inside

    def selectRow(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(row, 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row, held = self.indexAt(event.position().toPoint()).row(), event.modifiers()
        if not self._model.is_ticked or row < 0 or event.button() is not Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif held & _Held.ShiftModifier:
            self._tick_up_to(row)
        elif held & _Held.ControlModifier or event.position().x() < _TICK_PIXELS:
            # As in a file manager, the first Ctrl+click adds to the row that was current.
            if held & _Held.ControlModifier and row != self.currentIndex().row():
                self.set_ticked(self.batch)
            self.selectRow(row)
            self.tick(advance=False)
        else:
            super().mousePressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (_Key.Key_Return, _Key.Key_Enter) and not event.isAutoRepeat():
            self.chosen.emit()
        elif not (self._scrolls_pane(event) or self._changes_ticks(event)):
            super().keyPressEvent(event)

    def _scrolls_pane(self, event: QKeyEvent) -> bool:
        key, shift = event.key(), event.modifiers() & _Held.ShiftModifier
        paging = key in (_Key.Key_Space, _Key.Key_PageDown, _Key.Key_PageUp)
        back = key == _Key.Key_PageUp or bool(shift)
        if not paging or not (pane := self.reading_pane(back)):
            return False
        step = QAbstractSlider.SliderAction
        pane.verticalScrollBar().triggerAction(
            step.SliderPageStepSub if back else step.SliderPageStepAdd
        )
        return True

    def _changes_ticks(self, event: QKeyEvent) -> bool:
        key, held = event.key(), event.modifiers()
        rows = (key in (_Key.Key_Down, _Key.Key_J)) - (key in (_Key.Key_Up, _Key.Key_K))
        if not self._model.is_ticked:
            return False
        if rows and held & _Held.ShiftModifier:
            self._tick_up_to(self.currentIndex().row() + rows)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.set_ticked(self.values)
        elif key == _Key.Key_Escape and self._ticked and not isinstance(self.window(), QDialog):
            self.set_ticked(())
        else:
            return False
        return True

    def _announce(self) -> None:
        if not self._filling:
            self.moved.emit()

    def _sorted(self, values: list[Value]) -> list[Value]:
        header = self.horizontalHeader()
        if not 0 <= header.sortIndicatorSection() < len(self._model.columns):
            return values
        column = self._model.columns[header.sortIndicatorSection()]
        order = column.order or (lambda value: "".join(column.cell(value)[:2]).casefold())
        return sorted(
            values, key=order, reverse=header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        )
