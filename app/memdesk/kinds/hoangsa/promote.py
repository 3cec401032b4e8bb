"""Promotes and rejects hoangsa's pending facts, lessons and skill drafts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, Values
from memdesk.errors import Refused
from memdesk.kinds.hoangsa import grammar, log, moves
from memdesk.kinds.hoangsa.grammar import HOMES
from memdesk.kinds.hoangsa.read import read_entry, read_skill, same_trigger
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Proposal
from memdesk.text.names import shorten, slug
from memdesk.text.secrets import redact

_SKILL_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_ON_CONFLICT = (
    ("", "Choose…"),
    ("replace", "Replace the other"),
    ("merge", "Merge the two"),
    ("both", "Keep both"),
)


def candidate(snapshot: Snapshot, proposal: Proposal) -> Entry:
    name = slug(redact(proposal.title))
    if proposal.type == "skill":
        return read_skill(f"skills/{name}.draft/SKILL.md", proposal.body)._replace(line=0)
    file = HOMES[proposal.type]
    body = "" if proposal.body.strip() == proposal.title else proposal.body
    block = grammar.only_entry(grammar.render(proposal.type, proposal.title, body))
    return read_entry(file, f"{file}#{name}", block)._replace(state=State.PENDING, line=0)


def choices(snapshot: Snapshot, entry: Entry, replaces: str) -> Iterator[Field]:
    if entry.type == "skill":
        yield Field("name", "Install as", default=entry.name.strip("\"'"), required=True)
        return
    if not replaces and same_trigger(snapshot, entry):
        yield Field("conflict", "A lesson has this trigger", Input.CHOICE, options=_ON_CONFLICT)
    file = HOMES[entry.type]
    cap = next((budget for budget in snapshot.budgets if budget.file == file), None)
    if cap and cap.used + len(entry.text.strip().encode()) + 2 > cap.limit:
        others = sorted((e for e in snapshot.active if e.file == file), key=lambda e: -len(e.text))
        named = tuple(
            (e.id, f"{shorten(e.title, 60)} ({len(e.text.encode()):,} bytes)") for e in others
        )
        yield Field("replaces", "Replace", Input.CHOICE, replaces, (("", "Nothing"), *named))
        yield Field("merge", "Merge into", Input.CHOICE, "", (("", "Nothing"), *named))
        yield Field("remove", "Remove", Input.CHOICES, "", named)


def promote(draft: Draft, entry: Entry, text: str, values: Values) -> None:
    if entry.type == "skill":
        _install(draft, entry, text, values["name"])
        return
    snapshot, heading = draft.snapshot, grammar.only_entry(text).heading
    replaced, merge_into = (
        snapshot.by_id.get(values.get(key, "")) for key in ("replaces", "merge")
    )
    if (rival := same_trigger(snapshot, entry._replace(name=heading))) and rival not in (
        replaced,
        merge_into,
    ):
        if not values.get("conflict"):
            raise Refused(
                f"The lesson at {rival.file}:{rival.line} has the same trigger.",
                "Choose how to settle the conflict: replace, merge or both.",
            )
        replaced = rival if values["conflict"] == "replace" else replaced
        merge_into = rival if values["conflict"] == "merge" else merge_into
    leaving = [snapshot.by_id.get(entry_id) for entry_id in values.get("remove", "").split("\n")]
    for other in dict.fromkeys(filter(None, [*leaving, replaced])):
        if other != merge_into:
            why = "Replaced by" if other == replaced else "Removed to make room for"
            moves.drop(draft, other, f"{why} “{shorten(redact(heading), 80)}”")
    if merge_into:
        moves.put(draft, merge_into, moves.merged(merge_into, text))
    else:
        moves.add(draft, HOMES[entry.type], text)
    if entry.line:
        moves.put(draft, entry, "")
    log.record(draft, "promote", entry.type, heading)


def reject(draft: Draft, entry: Entry, reason: str) -> None:
    if entry.type == "skill":
        for file in _draft_files(draft, entry):
            draft.put(file, None)
    elif entry.line:
        moves.put(draft, entry, "")
    if entry.line:
        log.record(draft, "reject", entry.type, entry.name, reason)


def _draft_files(draft: Draft, entry: Entry) -> list[str]:
    folder = entry.file.removesuffix("SKILL.md")
    every = [*draft.files, *draft.original.sources.unread] if entry.line else []
    return [file for file in every if file.startswith(folder)]


def _install(draft: Draft, entry: Entry, text: str, name: str) -> None:
    if not _SKILL_NAME.fullmatch(name):
        raise Refused(
            f"{name!r} is not a plain folder name.", "Use lower-case letters, digits and hyphens."
        )
    folder = f"skills/{name}"
    if any(f"{taken}/".casefold().startswith(f"{folder}/") for taken in draft.taken):
        raise Refused(
            f"{folder} exists already, and is never overwritten.", "Install it under another name."
        )
    for file in _draft_files(draft, entry):
        draft.put(f"{folder}/{file.split('/', 2)[2]}", draft.files.get(file))
        draft.put(file, None)
    if text != draft.text(f"{folder}/SKILL.md"):
        draft.write(f"{folder}/SKILL.md", text)
    log.record(draft, "install", "skill", name, f"from draft {entry.file.rpartition('/')[0]}")
