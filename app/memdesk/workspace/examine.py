"""Everything that a curator should see before deciding on one item."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memdesk.errors import MemdeskError, OverBudget
from memdesk.kinds import rules
from memdesk.kinds.changes import without
from memdesk.kinds.checks import text_findings
from memdesk.model.entries import Entry, State
from memdesk.model.findings import Finding
from memdesk.model.inbox import Change, FileEdit, Item
from memdesk.model.intents import Field, Promote, Values
from memdesk.model.notes import Note, Tone
from memdesk.model.plans import Plan
from memdesk.text import frontmatter
from memdesk.text.encoding import text_of
from memdesk.text.merge import changed_lines
from memdesk.text.similarity import NEARLY_SAME, likeness, sketch, vocabulary
from memdesk.workspace import decisions, planner, room
from memdesk.workspace.findings import Fingerprints
from memdesk.workspace.sitting import Sitting
from memdesk.workspace.view import View

RESTATES = "restates-instructions"
_PASSAGE = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+\.) )")
_RELATED = 0.6  # The share of a short text's telling words that another has too.
_MOST_COMPARED = 100
_MOST_NOTES = 8
_SAID_BY_THE_COST = (
    rules.OVER_BUDGET,
    rules.NEAR_BUDGET,
    rules.NOT_LOADED,
    rules.HALF_LOADED,
    rules.DUPLICATE,
)


@dataclass(frozen=True)
class Examination:
    item: Item
    edits: tuple[FileEdit, ...]
    notes: tuple[Note, ...]
    fields: tuple[Field, ...] = ()
    plan: Plan | None = None  # What promoting would do.
    over_budget: bool = False


class Examiner:
    def __init__(self, view: View) -> None:
        self.view = view

    def with_warnings(self) -> tuple[Item, ...]:
        """The Inbox, each item with the ids of the rules that it trips."""
        items = []
        for position, item in enumerate(self.view.items):
            warnings = [finding.rule.id for finding in self._findings(item)]
            if position < _MOST_COMPARED and item.change in (Change.PROPOSED, Change.ADDED):
                warnings += [rules.DUPLICATE.id for _ in self._copies(item)]
                warnings += [RESTATES for _ in self._restated(item)]
            items.append(
                replace(item, warnings=tuple(dict.fromkeys(warnings))) if warnings else item
            )
        return tuple(items)

    def examine(self, item_id: str, values: Values, actor: str) -> Examination:
        sitting = Sitting(self.view, actor)
        item = sitting.item(item_id)
        fields, findings = decisions.choices(sitting, item), self._findings(item)
        edits, notes = self._as_it_stands(sitting, item)
        plan, over_budget = None, False
        try:
            plan = planner.plan(sitting, [Promote(item.id, values, allow_over_budget=True)])
            if not item.live:
                edits, notes = plan.edits or edits, [*notes, *plan.notes]
                findings = self._introduced(sitting)
                room.require_room(
                    sitting.kind, sitting.original, sitting.snapshot, sitting.staleness
                )
        except OverBudget as refusal:
            over_budget = True
            notes += [
                Note("Make room", line, Tone.WARNING) for line in refusal.detail.split("\n") if line
            ]
        except MemdeskError as refusal:
            notes.append(Note("Not yet", str(refusal), Tone.WARNING))
        shown = (f for f in findings if f.rule not in _SAID_BY_THE_COST)
        notes += [Note(f.rule.title, f"{f.message} ({f.place}).", f.severity.tone) for f in shown][
            :_MOST_NOTES
        ]
        if item.change is not Change.REMOVED and not (item.proposal and item.proposal.about):
            notes += self._comparisons(item, findings)
        return Examination(item, edits, tuple(notes), fields, plan, over_budget)

    def _as_it_stands(
        self, sitting: Sitting, item: Item
    ) -> tuple[tuple[FileEdit, ...], list[Note]]:
        view, files = self.view, self.view.snapshot.files
        if item.change is Change.CONFLICT:
            conflict = decisions.conflict_of(sitting, item)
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
            was = view.reread(replace(view.snapshot.sources, files=earlier))
            order = dict.fromkeys(patch.file for patch in item.patches)
            edits = tuple(FileEdit(file, before[file], files.get(file)) for file in order)
            return edits, list(room.cost_notes(was, view.snapshot, live=True))
        if item.proposal and (entry := view.snapshot.by_id.get(item.proposal.about)):
            text = f"{item.actor or 'An agent'} asks for a review of {entry.id}."
            return (FileEdit("The request", None, item.text.encode()),), [
                Note("Review", text, Tone.INFO, entry.text)
            ]
        held = item.proposal.edits if item.proposal else ()
        return held or (FileEdit("As proposed", None, item.text.encode()),), []

    @cached_property
    def _by_file(self) -> dict[str, list[Finding]]:
        by_file: dict[str, list[Finding]] = {}
        for finding in self.view.judged[0]:
            by_file.setdefault(finding.file, []).append(finding)
        return by_file

    def _findings(self, item: Item) -> list[Finding]:
        if item.candidate and item.candidate.line:
            return [f for f in self._by_file.get(item.file, ()) if item.candidate.holds(f.line)]
        if item.candidate:
            own = item.candidate.findings
            return [*own, *(() if own else text_findings(item.file, item.title))]
        if not item.patches:
            edits = item.proposal.edits if item.proposal else ()
            added = (text_of(b"\n".join(changed_lines(e.before, e.after)[1])) for e in edits)
            return text_findings(item.file, "\n".join(added) if edits else item.text)
        found = []
        for patch in item.patches:
            data = self.view.snapshot.files.get(patch.file, b"")
            first, last = (
                data.count(b"\n", 0, offset) + 1 for offset in (patch.start, patch.end - 1)
            )
            whole = patch.end - patch.start == len(data) and item.change is not Change.OVERWRITTEN
            inside = range(first, last + 1) if patch.end > patch.start and patch.old != data else ()
            found += [
                f
                for f in self._by_file.get(patch.file, ())
                if whole or (f.line in inside and item.change is not Change.OVERWRITTEN)
            ]
        return found

    def _introduced(self, sitting: Sitting) -> list[Finding]:
        """Findings that the store would have after the promotion, and does not have now."""
        before, after = Fingerprints(sitting.original), Fingerprints(sitting.snapshot)
        known = {
            before.identity(f) for file in sitting.touched for f in self._by_file.get(file, ())
        }
        return [
            f
            for f in sitting.findings()
            if f.file in sitting.touched and after.identity(f) not in known
        ]

    def _others(self, item: Item) -> Iterator[Entry]:
        return (entry for entry in self.view.snapshot.active if entry.id != item.entry)

    def _copies(self, item: Item) -> Iterator[Entry]:
        claim = _claim(item)
        phrases = set(
            item.candidate.sketch if item.candidate and item.candidate.sketch else sketch(claim)
        )
        for entry in self._others(item):
            if not phrases.isdisjoint(entry.sketch) and likeness(claim, entry.body) >= NEARLY_SAME:
                yield entry

    @cached_property
    def _passages(self) -> list[tuple[str, str, set[bytes]]]:
        return [
            (file, passage.strip(), words)
            for file, text in self.view.project.instructions.items()
            for passage in _PASSAGE.split(text)
            if len(words := vocabulary(passage)) > 3
        ]

    def _restated(self, item: Item) -> Iterator[tuple[str, str]]:
        words = vocabulary(_claim(item)) if self._passages else set()
        for file, passage, theirs in self._passages:
            shared = len(words & theirs)
            if (
                shared > 3
                and shared >= 0.7 * min(len(words), len(theirs))
                and shared * 4 >= len(theirs)
            ):
                yield file, passage
                return

    def _comparisons(self, item: Item, findings: Sequence[Finding]) -> Iterator[Note]:
        by_id = self.view.snapshot.by_id
        close = {entry.id: entry for entry in self._copies(item)}
        close |= {
            f.related: by_id[f.related]
            for f in findings
            if f.related in by_id and f.related != item.entry and f.related
        }
        for entry in list(close.values())[:3]:
            yield Note(
                "Duplicate", f"“{entry.title}” says nearly the same.", Tone.WARNING, entry.text
            )
        if not close and item.change is not Change.CHANGED and (entry_ := self._most_related(item)):
            yield Note(
                "Similar", f"“{entry_.title}” is on the same subject.", Tone.WARNING, entry_.text
            )
        for file, passage in self._restated(item):
            text = f"{file} already says this, and it outranks a memory. A pointer to it would do."
            yield Note("In the instructions", text, Tone.WARNING, passage)
        for shelved in self.view.shelf:
            if shelved.entry.state is State.REJECTED and shelved.record.text == item.text:
                yield Note(
                    "Rejected before",
                    f"On {shelved.record.at[:10]}: {shelved.record.reason}",
                    Tone.WARNING,
                )
                break

    def _most_related(self, item: Item) -> Entry | None:
        subject = vocabulary(f"{item.title} {item.candidate.description if item.candidate else ''}")

        def relatedness(entry: Entry) -> float:
            theirs = vocabulary(f"{entry.title} {entry.description}")
            return len(subject & theirs) / max(min(len(subject), len(theirs)), 3)

        # A plain search rules most entries out far quicker than comparing their words does.
        cues = [word.decode(errors="ignore") for word in subject]
        texts = (
            (entry, f"{entry.title} {entry.description}".lower()) for entry in self._others(item)
        )
        plausible = (entry for entry, text in texts if sum(cue in text for cue in cues) > 1)
        best = max(plausible, key=relatedness, default=None)
        return best if best and relatedness(best) >= _RELATED else None


def _claim(item: Item) -> str:
    return (
        item.candidate.body
        if item.candidate
        else item.text[frontmatter.parse(item.text).body_offset :]
    )
