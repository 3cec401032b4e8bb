"""The form in which a rule is worded, whether it is new, edited in the Inbox or corrected."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace

from memdesk.editing.intents import Field, Input, Values
from memdesk.kinds.beads import contract, lifecycle
from memdesk.kinds.beads.bead import Bead
from memdesk.kinds.beads.contract import SECTIONS, Beads

_STRENGTHS = (("hard", "Hard: not negotiable"), ("soft", "Soft: guidance"))
_FIELD_NAMES = {section: section.lower().replace(" ", "_") for section in SECTIONS}


def fields(bead: Bead) -> Iterator[Field]:
    found, titled = contract.sections(bead.description), contract.TITLE.match(bead.title)
    title, rule = titled[3] if titled else bead.title, found.get("Rule", "")
    yield Field("title", "Title", default=title, required=True, hint="The rule, in one line")
    rule = "" if rule == title else rule
    yield Field("rule", "Rule", Input.TEXT, rule, hint="The title, unless you say more here")
    strength = "hard" if "mem-hard" in bead.labels else "soft"
    yield Field("strength", "Strength", Input.CHOICE, strength, _STRENGTHS)
    domain = next(iter(contract.domains(bead)), "").removeprefix("memory-")
    yield Field(
        "domain", "Domain", default=domain, required=True, hint="workflow, reliability, arch…"
    )
    if introduction := found[contract.INTRODUCTION]:
        yield Field("introduction", "Before the sections", Input.TEXT, introduction)
    for section, name in _FIELD_NAMES.items():
        if section != "Rule":
            text = found.get(section, "")
            shape = Input.TEXT if "\n" in text else Input.LINE
            yield Field(name, section, shape, text, required=True)
    hint = "Given …, when …, then ….\nVerification command(s): …"
    yield Field("acceptance", "Acceptance", Input.TEXT, bead.acceptance, required=True, hint=hint)


def drafted(beads: Beads, values: Values) -> Bead:
    title = values["title"]
    sections = (f"{each}: {values[name].strip() or title}" for each, name in _FIELD_NAMES.items())
    description = "\n".join([values.get("introduction", ""), *sections])
    return lifecycle.drafted(
        beads, title, values["strength"], values["domain"], description, values["acceptance"]
    )


def with_metadata(bead: Bead, **values: object) -> Bead:
    """The convention repeats some facts in the metadata. Only keys that it has are updated."""
    known = json.loads(bead.metadata or "{}")
    if not isinstance(known, dict) or known.keys().isdisjoint(values):
        return bead
    updated = {key: values.get(key, value) for key, value in known.items()}
    return replace(bead, metadata=json.dumps(updated, sort_keys=True))


def successor(beads: Beads, old: Bead, values: Values) -> Bead:
    """A new draft with the form's words, and with whatever the form does not ask about."""
    new = drafted(beads, values)
    chosen_in_the_form = {"mem-hard", "mem-soft", *contract.domains(old)[:1]}
    if (domain := contract.domains(new)[0]) not in old.labels:
        old = with_metadata(old, domain=domain.removeprefix("memory-"))
    return replace(
        new,
        labels=new.labels | (old.labels - chosen_in_the_form),
        metadata=with_metadata(old, memory_strength=values["strength"]).metadata,
        design=old.design,
        priority=old.priority,
        notes=old.notes,
    )


def reworded(old: Bead, values: Values) -> Bead:
    """The same bead with the form's words."""
    new = successor({}, old, values)
    labels = new.labels - ({contract.CANONICAL} - old.labels)
    return replace(
        new, id=old.id, status=old.status, reason=old.reason, edges=old.edges, labels=labels
    )
