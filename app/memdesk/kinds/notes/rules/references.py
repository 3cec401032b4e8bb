"""References to notes that do not exist."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.kinds.notes.references import PREFIX, name_of
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.names import shorten
from memdesk.text.secrets import redact

BROKEN_REFERENCE = Rule(
    "broken-reference",
    Severity.WARNING,
    "Broken reference",
    "The agent is sent to a note that it cannot open.",
    when="A `mem:` reference or a Markdown link names a note that does not exist.",
    remedy="Edit the reference.",
)
_INSTRUCTIONS = "memory_maintenance.md"  # Serena writes this note, and its references are examples.
_ELSEWHERE = "global/"  # Each person has their own.


@StoreCheck
def broken_references(context: Context) -> Iterator[Finding]:
    sources = context.snapshot.sources
    unknown = (_ELSEWHERE, *(f"{name}/" for name in sources.unread))
    missing = [
        (note.file, link)
        for note in context.snapshot.entries
        for link in note.links
        if link.target not in sources.names and not link.target.startswith(unknown)
        if note.file != _INSTRUCTIONS
    ]
    links = [(file, link) for file, link in missing if link.form == "link"]
    in_project, ignored = context.explained(links) if links else ((), ())
    for file, link in (each for each in missing if each not in in_project and each not in ignored):
        spelled = link.target if link.form == "link" else PREFIX + name_of(link.target)
        name = shorten(redact(spelled), 100)
        yield BROKEN_REFERENCE.at(
            file, link.line, f"{name} does not exist", entry=file, subject=name
        )
