"""How much a store or a whole project needs a person, and why."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from memdesk.model.findings import Severity
from memdesk.model.harm import Harm, harm_of
from memdesk.model.notes import Tone
from memdesk.model.projects import Group, by_project
from memdesk.model.store import Store
from memdesk.model.verification import Status
from memdesk.review.folding import folded
from memdesk.review.result import ScanResult
from memdesk.rules.budgets import HALF_LOADED, NOT_LOADED
from memdesk.rules.hidden_text import HIDDEN_TEXT
from memdesk.rules.secrets import SECRET
from memdesk.storage.git import repository_around
from memdesk.text.names import counted


class Concern(Enum):
    """In the order of the Inbox. Each has its tone, and its words for one and for several."""

    UNREADABLE = Tone.BAD, "store cannot be read", "stores cannot be read"
    SECRETS = Harm.SECRET.tone, "likely secret", "likely secrets"
    HIDDEN = Harm.SECRET.tone, "line has hidden text", "lines have hidden text"
    WRONG = Harm.WRONG.tone, "entry is wrong", "entries are wrong"
    CHANGES = Harm.CHANGE.tone, "change is unreviewed", "changes are unreviewed"
    PROPOSALS = Harm.PROPOSAL.tone, "proposal waits", "proposals wait"
    LINES_CUT = Harm.NOT_LOADED.tone, "line never reaches the agent", "lines never reach the agent"
    UNASSESSED = Harm.NOT_LOADED.tone, "thing is unassessed", "things are unassessed"
    UNREACHED = (
        Harm.NOT_LOADED.tone,
        "fault keeps memory from the agent",
        "faults keep memory from the agent",
    )
    TO_CHECK = Harm.LEAD.tone, "entry needs a check", "entries need a check"
    ANSWERS = Tone.QUIET, "answer waits", "answers wait"
    FORM = Harm.FORM.tone, "fault of form", "faults of form"
    # Or a store that nobody looks at would seem the best.
    UNREAD = Tone.QUIET, "entry is not read yet", "entries are not read yet"

    def __init__(self, tone: Tone, one: str, several: str) -> None:
        self.tone, self.one, self.several = tone, one, several


_OF_FINDINGS = {
    Harm.SECRET: Concern.SECRETS,
    Harm.CHANGE: Concern.CHANGES,
    Harm.NOT_LOADED: Concern.UNREACHED,
    Harm.FORM: Concern.FORM,
}


class Health(NamedTuple):
    counts: Counter[Concern]

    @classmethod
    def of(cls, scans: Iterable[ScanResult]) -> Health:
        return cls(sum((scan.derived(_concerns) for scan in scans), Counter[Concern]()))

    @property
    def rank(self) -> tuple[int, ...]:
        """Lowest for the worst: by the most serious concern, and then by how much of it."""
        return tuple(-self.counts[concern] for concern in Concern)

    @property
    def reasons(self) -> list[str]:
        return [counted(self.counts[c], c.one, c.several) for c in Concern if self.counts[c]]

    @property
    def tone(self) -> Tone:
        tones = {concern.tone for concern in Concern if self.counts[concern]}
        gravest = (Tone.BAD, Tone.WARNING, Tone.INFO, Tone.QUIET)
        return next((tone for tone in gravest if tone in tones), Tone.GOOD)

    @property
    def label(self) -> str:
        words = {Tone.BAD: "Act now", Tone.QUIET: "Can wait", Tone.GOOD: "Fine"}
        return words.get(self.tone, "Look soon")


def _concerns(scan: ScanResult) -> Counter[Concern]:
    if scan.problem:
        return Counter([Concern.UNREADABLE])
    counts = Counter(
        {
            Concern.WRONG: scan.statuses[Status.WRONG],
            Concern.LINES_CUT: lines_cut(scan),
            Concern.TO_CHECK: scan.statuses[Status.CHECK],
            Concern.UNREAD: scan.statuses[Status.UNCHECKED] + scan.statuses[Status.UNASSESSED],
        }
    )
    for finding in folded(scan.findings).findings:
        if finding.severity is Severity.UNASSESSED:
            counts[Concern.UNASSESSED] += 1
        elif finding.rule == HIDDEN_TEXT:
            counts[Concern.HIDDEN] += 1
        elif finding.rule not in (NOT_LOADED, HALF_LOADED):
            counts.update(filter(None, [_OF_FINDINGS.get(harm_of(finding))]))
    for item in scan.items:
        if item.live:
            counts[Concern.CHANGES] += 1
        elif not item.answer:
            counts[Concern.SECRETS if SECRET.id in item.warnings else Concern.PROPOSALS] += 1
        elif not (item.answer.says_wrong or item.answer.other):
            counts[Concern.ANSWERS] += 1
    return counts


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
