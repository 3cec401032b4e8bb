"""Turns a repository's nodes into a snapshot."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from memdesk.kinds.checks import HARMLESS, text_findings
from memdesk.kinds.nodes import rules
from memdesk.kinds.nodes.assemble import BEGIN, END, Assembly, agents, assemble
from memdesk.kinds.nodes.layout import AGENTS, is_node
from memdesk.kinds.nodes.node import FALSE, LABELS, MEASUREMENT, TRUE, Node, misreadings, parse
from memdesk.kinds.parse_cache import ParseCache
from memdesk.markdown.links import citations
from memdesk.model.entries import Entry, Reach, Snapshot, Stamp, State
from memdesk.model.findings import Finding
from memdesk.model.intents import Act, Place
from memdesk.model.store import Policy, Sources
from memdesk.text.dates import date_or_none
from memdesk.text.encoding import decode
from memdesk.text.lines import digest
from memdesk.text.names import shorten
from memdesk.text.similarity import sketch

_INCIDENT = re.compile(
    r"20\d\d-\d\d|#\d|\b[0-9a-f]{7,40}\b|\b(?:incident|measured|happened|once|was|were|had|did"
    r"|broke|failed|cost|caught|shipped|went|took|found|bean)\b",
    re.IGNORECASE,
)


def holds_nodes(file: str) -> bool:
    return file.endswith(".md") and not file.startswith(f"{AGENTS}/")


def nodes_in(files: Mapping[str, bytes], cache: ParseCache) -> list[tuple[Node, Entry]]:
    found = (cache(read_node, file, files[file]) for file in sorted(files) if holds_nodes(file))
    return [pair for pair in found if pair]


def assemblies(sources: Sources, cache: ParseCache) -> list[Assembly]:
    nodes = [node for node, _ in nodes_in(sources.files, cache)]
    readable = (
        agent for agent in agents(sources) if f"{AGENTS}/{agent}/MEMORY.md" not in sources.unread
    )
    return [assemble(agent, nodes, sources) for agent in readable]


def read(sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
    entries, findings, first = [], [], dict[str, Entry]()
    seen: Counter[str] = Counter()
    for node, entry in nodes_in(sources.files, cache):
        seen[node.id] += 1
        if (original := first.setdefault(node.id, entry)) is not entry:
            entry = entry._replace(id=f"{node.id}~{seen[node.id]}")
            message = f"{original.file} has the same id"
            findings.append(
                rules.REPEATED_ID.at(
                    node.file, node.line_of("id"), message, entry=entry.id, related=original.id
                )
            )
        entries.append(entry)
    built = assemblies(sources, cache)
    loaded_texts = tuple(assembly.loaded_text(policy) for assembly in built)
    reach = dict.fromkeys((entry.id for entry in entries), Reach.ORPHAN)
    for assembly, loaded_text in zip(built, loaded_texts, strict=True):
        for placed in assembly.placed:
            if reach[placed.node.id] is not Reach.LOADED:
                reach[placed.node.id] = (
                    Reach.LOADED if loaded_text.loads(placed.first_line) else Reach.PAST_CUT
                )
    return Snapshot(
        sources,
        policy,
        tuple(entries),
        loaded_texts,
        tuple(sources.unread),
        tuple(findings),
        reach=reach,
    )


def read_node(file: str, data: bytes) -> tuple[Node, Entry] | None:
    if not is_node(data):
        return None
    decoded = decode(data)
    node = parse(file, decoded.text, has_mark=bool(decoded.mark))
    measured = node.get("measuredDate") if node.get("label") == "baseline" else ""
    facts = {
        "Readers": "nobody" if node.archived else ", ".join(node.readers) or "every agent",
        "Roles": ", ".join(node.roles),
        "Measured": " · ".join(filter(None, map(node.get, MEASUREMENT))),
        "Archived because": node.get("archivedReason"),
        "Bring it back if": node.get("restoreWhen"),
    }
    findings = (
        *_faults(node),
        *text_findings(file, decoded.text, entry=node.id),
    )
    return node, Entry(
        id=node.id,
        file=file,
        title=shorten(node.get("summary") or node.id, 120),
        text=decoded.text,
        body=node.body,
        revision=digest(data),
        description=node.get("summary"),
        type=node.get("label"),
        name=node.id,
        state=State.ARCHIVED if node.archived else State.ACTIVE,
        stamp=Stamp(measured, line=node.line_of("measuredDate")) if measured else None,
        written=date_or_none(node.get("createdAt")),
        citations=citations(f"{node.get('summary')}\n{node.body}"),
        sketch=sketch(node.body),
        facts=tuple((label, value) for label, value in facts.items() if value),
        findings=findings,
    )


def _faults(node: Node) -> Iterator[Finding]:
    file, entry, label = node.file, node.id, node.get("label")
    recover = Act("normalise", place=Place(file), values=HARMLESS)
    if not node.seen:
        message = "It needs “---” and LF at the very start, and a plain $schema"
        yield rules.NODE_DROPPED.at(file, 1, message, entry=entry, fix=recover)
    for name, how in misreadings(node):
        unsure = node.keys[name].has_hash_sign
        fix = recover._replace(values={}) if unsure else recover
        line = node.line_of(name)
        yield rules.NODE_MISREAD.at(file, line, how, entry=entry, fix=fix, needs_judgement=unsure)
    if label not in LABELS:
        message = "Not in lower case" if label.lower() in LABELS else "Not stable, trap or baseline"
        yield rules.BAD_LABEL.at(
            file, node.line_of("label"), message, entry=entry, fix=Act("relabel", entry)
        )
    missing = [name for name in MEASUREMENT if not node.get(name)]
    if missing and (label == "baseline" or node.get(MEASUREMENT[0])):
        message, fix = f"No {', '.join(missing)}", Act("remeasure", entry)
        yield rules.BASELINE_UNMEASURED.at(
            file, node.line_of("label"), message, entry=entry, fix=fix
        )
    for name in ("summary", "createdAt"):
        if not node.get(name):
            yield rules.INVALID_NODE.at(
                file, node.line_of(name), f"No {name}", entry=entry, subject=name
            )
    if "archived" in node.keys and node.get("archived").lower() not in TRUE + FALSE:
        yield rules.INVALID_NODE.at(
            file, node.line_of("archived"), "archived is neither true nor false", entry=entry
        )
    if any(marker in node.halves[0] + node.get("summary") for marker in (BEGIN, END)):
        yield rules.INVALID_NODE.at(file, None, "It holds a folio:memory marker", entry=entry)
    if "agents" in node.keys:
        message, fix = "Readers are listed under agents", Act("respell", entry)
        yield rules.RETIRED_AGENTS_KEY.at(
            file, node.line_of("agents"), message, entry=entry, fix=fix
        )
    if not node.archived and not node.readers:
        yield rules.UNTAGGED_NODE.at(
            file, None, "It names no reader", entry=entry, fix=Act("readers", entry)
        )
    if label == "trap" and not node.archived and not _INCIDENT.search(node.body):
        yield rules.TRAP_WITHOUT_INCIDENT.at(
            file, None, "It tells of nothing that happened", entry=entry, fix=Act("relabel", entry)
        )
