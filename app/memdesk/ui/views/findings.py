"""Findings: what is wrong?"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from memdesk.editing.common import Archive
from memdesk.model.findings import Finding, Severity
from memdesk.model.intents import FixAll
from memdesk.scan.folding import folded, tally
from memdesk.scan.result import ScanResult
from memdesk.text.encoding import text_of
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import compare
from memdesk.ui.dialogs.palette import Choice
from memdesk.ui.views.base import Handler, Handlers, Hints, View, splitter
from memdesk.ui.widgets.basics import STRETCH, Text, button, card, column, frame, row
from memdesk.ui.widgets.code import Code, source_lines
from memdesk.ui.widgets.table import Cell, Column, Table

_DISMISSED, _STYLE = "dismissed", "style"


class Group(NamedTuple):
    key: str
    findings: list[Finding]
    unfolded: bool = False


def _group_cell(group: Group) -> Cell:
    first = group.findings[0]
    if group.key == _DISMISSED:
        return Cell(
            "Dismissed",
            trailing=str(len(group.findings)),
            style="muted",
            detail="each with its reason",
        )
    if group.key == _STYLE:
        return Cell(
            "Style notes",
            trailing=f"{len(group.findings):,}",
            style="muted",
            detail="listed below" if group.unfolded else "folded; Enter lists them",
        )
    return Cell(
        first.rule.title,
        first.severity.capitalize(),
        first.severity.tone,
        first.rule.id,
        f"{len(group.findings):,}",
    )


def _by_rule(findings: Iterable[Finding]) -> list[Group]:
    return [Group(rule, list(found)) for rule, found in groupby(findings, lambda f: f.rule.id)]


class FindingsView(View):
    hints: Hints = (
        ("next", "move"),
        ("fix", "fix"),
        ("dismiss", "dismiss"),
        ("edit", "edit"),
        ("open", "open in editor"),
    )

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._reasons: dict[int, str] = {}
        self._unfolded = False
        self.groups = Table[Group](
            "Rules", lambda group: group.key, Column("", _group_cell), two_lines=True
        )
        self.findings = Table[Finding](
            "Findings",
            lambda f: (f.file, f.line, f.subject),
            Column("Where", lambda f: Cell(f.place), order=lambda f: (f.file, f.line or 0)),
            Column("What", lambda f: Cell(self._reasons.get(id(f), f.message), style="text")),
        )
        self.title = Text(role="title")
        self._why = Text(role="muted", wrap=True)
        self._place = Text(role="strong", wrap=True)
        self.source = Code("The file at fault")
        self._buttons = self.command_buttons(
            {
                "fix": "Fix…",
                "edit": "Edit…",
                "compare": "Compare",
                "dismiss": "Dismiss…",
                "fix-all": "Fix all",
            }
        )
        self.groups.moved.connect(self._show_group)
        self.findings.moved.connect(self._show_finding)
        self.groups.chosen.connect(self._enter_group)
        self._fold = button("", self._toggle_style_notes)
        self._details = frame(
            column((card(self.findings), 2), (card(self.source, (self._place, 1)), 3), spacing=12)
        )
        self._folded = frame(column(row(self._fold, STRETCH), STRETCH))

        *own, fix_all = self._buttons.values()
        left = column((self.groups, 1), row(fix_all, margins=12), spacing=0)
        right = column(
            column(self.title, self._why, spacing=3),
            (self._details, 1),
            (self._folded, 1),
            row(*own, STRETCH),
            margins=(24, 18, 24, 12),
            spacing=12,
        )
        self.set_body(splitter("findings", (frame(left), 1), (frame(right), 2)), self.findings)

    def take_focus(self) -> None:
        (self.groups if self._on_style_notes else self.findings).setFocus()

    def reset(self) -> None:
        self._unfolded = False
        self.groups.fill([])

    def refresh(self, scan: ScanResult) -> None:
        shown, notes = folded(scan.findings)
        groups = _by_rule(shown)
        if notes:
            groups.append(Group(_STYLE, list(notes), self._unfolded))
            groups += _by_rule(notes) if self._unfolded else ()
        if scan.dismissed:
            groups.append(Group(_DISMISSED, [finding for finding, _ in scan.dismissed]))
        self._reasons = {
            id(finding): f"{finding.rule.title}: {reason}" for finding, reason in scan.dismissed
        }
        self.groups.fill(groups)
        self._show_group(from_top=False)
        self.show_empty(
            "" if groups else "No findings", "Every file was read, and none breaks a rule."
        )

    def reveal(self, target: str) -> None:
        if group := next((g for g in self.groups.values if g.findings[0].severity == target), None):
            self.groups.select(group.key)

    def _show_group(self, *, from_top: bool = True) -> None:
        group = self.groups.current
        folding = self._on_style_notes
        if folding and self._details.isAncestorOf(self.focusWidget() or self):
            self.groups.setFocus()
        self._details.setVisible(not folding)
        self._folded.setVisible(folding)
        self.findings.fill(group.findings if group and not folding else [], from_top=from_top)
        if group and folding:
            self.title.setText(counted(len(group.findings), "style note"))
            self._why.setText(f"Matters of taste, which fail no check: {tally(group.findings)}.")
            self._fold.setText("Fold them away" if self._unfolded else "List them")
        self._show_finding()

    @property
    def _on_style_notes(self) -> bool:
        return self.groups.current is not None and self.groups.current.key == _STYLE

    def _enter_group(self) -> None:
        if self._on_style_notes:
            self._toggle_style_notes()
        self.take_focus()

    def _toggle_style_notes(self) -> None:
        self._unfolded = not self._unfolded
        if scan := self.controller.scan:
            self.refresh(scan)
        if self._unfolded:
            self.groups.step(1)
        self.take_focus()

    def _show_finding(self) -> None:
        finding, scan = self.findings.current, self.controller.scan
        if finding and scan:
            self.title.setText(finding.rule.title)
            self._why.setText(finding.rule.why)
            self._place.setText(f"{finding.place}: {finding.message}")
            loaded_text = next(
                (
                    loaded_text
                    for loaded_text in scan.snapshot.loaded_texts
                    if loaded_text.file == finding.file
                ),
                None,
            )
            text = (
                loaded_text.text if loaded_text else text_of(scan.snapshot.files.get(finding.file))
            )
            self.source.show_lines(
                source_lines(
                    text,
                    faulty={
                        line
                        for f in self.findings.values
                        if f.file == finding.file and f.line
                        for line in f.lines or (f.line,)
                    },
                )
                if text
                else []
            )
            self.source.point_at(finding.line)
            self._buttons["fix"].setText(
                f"{self.controller.service.actions.own_form_of(finding.fix).label}…"
                if finding.fix
                else ""
            )
            self._buttons["dismiss"].setText(
                "Bring it back…" if id(finding) in self._reasons else "Dismiss…"
            )
            automatic = sum(f.automatic for f in scan.findings)
            self._buttons["fix-all"].setText(f"Fix {counted(automatic, 'plain fault')}…")
        self.show_available(self._buttons)

    def _step(self, rows: int) -> None:
        if not self.findings.step(rows) and self.groups.step(rows) and rows < 0:
            self.findings.selectRow(len(self.findings.values) - 1)

    def _dismissal(self, scan: ScanResult, finding: Finding) -> Handler | None:
        def dismiss() -> None:
            act = self.controller.service.actions.dismissal(
                scan.snapshot, finding, undo=id(finding) in self._reasons
            )
            self.act(act, finding.place)

        # A dismissal excuses one line's text, so it cannot cover a finding of many lines.
        return None if finding.severity is Severity.UNASSESSED or finding.lines else dismiss

    def handlers(self) -> Handlers:
        finding, scan = self.findings.current, self.controller.scan
        moves: Handlers = {"next": partial(self._step, 1), "previous": partial(self._step, -1)}
        if not finding or not scan:
            return moves if self._on_style_notes else {}
        entry, other = scan.entry(finding.entry), scan.entry(finding.related)
        return moves | {
            "fix": partial(self.act, finding.fix, finding.place) if finding.fix else None,
            "fix-all": partial(self.act, FixAll())
            if any(f.automatic for f in scan.findings)
            else None,
            "dismiss": self._dismissal(scan, finding),
            "compare": partial(compare, self, (other.id, other.text), (entry.id, entry.text))
            if entry and other
            else None,
            "edit": self.file_editor(finding.file, finding.line),
            "open": self.own_editor(finding.file, finding.line),
            "archive": self.entry_action(entry, Archive),
        }

    def choices(self) -> list[Choice]:
        finding, scan = self.findings.current, self.controller.scan
        if not finding or not scan:
            return []
        whole_rule = Choice(
            f"Fix every “{finding.rule.title}”…",
            partial(self.act, FixAll(finding.rule.id), finding.rule.title),
        )
        return (
            [whole_rule] if finding.fix and len(self.findings.values) > 1 else []
        ) + self.entry_choices(scan.entry(finding.entry))
