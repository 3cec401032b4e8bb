"""What the project has to show for a claim: the commit that changed it, or the file as it is."""

from __future__ import annotations

import re
from functools import partial

from PySide6.QtWidgets import QFrame

from memdesk.facts.source_changes import Evidence
from memdesk.model.claims import Claim, ClaimKind
from memdesk.text.encoding import text_of
from memdesk.ui.controller import Controller, Latest
from memdesk.ui.widgets.basics import Text, card, column
from memdesk.ui.widgets.code import diff_lines, source_lines
from memdesk.ui.widgets.marked_code import MarkedCode
from memdesk.ui.widgets.syntax import CodeLine

_MOST_COMMITS, _MOST_LINES = 8, 3000


class EvidenceCard(QFrame):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._looking = controller, Latest(controller, self)
        self._file, self._commit = Text(role="strong"), Text(role="small")
        self.code = MarkedCode("The project")
        self._shown: object = None
        self.setLayout(column(card(self.code, self._file, (self._commit, 1))))

    def show_claim(self, entry: str, claim: Claim | None) -> None:
        scan, about = self._controller.scan, claim and claim._replace(start=0, line=0)
        self.setVisible(claim is not None)
        if (shown := (self._controller.key, entry, about)) == self._shown:
            return
        self._shown = shown
        self._looking.drop()
        self._draw(None, Evidence("", ""))
        if claim and scan:
            look = partial(self._controller.service.evidence, entry, claim, scan)
            self._looking.ask(look, partial(self._draw, claim))

    def _draw(self, claim: Claim | None, source: Evidence) -> None:
        self._file.setText(source.file)
        self._commit.setText(source.summary)
        lines = [CodeLine(None, commit, "file") for commit in source.commits[:_MOST_COMMITS]]
        if edit := source.edit:
            changes = list(diff_lines([edit], headed=False, of_project=True))
            lines += changes or source_lines(text_of(edit.after), file=edit.file)
        at = _row_of(claim, lines) if claim else 0
        start = max(at - _MOST_LINES // 2, 0)
        self.code.show_lines(lines[start : start + _MOST_LINES])
        self.code.show_position(self.code.document().findBlockByNumber(at - start).position())


def _row_of(claim: Claim, lines: list[CodeLine]) -> int:
    """Where a diff or a file shows the claim."""
    if claim.kind not in (ClaimKind.PATH, ClaimKind.LINE):
        word = max(re.findall(r"[\w-]+", claim.text), key=len, default=claim.text)
        for wanted in (claim.text, word):
            rows = [at for at, line in enumerate(lines) if wanted in line.text]
            if rows:
                return next((at for at in rows if lines[at].style), rows[0])
    return next((at for at, line in enumerate(lines) if line.number == claim.file_line), 0)
