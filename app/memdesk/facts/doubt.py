"""Sums up an entry's claims: its state, one line that says why, and how much to doubt it."""

from __future__ import annotations

from collections.abc import Sequence
from math import log1p

from memdesk.facts.tense import open_matters
from memdesk.model.claims import Claim, ClaimKind, ClaimState, Code
from memdesk.model.verification import Trust
from memdesk.text.credentials import mask_settings
from memdesk.text.names import counted, shorten

_FIRM = 10  # More than all other signs together can reach.


def changes_since(claim: Claim) -> str:
    if committed := sum(map(bool, claim.touched)):
        return f"changed in {counted(committed, 'commit')} since"
    return "changed in an uncommitted edit" if claim.touched else ""


def doubt_of(signs: float, state: Trust, age_days: int, *, expired: bool) -> float:
    """Comparable across stores. An entry at 10 or above is out of date or has expired."""
    if state is Trust.VERIFIED and signs < _FIRM:
        signs /= 2
    if expired:
        signs = max(signs, _FIRM)
    return round(signs + 2.5 * state.needs_look + 0.5 * age_days / (age_days + 180), 2)


def perishability(text: str, entry_type: str) -> float:
    """Unfinished work and the state of a project go out of date sooner than advice does."""
    return log1p(open_matters(text)) + (entry_type == "project")


def summary(claims: Sequence[Claim], perishable: float, hidden: str) -> tuple[Code, str, float]:
    """`hidden` says why part of the history cannot be seen, if it cannot."""
    stale = list({c.text: c for c in claims if c.out_of_date}.values())
    found = {c.text for c in claims if c.state is ClaimState.FOUND or c.accepted}
    busy = {claim.text: claim for claim in claims if claim.touched}
    lines = [claim for claim in busy.values() if claim.kind not in (ClaimKind.PATH, ClaimKind.LINE)]
    commits = {commit for claim in busy.values() for commit in claim.touched}
    weight = log1p(len(commits)) + perishable
    signs = (_FIRM - 3) * weight / (weight + 4)
    if stale:
        first = min(stale, key=lambda claim: not claim.update)
        more = f", and {len(stale) - 1} more" if len(stale) > 1 else ""
        why = f"{_named(first)}: {first.detail}{more}"
        return Code.OUT_OF_DATE, why, _FIRM + log1p(len(stale)) + signs
    if hidden:
        return Code.UNASSESSED, f"Not fully checked: {hidden}", signs
    if busy:
        most = max(lines or busy.values(), key=lambda claim: len(claim.touched))
        what = "Lines with " if lines else ""
        return Code.CHANGED, f"{what}{_named(most)} {changes_since(most)}", signs
    if found:
        return Code.UNCHANGED, f"No sign of change in {counted(len(found), 'claim')}", signs
    return Code.NOTHING, "It says nothing that the project can answer", signs


def _named(claim: Claim) -> str:
    return shorten(mask_settings(claim.text), 60)  # A secret that is cut short is not recognised.
