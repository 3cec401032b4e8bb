"""Turns a repository's nodes into a snapshot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from memdesk.kinds.nodes.assemble import Assembly, agents, assemble
from memdesk.kinds.nodes.layout import AGENTS, is_node
from memdesk.kinds.nodes.node import MEASUREMENT, Node, parse
from memdesk.kinds.parse_cache import ParseCache
from memdesk.model.entries import Entry, Reach, Snapshot, Stamp, State
from memdesk.model.store import Policy, Sources
from memdesk.text.dates import date_or_none
from memdesk.text.encoding import decode
from memdesk.text.lines import digest
from memdesk.text.names import shorten
from memdesk.text.similarity import sketch


def holds_nodes(file: str) -> bool:
    return file.endswith(".md") and not file.startswith(f"{AGENTS}/")


def nodes_in(files: Mapping[str, bytes], cache: ParseCache) -> list[tuple[Node, Entry]]:
    found = (cache(read_node, file, files[file]) for file in sorted(files) if holds_nodes(file))
    return [pair for pair in found if pair]


def node_of(snapshot: Snapshot, entry: Entry) -> Node:
    return parse(entry.file, entry.text, has_mark=bool(decode(snapshot.files[entry.file][:4]).mark))


def assemblies_of(snapshot: Snapshot) -> list[Assembly]:
    return _assemblies([node_of(snapshot, entry) for entry in snapshot.entries], snapshot.sources)


def _assemblies(nodes: list[Node], sources: Sources) -> list[Assembly]:
    readable = (
        agent for agent in agents(sources) if f"{AGENTS}/{agent}/MEMORY.md" not in sources.unread
    )
    return [assemble(agent, nodes, sources) for agent in readable]


def read(sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
    found, entries, seen = nodes_in(sources.files, cache), [], Counter[str]()
    for node, entry in found:
        seen[node.id] += 1
        entries.append(
            entry._replace(id=f"{node.id}~{seen[node.id]}") if seen[node.id] > 1 else entry
        )
    built = _assemblies([node for node, _ in found], sources)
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
        sketch=sketch(node.body),
        facts=tuple((label, value) for label, value in facts.items() if value),
    )
