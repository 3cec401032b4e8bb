"""The Hub: what does the agent get?"""

from __future__ import annotations

from functools import partial

from memdesk.model.budgets import Page
from memdesk.model.findings import Finding
from memdesk.model.intents import Act, Place
from memdesk.model.review import Review
from memdesk.text.lines import line_digest
from memdesk.ui.controller import Desk
from memdesk.ui.dialogs.palette import Choice
from memdesk.ui.views.base import Handler, Handlers, View, splitter
from memdesk.ui.widgets.basics import STRETCH, Text, button, card, clear, column, frame, row
from memdesk.ui.widgets.code import Code, page_lines
from memdesk.ui.widgets.form import chooser
from memdesk.ui.widgets.gauges import Gauges
from memdesk.ui.widgets.table import Cell, Column, Table

_SHOWN_BY_THE_GAUGES = ("over-budget", "near-budget", "not-loaded")
_MOST_GAUGES = 3
_ONLY_TOO_LARGE = "No single line is at fault, but the file as a whole is over budget."


def _what(finding: Finding) -> Cell:
    figures = finding.message.removesuffix(" code points").replace(" of ", " / ")
    return Cell(
        finding.rule.title,
        trailing=figures if finding.message.endswith("code points") else "",
        style="text",
    )


class HubView(View):
    hints = (
        ("next", "next violation"),
        ("fix", "fix"),
        ("edit", "edit"),
        ("open", "open in editor"),
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.page: Page | None = None
        self.gauges, self.source = Gauges(), Code("The hub's source")
        self.pages = chooser("File")
        self._file = Text(role="strong")
        self._status = Text(role="small")
        self.pages.activated.connect(self._choose_page)
        self.violations = Table[Finding](
            "Violations",
            lambda f: (f.rule, f.line, f.subject),
            Column("", lambda f: Cell(f"Line {f.line}" if f.line else "All"), 7),
            Column("", _what),
        )
        self._count = Text(role="small")
        self._why = Text(role="muted", wrap=True)
        self._buttons = column()
        self.violations.moved.connect(self._point)
        self.violations.clicked.connect(self._point)
        self.source.cursorPositionChanged.connect(self.commands_changed)

        side = frame(
            column((self.violations, 1), column(self._why, self._buttons, margins=12), spacing=0)
        )
        panes = splitter(
            "hub",
            (card(self.source, self._file, (self.pages, 20), STRETCH, self._status), 2),
            (card(side, (Text("Violations", "strong"), 1), self._count), 1),
            open_gap=True,
        )
        self.set_body(
            frame(column(self.gauges, (panes, 1), margins=(20, 18, 20, 18), spacing=16)),
            self.violations,
        )

    def reset(self) -> None:
        self.page = None
        self.violations.fill([])

    def refresh(self, review: Review) -> None:
        pages = {page.file: page for page in review.snapshot.pages}
        if not pages:
            self.page = None
            self.show_empty(
                "There is no page to show",
                "The hub could not be read, or no agent has a file yet. Findings says which.",
            )
            return
        self.show_empty("", "")
        first = self.page is None
        tightest = review.tightest.file if review.tightest else next(iter(pages))
        self.page = page = pages.get(self.page.file if self.page else tightest) or pages[tightest]
        self.pages.clear()
        self.pages.addItems(list(pages))
        self.pages.setCurrentText(page.file)
        self.pages.setVisible(len(pages) > 1)
        self._file.setText(page.file if len(pages) == 1 else "")
        self._status.setText(
            page.status if page.text or page.generated else "empty, or not there yet"
        )
        budgets = review.snapshot.budgets
        self.gauges.show_budgets(
            budgets if len(budgets) <= _MOST_GAUGES else page.budgets,
            review.snapshot.policy.near_percent,
        )

        own = (
            f
            for f in review.findings
            if f.file == page.file and (f.rule.id not in _SHOWN_BY_THE_GAUGES or f.entry)
        )
        found = sorted(own, key=lambda finding: finding.line or 0)
        faulty = {f.line for f in found if f.line and f.severity != "note"}
        self.source.show_lines(page_lines(page, faulty), keep_place=not first)
        self._count.setText(str(len(found)))
        self.violations.fill(found)
        self._explain()
        if first and page.first_lost_line:
            self.source.point_at(page.first_lost_line)

    def _choose_page(self) -> None:
        if review := self.desk.review:
            self.page = review.snapshot.pages[self.pages.currentIndex()]
            self.refresh(review)

    def _point(self) -> None:
        if finding := self.violations.current:
            self.source.point_at(finding.line)
        self._explain()

    def _explain(self) -> None:
        finding = self.violations.current
        over = self.page and any(budget.over for budget in self.page.budgets)
        verdict = _ONLY_TOO_LARGE if over else "No line of this file breaks a rule."
        self._why.setText(f"{finding.message}. {finding.rule.why}" if finding else verdict)
        clear(self._buttons)
        if not self.page:
            return
        offers = self.desk.workspace.offers
        main = next((offer for offer in offers.for_store() if offer.action != "new"), None)
        if (
            (fix := self._fix())
            and finding
            and finding.fix
            and (not main or finding.fix.action != main.action)
        ):
            self._buttons.addWidget(button(f"{offers.label(finding.fix.action)}…", fix))
        edit = self.file_editor(self.page.file, finding.line if finding else None)
        buttons = (
            [(button(f"{main.label}…", partial(self.act, Act(main.action)), "primary"), 1)]
            if main
            else []
        )
        self._buttons.addLayout(row(*buttons, *([button("Edit…", edit)] if edit else [])))
        self.commands_changed.emit()

    def _fix(self) -> Handler | None:
        finding = self.violations.current
        return partial(self.act, finding.fix, finding.place) if finding and finding.fix else None

    def _step(self, rows: int) -> None:
        if not self.violations.step(rows):
            self._point()

    def handlers(self) -> Handlers:
        file, line = self.page.file if self.page else None, self.source.line_number
        return {
            "next": partial(self._step, 1),
            "previous": partial(self._step, -1),
            "fix": self._fix(),
            "edit": self.file_editor(file, line),
            "open": self.own_editor(file, line),
        }

    def choices(self) -> list[Choice]:
        if not self.page or not (line := self.source.line_number):
            return []
        place = Place(self.page.file, line, line_digest(self.page.text.split("\n")[line - 1]))
        return [
            Choice(
                f"{offer.label} (line {line})…",
                partial(self.act, Act(offer.action, place=place), f"line {line}"),
            )
            for offer in self.desk.workspace.offers.for_line()
        ]
