"""Sums up an entry: one line that says what is known of it, and how much to doubt it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from math import log1p

from memdesk.model.claims import Claim, ClaimKind, ClaimState, CodeState, Facts
from memdesk.model.entries import Entry
from memdesk.model.verification import Status, Trust, Verification
from memdesk.text.credentials import mask_settings
from memdesk.text.names import counted, shorten
from memdesk.text.phrases import Phrases
from memdesk.text.secrets import lower_in_place

_FIRM = 10  # More than all other signs together can reach.
_OPEN = Phrases(
    *"todo still pending deferred currently remaining today unfixed missing gap follow-up".split(),
    *("not yet", "for now", "in progress", "in flight", "next step", "as of"),
    *("known bug", "known issue", "known problem", "open bug", "open issue", "open item"),
)
_BEFORE_A_WORD = frozenset(' \t\n*([/":,-?')  # “?” is any mark beyond ASCII.
_OPEN_IN_CJK = re.compile("未[作実対完]|現在|現状|残[っり]|待办|尚未|아직")
_WORD_END = re.compile(r"s?\b")


def changes_since(claim: Claim) -> str:
    if committed := sum(map(bool, claim.touched)):
        return f"changed in {counted(committed, 'commit')} since"
    return "changed in an uncommitted edit" if claim.touched else ""


def doubt_of(entry: Entry, trust: Verification, reads: int = 0) -> float:
    """Comparable across stores. At 10 or above, it has a strong lead, has expired or is wrong."""
    claims, age = trust.facts.claims if trust.facts else (), trust.age_days or 0
    commits = {commit for claim in claims for commit in claim.touched}
    commits.update(trust.facts.changed_sources if trust.facts else ())
    weak = {claim.text for claim in claims if claim.is_lead and not claim.is_settled}
    weight = log1p(len(commits)) + log1p(len(weak)) + _perishability(entry.text, entry.type)
    signs = (_FIRM - 3) * weight / (weight + 4)
    if trust.in_doubt:
        signs += log1p(len(trust.leads))
        # The more it is read, the less the other signs count, up to just below the next status.
        signs += (_FIRM - 0.5 - signs) * reads / (reads + 2)
        signs += _FIRM * (1 + (trust.status is Status.WRONG))
    elif trust.status is Status.CONFIRMED:
        signs = signs / 2 + trust.evidence_moved
    lapsed = trust.state.has_lapsed or trust.state is Trust.UNASSESSED
    return round(signs + 2.5 * lapsed + 0.5 * age / (age + 180), 2)


@lru_cache(maxsize=20_000)  # Every scan in the window asks about every entry.
def _perishability(text: str, entry_type: str) -> float:
    """Unfinished work and the state of a project go out of date sooner than advice does."""
    return log1p(open_matters(text)) / 2 + {"project": 2, "feedback": 0}.get(entry_type, 1)


def open_matters(text: str) -> int:
    """How often a text speaks of unfinished work, which is what goes out of date soonest."""
    lowered = f" {lower_in_place(text)} "
    count = sum(
        lowered[start - 1] in _BEFORE_A_WORD and bool(_WORD_END.match(lowered, end))
        for start, end in _OPEN.spans_in(lowered)
    )
    return count if text.isascii() else count + len(_OPEN_IN_CJK.findall(text))


def reason_for(trust: Verification) -> str:
    """One line on why an entry has its status."""
    answer, facts = trust.answer, trust.facts
    if (found := trust.disagreement) and not (answer and answer.says_wrong):
        return f"{' and '.join(sorted(found.pair))} disagree. {found.summary}"
    if answer and (answer.says_wrong or (answer.says_right and trust.status is Status.CONFIRMED)):
        return f"{answer.agent or 'Your agent'}, on {answer.at[:10]}: {answer.summary}"
    if trust.expired and not trust.leads:
        return f"It expired on {trust.expired}"
    if trust.carried:
        return _mentions(trust.carried)
    if not facts or (trust.needs_look and not trust.leads):
        return trust.why
    if trust.status is Status.CONFIRMED and trust.stamp:
        return f"Verified by {trust.stamp.by} on {trust.day}"
    return summary_of(facts)


def summary_of(facts: Facts) -> str:
    """What happened in the project, and never whether the entry is right."""
    if facts.not_compared and not facts.gap:
        return f"Not compared: {facts.not_compared}"
    claims = list({claim.text: claim for claim in facts.claims}.values())
    if facts.code is CodeState.UNASSESSED:
        return f"{'Not' if facts.not_compared else 'Not fully'} checked: {facts.unassessed}"
    if leads := facts.leads or [c for c in claims if c.is_lead and not c.accepted]:
        return _mentions(leads)
    if busy := [claim for claim in claims if claim.touched]:
        lines = [claim for claim in busy if claim.kind not in (ClaimKind.PATH, ClaimKind.LINE)]
        most = max(lines or busy, key=lambda claim: len(claim.touched))
        return f"{'Lines with ' * bool(lines)}{_named(most)} {changes_since(most)}"
    if found := sum(claim.state is ClaimState.FOUND or claim.accepted for claim in claims):
        return f"No sign of change in {counted(found, 'claim')}"
    return "It says nothing that the project can answer"


def _mentions(leads: Sequence[Claim]) -> str:
    first = min(leads, key=lambda claim: not claim.update)
    more = f", and {len(leads) - 1} more" if len(leads) > 1 else ""
    return f"Mentions {_named(first)}: {first.detail}{more}"


def _named(claim: Claim) -> str:
    return shorten(mask_settings(claim.text), 60)  # A secret that is cut short is not recognised.
