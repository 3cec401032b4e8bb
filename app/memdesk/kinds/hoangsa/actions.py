"""A curator's own changes to a hoangsa root."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.draft import Draft
from memdesk.kinds.hoangsa import grammar, log, moves, rules
from memdesk.kinds.hoangsa.grammar import HOMES, LESSONS, PREFERENCES, QUARANTINE
from memdesk.kinds.protocol import Action, Scope, is_active
from memdesk.kinds.repairs import REASON, archive_form
from memdesk.model.entries import Entry, Outcomes, Snapshot, State
from memdesk.model.intents import Act, Field, Input, plain_options
from memdesk.text.names import shorten

_VERDICTS = (("keep", "Keep"), ("move", f"Move to {PREFERENCES}"), ("drop", "Drop"))


def _new_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield Field("type", "Type", Input.CHOICE, "fact", plain_options(*HOMES))
    yield Field(
        "title", "Trigger" if act.values.get("type") == "lesson" else "First line", required=True
    )
    yield Field("text", "Text", Input.TEXT)


def _new(draft: Draft, act: Act) -> None:
    entry_type, title = act.values["type"], act.values["title"]
    moves.add(draft, HOMES[entry_type], grammar.render(entry_type, title, act.values["text"]))
    log.record(draft, "append", entry_type, title)


def _correct_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    entry = snapshot.by_id[act.entry or ""]
    yield Field("title", "First line", default=entry.name, required=True)
    yield Field("text", "Text", Input.TEXT, entry.body.partition("\n")[2])
    yield REASON


def _correct(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    kept = [line for line in entry.text.split("\n")[1:] if grammar.is_field(line, entry.type)]
    moves.put(
        draft, entry, grammar.render(entry.type, act.values["title"], act.values["text"], kept)
    )
    log.record(draft, "replace", entry.type, act.values["title"], act.values["reason"])
    moves.warn_of_vectors(draft)


def _archive(draft: Draft, act: Act) -> None:
    moves.drop(draft, draft.entry(act), act.values["reason"], act.values["restore_when"])


def _quarantine(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    counts = entry.outcomes or Outcomes()
    moves.add(draft, QUARANTINE, entry.text)
    moves.put(draft, entry, "")
    log.record(
        draft,
        "quarantine",
        "lesson",
        entry.name,
        f"failures={counts.failure}, successes={counts.success}",
    )
    moves.warn_of_vectors(draft)


def _restore(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    moves.add(draft, LESSONS, entry.text)
    moves.put(draft, entry, "")
    log.record(draft, "append", "lesson", entry.name, "restored from quarantine")


def _suggested(entry: Entry) -> str:
    tripped = {finding.rule for finding in entry.findings}
    return (
        "drop"
        if rules.CONTENT_POLICY in tripped
        else "move"
        if rules.MISPLACED_PREFERENCE in tripped
        else "keep"
    )


def _triage_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    entries = [entry for entry in snapshot.active if entry.file != PREFERENCES]
    for entry in sorted(entries, key=lambda entry: _suggested(entry) == "keep"):
        yield Field(entry.id, shorten(entry.title, 48), Input.CHOICE, _suggested(entry), _VERDICTS)


def _triage(draft: Draft, act: Act) -> None:
    for entry in draft.snapshot.active:
        if act.values.get(entry.id) == "drop":
            moves.drop(draft, entry, "Dropped in triage")
        elif act.values.get(entry.id) == "move":
            heading, _, body = entry.body.partition("\n")
            tags = [
                line
                for line in entry.text.split("\n")
                if entry.type == "fact" and line.startswith("tags:")
            ]
            moves.add(draft, PREFERENCES, grammar.render("preference", heading, body, tags))
            moves.put(draft, entry, "")
            log.record(draft, "append", "preference", heading)
            log.record(draft, "remove", entry.type, heading, f"moved to {PREFERENCES}")


ACTIONS = (
    Action("new", "New entry", Scope.STORE, _new, _new_form),
    Action("triage", "Triage facts and lessons", Scope.STORE, _triage, _triage_form),
    Action("correct", "Correct", Scope.ENTRY, _correct, _correct_form),
    Action("archive", "Archive", Scope.ENTRY, _archive, archive_form),
    Action(
        "quarantine",
        "Quarantine",
        Scope.ENTRY,
        _quarantine,
        applies=lambda e: is_active(e) and e.type == "lesson",
    ),
    Action(
        "restore", "Restore", Scope.ENTRY, _restore, applies=lambda e: e.state is State.QUARANTINED
    ),
)
