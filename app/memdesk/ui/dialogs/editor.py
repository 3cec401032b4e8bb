"""Edits a file or an item, with the budgets and violations that the text would lead to."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from memdesk.editing.action import Action, Intent
from memdesk.editing.intents import Edit, Field
from memdesk.errors import MemdeskError
from memdesk.markdown import frontmatter
from memdesk.model.findings import Finding
from memdesk.model.harm import harm_of
from memdesk.model.inbox import FileEdit
from memdesk.review.folding import folded
from memdesk.service.store_service import EditPreview
from memdesk.text.encoding import decode
from memdesk.ui.commands import native_keys
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import Dialog, confirm
from memdesk.ui.editor_text import from_editor, to_editor
from memdesk.ui.widgets.basics import Banner, Text, button, card, column, row
from memdesk.ui.widgets.code import Code
from memdesk.ui.widgets.form import Form
from memdesk.ui.widgets.gauges import Gauges
from memdesk.ui.widgets.table import Cell, Column, Table

_TYPING_MS = 200
_FORM_KEYS = ("name", "description", "type")


def violation_cell(finding: Finding) -> Cell:
    where = f"Line {finding.line} · " if finding.line else ""
    return Cell(
        finding.rule.title,
        harm_of(finding).label,
        harm_of(finding).tone,
        where + finding.plain_message,
    )


class Editor(Dialog):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        file: str,
        text: str,
        intents_for: Callable[[str], Sequence[Intent]],
        verb: str = "Save",
        keep_draft: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(parent, f"Edit {file}")
        self._controller, self._file, self._original = controller, file, text
        self._intents_for, self._keep_draft = intents_for, keep_draft
        self._on_disk = controller.scan.snapshot.files.get(file) if controller.scan else None
        self.code = Code("Text", editable=True)
        self.form = Form(stacked=True)
        self.banner = Banner()
        self.gauges = Gauges(slim=True)
        self.violations = Table[Finding](
            "Violations", lambda f: (f.rule, f.line), Column("", violation_cell), two_lines=True
        )
        self.violations.chosen.connect(self._jump)
        self.violations.clicked.connect(self._jump)
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._timer.timeout.connect(self._preview_edit)
        self.code.setPlainText(to_editor(text))
        self.code.document().contentsChange.connect(lambda: self._timer.start())
        self.form.changed.connect(self._write_frontmatter)
        controller.scanned.connect(self._notice_change)

        side = column(
            self.form, (card(self.violations, (Text("Violations", "strong"), 1)), 1), spacing=12
        )
        self._save = button(f"{verb}  ({native_keys('Ctrl+S')})", self._apply, "primary")
        body = row((card(self.code), 3), (side, 1), spacing=14)
        self.lay_out(
            self.banner,
            self.gauges,
            (body, 1),
            buttons=(self.cancel_button(), self._save),
            size=(1240, 780),
        )
        self.code.setFocus()
        self._preview_edit()

    @property
    def text(self) -> str:
        return from_editor(self._original, self.code.toPlainText())

    def replace_text(self, text: str) -> None:
        cursor = QTextCursor(self.code.document())
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(to_editor(text))  # Unlike setPlainText, this can be undone.

    def _preview_edit(self) -> None:
        text, service, scan = self.text, self._controller.service, self._controller.scan
        if not any(each.hasFocus() for each in self.form.inputs.values()):
            values = frontmatter.parse(text).values()
            fields = (
                [Field(key, key.capitalize()) for key in _FORM_KEYS]
                if any(key in values for key in _FORM_KEYS)
                else []
            )
            if not fields or self.form.values != {key: values.get(key, "") for key in _FORM_KEYS}:
                self.form.show_fields(fields, values)
        try:
            intents = self._intents_for(text)
        except MemdeskError as error:
            self.complain(error)
        else:
            self._controller.ask(
                self, lambda: service.preview_edit(intents, scan), self._show, self.complain
            )

    def _show(self, preview: EditPreview) -> None:
        self.complain(None)
        plan = preview.plan
        files = {self._file, *(edit.file for edit in plan.edits)}
        budgets = [b for b in plan.budgets_after if b.file in files or b not in plan.budgets_before]
        self.gauges.show_budgets(budgets, self._controller.near_percent)
        found = [finding for finding in preview.findings if finding.file == self._file]
        shown, style_notes = folded(found)
        self.violations.fill([*shown, *style_notes])
        whole_file = (
            any(e.file == self._file and e.after == self.text.encode() for e in plan.edits)
            or self._keep_draft is None
        )
        styles = {"not-loaded": "lost", "over-budget": "", "half-loaded": ""}
        self.code.mark(
            {f.line: styles.get(f.rule.id, "bad") for f in found if f.line and whole_file}
        )

    def _jump(self) -> None:
        if finding := self.violations.current:
            self.code.point_at(finding.line)
            self.code.setFocus()

    def _write_frontmatter(self) -> None:
        standing = frontmatter.parse(self.text).values()
        typed = {
            key: value for key, value in self.form.values.items() if value != standing.get(key, "")
        }
        self.replace_text(frontmatter.set_values(self.text, typed))

    def _notice_change(self) -> None:
        scan = self._controller.scan
        if scan and scan.snapshot.files.get(self._file) != self._on_disk:
            self.banner.say(
                f"{self._file} changed on disk. Both texts are kept: saving merges them, and where "
                "they collide, the other waits in the Inbox."
                if self._keep_draft is None
                else (
                    f"{self._file} changed on disk. If you close this, "
                    "your draft is kept for the next edit."
                )
            )

    def _apply(self) -> None:
        def refused(error: MemdeskError) -> None:
            self._save.setEnabled(True)
            self.complain(error)

        try:
            intents = self._intents_for(self.text)
        except MemdeskError as error:
            refused(error)
        else:
            self._save.setEnabled(False)
            self._timer.stop()
            self._controller.apply(*intents, owner=self, then=self.accept, failed=refused)

    def reject(self) -> None:
        if self.text == self._original:
            super().reject()
        elif self._keep_draft:
            self._keep_draft(self.text)
            super().reject()
        else:
            confirm(self, "Your changes have not been saved.", "Discard them", lambda: self.done(0))


def edit_file(parent: QWidget, controller: Controller, file: str, line: int | None = None) -> None:
    before = controller.scan.snapshot.files.get(file) if controller.scan else None
    editor = _file_editor(parent, controller, file, before, "Save")
    editor.code.point_at(line)


def edit_result(parent: QWidget, controller: Controller, first: Intent, result: FileEdit) -> Editor:
    """Edit a file as `first` would leave it. Saving does both, as one operation."""
    verb = first.label if isinstance(first, Action) else "Save"
    return _file_editor(parent, controller, result.file, result.after, verb, first)


def _file_editor(
    parent: QWidget,
    controller: Controller,
    file: str,
    before: bytes | None,
    verb: str,
    *first: Intent,
) -> Editor:
    decoded = decode(before or b"")

    def intents_for(text: str) -> Sequence[Intent]:
        return *first, Edit(file, before, decoded.encode(text, file))

    editor = Editor(parent, controller, file, decoded.text, intents_for, verb)
    editor.open()
    return editor
