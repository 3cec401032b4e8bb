"""Budgets, and text that lies past the load limit. Each kind finds what its own limit cuts off."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import MakeRoom
from memdesk.model.budgets import Budget
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

OVER_BUDGET = Rule(
    "over-budget",
    Severity.ERROR,
    "Over budget",
    "Past its limit, memory is cut or refused, so the agent works without a part of it.",
    when="A budget is exceeded.",
    remedy="Fit the hub, triage a hoangsa store, or archive remembered texts.",
)
NEAR_BUDGET = Rule(
    "near-budget",
    Severity.WARNING,
    "Near the budget",
    "Little room is left, and an agent that is told to prune decides by itself what to delete.",
    when="A budget is more than 80% used, which is where Claude Code starts telling the agent "
    "to prune.",
    remedy="Fit the hub, triage a hoangsa store, or archive remembered texts.",
)
NOT_LOADED = Rule(
    "not-loaded",
    Severity.ERROR,
    "Not loaded",
    "It lies past the load limit. The file looks complete, but the agent never sees it.",
    when="A bullet, a link or a node lies past the load limit.",
    remedy="Fit the hub.",
)
HALF_LOADED = Rule(
    "half-loaded",
    Severity.ERROR,
    "Half loaded",
    "The agent gets only a part of it, and cannot tell that anything is missing.",
    when="The load limit falls in the middle of a section, a bullet or a node.",
    remedy="Fit the hub, or split the node.",
)


@StoreCheck
def budgets(context: Context) -> Iterator[Finding]:
    near_percent = context.snapshot.policy.near_percent
    full: dict[tuple[str, str], list[Budget]] = {}
    for budget in context.snapshot.budgets:
        if (budget.above(near_percent) or budget.over) and not budget.has_own_rule:
            # The hub's budget is a margin under the host's, so the two measure one fault.
            measure = "hub-bytes" if budget.id == "host-size" else budget.id
            full.setdefault((budget.file, measure), []).append(budget)
    for first, *others in full.values():
        worst = min((first, *others), key=lambda budget: budget.urgency)
        yield (OVER_BUDGET if worst.over else NEAR_BUDGET).at(
            first.file,
            worst.first_line_over,
            "; ".join(f"{budget.id}: {budget}" for budget in (first, *others)),
            fix=MakeRoom(),
            subject=first.id,
            amount=first.used,
        )
