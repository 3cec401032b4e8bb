"""Whom a node reaches, and whether its label suits it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.kinds.nodes.actions import ChooseReaders, Relabel, with_readers
from memdesk.kinds.nodes.assemble import known_agents
from memdesk.kinds.nodes.node import parse
from memdesk.model.entries import Entry
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, EntryCheck, StoreCheck
from memdesk.text.names import shorten

RETIRED_AGENTS_KEY = Rule(
    "retired-agents-key",
    Severity.WARNING,
    "Retired agents key",
    "Current assemblers fail on the agents key and expect references. Older ones need it.",
    when="A node lists its readers under the `agents` key.",
    remedy="List them under `references`.",
)
UNKNOWN_AGENT = Rule(
    "unknown-agent",
    Severity.WARNING,
    "Unknown agent",
    "A misspelt reader gets nothing, and the assembler does not complain.",
    when="A node names a reader that is not a known agent.",
    remedy="Choose its readers.",
)
UNTAGGED_NODE = Rule(
    "untagged-node",
    Severity.WARNING,
    "Reaches everyone",
    "A node with no reader uses part of every agent's budget.",
    when="A node names no reader, so every agent gets it.",
    remedy="Choose its readers.",
)
TRAP_WITHOUT_INCIDENT = Rule(
    "trap-without-incident",
    Severity.NOTE,
    "Trap with no incident",
    "The label trap is for something that went wrong. A node that only states a rule "
    "should be labelled stable.",
    when="A node is labelled `trap`, but does not describe anything that went wrong.",
    remedy="Relabel the node.",
)
_INCIDENT = re.compile(
    r"20\d\d-\d\d|#\d|\b[0-9a-f]{7,40}\b|\b(?:incident|measured|happened|once|was|were|had|did"
    r"|broke|failed|cost|caught|shipped|went|took|found|bean)\b",
    re.IGNORECASE,
)


@EntryCheck
def readers(entry: Entry) -> Iterator[Finding]:
    node, file, name = parse(entry.file, entry.text), entry.file, entry.id
    if "agents" in node.keys:
        message, line = "Readers are listed under agents", node.line_of("agents")
        yield RETIRED_AGENTS_KEY.at(file, line, message, entry=name, fix=Respell(entry=name))
    if not node.archived and not node.readers:
        yield UNTAGGED_NODE.at(
            file, None, "It names no reader", entry=name, fix=ChooseReaders(entry=name)
        )
    if entry.type == "trap" and not node.archived and not _INCIDENT.search(node.body):
        message = "It describes no incident"
        yield TRAP_WITHOUT_INCIDENT.at(file, None, message, entry=name, fix=Relabel(entry=name))


@StoreCheck
def unknown_agents(context: Context) -> Iterator[Finding]:
    known = known_agents(context.snapshot.sources)
    for entry in context.snapshot.active:
        node = parse(entry.file, entry.text)
        for reader in sorted(set(node.readers).difference(known)):
            line = node.line_of("references" if "references" in node.keys else "agents")
            message, fix = (
                f"No agent is called {shorten(reader, 60)}",
                ChooseReaders(entry=entry.id),
            )
            yield UNKNOWN_AGENT.at(
                entry.file, line, message, entry=entry.id, fix=fix, subject=reader
            )


class Respell(Action):
    id = "respell"
    label = "List the readers as references"
    scope = Scope.ENTRY
    listed = False

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return True

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        draft.write(
            entry.file,
            with_readers(entry.text, parse(entry.file, entry.text).readers, respell=True),
        )
