"""Checks on what the nodes add up to: each agent's file, and the declared instances."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from memdesk.kinds import rules as shared
from memdesk.kinds.checks import budget_findings, duplicate_findings, text_findings
from memdesk.kinds.nodes import layout, rules
from memdesk.kinds.nodes.assemble import BEGIN, END, Assembly, agents, stale_details
from memdesk.kinds.nodes.read import assemblies, nodes_in
from memdesk.kinds.parse_cache import ParseCache
from memdesk.model.budgets import LoadedText
from memdesk.model.entries import Snapshot
from memdesk.model.findings import Finding
from memdesk.model.intents import Act
from memdesk.model.store import Sources
from memdesk.text.encoding import text_of
from memdesk.text.names import shorten

_ASSEMBLE = Act("assemble")
_ASSETS = {"instance-readme": "README.md", "agent-instructions": "AGENTS.md"}


def known_agents(sources: Sources) -> list[str]:
    defined = (name for name in sources.names if posixpath.dirname(name) == ".claude/agents")
    return sorted(
        {*agents(sources), *(posixpath.basename(n)[:-3] for n in defined if n.endswith(".md"))}
    )


def check(snapshot: Snapshot) -> Iterator[Finding]:
    cache, known = ParseCache(), known_agents(snapshot.sources)
    for node, entry in nodes_in(snapshot.files, cache):
        for reader in () if node.archived else sorted(set(node.readers).difference(known)):
            line = node.line_of("references" if "references" in node.keys else "agents")
            message, fix = f"No agent is called {shorten(reader, 60)}", Act("readers", entry.id)
            yield rules.UNKNOWN_AGENT.at(
                node.file, line, message, entry=entry.id, fix=fix, subject=reader
            )
    for assembly, loaded_text in zip(
        assemblies(snapshot.sources, cache), snapshot.loaded_texts, strict=True
    ):
        yield from _state(assembly, snapshot)
        if assembly.opted_in:
            yield from budget_faults(assembly, loaded_text, snapshot)
    yield from duplicate_findings(snapshot.active)
    yield from _instances(snapshot)


def _state(assembly: Assembly, snapshot: Snapshot) -> Iterator[Finding]:
    if not assembly.opted_in:
        message = "It has no markers" if assembly.status == "not opted in" else "It does not exist"
        yield rules.NOT_OPTED_IN.at(assembly.file, None, message)
    elif assembly.status == "stale":
        yield rules.GENERATED_STALE.at(
            assembly.file, None, "It differs from the nodes", fix=_ASSEMBLE
        )
    for file, text in stale_details(assembly, snapshot.files):
        message = (
            "No node declares it"
            if text is None
            else "It differs from its node"
            if file in snapshot.files
            else "It is missing"
        )
        yield rules.DETAIL_STALE.at(file, None, message, fix=_ASSEMBLE)
    on_disk = text_of(snapshot.files.get(assembly.file))
    first, last = (
        on_disk.count("\n", 0, max(on_disk.find(marker), 0)) + 1 for marker in (BEGIN, END)
    )
    yield from (
        f for f in text_findings(assembly.file, on_disk) if not first < (f.line or 0) < last
    )


def budget_faults(
    assembly: Assembly, loaded_text: LoadedText, snapshot: Snapshot
) -> Iterator[Finding]:
    """Both checks: a heading past the cut, and an end past it."""
    file, cut = assembly.file, loaded_text.first_lost_line
    if cut and cut > assembly.end_marker_line:
        message, lost = (
            f"The agent stops after line {cut - 1}",
            len(loaded_text.text) - len(loaded_text.loaded),
        )
        yield rules.LONG_TAIL.at(file, cut, message, subject="tail", amount=lost)
        return
    yield from budget_findings(loaded_text.budgets, snapshot.policy)
    for placed in assembly.placed:
        entry, is_last = placed.node.id, placed is assembly.placed[-1]
        if not loaded_text.loads(placed.first_line):
            message = f"{entry} starts past the cut for {assembly.agent}"
            yield shared.NOT_LOADED.at(file, placed.first_line, message, entry=entry, subject=entry)
        elif not loaded_text.loads(assembly.end_marker_line if is_last else placed.last_line):
            message, fix = f"{entry} ends past the cut for {assembly.agent}", Act("split", entry)
            yield shared.HALF_LOADED.at(
                file, placed.first_line, message, entry=entry, fix=fix, subject=entry
            )


def _instances(snapshot: Snapshot) -> Iterator[Finding]:
    for file, data in snapshot.files.items():
        if not file.endswith(".json") or not (document := layout.declaration(file, data)):
            continue
        for role, name in _ASSETS.items():
            if (
                path := posixpath.join(posixpath.dirname(file), name)
            ) not in snapshot.sources.names:
                yield rules.MISSING_ASSET.at(
                    path, None, f"{file} declares an instance with no {role}"
                )
        for position, asset in enumerate(layout.items(document, "assets"), 1):
            if repeated := [
                key for key in ("purpose", "layer", "delivery") if key in asset and "role" in asset
            ]:
                message = f"Asset {position} repeats {', '.join(repeated)}"
                yield rules.ASSET_RESTATES_ROLE.at(
                    file, None, message, subject=str(asset.get("id", position))
                )
