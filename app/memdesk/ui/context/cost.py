"""What the start of a session costs, and which files make that up."""

from __future__ import annotations

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from memdesk.model.instructions import FileScope, HostContext, InstructionFile, LoadState
from memdesk.text.names import counted
from memdesk.ui import theme
from memdesk.ui.widgets.basics import Text, column, draw_text, row

_BAR_PIXELS, _GAP_PIXELS = 10, 2
_MOST_NOTICES = 4


def _label(file: InstructionFile) -> str:
    return {FileScope.MANAGED: "managed", FileScope.USER: "yours"}.get(file.scope, file.path.name)


class _Shares(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_BAR_PIXELS + self.fontMetrics().height() + 4)
        self._files: list[InstructionFile] = []

    def show_files(self, files: list[InstructionFile]) -> None:
        self._files = files
        self.setAccessibleName(", ".join(f"{_label(f)}: {f.tokens:,} tokens" for f in files))
        self.setVisible(bool(files))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scale, left = self.width() / (sum(file.tokens for file in self._files) or 1), 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.85))
            for position, file in enumerate(self._files):
                width = max(file.tokens * scale - _GAP_PIXELS, 1)
                shade = theme.colour("bad_bar" if file.state is LoadState.CUT else "info_bar")
                shade.setAlphaF(1 - 0.25 * (position % 3))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(shade)
                painter.drawRoundedRect(QRectF(left, 0, width, _BAR_PIXELS), 3, 3)
                if width > 44:
                    painter.setPen(theme.colour("muted"))
                    box = QRect(int(left), _BAR_PIXELS, int(width) - 4, self.height() - _BAR_PIXELS)
                    draw_text(painter, box, _label(file))
                left += file.tokens * scale


class CostCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._figure, self._rest = Text(role="title"), Text(role="muted")
        self._shares, self._notices = _Shares(), Text(role="small", wrap=True)
        head = row(self._figure, (self._rest, 1), spacing=10)
        self.setLayout(
            column(head, self._shares, self._notices, margins=(14, 10, 14, 10), spacing=6)
        )

    def show_context(self, context: HostContext) -> None:
        if files := context.at_start:
            self._figure.setText(f"About {context.tokens:,} tokens")
            self._rest.setText(f"at every start, from {counted(len(files), 'file')} (an estimate)")
        else:
            self._figure.setText("Nothing at the start")
            self._rest.setText(f"{context.label} loads no file here")
        self._shares.show_files(files)
        self._notices.setText(" ".join(context.notices[:_MOST_NOTICES]))
        self._notices.setVisible(bool(context.notices))
