"""The one action that writes the agents' generated files."""

from __future__ import annotations

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.nodes import rules
from memdesk.kinds.nodes.assemble import stale_details
from memdesk.kinds.nodes.read import assemblies
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Action, Scope
from memdesk.model.intents import Act

_STOPS_THE_RUN = (rules.BAD_LABEL, rules.BASELINE_UNMEASURED, rules.REPEATED_ID, rules.INVALID_NODE)


def _assemble(draft: Draft, act: Act) -> None:
    snapshot = draft.snapshot
    if unread := sorted(snapshot.sources.unread):
        raise MemdeskError(
            f"{unread[0]} is unassessed, so the result could be incomplete.", "Fix it first."
        )
    for finding in (*snapshot.findings, *(f for entry in snapshot.entries for f in entry.findings)):
        if finding.rule in _STOPS_THE_RUN:
            raise Refused(
                f"{finding.place}: {finding.message}.", "One invalid node stops the whole run."
            )
    for assembly in assemblies(snapshot.sources, ParseCache()):
        if assembly.status == "stale":
            draft.write(assembly.file, assembly.text)
        for file, text in list(stale_details(assembly, snapshot.files)):
            draft.put(file, None if text is None else text.encode())
    draft.note(
        "Only .claude",
        "The outputs under .agents/ are not written; the project's own tool makes those.",
    )


ASSEMBLE = Action("assemble", "Assemble the agents' files", Scope.STORE, _assemble)
