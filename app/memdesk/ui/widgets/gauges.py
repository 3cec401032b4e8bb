"""Budget gauges."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from memdesk.model.budgets import Budget
from memdesk.model.notes import Tone
from memdesk.text.names import shorten
from memdesk.ui import theme
from memdesk.ui.widgets.basics import STRETCH, Text, clear, column, row

_SMALL_BAR_PIXELS = 70
_PLAIN_UNITS = {"UTF-16 units": "characters", "code points": "characters"}


def tone_of(budget: Budget, near_percent: int) -> Tone:
    return Tone.BAD if budget.over else Tone.WARNING if budget.above(near_percent) else Tone.INFO


class Bar(QWidget):
    def __init__(self, *, split: bool = False) -> None:
        super().__init__()
        self.setFixedHeight(8)
        self._split, self._tone = split, Tone.INFO
        self._budget: Budget | None = None

    def show_budget(self, budget: Budget | None, near_percent: int) -> None:
        self._budget = budget
        if budget:
            self._tone = tone_of(budget, near_percent)
            self.setAccessibleName(f"{budget.label}: {budget}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (budget := self._budget):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            outline = QPainterPath()
            outline.addRoundedRect(QRectF(self.rect()), 4, 4)
            painter.setClipPath(outline)
            painter.fillRect(self.rect(), theme.colour("track"))
            scale = self.width() / max(budget.used, budget.limit, 1)
            parts = [size for _, size in budget.parts] if self._split else []
            left = 0.0
            for position, size in enumerate(parts or [budget.used]):
                shade = theme.colour("info_bar" if parts and budget.over else f"{self._tone}_bar")
                shade.setAlphaF(1 - 0.2 * (position % 4))
                painter.fillRect(QRectF(left, 0, max(size * scale - bool(parts), 0.5), 8), shade)
                left += size * scale
            if parts and budget.over:
                painter.fillRect(
                    QRectF(budget.limit * scale, 0, self.width(), 8), theme.colour("bad_bar")
                )


class Gauges(QFrame):
    """The limit that bites first, with the others small beside it."""

    def __init__(self, *, slim: bool = False) -> None:
        """A slim one takes a single line, where the room is needed for text."""
        super().__init__()
        self._slim = slim
        self.setProperty("role", "" if slim else "card")
        self._row = row(spacing=28, margins=0 if slim else (16, 12, 16, 12))
        self.setLayout(self._row)
        self._shown: object = None

    def show_budgets(
        self, budgets: Sequence[Budget], near_percent: int, before: Sequence[Budget] = ()
    ) -> None:
        if (budgets, before) == self._shown:
            return
        self._shown = (budgets, before)
        clear(self._row)
        self.setVisible(bool(budgets))
        if not budgets:
            return
        first, *others = sorted(budgets, key=lambda budget: budget.urgency)
        was = next((b for b in before if (b.id, b.file) == (first.id, first.file)), None)
        change = f"Was {was.used:,} ({was.share:.0%}); will be {first.share:.0%}" if was else ""
        if self._slim:
            self._row.addLayout(_small(first, near_percent), 3)
            self._row.addWidget(Text(change or _remark(first, near_percent), "small"), 2)
            return
        self._row.addLayout(_large(first, near_percent, change or _remark(first, near_percent)), 3)
        if others:
            rows = (_small(budget, near_percent) for budget in others)
            self._row.addLayout(column(STRETCH, *rows, STRETCH, spacing=8), 2)


def show_figures(label: Text, budget: Budget, figures: str) -> Text:
    """With the unit in plain words, and the exact one in a tooltip."""
    unit = _PLAIN_UNITS.get(budget.unit, budget.unit)
    label.setText(f"{figures} {unit}")
    label.setToolTip(f"Counted in {budget.unit}" if unit != budget.unit else "")
    return label


def _large(budget: Budget, near_percent: int, remark: str) -> QLayout:
    bar = Bar(split=True)
    bar.show_budget(budget, near_percent)
    rest = show_figures(Text(role="muted"), budget, f"of {budget.limit:,}")
    name = Text(budget.label, "muted")
    for each in (rest, name):
        each.setAlignment(Qt.AlignmentFlag.AlignBottom)
        each.setContentsMargins(0, 0, 0, 3)
    figures = row(Text(f"{budget.used:,}", "figure"), (rest, 1), name, spacing=5)
    return column(figures, bar, Text(remark, "small", wrap=True), spacing=6)


def _small(budget: Budget, near_percent: int) -> QLayout:
    bar = Bar()
    bar.show_budget(budget, near_percent)
    bar.setFixedWidth(_SMALL_BAR_PIXELS)
    figures = show_figures(Text(role="small"), budget, f"{budget.used:,} of {budget.limit:,}")
    return row((Text(budget.label, "small"), 1), figures, bar, spacing=10)


def _remark(budget: Budget, near_percent: int) -> str:
    left = f"{budget.limit - budget.used:,} left"
    if budget.first_line_over:
        state = f"{budget.used - budget.limit:,} over, from line {budget.first_line_over}"
    else:
        state = (
            "Over the limit"
            if budget.over
            else f"Near the limit: {left}"
            if budget.above(near_percent)
            else left
        )
    if len(budget.parts) > 1:
        title, size = max(budget.parts, key=lambda part: part[1])
        return f"{state}. Largest section: {shorten(title, 30)}, {size:,} bytes."
    return f"{state}. {budget.caveat}".strip()
