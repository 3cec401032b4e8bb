"""Context: what is an agent given when it starts, and what does it miss?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QFrame, QTabBar, QWidget

from memdesk.model.findings import Severity
from memdesk.model.instructions import FileScope, HostContext, InstructionFile, LoadState
from memdesk.model.notes import Tone
from memdesk.review.result import ScanResult
from memdesk.text.invisible import reveal
from memdesk.text.names import counted
from memdesk.ui import theme
from memdesk.ui.commands import Handlers, Hints
from memdesk.ui.context.file_pane import FilePane
from memdesk.ui.context.reading import ContextReading
from memdesk.ui.controller import Controller
from memdesk.ui.editing import open_outside
from memdesk.ui.views.base import View, splitter
from memdesk.ui.widgets.basics import (
    STRETCH,
    Badge,
    Banner,
    Text,
    card,
    column,
    draw_text,
    frame,
    row,
)
from memdesk.ui.widgets.table import Cell, Column, Table

_BAR_PIXELS, _GAP_PIXELS = 10, 2
_MOST_NOTICES = 4


def _label(file: InstructionFile) -> str:
    return {FileScope.MANAGED: "managed", FileScope.USER: "yours"}.get(file.scope, file.path.name)


class _Shares(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_BAR_PIXELS + self.fontMetrics().height() + 4)
        self._files: list[InstructionFile] = []

    def show_files(self, files: list[InstructionFile]) -> None:
        self._files = files
        self.setAccessibleName(", ".join(f"{_label(f)}: {f.tokens:,} tokens" for f in files))
        self.setVisible(bool(files))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scale, left = self.width() / (sum(file.tokens for file in self._files) or 1), 0.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.85))
            for position, file in enumerate(self._files):
                width = max(file.tokens * scale - _GAP_PIXELS, 1)
                shade = theme.colour("bad_bar" if file.state is LoadState.CUT else "info_bar")
                shade.setAlphaF(1 - 0.25 * (position % 3))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(shade)
                painter.drawRoundedRect(QRectF(left, 0, width, _BAR_PIXELS), 3, 3)
                if width > 44:
                    painter.setPen(theme.colour("muted"))
                    box = QRect(int(left), _BAR_PIXELS, int(width) - 4, self.height() - _BAR_PIXELS)
                    draw_text(painter, box, _label(file))
                left += file.tokens * scale


class CostCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._figure, self._rest = Text(role="title"), Text(role="muted")
        self._shares, self._notices = _Shares(), Text(role="small", wrap=True)
        head = row(self._figure, (self._rest, 1), spacing=10)
        self.setLayout(
            column(head, self._shares, self._notices, margins=(14, 10, 14, 10), spacing=6)
        )

    def show_context(self, context: HostContext) -> None:
        if files := context.at_start:
            self._figure.setText(f"About {context.tokens:,} tokens")
            self._rest.setText(f"at every start, from {counted(len(files), 'file')} (an estimate)")
        else:
            self._figure.setText("Nothing at the start")
            self._rest.setText(f"{context.label} loads no file here")
        self._shares.show_files(files)
        self._notices.setText(" ".join(context.notices[:_MOST_NOTICES]))
        self._notices.setVisible(bool(context.notices))


class ContextRow(NamedTuple):
    file: InstructionFile
    name: str


def _file_cell(each: ContextRow) -> Cell:
    file = each.file
    stale = sum(claim.needs_look for claim in file.claims)
    details = (
        f"{counted(stale, 'statement')} to check" if stale else "",
        f"~{file.tokens:,} tokens" if file.tokens else "",
        "uncertain" if file.uncertain else "",
        file.reason,
    )
    indent = "      " * file.depth
    return Cell(indent + each.name, detail=indent + " · ".join(filter(None, details)))


def _verdict(context: HostContext) -> QFrame | None:
    """The worst that is wrong, for the host's tab."""
    rules = Counter(f.rule.id for f in context.findings if f.severity is not Severity.NOTE)
    counts = (
        (rules["hidden-text"], "with invisible text", Tone.BAD),
        (rules["instructions-cut"], "over the limit", Tone.BAD),
        (rules["hidden-instructions"], "hidden", Tone.WARNING),
        (rules["broken-import"], "broken", Tone.BAD),
        (rules["out-of-date"] + rules["missing-path"], "to check", Tone.WARNING),
        (len(context.unassessed), "unassessed", Tone.WARNING),
    )
    badges = (Badge(f"{count:,} {word}", tone) for count, word, tone in counts if count)
    return next((frame(row(badge, margins=(0, 0, 8, 0))) for badge in badges), None)


class ContextView(View):
    hints: Hints = (
        ("next", "move"),
        ("next-claim", "next note"),
        ("next-host", "next agent"),
        ("open", "open in editor"),
    )

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._project: Path | None = None
        self._folder: Path | None = None
        self._reading = ContextReading(controller, self)
        self._reading.changed.connect(self._draw)
        self._reading.failed.connect(partial(self.show_empty, "The context is unassessed"))

        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Agent")
        # Qt would put a tab's badge into the theme's margin, beside the next tab's name.
        self.tabs.setStyleSheet("QTabBar::tab { margin-right: 0; padding: 7px 8px; }")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.currentChanged.connect(lambda: self._show_host(from_top=True))
        self.folders = QComboBox(minimumContentsLength=22)
        self.folders.setAccessibleName("Started in")
        self.folders.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.folders.activated.connect(self._folder_chosen)
        self.cost, self._gaps = CostCard(), Banner()
        self.table = Table[ContextRow](
            "Files, in the order in which they load",
            lambda each: (each.file.path, each.file.imported),
            Column("", _file_cell),
            Column("", lambda each: Cell("", each.file.state.label, each.file.state.tone), 11),
            two_lines=True,
        )
        self.table.moved.connect(self._show_current)
        self.table.chosen.connect(partial(self.run, "open"))
        self.pane, self._checking = FilePane(), Text(role="small")
        files = card(
            self.table, (Text("In the order in which it loads", "muted"), 1), self._checking
        )
        self._panes = splitter("context", (files, 5), (self.pane, 6), open_gap=True)
        top = row(self.tabs, STRETCH, Text("Started in", "muted"), self.folders)
        body = column(top, self._gaps, self.cost, (self._panes, 1), margins=(20, 12, 20, 18))
        body.setSpacing(12)
        self.set_body(frame(body), self.table)

    def reset(self) -> None:
        self._project = self._folder = None
        self._reading.forget()
        self.table.fill([])

    def refresh(self, scan: ScanResult) -> None:
        if scan.store.project != self._project:
            self.reset()
            self._project = self._folder = scan.store.project
        self._read()

    def changeEvent(self, event: QEvent) -> None:
        """Instruction files are not watched, so they are read again on return from an editor."""
        super().changeEvent(event)
        if (
            event.type() == QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self.isVisible()
        ):
            self._read()

    def _read(self) -> None:
        if not self._folder:
            advice = (
                "Choose its project folder in the Store menu, to see what agents are given there."
            )
            self.show_empty("This store has no project", advice)
            return
        if not self._reading.result:
            self.show_empty("Reading…", "")
        scans = [s for s in self.controller.scans.values() if s.store.project == self._project]
        self._reading.read(self._folder, scans)

    def _draw(self) -> None:
        if not (result := self._reading.result):
            return
        first = not self.empty.isHidden()
        self.show_empty("", "")
        self._list_folders(result.start.project, result.folders)
        self._checking.setText("" if result.checked else "Checking against the project…")
        for position, context in enumerate(result.contexts):
            if position == self.tabs.count():
                self.tabs.addTab(context.label)
            if earlier := self.tabs.tabButton(position, QTabBar.ButtonPosition.RightSide):
                earlier.deleteLater()
            if verdict := _verdict(context):
                verdict.setParent(self.tabs)  # PySide 6.8 would free it, though the tab has it.
            self.tabs.setTabButton(position, QTabBar.ButtonPosition.RightSide, verdict)
        if first:
            in_use = (at for at, each in enumerate(result.contexts) if each.files)
            self.tabs.setCurrentIndex(next(in_use, 0))
            self.take_focus()
        self._show_host()

    def _list_folders(self, root: Path, below: Sequence[Path]) -> None:
        if self.folders.view().isVisible():
            return
        folders = list(dict.fromkeys(filter(None, (self._project, root, *below, self._folder))))
        self.folders.clear()
        for folder in folders:
            inside = folder.is_relative_to(root)
            name = folder.relative_to(root.parent) if inside else folder
            self.folders.addItem(reveal(f"{name.as_posix()}/"), str(folder))
        self.folders.addItem("Another folder…")
        self.folders.setCurrentIndex(self.folders.findData(str(self._folder)))

    def _folder_chosen(self) -> None:
        chosen = self.folders.currentData() or QFileDialog.getExistingDirectory(
            self, "Where does the agent start?", str(self._folder)
        )
        self._folder = Path(chosen) if chosen else self._folder
        self.folders.setCurrentIndex(self.folders.findData(str(self._folder)))
        self.take_focus()
        self._read()

    def _show_host(self, *, from_top: bool = False) -> None:
        if not (result := self._reading.result):
            return
        context = result.contexts[self.tabs.currentIndex()]
        self.cost.show_context(context)
        more = f"\nAnd {len(context.unassessed) - 3:,} more." if context.unassessed[3:] else ""
        self._gaps.say("\n".join(f"Unassessed: {text}" for text in context.unassessed[:3]) + more)
        rows = [ContextRow(file, result.start.name(file.path)) for file in context.files]
        self.table.fill(rows, from_top=from_top)
        self._show_current()

    def _show_current(self) -> None:
        result, current = self._reading.result, self.table.current
        if result and current:
            file, source = current.file, current.file.imported
            # An import that failed has no text of its own, so its line is shown instead.
            files = (each.file for each in self.table.values)
            failed = not file.text and file.state in (LoadState.MISSING, LoadState.EXCLUDED)
            importer = next(
                (f for f in files if failed and source and f.path == source.importer), None
            )
            self.pane.show_file(file, importer, result.start.name)
        else:
            self.pane.show_nothing()
        self.commands_changed.emit()

    def _next_host(self) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % self.tabs.count())

    def _open(self) -> None:
        if place := self.pane.place:
            open_outside(*place)

    def handlers(self) -> Handlers:
        if not self._reading.result:
            return {}
        return {
            "next": partial(self.table.step, 1) if self.table.values else None,
            "previous": partial(self.table.step, -1) if self.table.values else None,
            "next-claim": partial(self.pane.step_note, 1) if self.pane.notes else None,
            "previous-claim": partial(self.pane.step_note, -1) if self.pane.notes else None,
            "next-host": self._next_host,
            "open": self._open if self.pane.place else None,
        }
