"""Small bar and line charts. Each also gives its figures in words, for screen readers."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from memdesk.model.notes import Tone
from memdesk.ui import theme
from memdesk.ui.widgets.basics import LEFT, RIGHT, draw_text

_CENTRE = Qt.AlignmentFlag.AlignCenter
_MARGIN = 14


class Bars(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.setFixedHeight(122)
        self._bars: Sequence[tuple[str, int, Tone]] = ()

    def show_bars(self, bars: Sequence[tuple[str, int, Tone]]) -> None:
        self._bars = bars
        self.setAccessibleDescription(", ".join(f"{label}: {count}" for label, count, _ in bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.9))
            line = painter.fontMetrics().height() + 4
            floor = self.height() - line - 8
            tallest = max((bar[1] for bar in self._bars), default=0) or 1
            width = (self.width() - 2 * _MARGIN) // (len(self._bars) or 1)
            for position, (label, count, tone) in enumerate(self._bars):
                left = _MARGIN + position * width
                height = max(count * (floor - line - 6) // tallest, 1)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(f"{tone}_bar" if count else "line"))
                painter.drawRoundedRect(QRectF(left + 8, floor - height, width - 16, height), 3, 3)
                painter.setPen(theme.colour("text"))
                draw_text(
                    painter, QRect(left, floor - height - line, width, line), f"{count:,}", _CENTRE
                )
                painter.setPen(theme.colour("muted"))
                draw_text(painter, QRect(left, floor + 2, width, line), label, _CENTRE)


class TrendChart(QWidget):
    """A figure over time, against a dashed line at `mark`, or with none at its highest."""

    def __init__(self, name: str, mark: float | None = 1, style: str = ".0%") -> None:
        super().__init__(accessibleName=name)
        self._mark, self._style = mark, style
        self.setFixedHeight(112)
        self._points: Sequence[tuple[date, float]] = ()

    def show_points(self, points: Sequence[tuple[date, float]]) -> None:
        self._points = points
        self.setAccessibleDescription(
            ", ".join(f"{day}: {share:{self._style}}" for day, share in points[-10:])
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._points:
            return
        (first, _), (last, now) = self._points[0], self._points[-1]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.9))
            line = painter.fontMetrics().height() + 6
            plot = QRectF(self.rect()).adjusted(_MARGIN + 38, _MARGIN, -_MARGIN, -line - 8)
            top = max(self._mark or 0, *(share for _, share in self._points)) or 1

            def spot(day: date, share: float) -> QPointF:
                along = (day - first).days / (last - first).days if last > first else 1
                return QPointF(
                    plot.left() + along * plot.width(), plot.bottom() - share / top * plot.height()
                )

            for share, style in (
                (0, Qt.PenStyle.SolidLine),
                (self._mark or top, Qt.PenStyle.DashLine),
            ):
                height = spot(last, share).y()
                painter.setPen(QPen(theme.colour("edge"), 1, style))
                painter.drawLine(QPointF(plot.left(), height), QPointF(plot.right(), height))
                painter.setPen(theme.colour("muted"))
                draw_text(
                    painter,
                    QRect(0, int(height) - line // 2, int(plot.left()) - 6, line),
                    f"{share:{self._style}}",
                    RIGHT,
                )
            caption = QRect(int(plot.left()), int(plot.bottom()) + 4, int(plot.width()), line)
            draw_text(
                painter,
                caption,
                str(first) if last > first else "No history yet",
                LEFT,
            )
            draw_text(painter, caption, f"now {now:{self._style}}", RIGHT)
            painter.setPen(QPen(theme.colour("info_bar"), 2))
            painter.drawPolyline([spot(*point) for point in self._points])
            painter.setBrush(theme.colour("info_bar"))
            painter.drawEllipse(spot(last, now), 2.5, 2.5)
