"""Labels, buttons, cards and layouts. A label here never treats its text as markup."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from memdesk.model.notes import Tone
from memdesk.text.invisible import reveal
from memdesk.ui import theme

STRETCH = None
Part = QWidget | QLayout | None | tuple[QWidget | QLayout, int]
Box = TypeVar("Box", bound=QBoxLayout)
Margins = int | tuple[int, int, int, int]
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FONTS = {
    "title": (1.35, True),
    "figure": (1.7, True),
    "strong": (1, True),
    "small": (0.9, False),
    "key": (0.85, False),
}


def row(*parts: Part, margins: Margins = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing)


def column(*parts: Part, margins: Margins = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def _filled(box: Box, parts: tuple[Part, ...], margins: Margins, spacing: int) -> Box:
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    box.setSpacing(spacing)
    for part in parts:
        member, stretch = part if isinstance(part, tuple) else (part, 0)
        if member is STRETCH:
            box.addStretch(1)
        elif isinstance(member, QLayout):
            box.addLayout(member, stretch)
        else:
            box.addWidget(member, stretch)
    return box


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def card(body: QWidget, *head: Part) -> QFrame:
    heading = [frame(row(*head, margins=(12, 7, 12, 7)), "card-head")] if head else []
    return frame(column(*heading, (body, 1), margins=1, spacing=0), "card")


def scrolled(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(frame(layout))
    return area


def button(text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text.replace("&", "&&"), autoDefault=False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setProperty("role", role)
    made.clicked.connect(lambda: pressed())
    return made


class Text(QLabel):
    """Wraps, or else is cut with an ellipsis when it is given less room than it wants."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setProperty("role", role)
        scale, bold = _FONTS.get(role, (1, False))
        self.setFont(theme.font(scale, bold=bold))
        if wrap:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(reveal(text if self.wordWrap() else text.replace("\n", " ")))

    def minimumSizeHint(self) -> QSize:
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), 40), hint.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.wordWrap() or self.sizeHint().width() <= self.width():
            super().paintEvent(event)
        else:
            with QPainter(self) as painter:
                draw_text(painter, self.contentsRect(), self.text(), self.alignment())


class Complaint(Text):
    """An error beside its cause. It takes no room while there is none."""

    def __init__(self) -> None:
        super().__init__(role="error", wrap=True)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


def draw_text(painter: QPainter, box: QRect, text: str, alignment: Qt.AlignmentFlag = LEFT) -> None:
    # Paths differ at the end, and prose at the start.
    is_path = "/" in text and " " not in text
    mode = Qt.TextElideMode.ElideLeft if is_path else Qt.TextElideMode.ElideRight
    shown = painter.fontMetrics().elidedText(reveal(text[:400]), mode, box.width())
    painter.drawText(box, int(alignment) | Qt.TextFlag.TextSingleLine, shown)


def badge_size(text: str) -> QSize:
    metrics = QFontMetrics(theme.font(0.85, bold=True))
    return QSize(metrics.horizontalAdvance(text) + 14, metrics.height() + 4)


def draw_badge(painter: QPainter, left: int, middle: int, text: str, tone: Tone) -> int:
    """Returns its width."""
    size = badge_size(text)
    box = QRectF(left, middle - size.height() // 2, size.width(), size.height())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(f"{tone}_back"))
    painter.drawRoundedRect(box, 5, 5)
    painter.setPen(theme.colour(tone))
    painter.setFont(theme.font(0.85, bold=True))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
    return size.width()


class Badge(QWidget):
    def __init__(self, text: str = "", tone: Tone = Tone.QUIET) -> None:
        super().__init__()
        self.say(text, tone)

    def say(self, text: str, tone: Tone) -> None:
        self._tone = tone
        self.setAccessibleName(text)
        self.setFixedSize(badge_size(text) if text else QSize(0, 0))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_badge(painter, 0, self.height() // 2, self.accessibleName(), self._tone)


class Banner(QFrame):
    def __init__(self, *buttons: QPushButton) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.message = Text(wrap=True)
        self.setLayout(row((self.message, 1), *buttons, margins=(12, 7, 12, 7)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.setVisible(bool(text))


class Empty(QWidget):
    """What a view shows when it has nothing else: why, and what to do."""

    def __init__(self, *buttons: QPushButton) -> None:
        super().__init__()
        self.title, self.advice = Text(role="title"), Text(role="muted", wrap=True)
        for each in (self.title, self.advice):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        actions = row(STRETCH, *buttons, STRETCH)
        self.setLayout(
            column(STRETCH, self.title, self.advice, actions, STRETCH, margins=48, spacing=10)
        )

    def say(self, title: str, advice: str) -> None:
        self.title.setText(title)
        self.advice.setText(advice)


class Filter(QLineEdit):
    """Enter, Down and Escape hand the keyboard back, unless Enter steps through matches."""

    def __init__(
        self,
        prompt: str,
        changed: Callable[[], object],
        back_to: QWidget,
        role: str = "",
        next_match: Callable[[int], object] | None = None,
    ) -> None:
        super().__init__(placeholderText=f"{prompt}  ( / )", clearButtonEnabled=True)
        self.setAccessibleName(prompt)
        self.setProperty("role", role)
        self._back_to, self._next_match = back_to, next_match
        self.textChanged.connect(lambda: changed())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entered and self._next_match:
            self._next_match(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif entered or event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Down):
            self._back_to.setFocus()
        else:
            super().keyPressEvent(event)
