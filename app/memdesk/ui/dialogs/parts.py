"""Keeps some parts of an agent's change, and reverts the others."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from memdesk.model.inbox import Change
from memdesk.model.notes import Tone
from memdesk.review.item_preview import ItemPreview
from memdesk.text.names import one_line
from memdesk.text.parts import Part, reverting
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import Text, button, card, row
from memdesk.ui.widgets.diff import Diff
from memdesk.ui.widgets.table import Cell, Column, Table

_TONES = {Change.ADDED: Tone.GOOD, Change.REMOVED: Tone.BAD, Change.CHANGED: Tone.WARNING}
_LEAD = (
    "Selected parts are kept, and the others are put back as they were. x selects, j and k move."
)


def _cell(part: Part) -> Cell:
    line = part.lines.new_start + 1 if part.new else part.lines.old_start + 1
    text, badge = one_line(part.new or part.old), part.change.capitalize()
    return Cell(text, badge, _TONES[part.change], f"{part.file}:{line}", style="text")


class PartsDialog(Dialog):
    def __init__(
        self, parent: QWidget, preview: ItemPreview, then: Callable[[frozenset[int]], object]
    ) -> None:
        """`then` gets the numbers of the parts to revert."""
        super().__init__(parent, f"Keep a part: {preview.item.title}")
        self._preview, self.diff = preview, Diff()
        self.parts = Table[Part](
            "Parts of the change", lambda part: part, Column("", _cell), two_lines=True, ticks=True
        )
        self.parts.reading_pane = self.diff.to_scroll
        self._keep = button("", self.accept, "primary")
        self.accepted.connect(lambda: then(self._reverted))
        self.parts.chosen.connect(self._keep.click)
        self.parts.ticks_changed.connect(self._show_result)
        for keys, run in (
            ("X", self.parts.tick),
            ("Shift+X", self.parts.tick_all),
            ("J", lambda: self.parts.step(1)),
            ("K", lambda: self.parts.step(-1)),
        ):
            shortcut = QShortcut(
                QKeySequence(keys), self, context=Qt.ShortcutContext.WindowShortcut
            )
            shortcut.activated.connect(run)
        self.lay_out(
            Text(_LEAD, "muted", wrap=True),
            (row((card(self.parts), 2), (self.diff, 3), spacing=14), 1),
            buttons=(self.cancel_button(), self._keep),
            size=(1240, 780),
        )
        self.parts.fill(preview.parts)
        self.parts.tick_all()
        self.parts.setFocus()

    @property
    def _reverted(self) -> frozenset[int]:
        kept = set(self.parts.ticked)
        return frozenset(n for n, part in enumerate(self._preview.parts, 1) if part not in kept)

    def _show_result(self) -> None:
        reverted = [self._preview.parts[number - 1] for number in self._reverted]
        self.diff.show_edits(
            [e._replace(after=reverting(e, reverted)) for e in self._preview.edits]
        )
        self._keep.setText(f"Keep {len(self.parts.ticked)} and revert {len(reverted)}")
