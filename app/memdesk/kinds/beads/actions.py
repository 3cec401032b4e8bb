"""A curator's own changes to beads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from memdesk.editing.draft import Draft
from memdesk.kinds.beads import contract, lifecycle
from memdesk.kinds.beads.bead import SUPERSEDES, Bead
from memdesk.kinds.beads.contract import CANONICAL, SECTIONS, Beads
from memdesk.kinds.beads.read import beads_in
from memdesk.kinds.protocol import Action, Scope
from memdesk.kinds.repairs import REASON, archive_form
from memdesk.model.entries import Snapshot, State
from memdesk.model.intents import Act, Field, Input, Values, plain_options
from memdesk.text.names import shorten, slug

_IN_USE = (State.ACTIVE, State.PENDING)


def _options(beads: Beads, wanted: Callable[[Bead], bool]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (b.id, f"{b.id}: {shorten(b.title, 70)}") for _, b in sorted(beads.items()) if wanted(b)
    )


def link_fields(beads: Beads, bead: Bead) -> Iterator[Field]:
    anchor = next(iter(contract.anchors(bead, beads)), "")
    yield Field(
        "anchor",
        "Anchor",
        Input.CHOICE,
        anchor,
        (("", "None"), *_options(beads, contract.is_anchor)),
    )
    linked = contract.evidence(bead, beads)
    others = _options(
        beads, lambda each: not contract.is_anchor(each) and not contract.is_memory(each)
    )
    options = (*plain_options(*(x for x in linked if x not in beads)), *others)
    yield Field("evidence", "Evidence (2 to 5)", Input.CHOICES, "\n".join(linked), options)


def link(draft: Draft, bead_id: str, values: Values) -> None:
    beads = beads_in(draft.files)
    now = {*contract.anchors(beads[bead_id], beads), *contract.evidence(beads[bead_id], beads)}
    wanted = {*values["anchor"].split(), *values["evidence"].split()}
    lifecycle.relate(draft, bead_id, sorted(wanted - now), sorted(now - wanted))


def _rule_fields(bead: Bead) -> Iterator[Field]:
    found, titled = contract.sections(bead.description), contract.TITLE.match(bead.title)
    title, rule = titled[3] if titled else bead.title, found.get("Rule", "")
    yield Field("title", "Title", default=title, required=True, hint="The rule, in one line")
    rule = "" if rule == title else rule
    yield Field("rule", "Rule", Input.TEXT, rule, hint="The title, unless you say more here")
    strength = "hard" if "mem-hard" in bead.labels else "soft"
    yield Field(
        "strength",
        "Strength",
        Input.CHOICE,
        strength,
        (("hard", "Hard: not negotiable"), ("soft", "Soft: guidance")),
    )
    domain = next(iter(contract.domains(bead)), "").removeprefix("memory-")
    yield Field(
        "domain", "Domain", default=domain, required=True, hint="workflow, reliability, arch…"
    )
    for name in SECTIONS:
        if name != "Rule":
            text = found.get(name, "")
            shape = Input.TEXT if "\n" in text else Input.LINE
            yield Field(slug(name), name, shape, text, required=True)
    hint = "Given …, when …, then ….\nVerification command(s): …"
    yield Field("acceptance", "Acceptance", Input.TEXT, bead.acceptance, required=True, hint=hint)


def _from_form(draft: Draft, values: Values, introduction: str = "") -> Bead:
    sections = (f"{name}: {values[slug(name)].strip() or values['title']}" for name in SECTIONS)
    description = "\n".join([introduction, *sections])
    parts = (
        values["title"],
        values["strength"],
        values["domain"],
        description,
        values["acceptance"],
    )
    return lifecycle.drafted(beads_in(draft.files), *parts)


def _new_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield from _rule_fields(Bead(""))
    yield from link_fields(beads_in(snapshot.files), Bead(""))


def _new(draft: Draft, act: Act) -> None:
    bead = _from_form(draft, act.values)
    lifecycle.put(draft, bead)
    link(draft, bead.id, act.values)
    draft.note("Draft", "It waits in the Inbox until it is ratified.")


def _link_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    beads = beads_in(snapshot.files)
    return link_fields(beads, beads[act.entry or ""])


def _correct_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield from _rule_fields(beads_in(snapshot.files)[act.entry or ""])
    yield REASON


def _correct(draft: Draft, act: Act) -> None:
    old = lifecycle.get(draft, draft.entry(act).id)
    new = _from_form(draft, act.values, contract.sections(old.description)[contract.INTRODUCTION])
    chosen_in_the_form = {"mem-hard", "mem-soft", *contract.domains(old)[:1]}
    new = replace(
        new,
        labels=new.labels | (old.labels - chosen_in_the_form),
        metadata=old.metadata,
        design=old.design,
        priority=old.priority,
        notes=f"{old.notes}\nCorrected {draft.today}: {act.values['reason']}".strip(),
    )
    lifecycle.succeed(draft, old.id, new)
    draft.note("Supersedes", "A ratified rule is never edited: a new bead takes its place.")


def _supersede_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    options = tuple(
        (e.id, f"{e.id}: {shorten(e.title, 70)}") for e in snapshot.active if e.id != act.entry
    )
    yield Field("by", "Superseded by", Input.CHOICE, options=options, required=True)


def _archive(draft: Draft, act: Act) -> None:
    when = act.values["restore_when"]
    reason = f"Archived: {act.values['reason']}" + (f" (bring it back if {when})" if when else "")
    lifecycle.put(draft, lifecycle.withdrawn(lifecycle.get(draft, draft.entry(act).id), reason))


def _restore(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    bead = lifecycle.get(draft, entry.id)
    bead = lifecycle.ratified(
        replace(bead, edges=frozenset(e for e in bead.edges if e[0] != SUPERSEDES))
    )
    # What was rejected has never been ratified, so it goes back to the queue.
    lifecycle.put(
        draft, replace(bead, status="open", reason="") if entry.state is State.REJECTED else bead
    )


def _withdraw(draft: Draft, act: Act) -> None:
    bead = lifecycle.get(draft, draft.entry(act).id)
    lifecycle.put(draft, replace(bead, labels=bead.labels - {CANONICAL}))


ACTIONS = (
    Action("new", "Draft a memory", Scope.STORE, _new, _new_form),
    Action("correct", "Correct", Scope.ENTRY, _correct, _correct_form),
    Action(
        "supersede",
        "Supersede",
        Scope.ENTRY,
        lambda d, act: lifecycle.supersede(d, d.entry(act).id, act.values["by"]),
        _supersede_form,
    ),
    Action(
        "link",
        "Link anchor and evidence",
        Scope.ENTRY,
        lambda d, act: link(d, d.entry(act).id, act.values),
        _link_form,
        lambda e: e.state in _IN_USE,
    ),
    Action("archive", "Archive", Scope.ENTRY, _archive, archive_form),
    Action(
        "restore",
        "Restore",
        Scope.ENTRY,
        _restore,
        applies=lambda entry: entry.state not in _IN_USE,
    ),
    Action(
        "withdraw",
        "Stop serving it",
        Scope.ENTRY,
        _withdraw,
        listed=False,
        applies=lambda entry: True,
    ),
)
