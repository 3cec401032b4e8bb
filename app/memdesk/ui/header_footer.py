"""The header with the tightest budget, the notices below it, and the footer with the keys."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy

from memdesk.model.plans import Operation
from memdesk.model.progress import Progress
from memdesk.review.result import ScanResult
from memdesk.text.invisible import reveal
from memdesk.ui import theme
from memdesk.ui.commands import COMMANDS, CommandId
from memdesk.ui.widgets.basics import RIGHT, STRETCH, Banner, Text, button, clear, frame, row
from memdesk.ui.widgets.gauges import Bar, show_figures

_SLOW_MS = 400  # Quicker work would only make the bar flicker.


class Header(QFrame):
    def __init__(self, stop_check: Callable[[], object], back: Callable[[], object]) -> None:
        super().__init__()
        self.back = button("← Back", back, "link")
        self.setProperty("role", "bar")
        self.name = Text(role="title")
        self.status = Text(role="muted")
        self._file = Text(role="muted")
        self.figures = Text()
        self.name.setFont(theme.font(1.2, bold=True))
        self._bar = Bar()
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self._bar.setFixedWidth(150)
        self._progress.setFixedWidth(70)
        self._progress.setAccessibleName("Working")
        self._progress.hide()
        self._check: Progress | None = None
        self.checking, self.stop = Text(role="muted"), button("Stop", stop_check, "link")
        self.stop.hide()
        self._slow = QTimer(self, interval=_SLOW_MS)
        self._slow.timeout.connect(self._show_progress)
        self.setLayout(
            row(
                self.back,
                self.name,
                self.status,
                self._progress,
                self.checking,
                self.stop,
                STRETCH,
                self._file,
                self._bar,
                self.figures,
                margins=(20, 11, 20, 11),
                spacing=14,
            )
        )

    def show_store(self, name: str, scan: ScanResult | None) -> None:
        self.name.setText(name)
        if scan:
            state = "cannot be read" if scan.problem else "watching"
            state = "history lost" if scan.lost_history else state
            self.status.setText(" · ".join(filter(None, (scan.label, scan.snapshot.mode, state))))
        else:
            self.status.setText("")
        budgets = scan.snapshot.budgets if scan else ()
        budget = min(budgets, key=lambda each: each.urgency, default=None)
        self._bar.show_budget(budget, scan.snapshot.policy.near_percent if scan else 0)
        self._file.setText(budget.label if budget else "")
        self.figures.setText("")
        if budget:
            show_figures(self.figures, budget, f"{budget.used:,} / {budget.limit:,}")

    def show_busy(self, busy: bool) -> None:
        if not busy:
            self._slow.stop()
            self._progress.hide()
        elif not self._slow.isActive():
            self._slow.start()

    def show_check(self, check: Progress | None, *, stopped: bool) -> None:
        self._check = check
        if not check:
            self.stop.hide()
            self.checking.setText("Check stopped; F5 starts it again" if stopped else "")

    def _show_progress(self) -> None:
        check = self._check
        self._progress.setMaximum(check.total if check else 0)
        self._progress.setValue(check.done if check else 0)
        self._progress.show()
        if check:
            self.checking.setText("Checking against the project")
            self.stop.show()


class Notices(QFrame):
    """What a scan has to say of the whole store. A closed notice returns at the next start."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[tuple[str, str]] = []
        self._hidden: set[tuple[str, str]] = set()
        self._banner = Banner(button("Close", self._hide_these, "link"))
        self.setLayout(row(self._banner, margins=(20, 8, 20, 4)))

    def show_scan(self, scan: ScanResult | None) -> None:
        notices = [(scan.store.key, text) for text in scan.notices] if scan else []
        self._shown = [each for each in notices if each not in self._hidden]
        self._banner.say("\n".join(text for _, text in self._shown))
        self.setVisible(bool(self._shown))

    def _hide_these(self) -> None:
        self._hidden.update(self._shown)
        self.hide()


class Footer(QFrame):
    def __init__(self, undo: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._hints, self.message = row(spacing=14), Text(role="small")
        self._shown: dict[CommandId, QFrame] = {}
        self._worded: Sequence[tuple[CommandId, str]] | None = None
        self.message.setAlignment(RIGHT)
        self.undo = button("Undo", undo, "link")
        self.setLayout(
            row(self._hints, (self.message, 1), self.undo, margins=(20, 6, 20, 6), spacing=12)
        )

    def show_hints(self, hints: Sequence[tuple[CommandId, str]]) -> None:
        if hints == self._worded:
            return
        self._worded = hints
        clear(self._hints)
        self._shown = {}
        for command, word in (*hints, ("keys", "all keys")):
            keys = "j k" if command == "next" else COMMANDS[command].key_hint
            hint = frame(row(Text(keys, "key"), Text(word, "small"), spacing=4))
            hint.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            self._shown[command] = hint
            self._hints.addWidget(hint)

    def speaks_of(self, operation: Operation) -> bool:
        return self.message.text() == reveal(operation.label)

    def show_available(
        self, handlers: Mapping[CommandId, object], just_done: Operation | None
    ) -> None:
        for command, hint in self._shown.items():
            hint.setVisible(bool(handlers.get(command)))
        self.undo.setVisible(just_done is not None)
        self.undo.setText("Redo" if just_done and just_done.label.startswith("Undid") else "Undo")
