"""The agents' generated files: whether they are current, and whether they load whole."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action
from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.nodes.actions import Split
from memdesk.kinds.nodes.assemble import stale_details
from memdesk.kinds.nodes.read import assemblies_of
from memdesk.kinds.nodes.rules.validity import all_faults
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.budgets import HALF_LOADED, NOT_LOADED
from memdesk.rules.checks import Context, StoreCheck

GENERATED_STALE = Rule(
    "generated-stale",
    Severity.WARNING,
    "Generated file is stale",
    "Until it is assembled again, the agent gets the old text.",
    when="An agent's `MEMORY.md` differs from what would be assembled from its nodes.",
    remedy="Assemble the files.",
)
DETAIL_STALE = Rule(
    "detail-stale",
    Severity.WARNING,
    "Detail file is stale",
    "The agent reads the old detail, and the project's own check does not look at these files.",
    when="A detail file differs from what would be assembled from its node.",
    remedy="Assemble the files.",
)
NOT_OPTED_IN = Rule(
    "not-opted-in",
    Severity.NOTE,
    "Not opted in",
    "Without a MEMORY.md that has both markers, this agent gets no node.",
    when="An agent has no `MEMORY.md` with both markers of the generated part.",
    remedy="Add the markers if the agent should get nodes.",
)
LONG_TAIL = Rule(
    "long-tail",
    Severity.WARNING,
    "Hand-written notes are cut",
    "Every node loads, but the notes after them do not. Shorten them, or split a node.",
    when="The load limit falls in the hand-written notes after the generated part.",
    remedy="Shorten the notes, or split a node.",
)


@StoreCheck
def stale_files(context: Context) -> Iterator[Finding]:
    files = context.snapshot.files
    for assembly in context.snapshot.derived(assemblies_of):
        if not assembly.opted_in:
            message = "It has no markers" if assembly.file in files else "It does not exist"
            yield NOT_OPTED_IN.at(assembly.file, None, message)
        elif assembly.status == "stale":
            yield GENERATED_STALE.at(
                assembly.file, None, "It differs from the nodes", fix=Assemble()
            )
        for file, text in stale_details(assembly, files):
            message = "It differs from its node" if file in files else "It is missing"
            yield DETAIL_STALE.at(
                file, None, message if text else "No node declares it", fix=Assemble()
            )


@StoreCheck
def past_the_limit(context: Context) -> Iterator[Finding]:
    snapshot = context.snapshot
    for assembly, loaded in zip(
        snapshot.derived(assemblies_of), snapshot.loaded_texts, strict=True
    ):
        file, cut = assembly.file, loaded.first_lost_line
        if assembly.opted_in and cut and cut > assembly.end_marker_line:
            message, lost = (
                f"The agent stops after line {cut - 1}",
                len(loaded.text) - len(loaded.loaded),
            )
            yield LONG_TAIL.at(file, cut, message, subject="tail", amount=lost)
        for placed in assembly.placed:
            name, line = placed.node.id, placed.first_line
            last_line = (
                assembly.end_marker_line if placed is assembly.placed[-1] else placed.last_line
            )
            if not loaded.loads(line):
                message = f"{name} starts past the load limit for {assembly.agent}"
                yield NOT_LOADED.at(file, line, message, entry=name, subject=name)
            elif not loaded.loads(last_line):
                message = f"{name} ends past the load limit for {assembly.agent}"
                yield HALF_LOADED.at(
                    file, line, message, entry=name, fix=Split(entry=name), subject=name
                )


class Assemble(Action):
    """The one action that writes the generated files."""

    id = "assemble"
    label = "Assemble the agents' files"

    def plan(self, draft: Draft) -> None:
        snapshot = draft.snapshot
        if unread := sorted(snapshot.sources.unread):
            raise MemdeskError(
                f"{unread[0]} is unassessed, so the result could be incomplete.", "Fix it first."
            )
        for finding in all_faults(snapshot):
            raise Refused(
                f"{finding.place}: {finding.message}.", "One invalid node stops the whole run."
            )
        for assembly in assemblies_of(snapshot):
            if assembly.status == "stale":
                draft.write(assembly.file, assembly.text)
            for file, text in list(stale_details(assembly, snapshot.files)):
                draft.put(file, None if text is None else text.encode())
        text = "The outputs under .agents/ are not written; the project's own tool makes those."
        draft.note("Only .claude", text)
