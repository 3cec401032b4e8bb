"""How a bead is drafted, linked, ratified, withdrawn and superseded."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError
from memdesk.kinds.beads import bead as records
from memdesk.kinds.beads import contract
from memdesk.kinds.beads.bead import PREFIX, RELATES, SUPERSEDES, Bead
from memdesk.kinds.beads.contract import CANONICAL, Beads
from memdesk.text.lines import digest
from memdesk.text.names import one_line

_LONGEST_TITLE = 500


def get(draft: Draft, bead_id: str) -> Bead:
    return records.parse(draft.files[PREFIX + bead_id])


def put(draft: Draft, bead: Bead) -> None:
    if len(bead.title) > _LONGEST_TITLE:
        raise MemdeskError(
            f"bd allows {_LONGEST_TITLE} characters in a title.", "Shorten the rule."
        )
    draft.put(PREFIX + bead.id, records.render(bead))


def drafted(
    beads: Beads, rule: str, strength: str, domain: str, description: str, acceptance: str
) -> Bead:
    """An open draft under a free id: bd would overwrite a bead whose id is used again."""
    prefixes = Counter(name.partition(".")[0].rpartition("-")[0] for name in beads)
    prefix = next(iter(prefixes.most_common(1)), ("mem",))[0]
    code = digest(rule, description, length=64)
    bead_id = next(
        f"{prefix}-{code[:n]}" for n in range(5, 65) if f"{prefix}-{code[:n]}" not in beads
    )
    domain = (
        re.sub(r"[^a-z0-9]+", "-", domain.lower().removeprefix("memory-")).strip("-") or "general"
    )
    title = (
        rule
        if contract.TITLE.match(rule)
        else f"[MEMORY][{domain.upper()}][{strength.upper()}] {rule}"
    )
    labels = frozenset({"memory", CANONICAL, f"mem-{strength}", f"memory-{domain}"})
    return Bead(
        bead_id,
        one_line(title),
        "decision",
        labels=labels,
        description=description.strip(),
        acceptance=acceptance.strip(),
    )


def relate(draft: Draft, bead_id: str, add: Iterable[str], remove: Iterable[str] = ()) -> None:
    """`bd dep relate` writes an edge each way, so both beads change."""
    for other, linked in [*((x, False) for x in remove), *((x, True) for x in add)]:
        if linked and PREFIX + other not in draft.files:
            continue
        for one, two in ((bead_id, other), (other, bead_id)):
            if PREFIX + one in draft.files:
                bead, edge = get(draft, one), {(RELATES, two)}
                put(draft, replace(bead, edges=bead.edges | edge if linked else bead.edges - edge))


def ratified(bead: Bead) -> Bead:
    return replace(
        bead, status="closed", reason=contract.RATIFIED, labels=bead.labels | {CANONICAL}
    )


def withdrawn(bead: Bead, reason: str) -> Bead:
    """Closing alone would serve it to agents as a rule, so the label comes off."""
    return replace(bead, status="closed", reason=one_line(reason), labels=bead.labels - {CANONICAL})


def supersede(draft: Draft, old_id: str, new_id: str) -> None:
    relate(draft, old_id, (), [new_id])  # A pair of beads can have only one edge.
    old = get(draft, old_id)
    put(draft, replace(withdrawn(old, old.reason), edges=old.edges | {(SUPERSEDES, new_id)}))


def succeed(draft: Draft, old_id: str, new: Bead) -> None:
    """Ratify a new rule in place of an old one, with the old one's anchor and evidence."""
    put(draft, ratified(new))
    relate(draft, new.id, get(draft, old_id).linked(RELATES))
    supersede(draft, old_id, new.id)
