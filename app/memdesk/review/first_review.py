"""The steps of a store's first review, and what is left to decide in each."""

from __future__ import annotations

from enum import StrEnum

from memdesk.model.claims import CodeState
from memdesk.model.findings import Finding, Severity
from memdesk.model.verification import Trust
from memdesk.review.finished_work import finished_work
from memdesk.review.folding import folded
from memdesk.review.result import ScanResult

STILL_PREFERRED = "Still my preference"
_PREFERENCE_TYPES = ("user", "feedback", "preference")


class ReviewStep(StrEnum):
    SECRETS = "secrets"
    UNREACHED = "unreached"
    OUT_OF_DATE = "check"
    FINISHED = "finished"
    PREFERENCES = "preferences"

    @property
    def label(self) -> str:
        return {
            ReviewStep.SECRETS: "Secrets and hidden text",
            ReviewStep.UNREACHED: "What the agent never gets",
            ReviewStep.OUT_OF_DATE: "Entries to check",
            ReviewStep.FINISHED: "Finished work",
            ReviewStep.PREFERENCES: "Preferences",
        }[self]


_RULES: dict[str, tuple[str, ...]] = {
    ReviewStep.SECRETS: ("secret", "hidden-text"),
    ReviewStep.UNREACHED: (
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
        and scan.snapshot.by_id[entry].type in _PREFERENCE_TYPES
        and trust.facts
        and not trust.in_doubt
    )


def entries_in(step: ReviewStep, scan: ScanResult) -> list[str]:
    return scan.derived(_entries_by_step)[step]


def _entries_by_step(scan: ScanResult) -> dict[ReviewStep, list[str]]:
    trust, finished = scan.trust, scan.snapshot.derived(finished_work)
    unverified = [name for name, each in trust.items() if each.state is not Trust.VERIFIED]
    preferences = (name for name in unverified if is_preference(scan, name))
    return {
        ReviewStep.OUT_OF_DATE: [n for n in trust if trust[n].in_doubt],
        ReviewStep.FINISHED: [name for name in unverified if name in finished],
        # One that describes code which has changed since needs reading against that code.
        ReviewStep.PREFERENCES: [
            n
            for n in preferences
            if (facts := trust[n].facts) and facts.code is not CodeState.CHANGED
        ],
    }


def remaining(scan: ScanResult) -> dict[ReviewStep, int]:
    findings = folded(scan.findings).findings
    return {
        step: sum(belongs_to(step, each) for each in findings)
        if step in _RULES
        else len(entries_in(step, scan))
        for step in ReviewStep
    }
