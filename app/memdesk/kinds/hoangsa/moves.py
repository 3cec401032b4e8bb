"""Adds, replaces and removes entries in the native grammar, with the native log lines."""

from __future__ import annotations

from memdesk.editing.draft import Draft
from memdesk.kinds.hoangsa import grammar, log
from memdesk.kinds.hoangsa.config import CONFIG, read_config
from memdesk.kinds.hoangsa.grammar import PENDING, QUARANTINE
from memdesk.model.entries import Entry, State
from memdesk.model.notes import Tone
from memdesk.text.lines import newline_of, split_lines


def add(draft: Draft, file: str, text: str) -> None:
    old = draft.text(file) or (f"# {file}\n" if file != QUARANTINE else "")
    newline = newline_of(old)
    entry = "".join(line.rstrip("\r\n") + newline for line in [*split_lines(text.strip()), ""])
    draft.write(file, old + (newline if not old.endswith("\n") and bool(old) else "") + entry)


def put(draft: Draft, entry: Entry, text: str) -> None:
    """Replace an entry, which is found again by its text since lines may have moved."""
    same = (
        e for e in draft.snapshot.entries if (e.file, e.revision) == (entry.file, entry.revision)
    )
    now = min(same, key=lambda each: abs(each.line - entry.line))
    draft.splice(now.file, now.line - 1, now.end_line or 0, split_lines(text))
    if now.file in PENDING and not draft.text(now.file).strip():
        draft.write(now.file, f"# {now.file}\n")  # Deleting it could lose a racing append.


def drop(draft: Draft, entry: Entry, reason: str, restore_when: str = "") -> None:
    put(draft, entry, "")
    log.record(draft, "remove", entry.type, entry.name, reason)
    draft.keep_in_archive(entry, State.ARCHIVED, reason, restore_when)
    warn_of_vectors(draft)


def merged(entry: Entry, text: str) -> str:
    """The entry with another's words added, keeping its own tags, footers and counters."""
    own = grammar.only_entry(entry.text)
    other = grammar.fields(grammar.only_entry(text), entry.type)
    body = grammar.fields(own, entry.type).body
    same_heading = grammar.case_blind(other.heading) == grammar.case_blind(own.heading)
    fresh = [
        line
        for line in (other.body if same_heading else other.text).split("\n")
        if line not in body
    ]
    kept = [line for line in own.lines[1:] if grammar.is_field(line, entry.type)]
    return grammar.render(entry.type, own.heading, "\n".join([body, *fresh]).strip(), kept)


def warn_of_vectors(draft: Draft) -> None:
    if read_config(draft.files.get(CONFIG)).vectors:
        text = (
            "The server's vector index is never cleaned, "
            "so memory_recall may still return the old text."
        )
        draft.note("May be recalled", text, Tone.WARNING)
