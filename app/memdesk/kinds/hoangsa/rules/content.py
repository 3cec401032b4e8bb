"""Entries that use up a cap and do not belong under it, and the triage that sorts them out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from memdesk.editing.common import MakeRoom
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, Values
from memdesk.errors import MemdeskError
from memdesk.kinds.hoangsa import grammar, log, moves
from memdesk.kinds.hoangsa.grammar import PREFERENCES
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import EntryCheck
from memdesk.text.names import shorten

CONTENT_POLICY = Rule(
    "content-policy",
    Severity.WARNING,
    "Against the content policy",
    "A handoff, or only a hash, date or path, uses up the cap and tells a later session nothing.",
    when="An entry is a session handoff, or is only a hash, a date or a path.",
    remedy="Triage the store.",
)
MISPLACED_PREFERENCE = Rule(
    "misplaced-preference",
    Severity.NOTE,
    "Reads like a preference",
    "What a person prefers belongs in USER.md, which has a cap of its own.",
    when="A fact or a lesson reads like a person's preference.",
    remedy="Triage the store.",
)
_BREACHES = {
    "session_handoff": "A session handoff",
    "commit_sha_only": "Only a commit hash",
    "date_only": "Only a date",
    "path_only": "Only a path",
}
_VERDICTS = (("keep", "Keep"), ("move", f"Move to {PREFERENCES}"), ("drop", "Drop"))


@EntryCheck
def content(entry: Entry) -> Iterator[Finding]:
    if entry.type == "skill":
        return
    judged = (
        f"{entry.name} => {entry.body.removeprefix(entry.name).strip()}"
        if entry.type == "lesson"
        else entry.body
    )
    fix = Triage() if entry.state is State.ACTIVE and entry.type != "preference" else None
    if breach := grammar.policy_breach(judged):
        message = f"{_BREACHES[breach]} ({breach})"
        yield CONTENT_POLICY.at(entry.file, entry.line, message, entry=entry.id, fix=fix)
    elif entry.type != "preference" and grammar.reads_like_preference(judged):
        yield MISPLACED_PREFERENCE.at(
            entry.file, entry.line, f"A {entry.type}", entry=entry.id, fix=fix
        )


def _suggested(entry: Entry) -> str:
    verdicts = {CONTENT_POLICY: "drop", MISPLACED_PREFERENCE: "move"}
    return next((verdicts[finding.rule] for finding in content.run(entry)), "keep")


class Triage(MakeRoom):
    """Its form has a field for each entry, named by that entry's id."""

    id = "triage"
    label = "Triage facts and lessons"
    verdicts: tuple[tuple[str, str], ...] = ()

    @property
    def values(self) -> dict[str, str]:
        return dict(self.verdicts)

    def with_values(self, values: Values) -> Self:
        return type(self)(verdicts=tuple({**self.values, **values}.items()))

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        entries = [entry for entry in snapshot.active if entry.file != PREFERENCES]
        for entry in sorted(entries, key=lambda entry: _suggested(entry) == "keep"):
            yield Field(
                entry.id, shorten(entry.title, 48), Input.CHOICE, _suggested(entry), _VERDICTS
            )

    def plan(self, draft: Draft) -> None:
        snapshot, verdicts = draft.snapshot, self.values
        if unknown := verdicts.keys() - snapshot.by_id.keys():
            raise MemdeskError(
                f"triage has no field {min(unknown)!r}.", "Name entries by their ids."
            )
        for entry in snapshot.active:
            if verdicts.get(entry.id) == "drop":
                moves.drop(draft, entry, "Dropped in triage")
            elif verdicts.get(entry.id) == "move":
                _move_to_preferences(draft, entry)


def _move_to_preferences(draft: Draft, entry: Entry) -> None:
    heading, _, body = entry.body.partition("\n")
    lines = entry.text.split("\n") if entry.type == "fact" else []
    tags = [line for line in lines if line.startswith("tags:")]
    moves.add(draft, PREFERENCES, grammar.render("preference", heading, body, tags))
    moves.put(draft, entry, "")
    log.record(draft, "append", "preference", heading)
    log.record(draft, "remove", entry.type, heading, f"moved to {PREFERENCES}")
