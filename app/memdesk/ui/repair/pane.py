"""An entry or a file at its line, with the evidence below it. The Inbox and Staleness share it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractScrollArea, QLineEdit, QSplitter, QWidget

from memdesk.editing.action import Intent
from memdesk.editing.common import Correct, Verify
from memdesk.editing.replacements import lines_that_list
from memdesk.errors import MemdeskError
from memdesk.model.harm import Harm
from memdesk.review.common_actions import NOT_A_PROBLEM
from memdesk.review.finished_work import FINISHED
from memdesk.text.names import counted, shorten
from memdesk.ui.agent_check.dialog import ask_about
from memdesk.ui.commands import Choice, CommandId, Handlers, Hints, WhyNot
from memdesk.ui.repair.evidence import EvidenceCard
from memdesk.ui.repair.repairs import Repairs
from memdesk.ui.repair.text import LineText
from memdesk.ui.views.base import View
from memdesk.ui.views.pane import Pane
from memdesk.ui.widgets.basics import Badge, Complaint, Text, button, card, column, frame, row
from memdesk.ui.widgets.table import Cell, Column, Table
from memdesk.worklist.rows import ONE_A_PROJECT, InboxRow
from memdesk.worklist.spots import STILL_PREFERRED, Spot, is_preference, spots_of, story_of

_LABELS: dict[CommandId, str] = {
    "fix": "Fix…",
    "promote": "Promote",
    "reject": "Reject this one",
    "edit": "",
    "delete-line": "Delete the line",
    "dismiss": NOT_A_PROBLEM,
    "verify": "Verify…",
    "archive": "Archive…",
}
_HOW_TO_EDIT = "Enter saves · Shift+Enter starts a line · Escape cancels"
_MOST_LISTED = 5


class RepairPane(Pane):
    hints: Hints = (
        *((command, "") for command in _LABELS),
        ("next-claim", "next place"),
        ("ask-agent", "ask my agent"),
    )

    def __init__(self, view: View) -> None:
        super().__init__(view, _LABELS)
        self.row: InboxRow | None = None
        self._repairs: Repairs | None = None
        self.text, self.evidence = LineText(), EvidenceCard(self.controller)
        self.spots = Table[Spot](
            "Places",
            lambda spot: spot.key,
            Column("", lambda spot: Cell(spot.name, style="text")),
            Column("", lambda spot: Cell(spot.words, style="muted")),
        )
        self.spots.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.spots.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.spots.moved.connect(self._show_spot)
        self._badge, self._words, self._count = Badge(), Text(wrap=True), Text(role="small")
        steps = [
            button(sign, partial(self._step, n), "link") for sign, n in ((" ‹ ", -1), (" › ", 1))
        ]
        self._steps = frame(row(steps[0], self._count, steps[1], spacing=2))
        self._listing = card(self.spots)
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        panes.setObjectName("repair")
        panes.setProperty("role", "open")
        remark = row(self._badge, (self._words, 1), self._steps)
        panes.addWidget(frame(column(self._listing, (card(self.text), 1), remark)))
        panes.addWidget(self.evidence)
        panes.setSizes([5500, 4500])

        self.checked = QLineEdit(placeholderText="What did you check? Enter verifies the entry")
        self.checked.setAccessibleName("What did you check?")
        self.checked.returnPressed.connect(self._verify)
        leave = QShortcut(QKeySequence("Escape"), self.checked)
        leave.setContext(Qt.ShortcutContext.WidgetShortcut)
        leave.activated.connect(self._stop_typing)
        self.text.editor.saved.connect(self._save)
        self.text.editor.cancelled.connect(self._stop_typing)
        self.text.source.link_chosen.connect(self._follow)
        self.error = Complaint()
        self._editing_bar = frame(
            row(
                button("Save", self._save, "primary"),
                button("Cancel", self._stop_typing),
                (Text(_HOW_TO_EDIT, "small"), 1),
            )
        )
        self.lay_out((panes, 1), self.error, self.checked, self._editing_bar)
        self._show_typing(None)

    def to_scroll(self, back: bool) -> QAbstractScrollArea:
        return self.text.source

    def show_row(self, shown: InboxRow) -> None:
        earlier, self.row = self.row, shown
        same = earlier is not None and earlier.key == shown.key
        if not same:
            self.put_away()
        scans, were_open = self.controller.scans, [s.name for s in self.spots.values if s.is_open]
        spots = spots_of(shown, scans)
        first = shown.matters[0].finding
        if name := shown.entry:
            about = story_of(scans[shown.store.key], name)
            same = same and were_open == [spot.name for spot in spots if spot.is_open]
        elif shown.harm is Harm.CONFIRMED:
            about = "Your agent found these true. Promote verifies them with its evidence."
        else:
            rule = first.rule if first else FINISHED
            about = rule.why if first and first.fix else f"{rule.why} {rule.remedy}"
        self.main = "archive" if shown.harm is Harm.FINISHED else None
        self.say(shown.title, f"{shown.where} · {about}")
        with QSignalBlocker(self.spots):
            self.spots.fill(spots, from_top=not same)
        height = (
            min(len(spots), _MOST_LISTED) * self.spots.verticalHeader().defaultSectionSize() + 4
        )
        self._listing.setFixedHeight(height)
        self._listing.setVisible(len(spots) > 1 and not shown.entry)
        self._show_spot()

    def put_away(self) -> None:
        """What has been typed into a line is kept for the next edit of that file."""
        self.text.stop_editing(keep=True)
        self._show_typing(None)

    def _show_spot(self) -> None:
        if not (spot := self.spots.current) or not self.row:
            return
        if self.text.is_editing:
            self.put_away()
        self.controller.open(spot.matter.store.key)
        scan, spots = self.controller.scans[spot.matter.store.key], self.spots.values
        self._repairs = Repairs(self.view.editing, scan, self.row, spot)
        self.text.show_spot(spot, [each for each in spots if each.file == spot.file], scan.snapshot)
        self.evidence.show_claim(spot.matter.entry, spot.claim)
        words = ": ".join(filter(None, (spot.name, spot.words)))
        if (entry := self._repairs.entry) and spot.is_open and spot.claim and spot.claim.text:
            for place, line in lines_that_list(scan.snapshot, entry).items():
                words += f". {place.file}:{place.at + 1} says it too" * (spot.claim.text in line)
        if spot.is_open and (weak := sum(each.is_weak_lead for each in spots)):
            others = counted(weak, "other mention has", "other mentions have")
            words += f". {others} changed too, but may only tell of the past"
        self._words.setText(shorten(words, 400) * (self.text.currentWidget() is self.text.source))
        self._badge.say(spot.badge, spot.tone)
        at, left = spots.index(spot) + 1, sum(each.is_open for each in spots)
        self._count.setText(f"{at:,} of {left:,} to decide" if spot.is_open else "Also mentioned")
        self._steps.setVisible(len(spots) > 1)
        self.view.show_commands()

    def _step(self, by: int) -> None:
        self.spots.selectRow((self.spots.currentIndex().row() + by) % len(self.spots.values))

    def _follow(self, target: str) -> None:
        self.view.follow_link(self.spots.current.file if self.spots.current else "", target)

    def labels(self) -> dict[CommandId, str]:
        labels = _LABELS | (self._repairs.labels if self._repairs else {})
        return labels | {"edit": "Edit your draft"} if self.text.has_draft else labels

    def handlers(self) -> Handlers:
        if not (repairs := self._repairs) or not self.row:
            return {}
        editing, entry, several = self.view.editing, repairs.entry, len(self.spots.values) > 1
        about_truth = entry and self.row.entry
        handlers: Handlers = repairs.handlers() | {
            "edit": self._edit if repairs.is_editable else editing.entry_action(entry, Correct),
            "verify": self._ask_what if about_truth and editing.writable else None,
            "ask-agent": ask_about(self, self.controller, [entry]) if entry else None,
        }
        if self.row.harm in ONE_A_PROJECT:
            handlers["edit"] = None
        if self.controller.writing:
            handlers = {c: h and WhyNot.BUSY for c, h in handlers.items()}
        return handlers | {
            "next-claim": partial(self._step, 1) if several else None,
            "previous-claim": partial(self._step, -1) if several else None,
        }

    def choices(self) -> list[Choice]:
        return self.view.editing.entry_choices(self._repairs.entry if self._repairs else None)

    def _show_typing(self, shown: QWidget | None) -> None:
        for each in (self.checked, self._editing_bar):
            each.setVisible(each is shown)
        self.button_bar.setVisible(shown is None)
        self.error.say("")
        self.view.commands_changed.emit()

    def _stop_typing(self) -> None:
        self.view.take_focus()
        self.text.stop_editing()
        self._show_typing(None)
        self.typed.emit()

    def _edit(self) -> None:
        if (spot := self.spots.current) and (scan := self.controller.scan):
            self._show_typing(self._editing_bar)
            words = spot.claim.text if spot.claim else ""
            self.text.start_editing(scan.snapshot.files[spot.file], spot.line, words)

    def _save(self) -> None:
        self._write(self.text.edit)

    def _ask_what(self) -> None:
        entry, scan = self._repairs and self._repairs.entry, self.controller.scan
        self._show_typing(self.checked)
        self.checked.setText(STILL_PREFERRED * bool(entry and scan and is_preference(scan, entry)))
        self.checked.selectAll()
        self.checked.setFocus()

    def _verify(self) -> None:
        """The pane is not redrawn during typing, so the revision is that of the text on screen."""
        if not (evidence := self.checked.text().strip()):
            self.error.say("Say what you checked. A new date alone is not evidence.")
        elif entry := self._repairs and self._repairs.entry:
            self._write(lambda: Verify(entry=entry.id, revision=entry.revision, evidence=evidence))

    def _write(self, intent: Callable[[], Intent]) -> None:
        def refused(error: MemdeskError) -> None:
            self.error.say(str(error))

        try:
            if not self.controller.writing:
                self.controller.apply(intent(), owner=self, then=self._stop_typing, failed=refused)
        except MemdeskError as error:
            refused(error)
