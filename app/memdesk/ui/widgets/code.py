"""Source and diffs with line numbers, showing everything that an agent would read."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile

from PySide6.QtCore import QEvent, QRect, QSize, Qt, QTimer
from PySide6.QtGui import (
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QTextBlock,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from memdesk.model.budgets import LoadedText
from memdesk.model.inbox import FileEdit
from memdesk.text.changed_words import Spans, changed_words
from memdesk.text.diff import diff_rows, diff_summary
from memdesk.text.names import counted
from memdesk.ui import theme
from memdesk.ui.editor_text import to_editor
from memdesk.ui.widgets.basics import RIGHT
from memdesk.ui.widgets.highlight import Highlighter
from memdesk.ui.widgets.syntax import CodeLine

_LONGEST_ROW = 4000  # Qt lays a paragraph out whole, and stalls on a huge one.
_ROWS_AHEAD = 100
_TYPING_MS = 200
_SETTINGS = (".toml", ".json", ".jsonl", ".yaml", ".yml")
_MOST_COMPARED_ROWS = 200
_BACKS = {
    "+": "added",
    "-": "removed",
    "bad": "removed",
    "lost": "band",
    "quoted": "info_back",
    "file": "band",
    "cut": "bad_back",
}


def source_lines(
    text: str, first: int = 1, faulty: Collection[int] = (), file: str = ""
) -> list[CodeLine]:
    texts = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [
        CodeLine(number, each, "bad" if number in faulty else "", file)
        for number, each in enumerate(texts, first)
    ]


def loaded_lines(loaded_text: LoadedText, faulty: Collection[int] = ()) -> list[CodeLine]:
    lines = [
        line._replace(style="lost")
        if number in loaded_text.stripped_lines or not loaded_text.loads(number)
        else line
        for number, line in enumerate(source_lines(loaded_text.text, faulty=faulty), 1)
    ]
    if cut := loaded_text.first_lost_line:
        end = loaded_text.last_lost_line or len(lines)
        lost = end - cut + 1
        stops = "The agent stops reading here" if cut > 1 else "The top is dropped"
        notice = (
            f"{stops}. {counted(lost, 'line')} below {'is' if lost == 1 else 'are'} not loaded."
        )
        if end < len(lines):
            resumes = f"The agent {'reads on' if cut > 1 else 'starts reading'} here."
            lines.insert(end, CodeLine(None, resumes, "cut"))
        lines.insert(cut - 1, CodeLine(None, notice, "cut"))
    return lines


def diff_lines(
    edits: Iterable[FileEdit], *, headed: bool = True, of_project: bool = False
) -> Iterator[CodeLine]:
    for edit in edits:
        # A store's own text is Markdown, even where it is a record or has a title for a name.
        file = edit.file if of_project or edit.file.endswith(_SETTINGS) else ""
        if headed:
            yield CodeLine(None, f"{edit.file}  ·  {diff_summary(edit)}", "file")
        for row in diff_rows(edit):
            yield (
                CodeLine(None, "⋯", "gap")
                if row.sign == "…"
                else CodeLine(row.number, row.text, row.sign.strip(), file)
            )


class _Gutter(QWidget):
    def __init__(self, code: Code) -> None:
        super().__init__(code)
        self._code = code

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self._code.font())
            for line, box in self._code.paint_backs(painter, self.width()):
                painter.setPen(theme.colour("faint"))
                box.setHeight(painter.fontMetrics().height())
                painter.drawText(box.adjusted(0, 0, -20, 0), RIGHT, str(line.number or ""))
                if line.style in ("+", "-"):  # Colour always comes with a sign.
                    painter.setPen(theme.colour("good" if line.style == "+" else "bad"))
                    painter.drawText(box.adjusted(0, 0, -5, 0), RIGHT, line.style.replace("-", "−"))


class Code(QPlainTextEdit):
    always_marks_cursor = False  # Even without the focus, and on a line with no number.

    def __init__(self, name: str, *, editable: bool = False, numbered: bool = True) -> None:
        super().__init__(readOnly=not editable, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFont(theme.font(0.92, mono=True))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        if not editable:
            self.setTextInteractionFlags(
                Qt.TextInteractionFlag.TextSelectableByMouse
                | Qt.TextInteractionFlag.TextSelectableByKeyboard
            )
        self._numbered, self._typed = numbered, ""
        self._lines: Sequence[CodeLine] = ()
        self._styles: dict[int, str] = {}
        self._pointed: int | None = None
        self._near = range(_ROWS_AHEAD)
        self._gutter = _Gutter(self)
        self._changed: dict[int, Spans] = {}
        self._highlighter = Highlighter(self.document(), self._style_if_near, self._changed_in)
        self._coloured_dark = theme.is_dark()
        self._catch_up = QTimer(self, singleShot=True, interval=0)
        self._catch_up.timeout.connect(self._highlight_visible)
        self._highlighter.code_coloured.connect(self._highlight_visible)
        if editable:
            typed = QTimer(self, singleShot=True, interval=_TYPING_MS)
            typed.timeout.connect(self._find_typed_code)
            self.document().contentsChange.connect(lambda: typed.start())
        self.updateRequest.connect(lambda: self._gutter.update())
        self.verticalScrollBar().valueChanged.connect(lambda: self._catch_up.start())
        self._fit_gutter()

    def show_lines(self, lines: Iterable[CodeLine], *, keep_place: bool = False) -> None:
        rows = [
            CodeLine(
                None if at else line.number,
                line.text[at : at + _LONGEST_ROW],
                line.style,
                line.file,
            )
            for line in lines
            for at in range(0, len(line.text) or 1, _LONGEST_ROW)
        ]
        if rows != self._lines:
            scroll = self.verticalScrollBar().value() if keep_place else 0
            self._lines, self._pointed, self._changed = rows, None, {}
            self._near = range(scroll, scroll + _ROWS_AHEAD)
            shown = [row._replace(text=to_editor(row.text)) for row in rows]
            self._highlighter.find_code(shown)
            self.setPlainText("\n".join(row.text for row in shown))
            self.verticalScrollBar().setValue(scroll)
            self._fit_gutter()

    def _find_typed_code(self) -> None:
        if (text := self.toPlainText()) != self._typed:  # Qt reports new colours as a change too.
            self._typed = text
            self._highlighter.find_code(source_lines(text), edited=True)

    def mark(self, styles: dict[int, str]) -> None:
        """Style lines of an editable text, by number."""
        self._styles = styles
        self.viewport().update()

    def point_at(self, number: int | None) -> None:
        rows = (
            at for at, line in enumerate(self._lines) if line.number == number and line.style != "-"
        )
        self._pointed = number and (next(rows, None) if self.isReadOnly() else number - 1)
        if self._pointed is not None:
            self.setTextCursor(QTextCursor(self.document().findBlockByNumber(self._pointed)))
            self.centerCursor()
        self.viewport().update()

    @property
    def line_number(self) -> int | None:
        """The number, in its file, of the line that has the cursor."""
        return self._line(self.textCursor().blockNumber()).number

    def _line(self, position: int) -> CodeLine:
        if self.isReadOnly():
            return self._lines[position] if position < len(self._lines) else CodeLine(None, "")
        return CodeLine(position + 1, "", self._styles.get(position + 1, ""))

    def _style_if_near(self, position: int) -> str | None:
        if position not in self._near:
            return None
        return self._line(position).style if self.isReadOnly() else ""

    def _changed_in(self, position: int) -> Spans:
        """Each run of changed lines is compared when its first line comes into view."""
        if position not in self._changed and self._line(position).style in ("+", "-"):
            start = position
            for style in ("+", "-") if self._line(position).style == "+" else ("-",):
                while start and self._line(start - 1).style == style:
                    start -= 1
            old = self._run_from(start, "-")
            new = self._run_from(start + len(old), "+")
            self._changed |= {start + at: [] for at in range(len(old) + len(new))}
            if len(old) + len(new) <= _MOST_COMPARED_ROWS:
                self._changed |= enumerate(changed_words(old, new), start)
        return self._changed.get(position, [])

    def _run_from(self, start: int, style: str) -> list[str]:
        run = takewhile(lambda line: line.style == style, self._lines[start:])
        return [to_editor(line.text) for line in run]

    def _visible(self) -> Iterator[tuple[QTextBlock, QRect]]:
        block = self.firstVisibleBlock()
        while block.isValid():
            box = self.blockBoundingGeometry(block).translated(self.contentOffset()).toAlignedRect()
            if box.top() > self.viewport().height():
                return
            yield block, box
            block = block.next()

    def _highlight_visible(self) -> None:
        first = self.firstVisibleBlock().blockNumber()
        blocks = [block for block, _ in self._visible()]
        self._near = range(first, first + max(len(blocks), _ROWS_AHEAD))
        for block in blocks:
            if block.blockNumber() not in self._highlighter.done:
                self._highlighter.rehighlightBlock(block)

    def paint_backs(self, painter: QPainter, width: int) -> Iterator[tuple[CodeLine, QRect]]:
        for block, bounds in self._visible():
            position = block.blockNumber()
            line, box = self._line(position), QRect(0, bounds.top(), width, bounds.height())
            cursor_here = self.hasFocus() and position == self.textCursor().blockNumber()
            pointed = self.isReadOnly() and (
                cursor_here or (position == self._pointed and not self.hasFocus())
            )
            marked = self.always_marks_cursor and position == self.textCursor().blockNumber()
            if (
                back := "info_back"
                if marked or (pointed and line.number)
                else _BACKS.get(line.style)
            ):
                painter.fillRect(box, theme.colour(back))
            if line.style == "cut" or (line.style == "file" and position):
                painter.fillRect(
                    0,
                    box.top(),
                    width,
                    1,
                    theme.colour("bad_bar" if line.style == "cut" else "line"),
                )
            yield line, box

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            list(self.paint_backs(painter, self.viewport().width()))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_gutter()
        self._catch_up.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._follow_scheme()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_scheme()

    def _follow_scheme(self) -> None:
        if self._coloured_dark != theme.is_dark():
            self._coloured_dark = theme.is_dark()
            self.recolour()

    def recolour(self) -> None:
        self._highlighter.done.clear()
        self._highlight_visible()

    def _fit_gutter(self) -> None:
        highest = max((line.number or 0 for line in self._lines[-3:]), default=0)
        width = (
            self.fontMetrics().horizontalAdvance("0") * max(len(str(highest)), 3) + 28
            if self._numbered
            else 6
        )
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())

    def minimumSizeHint(self) -> QSize:
        return QSize(120, self.fontMetrics().height() * 2)
