"""Retires an agent without losing what it knew, or handing that to agents it does not concern."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action
from memdesk.editing.common import REASON
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input
from memdesk.kinds.nodes.actions import archived, with_readers
from memdesk.kinds.nodes.assemble import agents, known_agents
from memdesk.kinds.nodes.layout import AGENTS
from memdesk.kinds.nodes.read import node_of
from memdesk.model.entries import Snapshot
from memdesk.model.notes import Tone
from memdesk.text.names import counted


class RetireAgent(Action):
    id = "retire-agent"
    label = "Retire an agent"
    done = "Retired the agent"
    agent: str = ""
    reason: str = ""
    restore_when: str = ""

    @property
    def subject(self) -> str:
        return self.agent

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        # One whose folder is deleted already is still named by its nodes.
        readers = [set(node_of(snapshot, entry).readers) for entry in snapshot.active]
        options = tuple(
            (name, f"{name} ({counted(sum(name in each for each in readers), 'node')})")
            for name in sorted(set(known_agents(snapshot.sources)).union(*readers))
        )
        yield Field("agent", "Agent", Input.CHOICE, self.entry, options, required=True)
        yield REASON
        hint = "What would justify giving them to another agent"
        yield Field("restore_when", "Bring its nodes back if", hint=hint)

    def plan(self, draft: Draft) -> None:
        snapshot, alone, shared = draft.snapshot, 0, 0
        staying = set(known_agents(snapshot.sources)) - {self.agent}
        for entry in snapshot.active:
            readers = node_of(snapshot, entry).readers
            if self.agent not in readers:
                continue
            text = with_readers(entry.text, [name for name in readers if name != self.agent])
            if staying.isdisjoint(readers):  # With no reader it would go to every agent.
                text = archived(text, f"{self.agent} was retired: {self.reason}", self.restore_when)
                alone += 1
            else:
                shared += 1
            draft.write(entry.file, text)
        if alone:
            draft.note("Archived", f"{counted(alone, 'node')} that no other agent reads.")
        if shared:
            draft.note("Kept", f"{counted(shared, 'node')} that another agent reads too.")
        if self.agent in agents(snapshot.sources):
            text = (
                f"{AGENTS}/{self.agent}/ and the agent's definition are yours to delete. "
                "Notes that it wrote there by hand are in no node."
            )
            draft.note("Left in place", text, Tone.WARNING)
