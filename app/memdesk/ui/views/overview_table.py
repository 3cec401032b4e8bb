"""The Overview's table: each project, the worst first, with its stores under it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from statistics import median_high
from typing import Any, NamedTuple

from PySide6.QtCore import Qt

from memdesk.model.notes import Tone
from memdesk.model.trends import Trend, direction
from memdesk.model.verification import Status
from memdesk.review.result import ScanResult
from memdesk.text.dates import age_words, days_in_words
from memdesk.text.names import counted
from memdesk.ui.widgets.table import Cell, Column, Table
from memdesk.worklist.health import Health, owners, worst_first
from memdesk.worklist.inbox import inbox_of
from memdesk.worklist.rows import InboxRow

_NOTHING = Cell("–", style="muted")


class OverviewRow(NamedTuple):
    """A project, or one of its stores. A project with one store has one row."""

    key: str
    name: str
    scans: tuple[ScanResult, ...]
    health: Health
    inbox: list[InboxRow]
    project: OverviewRow | None = None
    unfolded: bool = False

    @classmethod
    def of(
        cls, key: str, name: str, *scans: ScanResult, project: OverviewRow | None = None
    ) -> OverviewRow:
        return cls(key, name, scans, Health.of(scans), inbox_of(scans), project)

    @property
    def entries(self) -> int:
        return sum(len(scan.trust) for scan in self.scans)


def _rows(scans: Sequence[ScanResult], toggled: set[str]) -> Iterator[OverviewRow]:
    """Projects start folded, so that all can be seen at once. A single one starts unfolded."""
    projects = worst_first(scans)
    for name, folder, members in projects:
        if len(members) == 1:
            yield OverviewRow.of(members[0].store.project_key, name, *members)
            continue
        unfolded = (str(folder) in toggled) != (len(projects) == 1)
        yield (project := OverviewRow.of(str(folder), name, *members)._replace(unfolded=unfolded))
        for scan in members if unfolded else ():
            yield OverviewRow.of(scan.store.key, scan.store.name_in_project, scan, project=project)


def _name(row: OverviewRow) -> Cell:
    first = row.scans[0].store
    if row.project:
        own = owners(row.scans) != owners(row.project.scans)
        detail = [counted(row.entries, "entry", "entries"), owners(row.scans) if own else ""]
    elif len(row.scans) > 1:
        detail = [owners(row.scans), counted(len(row.scans), "store")]
    else:
        detail = [owners(row.scans), first.plain_name if first.name != row.name else ""]
    return Cell(
        row.name,
        detail=" · ".join(filter(None, detail)),
        trailing="" if len(row.scans) == 1 else "▾" if row.unfolded else "▸",
        style="text" if row.project else "strong",
        nested=bool(row.project),
    )


def _reason(row: OverviewRow) -> Cell:
    first, *others = row.health.reasons or ["Nothing needs a person"]
    if any(scan.unchecked for scan in row.scans):
        others.insert(0, "not compared with the code yet")
    return Cell(first, row.health.label, row.health.tone, ", ".join(others), style="text")


def _count(row: OverviewRow, count: int, detail: str = "") -> Cell:
    """A store that could not be read has no figures, which is not the same as zero."""
    if all(scan.problem for scan in row.scans):
        return _NOTHING
    if not count and any(scan.unchecked for scan in row.scans):
        return Cell("…", style="muted")
    return Cell(f"{count:,}", detail=detail, style="link" if count else "muted")


def _to_decide(row: OverviewRow) -> Cell:
    oldest = min((i.at for scan in row.scans for i in scan.items if i.at), default=None)
    age = age_words((datetime.now(UTC) - oldest).total_seconds()) if oldest else ""
    return _count(row, len(row.inbox), age.removesuffix(" ago"))


def _fullest(row: OverviewRow) -> float:
    return max((scan.tightest.share for scan in row.scans if scan.tightest), default=-1)


def _median_age(row: OverviewRow) -> int:
    ages = (trust.age_days for scan in row.scans for trust in scan.trust.values())
    return median_high([age for age in ages if age is not None] or [-1])


class _Figure(NamedTuple):
    """A column of numbers, with the view that a number opens and what that view then shows."""

    title: str
    width: int
    hint: str
    amount: Callable[[OverviewRow], float]
    cell: Callable[[OverviewRow], Cell]
    view: str
    target: str = ""


def _of_status(status: Status, width: int, hint: str) -> _Figure:
    def count(row: OverviewRow) -> int:
        return sum(scan.statuses[status] for scan in row.scans)

    def cell(row: OverviewRow) -> Cell:
        return _count(row, count(row), f"of {row.entries:,}" if count(row) else "")

    return _Figure(status.badge[0], width, hint, count, cell, "staleness", status)


_FIGURES = (
    _Figure(
        "Budget",
        6,
        "How full the tightest limit is. For a project, that of its fullest store.",
        _fullest,
        lambda row: _NOTHING if _fullest(row) < 0 else Cell(f"{_fullest(row):.0%}", style="link"),
        "hub",
    ),
    _Figure(
        "To decide",
        8,
        "Rows in the Inbox, and how long the oldest change or proposal has waited.",
        lambda row: len(row.inbox),
        _to_decide,
        "inbox",
    ),
    _of_status(Status.WRONG, 5, "Entries that your agent's evidence contradicts."),
    _of_status(Status.CHECK, 5, "Entries with a strong lead, or whose verification has lapsed."),
    _of_status(Status.UNCHECKED, 10, "Entries that nobody has read against the code."),
    _Figure(
        "Age",
        8,
        "The median time since an entry was verified or, if it never was, written.",
        _median_age,
        lambda row: (
            _NOTHING if (days := _median_age(row)) < 0 else Cell(days_in_words(days), style="link")
        ),
        "staleness",
    ),
)
_FIRST_FIGURE = 2
_WORST_TREND = {Tone.WARNING: 1, Tone.GOOD: 3}


class ProjectTable(Table[OverviewRow]):
    def __init__(self, trend_of: Callable[[Sequence[ScanResult]], Trend | None]) -> None:
        def going(row: OverviewRow) -> Cell:
            trend = trend_of(row.scans)
            return Cell("", *direction(trend)[:2]) if trend else Cell("…", style="muted")

        def column(figure: _Figure) -> Column[OverviewRow]:
            worst = partial(self._order, lambda row: -figure.amount(row))
            return Column(figure.title, figure.cell, figure.width, worst, figure.hint)

        super().__init__(
            "Projects",
            lambda row: row.key,
            Column(
                "Project",
                _name,
                21,
                lambda row: self._order(lambda each: each.name.casefold(), row),
                "Each project with its owner, from the policy or else from CODEOWNERS.",
            ),
            Column(
                "What is wrong",
                _reason,
                0,
                lambda row: self._order(lambda each: each.health.rank, row),
                "The most serious problem first. Projects are in this order unless you sort them.",
            ),
            *map(column, _FIGURES),
            Column(
                "Trend",
                going,
                8,
                lambda row: self._order(lambda each: _WORST_TREND.get(going(each).tone, 2), row),
                "The shares that are in doubt and verified, and a budget that is nearly full, "
                "against a month before they last changed.",
            ),
            two_lines=True,
        )
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._scans: Sequence[ScanResult] = ()
        self._toggled: set[str] = set()

    def show_scans(self, scans: Sequence[ScanResult]) -> None:
        self._scans = scans
        self.fill(list(_rows(scans, self._toggled)))

    def toggle(self) -> bool:
        """Show or hide the current project's stores, if it has several."""
        if not (row := self.current) or len(row.scans) == 1:
            return False
        self._toggled ^= {row.key}
        self.show_scans(self._scans)
        return True

    def _order(self, value: Callable[[OverviewRow], Any], row: OverviewRow) -> tuple[Any, ...]:
        """A project's stores stay under it, in either direction."""
        backwards = self.horizontalHeader().sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        project = row.project or row
        return value(project), project.key, bool(row.project) != backwards, value(row)

    def destination(self, column: int) -> tuple[str, str, str] | None:
        """The store, view and target behind a cell. A project's leads to its worst store."""
        if not (row := self.current):
            return None
        if column - _FIRST_FIGURE not in range(len(_FIGURES)):
            return row.scans[0].store.key, "", row.key
        figure = _FIGURES[column - _FIRST_FIGURE]
        worst = max(row.scans, key=lambda scan: figure.amount(OverviewRow.of("", "", scan)))
        return worst.store.key, figure.view, row.key if figure.view == "inbox" else figure.target
