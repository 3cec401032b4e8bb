"""A curator's own changes to beads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import REASON, Archive, Correct, New, Restore
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, plain_options
from memdesk.kinds.beads import contract, lifecycle, remembered, wording
from memdesk.kinds.beads.bead import SUPERSEDES, Bead
from memdesk.kinds.beads.contract import Beads
from memdesk.kinds.beads.display import named
from memdesk.kinds.beads.read import beads_in, beads_of
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.notes import Tone

_IN_USE = (State.ACTIVE, State.PENDING)


def _options(beads: Beads, wanted: Callable[[Bead], bool]) -> tuple[tuple[str, str], ...]:
    return tuple((name, named(name, beads)) for name in sorted(beads) if wanted(beads[name]))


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
    introduction: str = ""


class NewBead(New, _Wording):
    label = "Draft a memory"
    anchor: str = ""
    evidence: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield from wording.fields(Bead(""))
        yield from link_fields(beads_of(snapshot), Bead(""))

    def plan(self, draft: Draft) -> None:
        lifecycle.put(draft, bead := wording.drafted(beads_in(draft.files), self.values))
        link(draft, bead.id, self.anchor, self.evidence)
        draft.note("Draft", "It waits in the Inbox until it is ratified.")


class CorrectBead(Correct, _Wording):
    text: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        if remembered.is_one(self.entry):
            text = remembered.value_of(snapshot.files[self.entry])
            yield Field("text", "Text", Input.TEXT, text, required=True)
        else:
            # What the bead already lacks has its own finding, and must not hold up a correction.
            for field in wording.fields(beads_of(snapshot)[self.entry]):
                yield field._replace(required=field.required and bool(field.default))
        yield REASON

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        if remembered.is_one(entry.file):
            draft.put(entry.file, remembered.render(self.text))
            return
        old = lifecycle.get(draft, entry.id)
        new = wording.successor(beads_in(draft.files), old, self.values)
        new = wording.with_metadata(new, supersedes=old.id, effective_date=str(draft.today))
        notes = f"{old.notes}\nCorrected {draft.today}: {self.reason}".strip()
        lifecycle.succeed(draft, old.id, replace(new, notes=notes))
        draft.note("Supersedes", "A ratified rule is never edited: a new bead takes its place.")


class SupersedeBead(Action):
    id = "supersede"
    label = "Supersede"
    done = "Superseded"
    scope = Scope.ENTRY
    by: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state is State.ACTIVE and not remembered.is_one(entry.file)

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        others = (e.id for e in snapshot.active if e.id != self.entry and self.applies_to(e))
        options = tuple((name, named(name, beads_of(snapshot))) for name in others)
        yield Field("by", "Superseded by", Input.CHOICE, options=options, required=True)

    def plan(self, draft: Draft) -> None:
        lifecycle.supersede(draft, draft.entry(self).id, self.by)


class LinkEvidence(Action):
    id = "link"
    label = "Link anchor and evidence"
    scope = Scope.ENTRY
    anchor: str = ""
    evidence: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state in _IN_USE and not remembered.is_one(entry.file)

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        return link_fields(beads_of(snapshot), beads_of(snapshot)[self.entry])

    def plan(self, draft: Draft) -> None:
        link(draft, draft.entry(self).id, self.anchor, self.evidence)


class ArchiveBead(Archive):
    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        if remembered.is_one(entry.file):
            draft.put(entry.file, None)
            draft.keep_in_archive(entry, State.ARCHIVED, self.reason, self.restore_when)
            return
        when = f" (bring it back if {self.restore_when})" if self.restore_when else ""
        bead = lifecycle.get(draft, entry.id)
        lifecycle.put(draft, lifecycle.withdrawn(bead, f"Archived: {self.reason}{when}"))


class RestoreBead(Restore):
    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state not in _IN_USE

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        bead = lifecycle.get(draft, entry.id)
        for successor in bead.linked(SUPERSEDES):
            if contract.is_served((beads := beads_in(draft.files)).get(successor)):
                text = f"Agents also go on getting its successor, {named(successor, beads)}."
                draft.note("Two rules", text, Tone.WARNING)
        bead = lifecycle.ratified(
            replace(bead, edges=frozenset(e for e in bead.edges if e[0] != SUPERSEDES))
        )
        # What was rejected has never been ratified, so it goes back to the queue.
        rejected = entry.state is State.REJECTED
        lifecycle.put(draft, replace(bead, status="open", reason="") if rejected else bead)
