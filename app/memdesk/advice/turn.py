"""Finds the memory that one turn of an agent's work has left behind."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from memdesk.advice.checkpoint import Checkpoint
from memdesk.advice.notes import Remark
from memdesk.facts.turn_tree import TurnTree
from memdesk.model.store import Store
from memdesk.storage.git.repository import Repository


def review_turn(
    checkout: Path, stores: Sequence[Store], began: float | None, checkpoint: Checkpoint
) -> list[Remark]:
    """Each entry's first remark comes before any entry's second. It moves the checkpoint on."""
    if isinstance(repository := Repository.open(checkout), str):
        return []
    turn = TurnTree(repository, began, checkpoint.files())
    by_entry = list(_by_entry(turn, stores)) if turn.has_lost_anything else []
    memory = tuple(repository.place_of(store.root) or "\0" for store in stores)
    checkpoint.renew(file for file in sorted(turn.touched) if not file.startswith(memory))
    return list(filter(None, chain.from_iterable(zip_longest(*by_entry))))


def _by_entry(turn: TurnTree, stores: Sequence[Store]) -> Iterator[list[Remark]]:
    """An entry needs a strong lead. Then its weak ones are told too, for the agent to judge."""
    from memdesk.advice.remarks import Remarks

    for store in stores:
        remarks = Remarks(store, turn.may_concern, turn)
        for entry in remarks.entries:
            claims = remarks.claims_of(entry)
            leads = [c for c in claims if c.is_lead and not c.is_settled and turn.caused(c)]
            if any(claim.strong for claim in leads):
                yield list(remarks.on_claims(entry, sorted(leads, key=lambda c: not c.strong)))
