"""Adds, corrects, renames and archives a note."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import REASON, Archive, Correct, New
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.notes.references import PREFIX, name_of, references
from memdesk.markdown import edits
from memdesk.markdown.document import parse
from memdesk.markdown.edits import TextEdit
from memdesk.markdown.excerpt import rebased
from memdesk.markdown.inline import inert
from memdesk.markdown.links import href, is_outside
from memdesk.model.entries import Snapshot, State
from memdesk.model.notes import Tone
from memdesk.text.names import slug, unused_file
from memdesk.text.secrets import redact


def free_name(snapshot: Snapshot, title: str) -> str:
    return unused_file(slug(redact(title)), snapshot.sources.names)


def note_text(title: str, body: str) -> str:
    document = parse(body := body.strip("\r\n").rstrip() + "\n")
    has_own_opening = (
        document.frontmatter.lines or document.headings[:1] == document.blocks[:1] != []
    )
    return body if has_own_opening else f"# {inert(title)}\n\n{body}"


def warn_of_references(draft: Draft, file: str) -> None:
    """They are parts of sentences, which only a person can mend."""
    notes = draft.snapshot.entries
    if others := [note.file for note in notes if any(k.target == file for k in note.links)]:
        named = ", ".join(others[:5]) + (" and others" if others[5:] else "")
        draft.note("Still named", f"{file} is still referred to in {named}.", Tone.WARNING)


class NewNote(New):
    text: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield Field("title", "Title", required=True, hint="The agent chooses a note by its name")
        yield Field("text", "Note", Input.TEXT, required=True)

    def plan(self, draft: Draft) -> None:
        draft.create(free_name(draft.snapshot, self.title), note_text(self.title, self.text))


class CorrectNote(Correct):
    text: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        body = snapshot.by_id[self.entry].body.strip("\r\n")
        yield Field("text", "Corrected text", Input.TEXT, body, required=True)
        yield REASON

    def plan(self, draft: Draft) -> None:
        document = draft.document(file := draft.entry(self).file)
        lines = range(document.frontmatter.lines, len(document.lines))
        first = next((i for i in lines if document.lines[i].strip()), lines.start)
        draft.edit(file, [edits.replace_lines(document, range(first, lines.stop), self.text)])


class ArchiveNote(Archive):
    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        draft.delete(entry.file)
        draft.keep_in_archive(entry, State.ARCHIVED, self.reason, self.restore_when)


class RenameNote(Action):
    id = "rename"
    label = "Rename"
    done = "Renamed"
    batches = False
    scope = Scope.ENTRY
    to: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield Field("to", "New file name", default=self.entry, required=True)

    def plan(self, draft: Draft) -> None:
        old = draft.entry(self).file
        new = posixpath.normpath(self.to.strip().removesuffix(".md") + ".md")
        if new == old:
            return
        if is_outside(new) or not re.fullmatch(r"[\w/-]+\.md", new):
            advice = "Use letters, digits, hyphens, underscores and slashes."
            raise MemdeskError(f"{new!r} is not a usable name for a note.", advice)
        if new.casefold() in {name.casefold() for name in draft.taken - {old}}:
            raise Refused(f"{new} exists already.", "Choose another name.")
        for file in [file for file, targets in draft.snapshot.links_out.items() if old in targets]:
            draft.edit(file, _redirected(draft, file, old, new))
        draft.rename(old, new, rebased(draft.document(old), old, new))
        draft.note("New name", f"{old} becomes {new}.")


def _redirected(draft: Draft, file: str, old: str, new: str) -> Iterator[TextEdit]:
    document, spelled = draft.document(file), PREFIX + name_of(new)
    for span, _, link in [each for each in references(document, file) if each.file == old]:
        code = document.code_at(span.start)
        if link:
            yield from edits.retarget(document, link, href(file, new))
        elif not code:
            yield edits.rewrite(span, spelled)
        elif document.source(code).strip("` ") == document.source(span):
            yield edits.rewrite(code, f"`{spelled}`")
        else:
            line = document.line_of(span.start) + 1
            text = f"Code on line {line} of {file} names {old}, and is left as it is."
            draft.note("Not changed", text, Tone.WARNING)
