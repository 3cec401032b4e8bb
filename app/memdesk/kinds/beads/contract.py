"""What makes a bead a canonical memory."""

from __future__ import annotations

import re
from collections.abc import Mapping

from memdesk.kinds.beads.bead import RELATES, SUPERSEDES, Bead
from memdesk.model.entries import State

CANONICAL = "mem-canonical"
ANCHOR = "memory-anchor"
CONTRACT = "memory-contract"
RATIFIED = "Ratified canonical memory"
SECTIONS = ("Scope", "Out of Scope", "Rule", "Rationale", "Failure Mode")
INTRODUCTION = ""  # The name of whatever precedes the first section.
TITLE = re.compile(r"\[MEMORY\]\[([A-Z][A-Z0-9 _-]*)\]\[(HARD|SOFT)\] (\S.*)")
_SECTION = re.compile(r"(?:(?<=\\n)|\b)(Out of Scope|Scope|Rule|Rationale|Failure Mode):")
_COMMANDS = re.compile(
    r"verification(?: commands?| command\(s\))?:\s*(\S.*)", re.IGNORECASE | re.DOTALL
)

Beads = Mapping[str, Bead]


def is_anchor(bead: Bead) -> bool:
    return ANCHOR in bead.labels


def is_memory(bead: Bead) -> bool:
    drafted = "memory" in bead.labels and (
        bead.type == "decision" or bead.title.startswith("[MEMORY]")
    )
    return not is_anchor(bead) and (
        CANONICAL in bead.labels or (drafted and CONTRACT not in bead.labels)
    )


def is_served(bead: Bead | None) -> bool:
    """Whether the agents' query returns it."""
    return bead is not None and bead.status == "closed" and CANONICAL in bead.labels


def state_of(bead: Bead) -> State:
    if bead.linked(SUPERSEDES):
        return State.SUPERSEDED
    if bead.status != "closed":
        return State.PENDING
    if bead.reason.startswith("Archived"):
        return State.ARCHIVED
    return (
        State.ACTIVE
        if is_served(bead) and not bead.reason.lower().startswith("rejected")
        else State.REJECTED
    )


def plain_title(bead: Bead) -> str:
    """Without the tags in front."""
    titled = TITLE.match(bead.title)
    return titled[3] if titled else bead.title.removeprefix("[MEMORY-ANCHOR]").strip()


def domains(bead: Bead) -> list[str]:
    return sorted(x for x in bead.labels if x.startswith("memory-") and x not in (ANCHOR, CONTRACT))


def sections(description: str) -> dict[str, str]:
    """Read from real line breaks, a literal backslash and n, or text that runs on."""
    firsts = {match[1]: match for match in reversed(list(_SECTION.finditer(description)))}
    marks = sorted(firsts.values(), key=re.Match.start)  # A repeated name is part of the text.
    starts = [0, *(mark.end() for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(description)]
    names = (INTRODUCTION, *(mark[1] for mark in marks))
    return {
        name: description[start:end].strip().removesuffix("\\n")
        for name, start, end in zip(names, starts, ends, strict=True)
    }


def commands(bead: Bead) -> str:
    match = _COMMANDS.search(bead.acceptance)
    return match[1].strip() if match else ""


def anchors(bead: Bead, beads: Beads) -> list[str]:
    return [other for other in bead.linked(RELATES) if other in beads and is_anchor(beads[other])]


def evidence(bead: Bead, beads: Beads) -> list[str]:
    """A link to a bead that is not in this reading still counts."""
    related = bead.linked(RELATES)
    return [
        x for x in related if x not in beads or not (is_anchor(beads[x]) or is_memory(beads[x]))
    ]


def chain(bead: Bead, beads: Beads) -> list[str]:
    """The bead and its successors. In a cycle, the last id repeats an earlier one."""
    ids = [bead.id]
    while (
        ids[-1] in beads
        and ids[-1] not in ids[:-1]
        and (successors := beads[ids[-1]].linked(SUPERSEDES))
    ):
        ids.append(next((other for other in successors if other in ids), successors[0]))
    return ids
