"""Keeps the findings that a branch's own stamps would hide, since anyone can write a stamp."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from memdesk.facts.fact_check import mark_of
from memdesk.facts.project_check import ProjectCheck, check_sources
from memdesk.model.findings import Finding
from memdesk.model.verification import Verification
from memdesk.review.store_state import StoreState
from memdesk.rules.verification import SOURCE_CHANGED


def accepting_as_before(checked: ProjectCheck, earlier: Mapping[str, Verification]) -> ProjectCheck:
    """A refuted claim stays accepted only if it was accepted at the merge base."""
    sources = dict(checked.sources)
    for key, check in checked.sources.items():
        facts = earlier[key[0]].facts if key[0] in earlier else None
        known = {mark_of(claim) for claim in facts.claims if claim.accepted} if facts else set()
        if check.facts:
            claims = tuple(c._replace(accepted=mark_of(c) in known) for c in check.facts.claims)
            sources[key] = check._replace(facts=check.facts._replace(claims=claims))
    return checked._replace(sources=sources)


def hidden_source_changes(
    state: StoreState, earlier: Mapping[str, Verification]
) -> Iterator[Finding]:
    """What the earlier stamps say of the cited files, where the branch renews or removes them."""
    for name, old in earlier.items():
        now, entry = state.trust[name], state.snapshot.by_id[name]
        if now.stamp == old.stamp or (now.sources and now.sources.changed):
            continue
        if files := check_sources(entry, old.stamp, state.project, state.today).changed:
            message = f"{files[0]} changed after {old.day}"
            yield SOURCE_CHANGED.at(entry.file, entry.line, message, entry=name, subject=name)
