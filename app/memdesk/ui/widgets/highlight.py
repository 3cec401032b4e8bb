"""Colours Markdown, one visible line at a time."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from memdesk.markdown.styles import Style, styles_in
from memdesk.text.changed_words import Spans
from memdesk.text.invisible import MARKER
from memdesk.ui import theme

_LONGEST_COLOURED = 2000
_COLOURS = {
    Style.HEADING: "link",
    Style.STRONG: "text",
    Style.CODE: "good",
    Style.LINK_WORDS: "link",
    Style.MARKS: "muted",
}
DONE = 1
PLAIN = ("lost", "gap", "file", "cut")


class Highlighter(QSyntaxHighlighter):
    def __init__(
        self,
        document: QTextDocument,
        style_of: Callable[[int], str | None],
        changed_in: Callable[[int], Spans],
    ) -> None:
        """`style_of` gives a line's style, or None while the line is far from view."""
        super().__init__(document)
        self._style_of, self._changed_in = style_of, changed_in

    def highlightBlock(self, text: str) -> None:
        style = self._style_of(self.currentBlock().blockNumber())
        if style is None:
            return
        self.setCurrentBlockState(DONE)
        if style in PLAIN:
            self._paint(
                text,
                0,
                len(text),
                {"cut": "bad", "file": "text"}.get(style, "faint"),
                bold=style in ("cut", "file"),
            )
        elif len(text) <= _LONGEST_COLOURED:
            for span, part in styles_in(text):
                self._paint(text, *span, _COLOURS[part], bold=part in (Style.HEADING, Style.STRONG))
        for start, end in self._changed_in(self.currentBlock().blockNumber()):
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
