"""Turns a project's beads into a snapshot, and checks them against one another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from memdesk.kinds import rules as shared
from memdesk.kinds.beads import bead as records
from memdesk.kinds.beads import contract, rules
from memdesk.kinds.beads.bead import RELATES, SUPERSEDES, Bead
from memdesk.kinds.beads.contract import Beads
from memdesk.kinds.checks import text_findings
from memdesk.kinds.parse_cache import ParseCache
from memdesk.markdown.links import citations
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.entries import Entry, Reach, Snapshot, State
from memdesk.model.findings import Finding
from memdesk.model.intents import Act
from memdesk.model.store import BEAD_PREFIX, Policy, Sources
from memdesk.text.lines import digest
from memdesk.text.names import shorten
from memdesk.text.similarity import words

QUERY = f"{BEAD_PREFIX}query"
_LIMITS = {"memories": 7, "contracts": 2}


def beads_in(files: Mapping[str, bytes], cache: ParseCache | None = None) -> dict[str, Bead]:
    parse = cache or ParseCache()
    found = (
        parse(records.parse, data) for file, data in files.items() if file.startswith(BEAD_PREFIX)
    )
    return {bead.id: bead for bead in found}


def read(sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
    beads = beads_in(sources.files, cache)
    memories = [beads[name] for name in sorted(beads) if contract.is_memory(beads[name])]
    served = [bead for bead in memories if contract.is_served(bead)]
    text = "\n\n".join(f"## {bead.id}: {bead.title}\n{bead.description}" for bead in served)
    noise = list(_noise(beads))
    budgets = tuple(
        Budget(
            f"task-{unit}",
            f"Most {unit} on one task",
            QUERY,
            unit,
            max((n for _, u, n in noise if u == unit), default=0),
            limit,
        )
        for unit, limit in _LIMITS.items()
    )
    overloaded = (
        rules.NOISE_BUDGET.at(
            BEAD_PREFIX + task,
            None,
            f"{task} has {count} {unit}; the limit is {_LIMITS[unit]}",
            subject=unit,
            amount=count,
        )
        for task, unit, count in noise
        if count > _LIMITS[unit]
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
        tuple(overloaded),
        links_out={bead.id: tuple(bead.linked(SUPERSEDES)) for bead in memories},
        reach={bead.id: Reach.LOADED for bead in served},
        mode="read-only" if sources.read_only else "through bd",
    )


def _noise(beads: Beads) -> Iterator[tuple[str, str, int]]:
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
    file = BEAD_PREFIX + bead.id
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
    # A ratified rule is never edited, so a secret in one is removed by superseding it.
    findings = [
        f if state is State.PENDING else f._replace(fix=None, automatic=False)
        for f in text_findings(file, text, entry=bead.id)
    ]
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
        citations=citations(body),
        facts=tuple((label, value) for label, value in facts.items() if value),
        findings=(*findings, *_faults(bead, beads, state)),
    )


def _faults(bead: Bead, beads: Beads, state: State) -> Iterator[Finding]:
    file = BEAD_PREFIX + bead.id
    if state in (State.ACTIVE, State.PENDING):
        for rule, message in contract.breaches(bead, beads):
            action = (
                "link"
                if rule in (rules.ANCHOR, rules.EVIDENCE)
                else ("correct" if state is State.ACTIVE else "")
            )
            yield rule.at(
                file,
                None,
                f"{bead.id}: {message}",
                entry=bead.id,
                fix=Act(action, bead.id) if action else None,
            )
    elif contract.is_served(bead):
        message = f"{bead.id} is {state}, but closed and labelled {contract.CANONICAL}"
        yield rules.STILL_SERVED.at(
            file, None, message, entry=bead.id, fix=Act("withdraw", bead.id)
        )
    ids = contract.chain(bead, beads)
    if len(ids) > 1 and ids[-1] == bead.id:
        yield rules.SUPERSESSION_CYCLE.at(
            file, None, " → ".join(ids), entry=bead.id, fix=Act("restore", bead.id)
        )


def check(snapshot: Snapshot) -> Iterator[Finding]:
    """Beads share boilerplate sections by design, so only their rules are compared."""
    earlier: list[tuple[Entry, set[bytes]]] = []
    for entry in sorted(
        snapshot.entries, key=lambda each: (each.state is not State.ACTIVE, len(each.findings))
    ):
        if entry.state in (State.ACTIVE, State.PENDING) and (
            rule := set(words(entry.description or entry.title))
        ):
            twin = next(
                (e for e, other in earlier if len(rule & other) >= 0.8 * len(rule | other)), None
            )
            earlier.append((entry, rule))
            if twin:
                fix = (
                    Act("supersede", entry.id, values={"by": twin.id})
                    if entry.state is State.ACTIVE
                    else None
                )
                message = f"{entry.id} has the rule of {twin.id}"
                yield shared.DUPLICATE.at(
                    entry.file, None, message, entry=entry.id, fix=fix, related=twin.id
                )
