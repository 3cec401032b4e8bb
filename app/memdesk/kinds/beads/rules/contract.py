"""The ways in which a bead can fall short of a canonical memory. `bd` enforces none of this."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.editing.action import Action
from memdesk.editing.common import Correct
from memdesk.kinds.beads import contract
from memdesk.kinds.beads.actions import LinkEvidence, SupersedeBead
from memdesk.kinds.beads.bead import Bead
from memdesk.kinds.beads.contract import CANONICAL, Beads
from memdesk.kinds.beads.read import beads_of, rule_entries
from memdesk.model.entries import Entry, State
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.rules.duplicates import DUPLICATE
from memdesk.text.names import counted
from memdesk.text.similarity import words

LABELS = Rule(
    "bead-labels",
    Severity.WARNING,
    "Type or labels",
    "Agents find rules by type and label, and take their strength and domain from the labels.",
    when="A memory is not of the type `decision`, or is not labelled with `memory`, "
    "`mem-canonical`, one strength and a domain.",
    remedy="Correct the bead.",
)
TITLE = Rule(
    "bead-title",
    Severity.WARNING,
    "Title form",
    "In a list, the title is all that an agent sees of a rule.",
    when="The title is not `[MEMORY][DOMAIN][HARD]` or `[MEMORY][DOMAIN][SOFT]`, followed by "
    "the rule.",
    remedy="Correct the bead.",
)
SECTIONS = Rule(
    "bead-sections",
    Severity.WARNING,
    "The five sections",
    "Scope, Out of Scope, Rule, Rationale and Failure Mode say when a rule applies and why.",
    when="Scope, Out of Scope, Rule, Rationale or Failure Mode is missing, or is not at the "
    "start of a line.",
    remedy="Correct the bead.",
)
ACCEPTANCE = Rule(
    "bead-acceptance",
    Severity.WARNING,
    "No Given/When/Then",
    "Without a condition that can be tested, nobody can tell whether the rule was kept.",
    when="The acceptance text lacks Given, When or Then.",
    remedy="Correct the bead.",
)
VERIFICATION = Rule(
    "bead-verification",
    Severity.WARNING,
    "No verification command",
    "A rule should name the command that shows it holds.",
    when="The acceptance text names no verification command.",
    remedy="Correct the bead.",
)
ANCHOR = Rule(
    "bead-anchor",
    Severity.WARNING,
    "Not exactly one anchor",
    "Agents reach a rule through its domain's anchor.",
    when="A memory is linked to no anchor, or to several.",
    remedy="Link it to one.",
)
EVIDENCE = Rule(
    "bead-evidence",
    Severity.WARNING,
    "Not 2 to 5 evidence links",
    "One incident is not a pattern, and many links hide the ones that matter.",
    when="A memory has fewer than 2 evidence links, or more than 5.",
    remedy="Change its links.",
)


def _breaches(bead: Bead, beads: Beads) -> Iterator[tuple[Rule, str]]:
    wrong = {
        "the type is not decision": bead.type != "decision",
        "it lacks memory or mem-canonical": not {"memory", CANONICAL} <= bead.labels,
        "it needs exactly one of mem-hard and mem-soft": len(bead.labels & {"mem-hard", "mem-soft"})
        != 1,
        "it has no domain label": not contract.domains(bead),
    }
    if faults := [fault for fault, present in wrong.items() if present]:
        yield LABELS, "; ".join(faults).capitalize()
    if not contract.TITLE.match(bead.title):
        yield TITLE, "Not [MEMORY][DOMAIN][HARD or SOFT] and the rule"
    found = contract.sections(bead.description)
    if missing := [name for name in contract.SECTIONS if name not in found]:
        yield SECTIONS, f"No {', '.join(missing)}"
    elif not all(re.search(rf"(?m)^{name}:", bead.description) for name in contract.SECTIONS):
        literal = "\\n" in bead.description
        yield SECTIONS, "Joined by a literal \\n" if literal else "They do not each start a line"
    if not all(
        re.search(rf"(?i)\b{word}\b", bead.acceptance) for word in ("given", "when", "then")
    ):
        yield (
            ACCEPTANCE,
            "It does not say Given, When and Then" if bead.acceptance else "No acceptance text",
        )
    if not contract.commands(bead):
        yield VERIFICATION, "The acceptance text names none"
    if (count := len(contract.anchors(bead, beads))) != 1:
        yield ANCHOR, f"{count} anchors"
    if not 2 <= (count := len(contract.evidence(bead, beads))) <= 5:
        yield EVIDENCE, counted(count, "evidence link")


def _in_use(context: Context) -> list[Entry]:
    return [e for e in rule_entries(context.snapshot) if e.state in (State.ACTIVE, State.PENDING)]


@StoreCheck
def breaches(context: Context) -> Iterator[Finding]:
    beads = beads_of(context.snapshot)
    for entry in _in_use(context):
        for rule, message in _breaches(beads[entry.id], beads):
            fix: Action | None = Correct(entry=entry.id) if entry.state is State.ACTIVE else None
            fix = LinkEvidence(entry=entry.id) if rule in (ANCHOR, EVIDENCE) else fix
            yield rule.at(entry.file, None, f"{entry.id}: {message}", entry=entry.id, fix=fix)


@StoreCheck
def same_rules(context: Context) -> Iterator[Finding]:
    """Beads share boilerplate sections by design, so only their rules are compared."""
    beads, earlier = beads_of(context.snapshot), list[tuple[Entry, set[bytes]]]()

    def the_better_first(entry: Entry) -> tuple[bool, int]:
        return entry.state is not State.ACTIVE, len(list(_breaches(beads[entry.id], beads)))

    for entry in sorted(_in_use(context), key=the_better_first):
        rule = set(words(entry.description or entry.title))
        alike = (e for e, other in earlier if rule and len(rule & other) >= 0.8 * len(rule | other))
        if twin := next(alike, None):
            fix = SupersedeBead(entry=entry.id, by=twin.id) if entry.state is State.ACTIVE else None
            message = f"{entry.id} has the rule of {twin.id}"
            yield DUPLICATE.at(entry.file, None, message, entry=entry.id, fix=fix, related=twin.id)
        earlier.append((entry, rule))
