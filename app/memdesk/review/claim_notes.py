"""What the project says about the claims of an Inbox item."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.facts.doubt import summary_of
from memdesk.facts.sighting import NOT_THERE
from memdesk.model.claims import ClaimState, CodeState, Facts
from memdesk.model.notes import Note, Tone
from memdesk.text.names import shorten

_MOST_NAMED = 8


def claim_notes(facts: Facts, written: str) -> Iterator[Note]:
    """Only of the claims in `written`, which is what the item changes."""
    claims = {claim.text: claim for claim in facts.claims if claim.text in written}.values()
    if facts.code is CodeState.UNASSESSED:
        yield Note("Unassessed", f"{summary_of(facts)}.", Tone.WARNING)
    groups = {
        ("Changed in the project", Tone.WARNING): [c.sentence for c in claims if c.is_lead],
        ("Not in the project", Tone.WARNING): [
            c.text if c.detail == NOT_THERE else c.sentence for c in claims if c.lacking
        ],
        ("In the project", Tone.GOOD): [c.text for c in claims if c.state is ClaimState.FOUND],
    }
    for (badge, tone), texts in groups.items():
        if texts:
            more = f", and {len(texts) - _MOST_NAMED} more" if len(texts) > _MOST_NAMED else ""
            yield Note(badge, "; ".join(shorten(t, 120) for t in texts[:_MOST_NAMED]) + more, tone)
