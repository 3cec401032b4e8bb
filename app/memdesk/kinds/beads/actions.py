"""A curator's own changes to beads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import REASON, Archive, Correct, New, Restore
from memdesk.editing.draft import Draft
from memdesk.kinds.beads import contract, lifecycle
from memdesk.kinds.beads.bead import SUPERSEDES, Bead
from memdesk.kinds.beads.contract import SECTIONS, Beads
from memdesk.kinds.beads.read import beads_in, beads_of
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.intents import Field, Input, plain_options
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


def link(draft: Draft, bead_id: str, anchor: str, evidence: str) -> None:
    beads = beads_in(draft.files)
    now = {*contract.anchors(beads[bead_id], beads), *contract.evidence(beads[bead_id], beads)}
    wanted = {*anchor.split(), *evidence.split()}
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


class _Wording(Action):
    title: str = ""
    rule: str = ""
    strength: str = ""
    domain: str = ""
    scope_: str = ""
    out_of_scope: str = ""
    rationale: str = ""
    failure_mode: str = ""
    acceptance: str = ""

    def bead(self, draft: Draft, introduction: str = "") -> Bead:
        texts = (self.scope_, self.out_of_scope, self.rule, self.rationale, self.failure_mode)
        sections = (
            f"{name}: {text.strip() or self.title}"
            for name, text in zip(SECTIONS, texts, strict=True)
        )
        description = "\n".join([introduction, *sections])
        beads = beads_in(draft.files)
        return lifecycle.drafted(
            beads, self.title, self.strength, self.domain, description, self.acceptance
        )


class NewBead(New, _Wording):
    label = "Draft a memory"
    anchor: str = ""
    evidence: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield from _rule_fields(Bead(""))
        yield from link_fields(beads_of(snapshot), Bead(""))

    def plan(self, draft: Draft) -> None:
        lifecycle.put(draft, bead := self.bead(draft))
        link(draft, bead.id, self.anchor, self.evidence)
        draft.note("Draft", "It waits in the Inbox until it is ratified.")


class CorrectBead(Correct, _Wording):
    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield from _rule_fields(beads_of(snapshot)[self.entry])
        yield REASON

    def plan(self, draft: Draft) -> None:
        old = lifecycle.get(draft, draft.entry(self).id)
        new = self.bead(draft, contract.sections(old.description)[contract.INTRODUCTION])
        chosen_in_the_form = {"mem-hard", "mem-soft", *contract.domains(old)[:1]}
        new = replace(
            new,
            labels=new.labels | (old.labels - chosen_in_the_form),
            metadata=old.metadata,
            design=old.design,
            priority=old.priority,
            notes=f"{old.notes}\nCorrected {draft.today}: {self.reason}".strip(),
        )
        lifecycle.succeed(draft, old.id, new)
        draft.note("Supersedes", "A ratified rule is never edited: a new bead takes its place.")


class Supersede(Action):
    id = "supersede"
    label = "Supersede"
    done = "Superseded"
    scope = Scope.ENTRY
    by: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        others = (entry for entry in snapshot.active if entry.id != self.entry)
        options = tuple((entry.id, f"{entry.id}: {shorten(entry.title, 70)}") for entry in others)
        yield Field("by", "Superseded by", Input.CHOICE, options=options, required=True)

    def plan(self, draft: Draft) -> None:
        lifecycle.supersede(draft, draft.entry(self).id, self.by)


class Link(Action):
    id = "link"
    label = "Link anchor and evidence"
    scope = Scope.ENTRY
    anchor: str = ""
    evidence: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state in _IN_USE

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        return link_fields(beads_of(snapshot), beads_of(snapshot)[self.entry])

    def plan(self, draft: Draft) -> None:
        link(draft, draft.entry(self).id, self.anchor, self.evidence)


class ArchiveBead(Archive):
    def plan(self, draft: Draft) -> None:
        when = f" (bring it back if {self.restore_when})" if self.restore_when else ""
        bead = lifecycle.get(draft, draft.entry(self).id)
        lifecycle.put(draft, lifecycle.withdrawn(bead, f"Archived: {self.reason}{when}"))


class RestoreBead(Restore):
    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state not in _IN_USE

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        bead = lifecycle.get(draft, entry.id)
        bead = lifecycle.ratified(
            replace(bead, edges=frozenset(e for e in bead.edges if e[0] != SUPERSEDES))
        )
        # What was rejected has never been ratified, so it goes back to the queue.
        rejected = entry.state is State.REJECTED
        lifecycle.put(draft, replace(bead, status="open", reason="") if rejected else bead)
