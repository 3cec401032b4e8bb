"""Draws the fields of any action."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from memdesk.editing.intents import Field, Input
from memdesk.text.invisible import conceal, reveal
from memdesk.ui.editor_text import from_editor, to_editor
from memdesk.ui.widgets.basics import Text

_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class _Chooser(QComboBox):
    """Ends a long choice with an ellipsis, where Qt would cut it in the middle of a letter."""

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        control = QStyle.ComplexControl.CC_ComboBox
        field = QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(control, option, field, self).width()
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


def chooser(name: str, options: Sequence[tuple[str, str]] = ()) -> QComboBox:
    box = _Chooser(minimumContentsLength=10, maxVisibleItems=16)
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    fill_chooser(box, options)
    return box


def fill_chooser(box: QComboBox, options: Sequence[tuple[str, str]]) -> None:
    """The choice stays, if it is still on offer."""
    shown = [(box.itemData(at), box.itemText(at)) for at in range(box.count())]
    if (wanted := [(value, reveal(label)) for value, label in options]) != shown:
        chosen = box.currentData()
        box.clear()
        for value, label in wanted:
            box.addItem(label, value)
        box.setCurrentIndex(max(box.findData(chosen), 0))


class Form(QWidget):
    changed = Signal()
    chosen = Signal()  # A drop-down has closed.

    def __init__(self, *, stacked: bool = False) -> None:
        super().__init__()
        self._stacked = stacked
        self._rows = QFormLayout(self, horizontalSpacing=12, verticalSpacing=6 if stacked else 8)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.fields: Sequence[Field] = ()
        self.inputs: dict[str, QWidget] = {}
        self._readers: dict[str, Callable[[], str]] = {}

    @property
    def values(self) -> dict[str, str]:
        return {name: read() for name, read in self._readers.items()}

    @property
    def has_long_text(self) -> bool:
        return any(field.input is Input.TEXT for field in self.fields)

    @property
    def missing(self) -> list[Field]:
        values = self.values
        return [field for field in self.fields if field.required and not values[field.name].strip()]

    def show_fields(self, fields: Sequence[Field], values: dict[str, str] | None = None) -> None:
        """Without `values`, what has been typed into fields of the same name stays."""
        if fields == self.fields and values is None:
            return
        if values is None:
            defaults = {field.name: field.default for field in self.fields}
            values = {name: value for name, value in self.values.items() if value != defaults[name]}
        focused = next((name for name, each in self.inputs.items() if each.hasFocus()), None)
        while self._rows.rowCount():
            taken = self._rows.takeRow(0)
            for item in filter(None, (taken.labelItem, taken.fieldItem)):
                if widget := item.widget():
                    widget.hide()
                    widget.deleteLater()
        self.fields, self.inputs, self._readers = fields, {}, {}
        for field in fields:
            widget, self._readers[field.name] = self._input(
                field, values.get(field.name, field.default)
            )
            widget.setAccessibleName(field.label)
            self.inputs[field.name] = widget
            if field.input is Input.SWITCH:
                self._rows.addRow(widget)
                if field.hint:
                    hint = Text(field.hint, "small", wrap=True)
                    hint.setContentsMargins(24, 0, 0, 2)
                    self._rows.addRow(hint)
            elif self._stacked:
                self._rows.addRow(Text(field.label, "muted", wrap=True))
                self._rows.addRow(widget)
            else:
                caption = Text(field.label, "muted")
                caption.setMinimumWidth(min(caption.sizeHint().width(), 260))
                self._rows.addRow(caption, widget)
        if focused in self.inputs:
            self.inputs[focused].setFocus()
        self.setVisible(bool(fields))

    def _input(self, field: Field, value: str) -> tuple[QWidget, Callable[[], str]]:
        match field.input:
            case Input.LINE:
                line = QLineEdit(reveal(value), placeholderText=field.hint)
                line.setCursorPosition(0 if len(value) > 40 else len(value))
                line.textChanged.connect(self.changed)
                return line, lambda: conceal(line.text())
            case Input.TEXT:
                text = QPlainTextEdit(
                    to_editor(value), placeholderText=field.hint, tabChangesFocus=True
                )
                text.setProperty("role", "input")
                text.setMinimumHeight(text.fontMetrics().height() * 5)
                text.textChanged.connect(self.changed)
                return text, lambda: from_editor(value, text.toPlainText())
            case Input.SWITCH:
                switch = QCheckBox(field.label)
                switch.setChecked(value == "on")
                switch.toggled.connect(self.changed)
                return switch, lambda: "on" if switch.isChecked() else "off"
            case Input.CHOICE:
                # Where a wrong guess would do harm, nothing is chosen until the curator chooses.
                unchosen = [("", "Choose…")] if field.required and not field.default else []
                box = chooser(field.label, [*unchosen, *field.options])
                box.setCurrentIndex(max(box.findData(value), 0))
                box.currentIndexChanged.connect(self.changed)
                box.activated.connect(self.chosen)
                return box, lambda: box.currentData() or ""
            case Input.CHOICES:
                return self._checklist(field, value.split("\n"))

    def _checklist(self, field: Field, chosen: list[str]) -> tuple[QWidget, Callable[[], str]]:
        options = sorted(field.options, key=lambda option: option[0] not in chosen)
        checklist = QListWidget()
        checklist.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for option, label in options:
            QListWidgetItem(reveal(label), checklist).setCheckState(
                _CHECKED if option in chosen else _UNCHECKED
            )
        checklist.setFixedHeight(
            (checklist.fontMetrics().height() + 7) * min(max(len(options), 1), 5) + 14
        )
        checklist.itemChanged.connect(self.changed)

        def read() -> str:
            return "\n".join(
                o
                for at, (o, _) in enumerate(options)
                if checklist.item(at).checkState() is _CHECKED
            )

        return checklist, read
