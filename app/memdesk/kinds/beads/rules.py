"""The rules of bead stores. `bd` itself enforces none of the contract."""

from memdesk.model.findings import Rule, Severity

_ERROR, _WARNING = Severity.ERROR, Severity.WARNING

LABELS = Rule(
    "bead-labels",
    _WARNING,
    "Type or labels",
    "Agents find rules by type and label, and take their strength and domain from the labels.",
)
TITLE = Rule(
    "bead-title",
    _WARNING,
    "Title form",
    "In a list, the title is all that an agent sees of a rule.",
)
SECTIONS = Rule(
    "bead-sections",
    _WARNING,
    "The five sections",
    "Scope, Out of Scope, Rule, Rationale and Failure Mode say when a rule applies and why.",
)
ACCEPTANCE = Rule(
    "bead-acceptance",
    _WARNING,
    "No Given/When/Then",
    "Without an invariant, nobody can tell whether the rule was kept.",
)
VERIFICATION = Rule(
    "bead-verification",
    _WARNING,
    "No verification command",
    "A rule should name the command that shows it holds.",
)
ANCHOR = Rule(
    "bead-anchor",
    _WARNING,
    "Not exactly one anchor",
    "Agents reach a rule through its domain's anchor.",
)
EVIDENCE = Rule(
    "bead-evidence",
    _WARNING,
    "Not 2 to 5 evidence links",
    "One incident is not a pattern, and many links hide the ones that matter.",
)
SUPERSESSION_CYCLE = Rule(
    "supersession-cycle",
    _ERROR,
    "Supersession cycle",
    "Each of these rules points to another, so none is current.",
)
STILL_SERVED = Rule(
    "still-served",
    _ERROR,
    "Withdrawn, but still served",
    "Agents ask for closed beads labelled mem-canonical, so they get this one as a rule.",
)
NOISE_BUDGET = Rule(
    "noise-budget",
    _WARNING,
    "A task has too much memory",
    "Past 7 related memories or 2 blocking contracts, "
    "the ones that matter are lost among the rest.",
)
