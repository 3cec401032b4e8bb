"""Colours Markdown with Pygments, one visible line at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from memdesk.text.changed_words import Spans
from memdesk.text.invisible import MARKER
from memdesk.ui import theme

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_LEXED = 600  # The lexer's patterns are not linear, and a line can be any length.
_COLOURS = {
    "Generic.Heading": "link",
    "Generic.Subheading": "link",
    "Name.Tag": "link",
    "Name.Attribute": "muted",
    "Literal.String": "good",
    "Keyword": "muted",
}
DONE = 1
PLAIN = ("lost", "gap", "file", "cut")


@cache
def _lexer() -> Lexer:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name("markdown", handlecodeblocks=False)


def _spans(text: str) -> Iterator[tuple[int, int, str]]:
    for start, token, value in _lexer().get_tokens_unprocessed(text + "\n"):
        name = str(token).removeprefix("Token.")
        if known := next(
            (key for key in _COLOURS if name.startswith(key)),
            "Strong" if name.endswith("Strong") else "",
        ):
            yield start, start + len(value), known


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
        elif len(text) <= _LONGEST_LEXED:
            for start, end, token in _spans(text):
                self._paint(
                    text,
                    start,
                    end,
                    _COLOURS.get(token, "text"),
                    bold=token.endswith(("eading", "Strong")),
                )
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
