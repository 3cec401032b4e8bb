"""The steps of a store's first review, and what is left to decide in each."""

from __future__ import annotations

from enum import StrEnum

from memdesk.model.findings import Finding, Severity
from memdesk.model.verification import Standing, Trust
from memdesk.scan.finished_work import finished_work
from memdesk.scan.folding import folded
from memdesk.scan.result import ScanResult

STILL_PREFERRED = "Still my preference"
_PREFERENCE_TYPES = ("user", "feedback", "preference")


class Step(StrEnum):
    SECRETS = "secrets"
    UNREACHED = "unreached"
    OUT_OF_DATE = Standing.OUT_OF_DATE.value
    FINISHED = "finished"
    PREFERENCES = "preferences"

    @property
    def label(self) -> str:
        return {
            Step.SECRETS: "Secrets and hidden text",
            Step.UNREACHED: "What the agent never gets",
            Step.OUT_OF_DATE: "Out of date",
            Step.FINISHED: "Finished work",
            Step.PREFERENCES: "Preferences",
        }[self]


_RULES: dict[str, tuple[str, ...]] = {
    Step.SECRETS: ("secret", "hidden-text"),
    Step.UNREACHED: (
        *("over-budget", "not-loaded", "half-loaded", "never-loaded", "hub-missing", "orphan"),
        *("broken-link", "not-in-git", "not-utf8", "conflict-markers", "node-dropped"),
        *("generated-stale", "misread-entry"),
    ),
}


def belongs_to(step: str, finding: Finding) -> bool:
    return finding.rule.id in _RULES.get(step, ()) and finding.severity is not Severity.NOTE


def is_preference(scan: ScanResult, entry: str) -> bool:
    """Whether a person's word is all the evidence that it needs."""
    trust = scan.trust.get(entry)
    return bool(
        trust
        and trust.facts
        and not (trust.out_of_date or trust.expired)
        and scan.snapshot.by_id[entry].type in _PREFERENCE_TYPES
    )


def entries_in(step: Step, scan: ScanResult) -> list[str]:
    unverified = [name for name, each in scan.trust.items() if each.state is not Trust.VERIFIED]
    if step is Step.FINISHED:
        finished = scan.snapshot.derived(finished_work)
        return [name for name in unverified if name in finished]
    if step is Step.PREFERENCES:
        # One that describes code which has changed since needs reading against that code.
        settled = (n for n in unverified if scan.trust[n].standing is not Standing.CODE_CHANGED)
        return [name for name in settled if is_preference(scan, name)]
    return [name for name, each in scan.trust.items() if each.standing is Standing.OUT_OF_DATE]


def remaining(scan: ScanResult) -> dict[Step, int]:
    findings = folded(scan.findings).findings
    return {
        step: sum(belongs_to(step, each) for each in findings)
        if step in _RULES
        else len(entries_in(step, scan))
        for step in Step
    }
