"""A curator's own changes to a hoangsa root."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.common import REASON, Archive, Correct, New, Quarantine, Restore
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, plain_options
from memdesk.kinds.hoangsa import grammar, log, moves
from memdesk.kinds.hoangsa.grammar import HOMES, LESSONS, QUARANTINE
from memdesk.model.entries import Entry, Outcomes, Snapshot, State


class NewEntry(New):
    type: str = ""
    text: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield Field("type", "Type", Input.CHOICE, "fact", plain_options(*HOMES))
        yield Field("title", "Trigger" if self.type == "lesson" else "First line", required=True)
        yield Field("text", "Text", Input.TEXT)

    def plan(self, draft: Draft) -> None:
        moves.add(draft, HOMES[self.type], grammar.render(self.type, self.title, self.text))
        log.record(draft, "append", self.type, self.title)


class CorrectFactOrLesson(Correct):
    title: str = ""
    text: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        entry = snapshot.by_id[self.entry]
        first = "Trigger" if entry.type == "lesson" else "First line"
        yield Field("title", first, default=entry.name, required=True)
        yield Field("text", "Text", Input.TEXT, entry.body.partition("\n")[2])
        yield REASON

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        kept = [line for line in entry.text.split("\n")[1:] if grammar.is_field(line, entry.type)]
        moves.put(draft, entry, grammar.render(entry.type, self.title, self.text, kept))
        log.record(draft, "replace", entry.type, self.title, self.reason)
        moves.warn_of_vectors(draft)


class DropEntry(Archive):
    def plan(self, draft: Draft) -> None:
        moves.drop(draft, draft.entry(self), self.reason, self.restore_when)


class QuarantineLesson(Quarantine):
    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state is State.ACTIVE and entry.type == "lesson"

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        counts = entry.outcomes or Outcomes()
        moves.add(draft, QUARANTINE, entry.text)
        moves.put(draft, entry, "")
        reason = f"failures={counts.failure}, successes={counts.success}"
        log.record(draft, "quarantine", "lesson", entry.name, reason)
        moves.warn_of_vectors(draft)


class RestoreLesson(Restore):
    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state is State.QUARANTINED

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        moves.add(draft, LESSONS, entry.text)
        moves.put(draft, entry, "")
        log.record(draft, "append", "lesson", entry.name, "restored from quarantine")
