"""Turns a folder of notes into a snapshot. Each file is one entry."""

from __future__ import annotations

from memdesk.kinds.notes.references import name_of, references
from memdesk.kinds.parse_cache import ParseCache
from memdesk.markdown.document import Document
from memdesk.markdown.inline import plain
from memdesk.model.budgets import LoadedText
from memdesk.model.entries import Entry, Link, Snapshot
from memdesk.model.store import Policy, Sources
from memdesk.text.dates import first_date
from memdesk.text.encoding import text_of
from memdesk.text.lines import digest
from memdesk.text.names import one_line, shorten
from memdesk.text.similarity import sketch

_LISTING = "Names of the notes"
_NAMES_LOAD = "Serena gives the agent only these names. It opens a note when it chooses to"
_NOTHING_LOADS = "not loaded at the start; a rule tells the agent to read them"


def is_note(file: str) -> bool:
    return file.lower().endswith(".md")


def read(sources: Sources, policy: Policy, cache: ParseCache, *, names_load: bool) -> Snapshot:
    notes = cache.entries(
        read_note, [each for each in sorted(sources.files.items()) if is_note(each[0])]
    )
    files = {file for file in (*sources.files, *sources.unread) if is_note(file)}
    names = "\n".join(sorted(map(name_of, files)))
    status = _NAMES_LOAD if names_load else _NOTHING_LOADS
    listing = LoadedText(_LISTING, names, names * names_load, status=status, generated=True)
    return Snapshot(
        sources,
        policy,
        entries=tuple(notes),
        loaded_texts=(listing,),
        unread_loaded=tuple(sources.unread.keys() & {"."}),
        links_out={
            note.id: tuple(dict.fromkeys(k.target for k in note.links if k.target in files))
            for note in notes
        },
    )


def read_note(file: str, data: bytes) -> Entry:
    document = Document(text := text_of(data))
    values, body = document.frontmatter.values(), text[document.frontmatter.body_offset :]
    titled = document.title if document.title in document.blocks[:1] else None
    heading = plain(document.heading_text(titled)[:400]) if titled else ""
    links = (
        Link(each.file, document.line_of(each.span.start) + 1, "link" if each.link else "wiki")
        for each in references(document, file)
    )
    return Entry(
        id=file,
        file=file,
        title=shorten(values.get("title") or heading or name_of(file), 120),
        text=text,
        body=body,
        revision=digest(data),
        description=one_line(values.get("description", "")),
        type="note",
        name=name_of(file),
        written=first_date(file),
        links=tuple(dict.fromkeys(links)),
        sketch=sketch(body),
    )
