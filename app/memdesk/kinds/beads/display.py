"""Shows a bead to a person, who knows other beads by their titles and not by their ids."""

from __future__ import annotations

from memdesk.kinds.beads import contract
from memdesk.kinds.beads.bead import RELATES, Bead
from memdesk.kinds.beads.contract import Beads
from memdesk.text.encoding import text_of
from memdesk.text.names import shorten


def named(bead_id: str, beads: Beads) -> str:
    if bead_id not in beads:
        return f"{bead_id} (not in this store)"
    return f"{shorten(contract.plain_title(beads[bead_id]), 90)} ({bead_id})"


def with_titles(data: bytes | None, beads: Beads) -> bytes | None:
    """A rendered bead, in which each link says what it is and where it leads."""
    if data is None:
        return None
    lines = text_of(data).split("\n")
    for index, line in enumerate(lines):
        if line.startswith("link: "):
            relation, _, other = line.removeprefix("link: ").partition(" ")
            lines[index] = f"{_role(relation, beads.get(other))}: {named(other, beads)}"
    return "\n".join(lines).encode()


def as_markdown(bead: Bead, beads: Beads) -> str:
    parts = contract.sections(bead.description) | {
        "Acceptance": bead.acceptance,
        "Design": bead.design,
        "Notes": bead.notes,
    }
    paragraphs = [f"**{name}:** {text}" if name else text for name, text in parts.items() if text]
    links = (
        f"- {_role(relation, beads.get(other)).capitalize()}: {named(other, beads)}"
        for relation, other in sorted(bead.edges)
    )
    return "\n\n".join([f"### {contract.plain_title(bead)}", *paragraphs, "\n".join(links)])


def _role(relation: str, other: Bead | None) -> str:
    if relation != RELATES:
        # bd stores both edges on the bead that is superseded or blocked.
        return {"supersedes": "superseded by", "blocks": "blocked by"}.get(relation, relation)
    if other and contract.is_anchor(other):
        return "anchor"
    return "memory" if other and contract.is_memory(other) else "evidence"
