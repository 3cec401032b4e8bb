"""Rules that agents are served wrongly, or too many at once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import Restore
from memdesk.editing.draft import Draft
from memdesk.kinds.beads import contract, lifecycle
from memdesk.kinds.beads.bead import PREFIX
from memdesk.kinds.beads.read import LIMITS, beads_of, noise, rule_entries
from memdesk.model.entries import Entry, State
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

SUPERSESSION_CYCLE = Rule(
    "supersession-cycle",
    Severity.ERROR,
    "Supersession cycle",
    "Each of these rules points to another, so none is current.",
    when="A chain of beads that supersede each other leads back to its start.",
    remedy="Restore one of them.",
)
STILL_SERVED = Rule(
    "still-served",
    Severity.ERROR,
    "Withdrawn, but still served",
    "Agents ask for closed beads labelled mem-canonical, so they get this one as a rule.",
    when="A withdrawn bead is closed and still has the label `mem-canonical`.",
    remedy="Remove the label.",
)
NOISE_BUDGET = Rule(
    "noise-budget",
    Severity.WARNING,
    "A task has too much memory",
    "Past 7 related memories or 2 blocking contracts, the ones that matter are easily missed.",
    when="A task has more than 7 related memories, or more than 2 blocking contracts.",
    remedy="Remove links from the task in `bd`.",
)


@StoreCheck
def withdrawn_rules(context: Context) -> Iterator[Finding]:
    beads = beads_of(context.snapshot)
    for entry in rule_entries(context.snapshot):
        bead, file, name = beads[entry.id], entry.file, entry.id
        if entry.state not in (State.ACTIVE, State.PENDING) and contract.is_served(bead):
            message = f"{name} is {entry.state}, but closed and labelled {contract.CANONICAL}"
            yield STILL_SERVED.at(file, None, message, entry=name, fix=Withdraw(entry=name))
        ids = contract.chain(bead, beads)
        if len(ids) > 1 and ids[-1] == name:
            yield SUPERSESSION_CYCLE.at(
                file, None, " → ".join(ids), entry=name, fix=Restore(entry=name)
            )


@StoreCheck
def noisy_tasks(context: Context) -> Iterator[Finding]:
    for task, unit, count in noise(beads_of(context.snapshot)):
        if count > LIMITS[unit]:
            message = f"{task} has {count} {unit}; the limit is {LIMITS[unit]}"
            yield NOISE_BUDGET.at(PREFIX + task, None, message, subject=unit, amount=count)


class Withdraw(Action):
    id = "withdraw"
    label = "Stop serving it"
    scope = Scope.ENTRY
    listed = False

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.file.startswith(PREFIX)

    def plan(self, draft: Draft) -> None:
        bead = lifecycle.get(draft, draft.entry(self).id)
        lifecycle.put(draft, replace(bead, labels=bead.labels - {contract.CANONICAL}))
