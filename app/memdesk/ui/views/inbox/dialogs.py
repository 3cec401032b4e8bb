"""What the Inbox asks before a decision: a reason, the parts to keep, or an edited text."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from memdesk.editing.intents import Promote
from memdesk.errors import MemdeskError
from memdesk.model.inbox import Change, Item
from memdesk.model.notes import Tone
from memdesk.review.item_preview import ItemPreview
from memdesk.text.collisions import merge_preferring
from memdesk.text.names import one_line
from memdesk.text.parts import Part, reverting
from memdesk.ui.commands import native_keys
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.editor import Editor
from memdesk.ui.dialogs.messages import Dialog
from memdesk.ui.widgets.basics import STRETCH, Text, button, card, column, row
from memdesk.ui.widgets.diff import Diff
from memdesk.ui.widgets.table import Cell, Column, Table

_DRAFT_MERGED = " The agent's newer changes are in it."
_DRAFT_COLLIDES = (
    " The agent has changed a line that you changed; its text will wait as a conflict."
)
# A number waits for Enter: acting at once would send the rest of “3 people…” to the window's keys.
REASONS = {
    "1": "A guess, not confirmed",
    "2": "Wrong or out of date",
    "3": "Already recorded",
    "4": "Only matters for this session",
    "5": "Holds a secret or personal data",
}
_TONES = {Change.ADDED: Tone.GOOD, Change.REMOVED: Tone.BAD, Change.CHANGED: Tone.WARNING}
_LEAD = "Selected parts are promoted, and the others are rejected. x selects, j and k move."


class _Draft(NamedTuple):
    began_as: str
    text: str


class Drafts:
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        self._parent, self._controller = parent, controller
        self._drafts: dict[tuple[str, str, str | None], _Draft] = {}

    def edit(self, item: Item, values: dict[str, str]) -> None:
        key = (self._controller.key, item.file, item.entry)
        draft, merges = self._drafts.pop(key, None), None
        if draft:
            base, ours, theirs = (each.encode() for each in (*draft, item.text))
            merges = (
                merge_preferring(base, ours, theirs).decode(),
                merge_preferring(base, theirs, ours).decode(),
            )
        same = not merges or set(merges[0].splitlines()) == set(merges[1].splitlines())
        collision = None if same else merges
        editor = Editor(
            self._parent,
            self._controller,
            item.file,
            item.text,
            lambda text: [Promote(item.id, values, text, collision=collision)],
            "Promote",
            lambda text: self._drafts.update(
                {key: _Draft(draft.began_as if draft and collision else item.text, text)}
            ),
        )
        editor.open()
        if draft and merges:
            editor.replace_text(merges[0])
            merged = _DRAFT_COLLIDES if collision else _DRAFT_MERGED * (draft.began_as != item.text)
            undo = f"{native_keys('Ctrl+Z')} shows the item's own text."
            editor.banner.say(f"This is the draft that you left.{merged} {undo}")


class _ReasonLine(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.text() or not event.isAutoRepeat():  # The r that opened this may still be down.
            super().keyPressEvent(event)


def ask_reason(parent: QWidget, title: str, then: Callable[[str], object]) -> None:
    dialog = Dialog(parent, title)

    def choose(typed: str) -> None:
        if reason := typed.strip():
            dialog.accept()
            then(REASONS.get(reason, reason))
        else:
            dialog.complain(MemdeskError("Give a number or a reason."))

    line = _ReasonLine(placeholderText="A number or your own reason, then Enter")
    line.setAccessibleName("Reason")
    usual = column()
    for key, reason in REASONS.items():
        usual.addLayout(
            row(Text(key, "key"), button(reason, partial(choose, key), "link"), STRETCH)
        )
    done = button("Reject", lambda: choose(line.text()), "primary")
    dialog.lay_out(usual, line, buttons=(dialog.cancel_button(), done), size=(480, 300))
    line.setFocus()
    dialog.open()


def _cell(part: Part) -> Cell:
    line = part.lines.new_start + 1 if part.new else part.lines.old_start + 1
    text, badge = one_line(part.new or part.old), part.change.capitalize()
    return Cell(text, badge, _TONES[part.change], f"{part.file}:{line}", style="text")


class PartsDialog(Dialog):
    def __init__(
        self, parent: QWidget, preview: ItemPreview, then: Callable[[frozenset[int]], object]
    ) -> None:
        """`then` gets the numbers of the parts to revert."""
        super().__init__(parent, f"Promote a part: {preview.item.title}")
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
        self._keep.setText(f"Promote {len(self.parts.ticked)} and reject {len(reverted)}")
