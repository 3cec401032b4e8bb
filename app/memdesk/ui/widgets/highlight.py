"""Colours Markdown and code, one visible line at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from memdesk.markdown.styles import Style, styles_in
from memdesk.text.changed_words import Spans
from memdesk.text.invisible import MARKER
from memdesk.ui import theme
from memdesk.ui.widgets.syntax import LONGEST_COLOURED, CodeLine, Tokens, code_in, colour_later

if TYPE_CHECKING:
    from concurrent.futures import Future

_WAIT_MS = 20
_COLOURS = {
    Style.HEADING: "link",
    Style.STRONG: "text",
    Style.CODE: "good",
    Style.LINK_WORDS: "link",
    Style.MARKS: "muted",
}
PLAIN = ("lost", "gap", "file", "cut")


class Highlighter(QSyntaxHighlighter):
    code_coloured = Signal()

    def __init__(
        self,
        document: QTextDocument,
        style_of: Callable[[int], str | None],
        changed_in: Callable[[int], Spans],
    ) -> None:
        """`style_of` gives a line's style, or None while the line is far from view."""
        super().__init__(document)
        self._style_of, self._changed_in = style_of, changed_in
        self.done: set[int] = set()  # The rows whose colours are up to date.
        self._code: Tokens = {}
        self._coming: Future[Tokens] | None = None
        self._wait = QTimer(self, interval=_WAIT_MS)
        self._wait.timeout.connect(self._take_tokens)

    def find_code(self, lines: Sequence[CodeLine], *, edited: bool = False) -> None:
        """Code is plain until its colours arrive. An `edited` text keeps those it has meanwhile."""
        if self._coming:
            self._coming.cancel()
        self.done.clear()
        runs, earlier = list(code_in(lines)), self._code if edited else {}
        self._code = {at: earlier.get(at, []) for run in runs for at in run.rows}
        self._coming = (
            colour_later(runs, [line.text for line in lines]) if runs or earlier else None
        )
        self._wait.start()

    def _take_tokens(self) -> None:
        if self._coming and not self._coming.done():
            return
        self._wait.stop()
        if coming := self._coming:
            self._coming = None
            self._code = {at: [] for at in self._code} | coming.result()
            self.done.clear()
            self.code_coloured.emit()

    def highlightBlock(self, text: str) -> None:
        position = self.currentBlock().blockNumber()
        style = self._style_of(position)
        if style is None:
            return
        self.done.add(position)
        if style in PLAIN:
            self._paint(
                text,
                0,
                len(text),
                {"cut": "bad", "file": "text"}.get(style, "faint"),
                bold=style in ("cut", "file"),
            )
        elif position in self._code:
            for start, end, colour in self._code[position]:
                self._paint(text, start, end, colour, bold=False)
        elif len(text) <= LONGEST_COLOURED:
            for span, part in styles_in(text):
                self._paint(text, *span, _COLOURS[part], bold=part in (Style.HEADING, Style.STRONG))
        for start, end in self._changed_in(position):
            back = "added_word" if style == "+" else "removed_word"
            self._paint(text, start, end, "text", bold=False, back=back)
        for marker in MARKER.finditer(text):
            self._paint(text, *marker.span(), "bad", bold=True, back="bad_back")

    def _paint(
        self, text: str, start: int, end: int, colour: str, *, bold: bool, back: str = ""
    ) -> None:
        look = QTextCharFormat()
        look.setForeground(theme.colour(colour))
        look.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
        if back:
            look.setBackground(theme.colour(back))
        first, last = (len(text[:at].encode("utf-16-le", "replace")) // 2 for at in (start, end))
        self.setFormat(first, last - first, look)
