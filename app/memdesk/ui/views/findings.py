"""Findings: what is wrong?"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from memdesk.editing.action import Action
from memdesk.editing.intents import FixAll
from memdesk.model.findings import Finding, Severity
from memdesk.model.plans import Plan
from memdesk.review.first_review import ReviewStep, belongs_to
from memdesk.review.folding import folded, tally
from memdesk.review.result import ScanResult
from memdesk.text.encoding import text_of
from memdesk.text.names import counted, mentions
from memdesk.ui.commands import Choice, Handler, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import compare
from memdesk.ui.views.base import View, counting, splitter
from memdesk.ui.widgets.basics import STRETCH, Filter, Text, button, card, column, frame, row
from memdesk.ui.widgets.code import source_lines
from memdesk.ui.widgets.form import chooser
from memdesk.ui.widgets.marked_code import MarkedCode
from memdesk.ui.widgets.table import Cell, Column, Table

_DISMISSED, _STYLE = "dismissed", "style"
_WHOLE_STORE = "."


class FindingGroup(NamedTuple):
    key: str
    findings: list[Finding]
    unfolded: bool = False


def _group_cell(group: FindingGroup) -> Cell:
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


def _place(finding: Finding) -> str:
    return "The whole store" if finding.file == _WHOLE_STORE else finding.place


def _by_rule(findings: Iterable[Finding]) -> list[FindingGroup]:
    return [
        FindingGroup(rule, list(found)) for rule, found in groupby(findings, lambda f: f.rule.id)
    ]


def _bulk_fixes(findings: Iterable[Finding]) -> tuple[Action, ...]:
    return tuple(each.fix for each in findings if each.fix and each.fix.in_bulk)


class FindingsView(View):
    hints: Hints = (
        ("next", "move"),
        ("fix", ""),
        ("dismiss", ""),
        ("edit", ""),
        ("select", "select"),
        ("open", "open in editor"),
    )

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._reasons: dict[int, str] = {}
        self._unfolded = False
        self.groups = Table[FindingGroup](
            "Rules", lambda group: group.key, Column("", _group_cell), two_lines=True
        )
        self.findings = Table[Finding](
            "Findings",
            lambda f: (f.file, f.line, f.subject),
            Column("Where", lambda f: Cell(_place(f)), order=lambda f: (f.file, f.line or 0)),
            Column("What", lambda f: Cell(self._reasons.get(id(f), f.plain_message), style="text")),
            ticks=True,
        )
        self.search = Filter("Search", self._draw, self.findings, "filter")
        steps = [(step.value, step.label) for step in (ReviewStep.SECRETS, ReviewStep.UNREACHED)]
        self.part = chooser("Which findings", [("", "All"), *steps])
        self.part.currentIndexChanged.connect(lambda: self._draw())
        self.part.activated.connect(lambda: self.take_focus())
        self.title = Text(role="title")
        self._why = Text(role="muted", wrap=True)
        self._place = Text(role="strong", wrap=True)
        self.source = MarkedCode("The file at fault")
        self.source.link_chosen.connect(self._follow)
        self.findings.reading_pane = lambda back: self.source
        self.work_on(self.findings)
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
        bar = frame(row((self.search, 1), self.part, margins=6), "bar")
        left = column(bar, (self.groups, 1), row(fix_all, margins=12), spacing=0)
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
        self.search.clear()
        self.part.setCurrentIndex(0)
        self.groups.fill([])

    def show_everything(self) -> None:
        self.part.setCurrentIndex(0)

    def _follow(self, target: str) -> None:
        self.follow_link(self.findings.current.file if self.findings.current else "", target)

    def _draw(self) -> None:
        if scan := self.controller.scan:
            self.refresh(scan)

    def _wanted(self, finding: Finding) -> bool:
        step, query = self.part.currentData(), self.search.text()
        words = f"{finding.rule.id} {finding.rule.title} {finding.place} {finding.plain_message}"
        return (not step or belongs_to(step, finding)) and (not query or mentions(words, query))

    def refresh_after(self, scan: ScanResult, own_write: Plan) -> None:
        self.refresh(scan)
        self.findings.set_ticked(())

    def refresh(self, scan: ScanResult) -> None:
        shown, notes = (list(filter(self._wanted, each)) for each in folded(scan.findings))
        groups = _by_rule(shown)
        if notes:
            groups.append(FindingGroup(_STYLE, list(notes), self._unfolded))
            groups += _by_rule(notes) if self._unfolded else ()
        dismissed = [finding for finding, _ in scan.dismissed if self._wanted(finding)]
        if dismissed and not self.part.currentData():
            groups.append(FindingGroup(_DISMISSED, dismissed))
        self._reasons = {
            id(finding): f"{finding.rule.title}: {reason}" for finding, reason in scan.dismissed
        }
        self.groups.fill(groups)
        self._show_group(from_top=False)
        self.show_empty(
            "" if scan.findings or scan.dismissed else "No findings",
            "Every file was read, and none breaks a rule.",
        )

    def reveal(self, target: str) -> None:
        """A severity, or a step of the first review."""
        self.search.clear()
        self.part.setCurrentIndex(max(self.part.findData(target), 0))
        self.groups.selectRow(0)
        if group := next((g for g in self.groups.values if g.findings[0].severity == target), None):
            self.groups.select(group.key)

    def _show_group(self, *, from_top: bool = True) -> None:
        group = self.groups.current
        folding = self._on_style_notes
        if folding and self._details.isAncestorOf(self.focusWidget() or self):
            self.groups.setFocus()
        self._details.setVisible(bool(group) and not folding)
        self._folded.setVisible(folding or not group)
        self._fold.setVisible(folding)
        if not group:
            self.title.setText("No finding matches")
            self._why.setText("")
        if (
            self.findings.values
            and group
            and self.findings.values[0].rule != group.findings[0].rule
        ):
            self.findings.set_ticked(())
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
        self._draw()
        if self._unfolded:
            self.groups.step(1)
        self.take_focus()

    def _show_finding(self) -> None:
        finding, scan = self.findings.current, self.controller.scan
        if finding and scan:
            self.title.setText(finding.rule.title)
            self._why.setText(finding.rule.why)
            self._place.setText(f"{_place(finding)}: {finding.plain_message}")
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
        self.show_commands()

    def show_commands(self) -> None:
        ticked, scan = self.findings.ticked, self.controller.scan
        if (finding := self.findings.current) and scan:
            fix = finding.fix and self.controller.service.actions.own_form_of(finding.fix)
            label = counting("Fix", _bulk_fixes(ticked)) if ticked or not fix else f"{fix.label}…"
            self._buttons["fix"].setText(label)
            verb = "Bring back" if id(finding) in self._reasons else "Dismiss"
            self._buttons["dismiss"].setText(counting(verb, ticked))
            automatic = sum(f.automatic for f in scan.findings)
            self._buttons["fix-all"].setText(f"Fix {counted(automatic, 'plain fault')}…")
        self.show_available(self._buttons)

    def _step(self, rows: int) -> None:
        if not self.findings.step(rows) and self.groups.step(rows) and rows < 0:
            self.findings.selectRow(len(self.findings.values) - 1)

    def _dismisser(self, scan: ScanResult, findings: list[Finding]) -> Handler | None:
        # A dismissal excuses one line's text, so it cannot cover a finding of many lines.
        able = [f for f in findings if f.severity is not Severity.UNASSESSED and not f.lines]

        def dismiss() -> None:
            dismissal, undo = (
                self.controller.service.actions.dismissal,
                id(able[0]) in self._reasons,
            )
            actions = list(dict.fromkeys(dismissal(scan.snapshot, f, undo=undo) for f in able))
            what = _place(able[0]) if len(able) == 1 else counted(len(able), "finding")
            self.editing.preview(f"{'Bring back' if undo else 'Dismiss'}: {what}", *actions)

        return dismiss if able else None

    def _fixer(self, findings: list[Finding]) -> Handler | None:
        first = findings[0]
        if len(findings) == 1:
            subject = "" if first.file == _WHOLE_STORE else first.place
            return partial(self.editing.act, first.fix, subject) if first.fix else None
        title = f"Fix {len(fixes := _bulk_fixes(findings)):,}: {first.rule.title}"
        return partial(self.editing.preview, title, FixAll(first.rule.id, fixes)) if fixes else None

    def handlers(self) -> Handlers:
        finding, scan, batch = self.findings.current, self.controller.scan, self.findings.batch
        moves: Handlers = {
            "next": partial(self._step, 1),
            "previous": partial(self._step, -1),
            "filter": self.search.setFocus,
        }
        if not finding or not scan:
            return moves
        entry, other = scan.entry(finding.entry), scan.entry(finding.related)
        entries = filter(None, (scan.entry(name) for name in dict.fromkeys(f.entry for f in batch)))
        plain = any(f.automatic for f in scan.findings)
        on_any: Handlers = {
            **self.list_handlers(self.findings),
            **moves,
            "fix": self._fixer(batch),
            "fix-all": partial(self.editing.act, FixAll()) if plain else None,
            "dismiss": self._dismisser(scan, batch),
            "archive": self.editing.archiver(list(entries)),
        }
        on_one: Handlers = {
            "compare": partial(compare, self, (other.id, other.text), (entry.id, entry.text))
            if entry and other
            else None,
            "edit": self.editing.file_editor(finding.file, finding.line),
            "open": self.editing.own_editor(finding.file, finding.line),
        }
        return on_any if self.findings.ticked else on_any | on_one

    def choices(self) -> list[Choice]:
        finding, scan = self.findings.current, self.controller.scan
        if not finding or not scan:
            return []
        whole_rule = Choice(
            f"Fix every “{finding.rule.title}”…",
            partial(self.editing.act, FixAll(finding.rule.id), finding.rule.title),
        )
        return (
            [whole_rule] if finding.fix and len(self.findings.values) > 1 else []
        ) + self.editing.entry_choices(scan.entry(finding.entry))
