"""Turns a project's beads into a snapshot."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from memdesk.kinds.beads import bead as records
from memdesk.kinds.beads import contract
from memdesk.kinds.beads.bead import PREFIX, RELATES, SUPERSEDES, Bead
from memdesk.kinds.beads.contract import Beads
from memdesk.kinds.parse_cache import ParseCache
from memdesk.markdown.document import Document
from memdesk.markdown.links import citations
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.entries import Entry, Reach, Snapshot
from memdesk.model.store import Policy, Sources
from memdesk.text.lines import digest
from memdesk.text.names import shorten

QUERY = f"{PREFIX}query"
LIMITS = {"memories": 7, "contracts": 2}


def beads_in(files: Mapping[str, bytes], cache: ParseCache | None = None) -> dict[str, Bead]:
    parse = cache or ParseCache()
    found = (parse(records.parse, data) for file, data in files.items() if file.startswith(PREFIX))
    return {bead.id: bead for bead in found}


def beads_of(snapshot: Snapshot) -> dict[str, Bead]:
    return snapshot.derived(_parsed)


def _parsed(snapshot: Snapshot) -> dict[str, Bead]:
    return beads_in(snapshot.files)


def read(sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
    beads = beads_in(sources.files, cache)
    memories = [beads[name] for name in sorted(beads) if contract.is_memory(beads[name])]
    served = [bead for bead in memories if contract.is_served(bead)]
    text = "\n\n".join(f"## {bead.id}: {bead.title}\n{bead.description}" for bead in served)
    counts = list(noise(beads))
    budgets = tuple(
        Budget(
            f"task-{unit}",
            f"Most {unit} on one task",
            QUERY,
            unit,
            max((n for _, u, n in counts if u == unit), default=0),
            limit,
            has_own_rule=True,
        )
        for unit, limit in LIMITS.items()
    )
    return Snapshot(
        sources,
        policy,
        tuple(read_entry(bead, beads) for bead in memories),
        (
            LoadedText(
                QUERY,
                text,
                text,
                budgets,
                status="the rules that agents are served",
                generated=True,
            ),
        ),
        tuple(sources.unread),
        links_out={bead.id: tuple(bead.linked(SUPERSEDES)) for bead in memories},
        reach={bead.id: Reach.LOADED for bead in served},
        mode="read-only" if sources.read_only else "through bd",
    )


def noise(beads: Beads) -> Iterator[tuple[str, str, int]]:
    for task in beads.values():
        if (
            task.status != "closed"
            and not contract.is_memory(task)
            and not contract.is_anchor(task)
        ):
            related, blockers = (
                [beads[x] for x in task.linked(r) if x in beads] for r in (RELATES, "blocks")
            )
            yield task.id, "memories", sum(map(contract.is_memory, related))
            yield task.id, "contracts", sum(contract.CONTRACT in each.labels for each in blockers)


def read_entry(bead: Bead, beads: Beads) -> Entry:
    file = PREFIX + bead.id
    text = records.render(bead).decode()
    state = contract.state_of(bead)
    titled = contract.TITLE.match(bead.title)
    body = f"{bead.description}\n\n{bead.acceptance}".strip()

    def named(ids: list[str]) -> str:
        return "\n".join(f"{x}: {shorten(beads[x].title, 60)}" if x in beads else x for x in ids)

    earlier = [other.id for other in beads.values() if (SUPERSEDES, bead.id) in other.edges]
    facts = {
        "Domain": ", ".join(contract.domains(bead)),
        "Anchor": named(contract.anchors(bead, beads)),
        "Evidence": named(contract.evidence(bead, beads)),
        "Supersedes": named(earlier),
        "Superseded by": " → ".join(contract.chain(bead, beads)[1:]),
        "Verify with (not run)": contract.commands(bead),
        "Closed as": bead.reason,
    }
    return Entry(
        id=bead.id,
        file=file,
        title=shorten(titled[3] if titled else bead.title, 120),
        text=text,
        body=body,
        revision=digest(text),
        description=contract.sections(bead.description).get("Rule", ""),
        type="hard" if "mem-hard" in bead.labels else "soft",
        state=state,
        citations=citations(Document(body)),
        facts=tuple((label, value) for label, value in facts.items() if value),
    )
