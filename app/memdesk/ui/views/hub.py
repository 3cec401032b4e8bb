"""The Hub: what does the agent get?"""

from __future__ import annotations

from functools import partial

from memdesk.editing.common import New
from memdesk.editing.intents import Place
from memdesk.model.budgets import LoadedText
from memdesk.model.findings import Finding
from memdesk.review.folding import folded
from memdesk.review.result import ScanResult
from memdesk.text.lines import line_digest
from memdesk.text.names import counted
from memdesk.ui.commands import Choice, Handler, Handlers, Hints
from memdesk.ui.controller import Controller
from memdesk.ui.repair.repairs import set_aside
from memdesk.ui.views.base import View, splitter
from memdesk.ui.widgets.basics import STRETCH, Filter, Text, button, card, clear, column, frame, row
from memdesk.ui.widgets.code import loaded_lines
from memdesk.ui.widgets.form import chooser
from memdesk.ui.widgets.gauges import Gauges
from memdesk.ui.widgets.marked_code import MarkedCode
from memdesk.ui.widgets.table import Cell, Column, Table
from memdesk.worklist.rows import Matter

_SHOWN_BY_THE_GAUGES = ("over-budget", "near-budget", "not-loaded")
_MOST_GAUGES = 3
_ONLY_TOO_LARGE = "No single line is at fault, but the file as a whole is over budget."


def _what(finding: Finding) -> Cell:
    figures = finding.plain_message.removesuffix(" characters").replace(" of ", " / ")
    return Cell(
        finding.rule.title,
        trailing=figures if finding.plain_message.endswith("characters") else "",
        style="text",
    )


class HubView(View):
    hints: Hints = (
        ("next", "next violation"),
        ("filter", "search"),
        ("fix", "fix"),
        ("edit", "edit"),
        ("dismiss", "not a problem"),
        ("open", "open in editor"),
    )

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.loaded_text: LoadedText | None = None
        self.gauges, self.source = Gauges(), MarkedCode("The hub's source")
        self.source.link_chosen.connect(self._follow)
        self.search = Filter("Search", self._find, self.source, next_match=self.source.step_match)
        self._matches = Text(role="small")
        self.loaded_texts = chooser("File")
        self._file = Text(role="strong")
        self._status = Text(role="small")
        self.loaded_texts.activated.connect(self._choose_page)
        self.violations = Table[Finding](
            "Violations",
            lambda f: (f.rule, f.line, f.subject),
            Column("", lambda f: Cell(f"Line {f.line}" if f.line else "All"), 7),
            Column("", _what),
        )
        self._count = Text(role="small")
        self._why = Text(role="muted", wrap=True)
        self._actions = column()
        self.violations.reading_pane = lambda back: self.source
        self.violations.moved.connect(self._point)
        self.work_on(self.violations)
        self.violations.clicked.connect(self._point)
        self.source.cursorPositionChanged.connect(self.commands_changed)

        side = frame(
            column((self.violations, 1), column(self._why, self._actions, margins=12), spacing=0)
        )
        heading = (self._file, (self.loaded_texts, 4), self._status)
        panes = splitter(
            "hub",
            (card(self.source, *heading, STRETCH, self._matches, (self.search, 2)), 2),
            (card(side, (Text("Violations", "strong"), 1), self._count), 1),
            open_gap=True,
        )
        self.set_body(
            frame(column(self.gauges, (panes, 1), margins=(20, 18, 20, 18), spacing=16)),
            self.violations,
        )

    def reset(self) -> None:
        self.loaded_text = None
        self.violations.fill([])
        self.search.clear()

    def _follow(self, target: str) -> None:
        self.follow_link(self.loaded_text.file if self.loaded_text else "", target)

    def _find(self) -> None:
        query = self.search.text().strip()
        count = self.source.show_matches([query] if query else [], self.source.line_number or 0)
        self._matches.setText(counted(count, "match", "matches") if query else "")

    def refresh(self, scan: ScanResult) -> None:
        loaded_texts = {loaded_text.file: loaded_text for loaded_text in scan.snapshot.loaded_texts}
        if not loaded_texts:
            self.loaded_text = None
            self.show_empty(
                "There is no loaded text to show",
                "The hub could not be read, or no agent has a file yet. The Inbox says which.",
            )
            return
        self.show_empty("", "")
        first = self.loaded_text is None
        tightest = scan.tightest.file if scan.tightest else next(iter(loaded_texts))
        self.loaded_text = loaded_text = (
            loaded_texts.get(self.loaded_text.file if self.loaded_text else tightest)
            or loaded_texts[tightest]
        )
        self.loaded_texts.clear()
        self.loaded_texts.addItems(list(loaded_texts))
        self.loaded_texts.setCurrentText(loaded_text.file)
        self.loaded_texts.setVisible(len(loaded_texts) > 1)
        self._file.setText(loaded_text.file if len(loaded_texts) == 1 else "")
        self._status.setText(
            loaded_text.status
            if loaded_text.text or loaded_text.generated
            else "empty, or not there yet"
        )
        budgets = scan.snapshot.budgets
        self.gauges.show_budgets(
            budgets if len(budgets) <= _MOST_GAUGES else loaded_text.budgets,
            scan.snapshot.policy.near_percent,
        )

        own = (
            f
            for f in folded(scan.findings).findings
            if f.file == loaded_text.file and (f.rule.id not in _SHOWN_BY_THE_GAUGES or f.entry)
        )
        found = sorted(own, key=lambda finding: finding.line or 0)
        faulty = {f.line for f in found if f.line and f.severity != "note"}
        self.source.show_lines(loaded_lines(loaded_text, faulty), keep_place=not first)
        self._find()
        self._count.setText(str(len(found)))
        self.violations.fill(found)
        self._explain()
        if first and loaded_text.first_lost_line:
            self.source.point_at(loaded_text.first_lost_line)

    def _choose_page(self) -> None:
        if scan := self.controller.scan:
            self.loaded_text = scan.snapshot.loaded_texts[self.loaded_texts.currentIndex()]
            self.refresh(scan)

    def _point(self) -> None:
        if finding := self.violations.current:
            self.source.point_at(finding.line)
        self._explain()

    def _explain(self) -> None:
        finding = self.violations.current
        over = self.loaded_text and any(budget.over for budget in self.loaded_text.budgets)
        verdict = _ONLY_TOO_LARGE if over else "No line of this file has an open violation."
        self._why.setText(f"{finding.plain_message}. {finding.rule.why}" if finding else verdict)
        clear(self._actions)
        self.buttons.clear()
        if not self.loaded_text:
            return
        actions = self.controller.service.actions
        main = next(
            (available for available in actions.for_store() if not issubclass(available, New)), None
        )
        if (
            (fix := self._fix())
            and finding
            and finding.fix
            and (not main or not issubclass(main, type(finding.fix)))
        ):
            self.buttons["fix"] = button(f"{actions.own_form_of(finding.fix).label}…", fix)
            self._actions.addWidget(self.buttons["fix"])
        edit = self.editing.file_editor(self.loaded_text.file, finding.line if finding else None)
        buttons = (
            [(button(f"{main.label}…", partial(self.editing.act, main()), "primary"), 1)]
            if main
            else []
        )
        if buttons and "fix" not in self.buttons:
            self.buttons["fix"] = buttons[0][0]
        self._actions.addLayout(row(*buttons, *([button("Edit…", edit)] if edit else [])))
        self.commands_changed.emit()

    def _fix(self) -> Handler | None:
        finding = self.violations.current
        return (
            partial(self.editing.act, finding.fix, finding.place)
            if finding and finding.fix
            else None
        )

    def _step(self, rows: int) -> None:
        if not self.violations.step(rows):
            self._point()

    def handlers(self) -> Handlers:
        file, line = self.loaded_text.file if self.loaded_text else None, self.source.line_number
        store, found = self.controller.service.store, self.violations.current
        return {
            "next": partial(self._step, 1),
            "previous": partial(self._step, -1),
            "fix": self.buttons["fix"].click if "fix" in self.buttons else None,
            "dismiss": set_aside(self.controller, [Matter(store, finding=found)])
            if found
            else None,
            "filter": self.search.setFocus,
            "edit": self.editing.file_editor(file, line),
            "open": self.editing.own_editor(file, line),
        }

    def choices(self) -> list[Choice]:
        if not self.loaded_text or not (line := self.source.line_number):
            return []
        place = Place(
            self.loaded_text.file, line, line_digest(self.loaded_text.text.split("\n")[line - 1])
        )
        return [
            Choice(
                f"{available.label} (line {line})…",
                partial(self.editing.act, available(place=place), f"line {line}"),
            )
            for available in self.controller.service.actions.for_line()
        ]
