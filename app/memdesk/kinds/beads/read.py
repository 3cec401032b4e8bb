"""Turns a project's beads into a snapshot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from memdesk.kinds.beads import bead as records
from memdesk.kinds.beads import contract, display, remembered
from memdesk.kinds.beads.bead import PREFIX, RELATES, SUPERSEDES, Bead
from memdesk.kinds.beads.contract import Beads
from memdesk.kinds.parse_cache import ParseCache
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
    status = "the rules that agents are served"
    rules = LoadedText(QUERY, text, text, budgets, status=status, generated=True)
    texts = [
        cache(remembered.read_entry, file, sources.files[file])
        for file in sorted(filter(remembered.is_one, sources.files))
    ]
    return Snapshot(
        sources,
        policy,
        (*(read_entry(bead, beads) for bead in memories), *texts),
        (rules, remembered.loaded_text(texts)) if texts else (rules,),
        tuple(sources.unread),
        links_out={bead.id: tuple(bead.linked(SUPERSEDES)) for bead in memories},
        reach=dict.fromkeys([*(b.id for b in served), *(e.id for e in texts)], Reach.LOADED),
        mode="read-only" if sources.read_only else "through bd",
    )


def rule_entries(snapshot: Snapshot) -> list[Entry]:
    """The entries that are beads."""
    return [entry for entry in snapshot.entries if entry.file.startswith(PREFIX)]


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
            yield task.id, "memories", len(_rules_among(related, beads))
            yield task.id, "contracts", sum(contract.CONTRACT in each.labels for each in blockers)


def _rules_among(related: Iterable[Bead], beads: Beads) -> set[str]:
    """A superseded rule counts as its successor, and a withdrawn one does not count."""
    latest = (beads.get(contract.chain(b, beads)[-1], b) for b in related if contract.is_memory(b))
    return {bead.id for bead in latest if bead.status != "closed" or contract.is_served(bead)}


def read_entry(bead: Bead, beads: Beads) -> Entry:
    file = PREFIX + bead.id
    text = records.render(bead).decode()
    state = contract.state_of(bead)
    body = f"{bead.description}\n\n{bead.acceptance}".strip()

    def named(ids: list[str]) -> str:
        return "\n".join(display.named(each, beads) for each in ids)

    earlier = [other.id for other in beads.values() if (SUPERSEDES, bead.id) in other.edges]
    facts = {
        "Domain": ", ".join(contract.domains(bead)),
        "Anchor": named(contract.anchors(bead, beads)),
        "Evidence": named(contract.evidence(bead, beads)),
        "Supersedes": named(earlier),
        "Superseded by": named(contract.chain(bead, beads)[1:]),
        "Verify with (not run)": contract.commands(bead),
        "Closed as": bead.reason,
    }
    return Entry(
        id=bead.id,
        file=file,
        title=shorten(contract.plain_title(bead), 120),
        text=text,
        body=body,
        revision=digest(text),
        description=contract.sections(bead.description).get("Rule", ""),
        type="hard" if "mem-hard" in bead.labels else "soft",
        state=state,
        facts=tuple((label, value) for label, value in facts.items() if value),
    )
