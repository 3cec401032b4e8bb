"""How much each thing that waits can harm. It sets the order and the colour everywhere."""

from __future__ import annotations

from enum import StrEnum

from memdesk.model.findings import Finding, Severity
from memdesk.model.inbox import GRAVE_RULES
from memdesk.model.notes import Tone


class Harm(StrEnum):
    """The groups of the Inbox, the most harmful first."""

    SECRET = "secret"
    WRONG = "wrong"
    CHANGE = "change"
    PROPOSAL = "proposal"
    NOT_LOADED = "not-loaded"
    LEAD = "lead"
    CONFIRMED = "confirmed"
    FINISHED = "finished"
    FORM = "form"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def label(self) -> str:
        return _LOOKS[self][0]

    @property
    def tone(self) -> Tone:
        return _LOOKS[self][1]


_RANKS = {harm: rank for rank, harm in enumerate(Harm)}
_LOOKS = {
    Harm.SECRET: ("Secret", Tone.BAD),
    Harm.WRONG: ("Wrong", Tone.BAD),
    Harm.CHANGE: ("Changed", Tone.WARNING),
    Harm.PROPOSAL: ("Proposed", Tone.INFO),
    Harm.NOT_LOADED: ("Not loaded", Tone.WARNING),
    Harm.LEAD: ("Check", Tone.WARNING),
    Harm.CONFIRMED: ("Confirmed", Tone.GOOD),
    Harm.FINISHED: ("Finished", Tone.QUIET),
    Harm.FORM: ("Form", Tone.QUIET),
}
_RULES = {
    Harm.SECRET: GRAVE_RULES,
    Harm.CHANGE: ("conflict-markers",),
    Harm.NOT_LOADED: (
        *("unassessed", "not-loaded", "half-loaded", "never-loaded", "hub-missing", "orphan"),
        *("broken-link", "not-in-git", "not-utf8", "node-dropped", "generated-stale"),
        *("misread-entry", "long-tail", "taken-for-frontmatter"),
    ),
    Harm.LEAD: (
        *("out-of-date", "missing-path", "expired", "overdue", "edited-since", "source-changed"),
        "hub-line-out-of-date",
    ),
}
RULE_HARMS = {rule: harm for harm, rules in _RULES.items() for rule in rules}


def harm_of(finding: Finding) -> Harm:
    """A rule that the policy has lowered to a note is a matter of form."""
    lowered = finding.severity is Severity.NOTE
    return Harm.FORM if lowered else RULE_HARMS.get(finding.rule.id, Harm.FORM)
