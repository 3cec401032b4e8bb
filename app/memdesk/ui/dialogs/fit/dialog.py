"""Shows the hub as a fit would leave it, and lets the curator overrule it part by part."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QTabWidget, QWidget

from memdesk.editing.common import FitHub
from memdesk.model.fitting import REWORD, Fate, FitChoice, HubPart, Role
from memdesk.model.notes import Note, Tone
from memdesk.model.plans import Plan
from memdesk.text.encoding import text_of
from memdesk.text.names import counted, one_line
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.base import PreviewDialog
from memdesk.ui.dialogs.fit.page import FitRow, entries_of, explanation, rows_of
from memdesk.ui.dialogs.messages import confirm
from memdesk.ui.editor_text import to_editor
from memdesk.ui.widgets.basics import STRETCH, Text, button, card, column, frame, row
from memdesk.ui.widgets.code import Code, source_lines
from memdesk.ui.widgets.diff import Diff, Notes
from memdesk.ui.widgets.gauges import Bar, show_figures

_HINTS = (
    "J and K go down and up. N goes to the next change or line to reword. On a heading, a key acts "
    "on its section."
)
_Key = Qt.Key


class FitDialog(PreviewDialog):
    def __init__(self, parent: QWidget, controller: Controller, fit: FitHub) -> None:
        super().__init__(parent, controller, fit.label)
        self._fit, self._text = fit, ""
        self._choices: dict[str, FitChoice] = {}
        self._unfolded: set[str] = set()
        self._parts: tuple[HubPart, ...] = ()
        self._rows: list[FitRow] = []
        self._being_reworded: HubPart | None = None

        self.hub, self.files, self.notes = Code("The fitted hub"), Diff(), Notes()
        self.hub.always_marks_cursor = True
        self.hub.cursorPositionChanged.connect(self._describe)
        self._tabs = QTabWidget()
        self._tabs.addTab(card(self.hub), "The fitted hub")
        self._tabs.addTab(self.files, "Other files")
        self._gauges = [(Text(role="small"), Bar()) for _ in range(3)]
        gauges = row(*((column(*each, spacing=4), 1) for each in self._gauges), spacing=20)
        body = row((self._tabs, 1), self._side(), spacing=16)
        self.lay_out(
            gauges,
            (body, 1),
            self.notes,
            buttons=(self.cancel_button(), self.apply_button),
            size=(1800, 1200),
        )
        for each in (self.hub, self.wording):
            each.installEventFilter(self)
        self.hub.setFocus()
        self._describe()
        self._preview()

    def _side(self) -> QWidget:
        self._title, self._told = Text(role="strong"), Text(role="muted", wrap=True)
        self._before = Code("As it is now", numbered=False)
        self._before_card = card(self._before, (Text("As it is now", "small"), 1))
        self.wording = Code("New wording", editable=True, numbered=False)
        self.wording.textChanged.connect(self._count)
        self._length = Text(role="small")
        hint = Text("Enter uses it, Esc cancels", "small")
        self._wording_card = card(self.wording, (hint, 1), self._length)
        self._wording_card.hide()
        self._keep = button("Keep (H)", self.keep)
        self._move = button("Move out (M)", self.move_out)
        self._reword = button("Reword (E)", self.reword)
        self._reset = button("Undo my choice (U)", self.reset)
        side = frame(
            column(
                self._title,
                self._told,
                row(self._keep, self._move),
                row(self._reword, self._reset),
                (self._wording_card, 100),
                (self._before_card, 100),
                STRETCH,
                Text(_HINTS, "small", wrap=True),
            )
        )
        side.setFixedWidth(330)
        return side

    # What the curator decides

    @property
    def current(self) -> HubPart | None:
        position = self.hub.textCursor().blockNumber()
        return self._rows[position].part if position < len(self._rows) else None

    def _entries(self) -> list[HubPart]:
        return entries_of(part, self._parts) if (part := self.current) else []

    def keep(self) -> None:
        """What has moved comes back. If nothing has, a changed line stays as it was."""
        entries = self._entries()
        if moved := [each for each in entries if each.fate is Fate.MOVES]:
            self._choose(*(FitChoice(each.key, Fate.SHORTENED) for each in moved))
        else:
            self._choose(
                *(FitChoice(e.key, Fate.STAYS) for e in entries if e.fate is not Fate.STAYS)
            )

    def move_out(self) -> None:
        staying = (each for each in self._entries() if each.fate is not Fate.MOVES)
        self._choose(*(FitChoice(each.key, Fate.MOVES) for each in staying))

    def reword(self) -> None:
        if (part := self.current) and part.wording is not None:
            self._being_reworded = part
            self.wording.setPlainText(to_editor(part.wording))
            self.wording.moveCursor(QTextCursor.MoveOperation.End)
            self._wording_card.show()
            self.wording.setFocus()

    def _end_rewording(self, *, use: bool) -> None:
        part, self._being_reworded = self._being_reworded, None
        self.hub.setFocus()
        self._wording_card.hide()
        wording = one_line(self.wording.toPlainText())
        if use and part and wording and wording != to_editor(part.wording or ""):
            self._choose(FitChoice(part.key, Fate.SHORTENED, wording))

    def _chosen_here(self) -> set[str]:
        here = [*self._entries(), *filter(None, [self.current])]
        return {part.key for part in here} & self._choices.keys()

    def reset(self) -> None:
        if keys := self._chosen_here():
            self._choices = {key: each for key, each in self._choices.items() if key not in keys}
            self._preview()

    def _choose(self, *choices: FitChoice) -> None:
        if choices:
            self._choices |= {choice.key: choice for choice in choices}
            self._preview()

    # Keys

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        keys: dict[int, Callable[[], object]]
        if watched is self.wording:
            keys = dict.fromkeys(
                (_Key.Key_Return, _Key.Key_Enter), partial(self._end_rewording, use=True)
            )
            keys[_Key.Key_Escape] = partial(self._end_rewording, use=False)
        else:
            keys = {
                **dict.fromkeys((_Key.Key_J, _Key.Key_Down), partial(self._step, 1)),
                **dict.fromkeys((_Key.Key_K, _Key.Key_Up), partial(self._step, -1)),
                **dict.fromkeys((_Key.Key_E, _Key.Key_Return, _Key.Key_Enter), self.reword),
                _Key.Key_N: self._next_change,
                _Key.Key_Space: self._fold,
                _Key.Key_H: self.keep,
                _Key.Key_M: self.move_out,
                _Key.Key_U: self.reset,
            }
        if handler := keys.get(event.key()):
            handler()
        return bool(handler)

    def _step(self, step: int) -> None:
        at, here = self.hub.textCursor().blockNumber(), self.current
        ahead = range(at + step, len(self._rows) if step > 0 else -1, step)
        self._go(next((i for i in ahead if self._rows[i].part not in (None, here)), at))

    def _next_change(self) -> None:
        at, here = self.hub.textCursor().blockNumber(), self.current
        changed = [
            i for i, each in enumerate(self._rows) if each.wants_a_look and each.part != here
        ]
        self._go(next((i for i in changed if i > at), changed[0] if changed else at))
        self.hub.centerCursor()

    def _go(self, position: int) -> None:
        self.hub.setTextCursor(QTextCursor(self.hub.document().findBlockByNumber(position)))
        self._describe()

    def _fold(self) -> None:
        if (part := self.current) and (
            key := part.key if part.role is Role.POINTER else part.pointer
        ):
            self._unfolded ^= {key}
            self._show_page()

    # The preview

    def intents(self) -> list[FitHub]:
        return [self._fit.overruled(self._choices.values())]

    def _preview(self) -> None:
        self.outdate()
        self.preview()

    def show_plan(self, plan: Plan | None) -> None:
        if plan:
            self._show(plan)
        self._describe()

    def _show(self, plan: Plan) -> None:
        self._parts, scan = plan.hub_parts, self._controller.scan
        hub = scan.snapshot.loaded_texts[0] if scan and scan.snapshot.loaded_texts else None
        others = [edit for edit in plan.edits if not hub or edit.file != hub.file]
        fitted = (text_of(edit.after) for edit in plan.edits if edit not in others)
        self._text = next(fitted, hub.text if hub else "")
        is_first = not self._rows
        self._show_page()
        if is_first and self._rows and not self._rows[0].wants_a_look:
            self._next_change()
            QTimer.singleShot(0, self.hub, self.hub.centerCursor)  # Once the gauges have room.
        self.files.show_edits(sorted(others, key=lambda edit: edit.before is not None))
        self._tabs.setTabText(1, f"Other files ({len(others)})")
        # The gauges say whether it fits, and the page marks each line to reword.
        notes = [note for note in plan.notes if note.badge not in ("Fits", REWORD)]
        if long := sum(note.badge == REWORD for note in plan.notes):
            text = f"{counted(long, 'bullet')} left too long. N goes to the next, and E rewords it."
            notes.append(Note(REWORD, text, Tone.WARNING))
        self.notes.show_notes(notes)
        self._show_gauges(plan)

    def _show_gauges(self, plan: Plan) -> None:
        pairs = zip(plan.budgets_before, plan.budgets_after, strict=False)
        budgets = [(was, now) for was, now in pairs if now.file == plan.budgets_after[0].file]
        for position, (label, bar) in enumerate(self._gauges):
            bar.setVisible(position < len(budgets))
            if position < len(budgets):
                was, now = budgets[position]
                figures = f"{now.label}: {was.used:,} → {now.used:,} of {now.limit:,}"
                show_figures(label, now, figures)
                bar.show_budget(now, self._controller.near_percent)

    def _show_page(self) -> None:
        """The cursor stays with its part, or else goes to the line that now stands for it."""
        was, position = self.current, self.hub.textCursor().blockNumber()
        scroll = self.hub.verticalScrollBar().value()
        self._rows = list(rows_of(self._text, self._parts, self._unfolded))
        self.hub.show_lines((each.line for each in self._rows), keep_place=True)
        places = {part.key: i for i, (_, part) in reversed(list(enumerate(self._rows))) if part}
        if was and was.key in places:
            position = places[was.key]
        elif was and (now := next((p for p in self._parts if p.key == was.key), None)):
            position = places.get(now.pointer, position)
        self.hub.verticalScrollBar().setValue(scroll)
        self._go(min(position, len(self._rows) - 1))

    def _describe(self) -> None:
        part, entries = self.current, self._entries()
        nothing = ("", "Choose a line or a heading." if self._rows else "Working out the fit…")
        title, told = explanation(part, self._parts) if part else nothing
        self._title.setText(title + " · your choice" * bool(self._chosen_here()))
        self._told.setText(told)
        fates = {each.fate for each in entries}
        self._keep.setText(
            "Keep whole (H)" if fates - {Fate.STAYS} == {Fate.SHORTENED} else "Keep in hub (H)"
        )
        self._keep.setEnabled(bool(fates - {Fate.STAYS}))
        self._move.setEnabled(bool(fates - {Fate.MOVES}))
        self._reword.setEnabled(bool(part and part.wording is not None))
        self._reset.setEnabled(bool(self._chosen_here()))
        shortened = part is not None and part.fate is Fate.SHORTENED
        self._before.show_lines(source_lines(part.before) if part and shortened else [])
        self._before_card.setVisible(shortened)

    def _count(self) -> None:
        self._length.setText(f"{len(one_line(self.wording.toPlainText())):,}")

    def apply(self) -> None:
        if self._being_reworded:
            self._end_rewording(use=True)
        super().apply()

    def reject(self) -> None:
        if self._choices:
            confirm(
                self, "Your choices have not been applied.", "Discard them", partial(self.done, 0)
            )
        else:
            super().reject()
