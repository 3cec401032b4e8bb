"""Budget gauges."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from memdesk.model.budgets import Budget
from memdesk.model.notes import Tone
from memdesk.text.names import shorten
from memdesk.ui import theme
from memdesk.ui.widgets.basics import STRETCH, Text, clear, column, frame, row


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


class Gauges(QWidget):
    """A card for each budget. Given earlier figures, each card says what it was."""

    def __init__(self) -> None:
        super().__init__()
        self._cards = row(spacing=14)
        self.setLayout(self._cards)
        self._shown: object = None

    def show_budgets(
        self, budgets: Sequence[Budget], near_percent: int, before: Sequence[Budget] = ()
    ) -> None:
        if (budgets, before) == self._shown:
            return
        self._shown = (budgets, before)
        clear(self._cards)
        earlier = {(budget.id, budget.file): budget for budget in before}
        for budget in budgets:
            bar = Bar(split=True)
            bar.show_budget(budget, near_percent)
            was = earlier.get((budget.id, budget.file))
            remark = (
                f"Was {was.used:,} ({was.share:.0%}); will be {budget.share:.0%}"
                if was
                else _remark(budget, near_percent)
            )
            # A preview's cards share their row with a form, and have no room for the long name.
            unit = budget.unit.removeprefix("UTF-16 ") if before else budget.unit
            rest = Text(f"of {budget.limit:,} {unit}", "muted")
            rest.setAlignment(Qt.AlignmentFlag.AlignBottom)
            rest.setContentsMargins(0, 0, 0, 3)
            figures = row(Text(f"{budget.used:,}", "figure"), (rest, 1), spacing=5)
            body = column(
                Text(budget.label, "muted"),
                figures,
                bar,
                Text(remark, "small", wrap=True),
                STRETCH,
                margins=(14, 12, 14, 8),
                spacing=6,
            )
            self._cards.addWidget(frame(body, "card"), 1)
        self.setVisible(bool(budgets))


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
