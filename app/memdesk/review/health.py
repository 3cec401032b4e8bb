"""How much a store or a whole project needs a person, and why."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from memdesk.model.claims import CodeState
from memdesk.model.findings import Severity
from memdesk.model.notes import Tone
from memdesk.model.projects import Group, by_project
from memdesk.model.store import Store
from memdesk.model.verification import Status, Trust
from memdesk.review.result import ScanResult
from memdesk.rules import budgets, claims, secrets, verification
from memdesk.rules.never_loaded import NEVER_LOADED
from memdesk.storage.git import repository_around
from memdesk.text.names import counted


class Concern(Enum):
    """The most serious first. Each has its tone, and its words for one and for several."""

    UNREADABLE = Tone.BAD, "store cannot be read", "stores cannot be read"
    SECRETS = Tone.BAD, "likely secret", "likely secrets"
    LINES_CUT = Tone.BAD, "line never reaches the agent", "lines never reach the agent"
    WRONG = Tone.BAD, "entry is wrong", "entries are wrong"
    IN_DOUBT = Tone.WARNING, "entry needs a check", "entries need a check"
    OVER_BUDGET = Tone.BAD, "store is over budget", "stores are over budget"
    ERRORS = Tone.BAD, "error", "errors"
    UNASSESSED = Tone.WARNING, "thing is unassessed", "things are unassessed"
    NOT_COMPARED = Tone.WARNING, "entry could not be checked", "entries could not be checked"
    NEVER_LOADED = Tone.WARNING, "store is never loaded", "stores are never loaded"
    WAITING = Tone.INFO, "item waits for review", "items wait for review"
    UNVERIFIED = Tone.WARNING, "entry is unverified", "entries are unverified"
    WARNINGS = Tone.WARNING, "warning", "warnings"

    def __init__(self, tone: Tone, one: str, several: str) -> None:
        self.tone, self.one, self.several = tone, one, several


# Their findings are counted as another concern.
_COUNTED_ALREADY = {
    NEVER_LOADED.id,
    *(rule.id for rule in (secrets.SECRET, budgets.OVER_BUDGET, budgets.NOT_LOADED)),
    *(rule.id for rule in (claims.OUT_OF_DATE, claims.MISSING_PATH, claims.EXPIRED)),
    *(verification.OVERDUE.id, verification.EDITED_SINCE.id, verification.SOURCE_CHANGED.id),
}


class Health(NamedTuple):
    counts: Counter[Concern]

    @classmethod
    def of(cls, scans: Iterable[ScanResult]) -> Health:
        return cls(sum((_concerns(scan) for scan in scans), Counter[Concern]()))

    @property
    def rank(self) -> tuple[int, ...]:
        """Lowest for the worst: by the most serious concern, and then by how much of it."""
        return tuple(-self.counts[concern] for concern in Concern)

    @property
    def reasons(self) -> list[str]:
        also_errors = (Concern.SECRETS, Concern.LINES_CUT, Concern.OVER_BUDGET)
        named = any(self.counts[each] for each in also_errors)
        return [
            counted(count, "other error")
            if concern is Concern.ERRORS and named
            else counted(count, concern.one, concern.several)
            for concern in Concern
            if (count := self.counts[concern])
        ]

    @property
    def tone(self) -> Tone:
        tones = [concern.tone for concern in Concern if self.counts[concern]]
        return Tone.BAD if Tone.BAD in tones else next(iter(tones), Tone.GOOD)

    @property
    def label(self) -> str:
        return {Tone.BAD: "Act now", Tone.GOOD: "Fine"}.get(self.tone, "Look soon")


def _concerns(scan: ScanResult) -> Counter[Concern]:
    if scan.problem:
        return Counter([Concern.UNREADABLE])
    rules, others = Counter[str](), Counter[Severity]()
    for (rule, severity), count in scan.shown_by_rule.items():
        rules[rule] += count
        others[severity] += 0 if rule in _COUNTED_ALREADY else count
    codes = [trust.facts.code for trust in scan.trust.values() if trust.facts]
    return Counter(
        {
            Concern.SECRETS: rules[secrets.SECRET.id],
            Concern.LINES_CUT: lines_cut(scan),
            Concern.WRONG: scan.statuses[Status.WRONG],
            Concern.IN_DOUBT: scan.in_doubt - scan.statuses[Status.WRONG],
            Concern.OVER_BUDGET: int(any(budget.over for budget in scan.snapshot.budgets)),
            Concern.ERRORS: others[Severity.ERROR],
            Concern.UNASSESSED: scan.severities[Severity.UNASSESSED],
            Concern.NOT_COMPARED: codes.count(CodeState.UNASSESSED),
            Concern.NEVER_LOADED: min(rules[NEVER_LOADED.id], 1),
            Concern.WAITING: len(scan.items),
            # Never verified counts the same as overdue, so leaving dates out gains nothing.
            Concern.UNVERIFIED: len(scan.trust) - scan.states[Trust.VERIFIED],
            Concern.WARNINGS: others[Severity.WARNING],
        }
    )


def lines_cut(scan: ScanResult) -> int:
    return sum(len(each.lost_lines) for each in scan.snapshot.loaded_texts)


def owners(scans: Sequence[ScanResult]) -> str:
    """Everyone who owns one of these stores, and how many have nobody."""
    named = list(dict.fromkeys(str(scan.owner) for scan in scans if scan.owner.source))
    unowned = sum(not scan.owner.source for scan in scans)
    gap = [f"{counted(unowned, 'store')} with no owner"] if named and unowned else []
    return ", ".join([*named, *gap]) or "no owner"


def tied(store: Store) -> Store:
    """A store that was only named belongs to the repository around it."""
    return (
        store
        if store.project or store.authorized
        else store._replace(project=repository_around(store.root))
    )


def worst_first(scans: Iterable[ScanResult]) -> list[Group[ScanResult]]:
    """The projects, and the stores within each."""
    if len(ordered := list(scans)) > 1:
        ordered.sort(key=lambda scan: Health.of([scan]).rank)
    groups = by_project(ordered, lambda scan: tied(scan.store))
    if len(groups) > 1:  # Judging a large store takes time.
        groups.sort(key=lambda group: Health.of(group.members).rank)
    return groups
