"""Checks a rearranged hub against its promises, by reading the result afresh."""

from __future__ import annotations

import re
from datetime import date

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.kinds.hub import rules
from memdesk.kinds.hub.checks import bullet_findings, link_findings
from memdesk.kinds.hub.outline import HUB, hub_links, outline
from memdesk.kinds.hub.topics import is_topic
from memdesk.kinds.protocol import Context
from memdesk.model.entries import Reach, Snapshot
from memdesk.text.encoding import text_of

_ADVICE = "Nothing was changed. Move the awkward part by hand in the editor, then try again."


def require_nothing_lost(draft: Draft) -> None:
    before, after = draft.original, draft.snapshot
    loaded_text = after.loaded_texts[0]
    # A hub that is only being reordered may still be cut; a fit is held to its loaded part below.
    near = {link.target for link in hub_links(loaded_text.text) if link.form == "link"}
    near |= {second for first in near for second in after.links_out.get(first, ())}
    kept = _words(loaded_text.text).union(
        *(_words(text_of(after.files.get(file))) for file in near)
    )
    if lost := _words(before.loaded_texts[0].text) - kept:
        raise Refused(f"This plan would put {len(lost)} words of {HUB} out of reach.", _ADVICE)
    if orphaned := _orphans(after) - _orphans(before):
        raise Refused(f"This plan would leave {min(orphaned)} an orphan.", _ADVICE)
    if broken := _broken(after) - _broken(before):
        raise Refused(f"This plan would break the link to {min(broken)}.", _ADVICE)


def require_fit(draft: Draft) -> None:
    loaded_text = draft.snapshot.loaded_texts[0]
    for budget in loaded_text.budgets:
        if budget.above(draft.policy.near_percent) or budget.over:
            raise Refused(f"This plan would leave {budget.id} at {budget}.", _ADVICE)
    for finding in bullet_findings(outline(loaded_text.text), draft.policy):
        raise Refused(f"This plan would leave a bullet too long at {finding.place}.", _ADVICE)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _orphans(snapshot: Snapshot) -> set[str]:
    return {entry for entry, reach in snapshot.reach.items() if reach is Reach.ORPHAN}


def _broken(snapshot: Snapshot) -> set[str]:
    topics = [entry for entry in snapshot.entries if is_topic(entry.file)]
    findings = link_findings(snapshot, topics, Context(date.min))
    return {finding.subject for finding in findings if finding.rule == rules.BROKEN_LINK}
