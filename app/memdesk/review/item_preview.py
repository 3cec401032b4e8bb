"""Everything that a curator should see before deciding on one item."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from memdesk.agent_check import accepting, disagreement
from memdesk.agent_check.answers import Answer, Excerpt, Verdict
from memdesk.agent_check.waiting import entry_of
from memdesk.editing.intents import Field, Promote, Values
from memdesk.errors import MemdeskError, OverBudget, Refused
from memdesk.kinds.changes import edits_of, without
from memdesk.model.findings import Finding
from memdesk.model.harm import harm_of
from memdesk.model.inbox import DISPUTED, LAPSED, RESTATES, Change, FileEdit, Item, Patch
from memdesk.model.notes import Note, Tone
from memdesk.model.plans import Plan
from memdesk.review import budget_check, planner, promote_reject
from memdesk.review.run_rules import Fingerprints, findings_in
from memdesk.review.store_state import StoreState
from memdesk.review.transaction import Transaction
from memdesk.rules import budgets
from memdesk.rules.checks import Passage
from memdesk.rules.duplicates import DUPLICATE
from memdesk.text.encoding import text_of
from memdesk.text.merge import changed_lines
from memdesk.text.parts import Part

_MOST_COMPARED = 100
_MOST_NOTES = 8
_SAID_BY_THE_COST = (
    budgets.OVER_BUDGET,
    budgets.NEAR_BUDGET,
    budgets.NOT_LOADED,
    budgets.HALF_LOADED,
    DUPLICATE,
)


@dataclass(frozen=True)
class ItemPreview:
    item: Item
    edits: tuple[FileEdit, ...]
    notes: tuple[Note, ...]
    fields: tuple[Field, ...] = ()
    plan: Plan | None = None  # What promoting would do.
    over_budget: bool = False
    excerpts: tuple[Excerpt, ...] = ()
    edit_form: tuple[Field, ...] = ()  # Where the item is not edited as text.
    parts: tuple[Part, ...] = ()
    sides: tuple[Excerpt, ...] = ()  # Two memories that disagree.


class ItemPreviewer:
    def __init__(self, state: StoreState) -> None:
        self.state = state
        self._compared = state.comparisons

    def with_warnings(self) -> tuple[Item, ...]:
        """The Inbox, each item with the ids of the rules that it trips."""
        items = []
        for position, item in enumerate(self.state.items):
            warnings = [finding.rule.id for finding in self._findings(item)]
            if item.answer and not self._stands(item.answer):
                warnings.append(LAPSED)
            elif item.only_says(Verdict.HOLDS) and self.state.trust[item.entry or ""].disagreement:
                warnings.append(DISPUTED)
            if position < _MOST_COMPARED and item.change in (Change.PROPOSED, Change.ADDED):
                warnings += [DUPLICATE.id] if any(self._compared.copies(item)) else []
                warnings += [RESTATES for _ in self._compared.restated(item)]
            items.append(
                item._replace(warnings=tuple(dict.fromkeys(warnings))) if warnings else item
            )
        return tuple(items)

    def _stands(self, answer: Answer) -> bool:
        if answer.other:
            return self.state.standing.still_disagree(answer)
        return self.state.trust[answer.entry].answer == answer

    def preview_item(self, item_id: str, values: Values, actor: str) -> ItemPreview:
        transaction = Transaction(self.state, actor)
        item = transaction.item(item_id)
        if item.answer:
            return self._preview_answer(transaction, item, item.answer, values)
        fields, findings = promote_reject.choices(transaction, item), self._findings(item)
        edits, notes = self._as_it_stands(transaction, item)
        plan, over_budget = None, False
        try:
            plan = planner.plan(transaction, [Promote(item.id, values, allow_over_budget=True)])
            if item.patches and plan.edits:  # Keeping it mends what it has left broken.
                text = f"Keeping this also changes {', '.join(each.file for each in plan.edits)}."
                notes += [Note("With it", text), *(n for n in plan.notes if n not in notes)]
            if not item.live:
                edits, notes = plan.edits or edits, [*notes, *plan.notes]
                if any(edit.file == item.file and edit.after for edit in edits) and _is_whole(item):
                    edits = (_as_proposed(item), *edits)  # Only its status changes.
                introduced = self._introduced(transaction)
                covered = {finding.rule for finding in introduced}
                standing = findings if item.candidate and item.candidate.line else []
                findings = [*introduced, *(f for f in standing if f.rule not in covered)]
                budget_check.require_room(transaction)
        except OverBudget as refusal:
            over_budget = True
            notes += [
                Note("Make room", line, Tone.WARNING) for line in refusal.detail.split("\n") if line
            ]
        except MemdeskError as refusal:
            notes.append(Note("Not yet", str(refusal), Tone.WARNING))
        said = {note.badge for note in notes}
        shown = [
            f for f in findings if f.rule not in _SAID_BY_THE_COST and f.rule.title not in said
        ]
        notes += map(self._note, shown[:_MOST_NOTES])
        if item.change is not Change.REMOVED and not item.is_request:
            notes += self._compared.notes(item, findings)
        readable = tuple(self._for_reading(transaction, edit, item) for edit in edits)
        # Parts count the lines of the text itself, so they need that text on screen.
        parts = promote_reject.parts(self.state.snapshot.files, item) if readable == edits else ()
        preview = ItemPreview(item, readable, tuple(notes), fields, plan, over_budget)
        form = tuple(self.state.kind.edit_form(item))
        return self._with_opinion(replace(preview, edit_form=form, parts=tuple(parts)))

    def _with_opinion(self, preview: ItemPreview) -> ItemPreview:
        answer, entry = preview.item.opinion, entry_of(preview.item, self.state.snapshot)
        if not answer or not entry:
            return preview
        return replace(
            preview,
            notes=(
                *accepting.notes_on(answer),
                *(n for n in preview.notes if n.badge != planner.LET_IN),
            ),
            excerpts=self._excerpts(answer),
            sides=disagreement.sides(self.state, answer, entry),
        )

    def _excerpts(self, answer: Answer) -> tuple[Excerpt, ...]:
        try:
            return self.state.evidence.repeated(answer._replace(absent=()))[1]
        except Refused:  # The plan says so, where it matters.
            return ()

    def preview_group(self, group: Item) -> ItemPreview:
        """All that one commit brought, as one diff."""
        edits, notes = self._as_it_stands(Transaction(self.state, ""), group)
        found = (f for item in group.members for f in self._findings(item))
        notes += [self._note(f) for f in found if f.rule not in _SAID_BY_THE_COST][:_MOST_NOTES]
        return ItemPreview(group, edits, tuple(notes))

    def _for_reading(self, transaction: Transaction, edit: FileEdit, item: Item) -> FileEdit:
        file = item.file if edit == _as_proposed(item) else edit.file
        show = partial(self.state.kind.for_reading, transaction.snapshot, file)
        return edit._replace(before=show(edit.before), after=show(edit.after))

    def _preview_answer(
        self, transaction: Transaction, item: Item, answer: Answer, values: Values
    ) -> ItemPreview:
        notes, plan, over_budget = accepting.notes_on(answer), None, False
        preview = ItemPreview(item, (), tuple(notes), excerpts=self._excerpts(answer))
        if answer.other:
            sides = disagreement.sides(self.state, answer, self.state.snapshot.by_id[answer.entry])
            fields = disagreement.choices(self.state, answer, values.get("keep", ""))
            preview = replace(preview, sides=sides, fields=fields)
            if not values.get("keep"):
                return preview
        try:
            plan = planner.plan(transaction, [Promote(item.id, values, allow_over_budget=True)])
            notes += [*plan.notes, *map(self._note, self._introduced(transaction)[:_MOST_NOTES])]
            if answer.replace:
                budget_check.require_room(transaction)
        except OverBudget:
            over_budget = True
        except MemdeskError as refusal:
            notes.append(Note("Not yet", str(refusal), Tone.WARNING))
        edits = plan.edits if plan else ()
        return replace(preview, edits=edits, notes=tuple(notes), plan=plan, over_budget=over_budget)

    def _note(self, finding: Finding) -> Note:
        related = self.state.snapshot.by_id.get(finding.related or "")
        text = f"{finding.plain_message} ({finding.place})."
        return Note(
            finding.rule.title, text, harm_of(finding).tone, related.text if related else ""
        )

    def _as_it_stands(
        self, transaction: Transaction, item: Item
    ) -> tuple[tuple[FileEdit, ...], list[Note]]:
        state, files = self.state, self.state.snapshot.files
        if item.change is Change.CONFLICT:
            conflict = promote_reject.conflict_of(transaction, item)
            ours = files.get(item.file) if conflict.base is not None else None
            text = (
                "An agent's write collided with ours. Lines marked − are ours, and + the agent's."
            )
            return (FileEdit(item.file, ours, conflict.theirs),), [
                Note("Conflict", text, Tone.BAD, text_of(files.get(item.file)))
            ]
        if item.patches:
            before = without(files, item.patches)
            earlier = {file: data for file, data in {**files, **before}.items() if data is not None}
            was = state.reread(state.snapshot.sources._replace(files=earlier))
            cost = budget_check.cost_notes(
                was, state.snapshot, live=True, loaded=not state.loading.is_never
            )
            return edits_of(files, item.patches), list(cost)
        if item.proposal and (entry := state.snapshot.by_id.get(item.proposal.about)):
            text = f"{item.actor or 'An agent'} asks for a review of {entry.id}."
            return (FileEdit("The request", None, item.text.encode()),), [
                Note("Review", text, Tone.INFO, entry.text)
            ]
        held = item.proposal.edits if item.proposal else ()
        return held or (_as_proposed(item),), []

    def _findings(self, item: Item) -> list[Finding]:
        kind = self.state.kind
        if item.answer:
            return []
        if item.candidate and item.candidate.line:
            return [
                f
                for f in self.state.findings_by_file.get(item.file, ())
                if item.candidate.holds(f.line)
            ]
        if item.candidate:
            found = findings_in(kind, Passage.of(item.candidate), item.candidate)
            return found or findings_in(kind, Passage(item.file, item.title))
        if item.change is Change.OVERWRITTEN:
            return []  # Its patches are whole files, whose other faults are not its own.
        if item.patches:
            return [
                finding
                for patch in item.patches
                for finding in self._within(patch)
                if not finding.is_style_note or patch.old is None or finding in self._new_notes
            ]
        if not (edits := item.proposal.edits if item.proposal else ()):
            return findings_in(kind, Passage(item.file, item.text))
        added = (text_of(b"\n".join(changed_lines(e.before, e.after)[1])) for e in edits)
        found = findings_in(kind, Passage(item.file, "\n".join(added)))
        notes = [note for edit in edits for note in self._notes_of_held(edit)]
        return [*(finding for finding in found if not finding.is_style_note), *notes]

    def _notes_of_held(self, edit: FileEdit) -> list[Finding]:
        before, after = (
            findings_in(self.state.kind, Passage(edit.file, text_of(data)))
            for data in (edit.before, edit.after)
        )
        return _caused(before, {edit.file: edit.before}, after, {edit.file: edit.after})

    @cached_property
    def _new_notes(self) -> set[Finding]:
        """The style notes that the reviewed text does not have. One reading serves every item."""
        state, files = self.state, self.state.snapshot.files
        agents_own = (Change.ADDED, Change.CHANGED, Change.REMOVED)
        patches = (p for item in state.items if item.change in agents_own for p in item.patches)
        reviewed = {**files, **without(files, patches)}
        earlier = {file: data for file, data in reviewed.items() if data is not None}
        was = state.reread(state.snapshot.sources._replace(files=earlier))
        before = state.findings_of(was, previewing=True)
        return set(_caused(before, earlier, state.judged[0], files))

    def _within(self, patch: Patch) -> list[Finding]:
        data, findings = (
            self.state.snapshot.files.get(patch.file, b""),
            self.state.findings_by_file.get(patch.file, []),
        )
        if patch.end == patch.start:
            return []
        if patch.end - patch.start == len(data):
            return findings
        lines = range(
            data.count(b"\n", 0, patch.start) + 1, data.count(b"\n", 0, patch.end - 1) + 2
        )
        return [finding for finding in findings if finding.line in lines]

    def _introduced(self, transaction: Transaction) -> list[Finding]:
        """Findings that the store would have after the promotion, and does not have now."""
        before, after = Fingerprints(transaction.original), Fingerprints(transaction.snapshot)
        known = {
            before.identity(f)
            for file in transaction.touched
            for f in self.state.findings_by_file.get(file, ())
        }
        found = [f for f in transaction.findings(previewing=True) if f.file in transaction.touched]
        notes = _caused(
            self.state.judged[0], transaction.original.files, found, transaction.snapshot.files
        )
        return [
            *(f for f in found if not f.is_style_note and after.identity(f) not in known),
            *notes,
        ]


def _caused(
    before: Iterable[Finding],
    old_files: Mapping[str, bytes | None],
    after: Iterable[Finding],
    new_files: Mapping[str, bytes | None],
) -> list[Finding]:
    """The style notes that a change adds. Rewording the line of an old one does not make it new."""
    old, new = _notes_by_sort(before), _notes_by_sort(after)
    caused = []
    for sort, notes in new.items():
        if len(notes) > len(old.get(sort, ())):
            file = notes[0].file
            standing = {line.strip() for line in text_of(old_files.get(file)).split("\n")}
            lines = enumerate(text_of(new_files.get(file)).split("\n"), 1)
            changed = {number for number, line in lines if line.strip() not in standing}
            caused += [note for note in notes if sort not in old or note.line in changed]
    return caused


def _notes_by_sort(findings: Iterable[Finding]) -> dict[tuple[str, ...], list[Finding]]:
    by_sort: dict[tuple[str, ...], list[Finding]] = {}
    for note in (finding for finding in findings if finding.is_style_note):
        # A note on a whole entry changes its message as the entry is mended.
        sort = (note.file, note.rule.id, note.message if note.line else note.entry or "")
        by_sort.setdefault(sort, []).append(note)
    return by_sort


def _is_whole(item: Item) -> bool:
    """Whether it waits in the store as a file of its own."""
    return bool(item.candidate and item.candidate.line and item.candidate.end_line is None)


def _as_proposed(item: Item) -> FileEdit:
    return FileEdit("As proposed", None, item.text.encode())
