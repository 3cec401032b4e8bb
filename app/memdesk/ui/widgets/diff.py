"""A change as a card for each file, with the notes on it below."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from memdesk.agent_check.answers import Excerpt
from memdesk.model.inbox import FileEdit
from memdesk.model.notes import Note, Tone
from memdesk.text.diff import diff_summary
from memdesk.ui.widgets.basics import (
    STRETCH,
    Badge,
    Text,
    button,
    card,
    clear,
    column,
    row,
    scrolled,
)
from memdesk.ui.widgets.code import Code, diff_lines, source_lines
from memdesk.ui.widgets.syntax import CodeLine

_MOST_CARDS = 6
_MOST_FITTED_LINES = 150
_MOST_NOTES = 5
_SCROLLED_LINES = 12
_BESIDE_A_NOTE_PIXELS = 170  # Margins, and the buttons on its line.
_GRAVEST = (Tone.BAD, Tone.WARNING, Tone.INFO, Tone.GOOD, Tone.QUIET)
_LONG_CARD_PIXELS = 420


class FittedCode(Code):
    """As tall as its text, so that a short diff needs no scroll bar of its own."""

    _fits = False

    def show_fitted(self, lines: list[CodeLine]) -> None:
        self._fits = (
            len(lines) <= _MOST_FITTED_LINES and sum(len(line.text) for line in lines) < 30_000
        )
        self.show_lines(lines)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOff if self._fits else policy.ScrollBarAsNeeded
        )
        if not self._fits:
            self.setFixedHeight(_LONG_CARD_PIXELS)
            return
        self._near = range(_MOST_FITTED_LINES)
        if self.isVisible():
            self._fit_height()
        else:  # Its width is not known yet.
            self.setFixedHeight(len(lines) * self.fontMetrics().height() + 12)

    @property
    def scrolls(self) -> bool:
        return not self._fits

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fits:
            self._fit_height()

    def _fit_height(self) -> None:
        document = self.document()
        blocks = (document.findBlockByNumber(at) for at in range(document.blockCount()))
        self.setFixedHeight(int(sum(self.blockBoundingRect(b).height() for b in blocks)) + 6)
        self._fit_gutter()


class _Card:
    """It is filled again for the next change, which is far quicker than styling a new one."""

    def __init__(self, *, numbered: bool = True) -> None:
        self._title, self._summary = Text(role="strong"), Text(role="small")
        self._code = FittedCode("", numbered=numbered)
        self.frame = card(self._code, (self._title, 1), self._summary)

    def fill(self, title: str, summary: str, lines: list[CodeLine], name: str = "") -> None:
        self._title.setText(title)
        self._summary.setText(summary)
        self._code.setAccessibleName(name or f"Changes to {title}")
        self._code.show_fitted(lines or [CodeLine(None, "No line reads differently.", "gap")])


class Diff(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._sides, self._column, self._known = row(spacing=12), column(spacing=12), column()
        self._cards: list[_Card] = []
        self._shown: object = None
        self.area = scrolled(column(self._sides, self._column, self._known, STRETCH, spacing=12))
        self.setLayout(column(self.area))

    def to_scroll(self, back: bool) -> QAbstractScrollArea:
        """What has more to show that way: a long card in view, or else the column of cards."""
        for code in self.area.findChildren(FittedCode):
            bar = code.verticalScrollBar()
            at_end = bar.value() == (bar.minimum() if back else bar.maximum())
            if code.scrolls and not at_end and not code.visibleRegion().isEmpty():
                return code
        return self.area

    def show_edits(
        self,
        edits: Sequence[FileEdit],
        rival: Note | None = None,
        excerpts: Sequence[Excerpt] = (),
        sides: Sequence[Excerpt] = (),
    ) -> None:
        """`rival` holds a text that is known already, to be read along with the change."""
        if (edits, rival, excerpts, sides) == self._shown:
            return
        self._shown = (edits, rival, excerpts, sides)
        clear(self._sides)
        for content in _contents((), sides):
            side = _Card()
            side.fill(*content)
            self._sides.addWidget(side.frame, 1, Qt.AlignmentFlag.AlignTop)
        contents = list(_contents(edits, excerpts))
        for spare in self._cards[len(contents) :]:
            spare.frame.hide()
            spare.frame.deleteLater()
        del self._cards[len(contents) :]
        for position, content in enumerate(contents):
            if position == len(self._cards):
                self._cards.append(_Card())
                self._column.addWidget(self._cards[-1].frame)
            self._cards[position].fill(*content)
        clear(self._known)
        if rival:
            known = _Card(numbered=False)
            known.fill("Already known", rival.badge, source_lines(rival.beside), "Already known")
            self._known.addWidget(known.frame)
        self.area.verticalScrollBar().setValue(0)


def _contents(
    edits: Sequence[FileEdit], excerpts: Sequence[Excerpt]
) -> Iterator[tuple[str, str, list[CodeLine]]]:
    """Each card's title, summary and lines."""
    for each in excerpts:
        numbered = enumerate(each.lines, each.first_line)
        lines = [
            CodeLine(n, text, "quoted" * (n in each.quoted), each.file) for n, text in numbered
        ]
        yield each.file, each.caption, lines
    for edit in edits[:_MOST_CARDS]:
        is_file = "." in edit.file or ":" in edit.file  # As opposed to “As proposed”.
        summary = diff_summary(edit) if is_file else ""
        yield edit.file, summary, list(diff_lines([edit], headed=False))
    if rest := edits[_MOST_CARDS:]:
        yield "Further files", str(len(rest)), list(diff_lines(rest))


class Notes(QFrame):
    """One line for each, the gravest first, until the curator asks for all of them in full."""

    def __init__(self, compare: Callable[[Note], object] | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._compare = compare
        self._rows, self._more = column(spacing=5), button("", self._toggle, "link")
        self._many = column(spacing=5)
        self._area = scrolled(column(self._many, STRETCH, spacing=0))
        self._area.setFixedHeight(self.fontMetrics().height() * _SCROLLED_LINES)
        self._area.hide()
        more = column(STRETCH, self._more, spacing=0)
        lines = column(self._rows, self._area, spacing=0)
        self.setLayout(row((lines, 1), more, margins=(12, 8, 12, 8)))
        self.notes: Sequence[Note] = ()
        self._in_full = False
        self.hide()

    def show_notes(self, notes: Sequence[Note]) -> None:
        if notes != self.notes:
            self.notes = notes
            self._draw()

    def _toggle(self) -> None:
        self._in_full = not self._in_full
        self._draw()

    def _draw(self) -> None:
        clear(self._rows)
        clear(self._many)
        notes = sorted(self.notes, key=lambda note: (not note.whole, _GRAVEST.index(note.tone)))
        shown = notes if self._in_full else notes[:_MOST_NOTES]
        scrolls = len(shown) > _MOST_NOTES  # Or they would push the buttons off the screen.
        self._area.setVisible(scrolls)
        for note in shown:
            line = row(
                column(Badge(note.badge, note.tone), STRETCH, spacing=0),
                (Text(note.text, wrap=self._in_full or note.whole), 1),
            )
            if note.beside and (compare := self._compare):
                line.addWidget(
                    button("Compare", partial(compare, note), "link"), 0, Qt.AlignmentFlag.AlignTop
                )
            (self._many if scrolls else self._rows).addLayout(line)
        hidden = len(notes) - len(shown)
        self._more.setText("Less" if self._in_full else f"{hidden} more" if hidden else "In full")
        self._offer_more()
        self.setVisible(bool(notes))

    def _offer_more(self) -> None:
        room, metrics = self.width() - _BESIDE_A_NOTE_PIXELS, self.fontMetrics()
        cut = (
            metrics.horizontalAdvance(n.badge + n.text) > room for n in self.notes if not n.whole
        )
        self._more.setVisible(len(self.notes) > _MOST_NOTES or any(cut))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._offer_more()
