"""One entry with its claims marked, each claim's state, the commit behind it, and the decision."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QSplitter, QWidget

from memdesk.editing.common import Verify
from memdesk.errors import MemdeskError
from memdesk.facts.doubt import changes_since
from memdesk.facts.source_changes import Evidence
from memdesk.model.claims import AgeSource, Claim, ClaimKind, ClaimState
from memdesk.model.entries import Entry
from memdesk.model.notes import Tone
from memdesk.model.verification import Verification
from memdesk.review.first_review import STILL_PREFERRED
from memdesk.text.encoding import text_of
from memdesk.text.names import shorten
from memdesk.ui.commands import CommandId
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.views.base import counting
from memdesk.ui.widgets.basics import STRETCH, Complaint, Text, button, card, column, row
from memdesk.ui.widgets.code import diff_lines, source_lines
from memdesk.ui.widgets.marked_code import Mark, MarkedCode
from memdesk.ui.widgets.syntax import CodeLine
from memdesk.ui.widgets.table import Cell, Column, Table

_MOST_COMMITS, _MOST_LINES = 8, 3000
_AGE_SOURCES = {
    AgeSource.GIT: "going by git",
    AgeSource.HISTORY: "going by Memdesk's history",
    AgeSource.FILE: "going by its file's date",
}


class EvidencePane(QFrame):
    verified = Signal()
    link_chosen = Signal(str)

    def __init__(
        self,
        controller: Controller,
        run: Callable[[CommandId], object],
        back_to: QWidget,
        title: Text,
        why: Text,
    ) -> None:
        super().__init__()
        self._controller, self._back_to = controller, back_to
        self._looking = Latest(controller, self)
        self._entry: Entry | None = None
        self._trust: Verification | None = None
        self.title, self.why = title, why
        self.error = Complaint()
        self.text, self.diff = MarkedCode("The entry"), MarkedCode("The project")
        self.claims = Table[Claim](
            "Claims",
            lambda claim: (claim.start, claim.text),
            Column("", lambda claim: Cell("", *_badge(claim)), 9),
            Column("", lambda claim: Cell(claim.text, style="text")),
            Column("", lambda claim: Cell(_answer(claim), style="muted")),
        )
        self.claims.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.claims.moved.connect(self._show_claim)
        self._file, self._commit = Text(role="strong"), Text(role="small")
        self._about_claims = card(self.claims), card(self.diff, (self._file, 1), (self._commit, 1))
        panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        panes.setObjectName("evidence")
        panes.setProperty("role", "open")
        for pane in (card(self.text), *self._about_claims):
            panes.addWidget(pane)
        panes.setSizes([3500, 2500, 4000])
        self.evidence = QLineEdit(placeholderText="What did you check?")
        self.evidence.setAccessibleName("What did you check?")
        self.evidence.returnPressed.connect(self._verify)
        QShortcut(
            QKeySequence("Escape"), self.evidence, context=Qt.ShortcutContext.WidgetShortcut
        ).activated.connect(back_to.setFocus)
        self._update = button("", partial(run, "fix"), "primary")
        self.text.link_chosen.connect(self.link_chosen)
        self.buttons: dict[CommandId, QPushButton] = {
            "fix": self._update,
            "still-preferred": button(STILL_PREFERRED, partial(run, "still-preferred")),
            "verify": button("Still true", self._verify),
            "edit": button("Correct…", partial(run, "edit")),
            "archive": button("Archive…", partial(run, "archive")),
        }
        first, second, *others = self.buttons.values()
        decision = row(first, second, (self.evidence, 1), *others, STRETCH)
        decision.setStretch(decision.count() - 1, 0)
        heading = column(self.title, self.why, spacing=3)
        self.setLayout(column(heading, (panes, 1), self.error, decision, spacing=10))

    def enable(self, handlers: Mapping[CommandId, object], ticked: Sequence[Verification]) -> None:
        for command, each in self.buttons.items():
            each.setVisible(bool(handlers.get(command)))
        self.evidence.setVisible(bool(handlers.get("verify")))
        claims = [claim for claim in self._all_claims() if claim.update and claim.needs_look]
        updatable = [each for each in ticked if each.updatable]
        self._update.setText(counting("Update", updatable) if ticked else _update_label(claims))
        self.buttons["archive"].setText(counting("Archive", ticked))

    def show_entry(self, entry: Entry | None, trust: Verification | None) -> None:
        earlier = self._entry
        if (entry, trust) == (earlier, self._trust):
            return
        leads = _leads(self._trust)
        self._entry, self._trust = entry, trust
        same = entry is not None and earlier is not None and entry.id == earlier.id
        if entry != earlier or _leads(trust) != leads:
            interrupted = bool(same and self.evidence.text())
            self.error.say("This changed just now. Read it again before verifying." * interrupted)
        self.evidence.setText(self.evidence.text() if same else "")
        self.title.setText(entry.title if entry else "")
        self.why.setText(_story(entry, trust) if entry and trust else "")
        self.text.show_lines(source_lines(entry.text, entry.line) if entry else [], keep_place=same)
        claims = self._all_claims()
        for pane in self._about_claims:
            pane.setVisible(bool(claims))
        distinct = {claim.text: claim for claim in sorted(claims, key=_urgency, reverse=True)}
        self.claims.fill(sorted(distinct.values(), key=_urgency), from_top=not same)
        self._show_claim()

    def _all_claims(self) -> tuple[Claim, ...]:
        return self._trust.facts.claims if self._trust and self._trust.facts else ()

    def _show_claim(self) -> None:
        entry, claim, scan = self._entry, self.claims.current, self._controller.scan
        first = entry.line if entry else 0
        self.text.show_marks(
            [Mark(first + c.line, c.text, _badge(c)[1], c == claim) for c in self._all_claims()]
        )
        self._show_source(Evidence("", ""), None)
        self._looking.drop()
        if entry and claim and scan:
            look = partial(self._controller.service.evidence, entry.id, claim, scan)
            self._looking.ask(look, lambda source: self._show_source(source, claim))

    def _show_source(self, source: Evidence, claim: Claim | None) -> None:
        self._file.setText(source.file)
        self._commit.setText(source.summary)
        lines = [CodeLine(None, commit, "file") for commit in source.commits[:_MOST_COMMITS]]
        if edit := source.edit:
            changes = list(diff_lines([edit], headed=False, of_project=True))
            lines += changes or source_lines(text_of(edit.after), file=edit.file)
        at = _row_of(claim, lines) if claim else 0
        start = max(at - _MOST_LINES // 2, 0)
        self.diff.show_lines(lines[start : start + _MOST_LINES])
        self.diff.show_position(self.diff.document().findBlockByNumber(at - start).position())

    def _verify(self) -> None:
        if not (entry := self._entry):
            return
        if not self.evidence.text().strip():
            self.error.say("Say what you checked. A new date alone is not evidence.")
            self.evidence.setFocus()
            return

        def done() -> None:
            self.evidence.clear()
            self._back_to.setFocus()
            self.verified.emit()

        def refused(error: MemdeskError) -> None:
            self.error.say(str(error))

        act = Verify(entry=entry.id, revision=entry.revision, evidence=self.evidence.text())
        self._controller.apply(act, owner=self, then=done, failed=refused)


def _row_of(claim: Claim, lines: list[CodeLine]) -> int:
    """Where a diff or a file shows the claim."""
    if claim.kind not in (ClaimKind.PATH, ClaimKind.LINE):
        word = max(re.findall(r"[\w-]+", claim.text), key=len, default=claim.text)
        for wanted in (claim.text, word):
            rows = [at for at, line in enumerate(lines) if wanted in line.text]
            if rows:
                return next((at for at in rows if lines[at].style), rows[0])
    return next((at for at, line in enumerate(lines) if line.number == claim.file_line), 0)


def _leads(trust: Verification | None) -> list[Claim]:
    return [claim for claim in trust.facts.claims if claim.is_lead] if trust and trust.facts else []


def _urgency(claim: Claim) -> tuple[bool, int, bool, int]:
    return (
        not claim.needs_look,
        list(ClaimState).index(claim.state),
        not claim.touched,
        claim.start,
    )


def _badge(claim: Claim) -> tuple[str, Tone]:
    settled = "Accepted" if claim.accepted else "Dismissed" * claim.dismissed
    return settled or claim.state.capitalize(), claim.tone


def _answer(claim: Claim) -> str:
    detail = "" if claim.detail.endswith(claim.text) else claim.detail
    return "; ".join(filter(None, (changes_since(claim), detail, claim.weakness)))


def _update_label(changed: list[Claim]) -> str:
    texts = {claim.text for claim in changed}
    if len(texts) != 1:
        return f"Update {len(texts)} claims…"
    is_place = changed[0].kind in (ClaimKind.PATH, ClaimKind.LINE)
    now = shorten(changed[0].now, 20).replace("&", "&&")
    return "Update to the new path…" if is_place else f"Update to {now}…"


def _story(entry: Entry, trust: Verification) -> str:
    facts, stamp = trust.facts, trust.stamp
    written = f"written {facts.written}, {_AGE_SOURCES[facts.written_from]}" if facts else ""
    verified = f"last_verified {trust.day}" if trust.day else ""
    lines = [" · ".join(filter(None, (entry.id, written, verified, trust.state.label)))]
    if trust.day:
        lines.append(f"{trust.why}.")
    if stamp and stamp.hash:
        at = f" at {stamp.commit[:7]}" if stamp.commit else ""
        lines[-1] += f" Verified{at} by {stamp.by}: “{stamp.against}”"
    return "\n".join(lines)
