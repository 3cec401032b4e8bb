"""Keeps the findings that a branch's own stamps would hide, since anyone can write a stamp."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from memdesk.facts.project_check import ProjectCheck
from memdesk.facts.stamps import mark_of
from memdesk.model.findings import Finding
from memdesk.model.progress import Progress
from memdesk.model.verification import Verification
from memdesk.review.store_state import StoreState
from memdesk.rules.verification import SOURCE_CHANGED


def accepting_as_before(checked: ProjectCheck, earlier: Mapping[str, Verification]) -> ProjectCheck:
    """A lead stays accepted only if it was accepted at the merge base."""
    facts = {}
    for key, now in checked.facts.items():
        then = earlier[key[0]].facts if key[0] in earlier else None
        known = {mark_of(claim) for claim in then.claims if claim.accepted} if then else set()
        claims = tuple(claim._replace(accepted=mark_of(claim) in known) for claim in now.claims)
        facts[key] = now._replace(claims=claims)
    return checked._replace(facts=facts)


def hidden_source_changes(
    state: StoreState, earlier: Mapping[str, Verification]
) -> Iterator[Finding]:
    """What the earlier stamps say of the cited files, where the branch renews or removes them."""
    renewed = [
        state.facts.subject_of(state.snapshot.by_id[name])._replace(stamp=old.stamp)
        for name, old in earlier.items()
        if old.day and (now := state.trust[name]).stamp != old.stamp
        if not (now.facts and now.facts.changed_sources)
    ]
    for subject, facts in zip(renewed, state.facts.of_subjects(renewed, Progress()), strict=True):
        name, entry = subject.id, state.snapshot.by_id[subject.id]
        for file in facts.changed_sources[:1]:
            message = f"{file} changed after {earlier[name].day}"
            yield SOURCE_CHANGED.at(entry.file, entry.line, message, entry=name, subject=name)
