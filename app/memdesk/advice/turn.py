"""Finds the memory that one turn of an agent's work has left behind."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memdesk.advice.notes import Remark
from memdesk.facts.turn_tree import TurnTree
from memdesk.model.store import Store
from memdesk.storage.git.repository import Repository


def remarks_after(stores: Sequence[Store], began: float | None) -> Iterator[Remark]:
    """An entry needs a strong lead. Then its weak ones are told too, for the agent to judge."""
    top = stores[0].project or stores[0].root if stores else None
    if isinstance(repository := Repository.open(top), str):
        return
    if not (turn := TurnTree(repository, began)).has_lost_anything:
        return
    from memdesk.advice.remarks import Remarks

    for store in stores:
        remarks = Remarks(store, turn.may_concern, turn)
        for entry in remarks.entries:
            claims = remarks.claims_of(entry)
            leads = [c for c in claims if c.is_lead and not c.is_settled and turn.caused(c)]
            if any(claim.strong for claim in leads):
                yield from remarks.on_claims(entry, sorted(leads, key=lambda c: not c.strong))
