"""Finds every place where a file points at a topic, and repoints or removes those links."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.kinds.hub.graph import Targets
from memdesk.kinds.hub.topics import stem_of
from memdesk.markdown import edits
from memdesk.markdown.document import Document
from memdesk.markdown.edits import TextEdit
from memdesk.markdown.links import href, mentions, path_of
from memdesk.markdown.nodes import LinkForm, LinkNode, Span
from memdesk.model.entries import Link
from memdesk.model.notes import Tone
from memdesk.text.names import fold


class Reference(NamedTuple):
    span: Span
    topic: str
    link: LinkNode | None  # None for a bare file name.
    in_code: bool = False  # A file name that is part of a command or a listing.


def references(document: Document, file: str, targets: Targets) -> list[Reference]:
    found = []
    for link in document.links:
        wiki = link.form is LinkForm.WIKI
        target = link.target if wiki else path_of(file, link)
        if target and (topic := targets.of(file, Link(target, 0, "wiki" if wiki else "link"))):
            found.append(Reference(Span(link.start, link.end), topic, link))
    wikilinks = {link.spelled.start for link in document.links if link.form is LinkForm.WIKI}
    for span in mentions(document):
        name, code = document.source(span), document.code_at(span.start)
        if span.start not in wikilinks and (topic := _mentioned(name, file, targets)):
            alone = (
                code and code in document.code_spans and document.source(code).strip("` ") == name
            )
            found.append(
                Reference(code if code and alone else span, topic, None, bool(code and not alone))
            )
    return sorted(found, key=lambda each: each.span)


def _mentioned(name: str, file: str, targets: Targets) -> str | None:
    """`docs/deploy.md` is some file of the project, even if a topic is called `deploy.md`."""
    topic = targets.of(file, Link(name.removeprefix("./"), 0, "mention"))
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), name))
    return topic if topic in (beside, name) or "/" not in name else None


def files_pointing_at(draft: Draft, topic: str) -> Iterator[str]:
    """The Markdown files that may do so. A topic's links are known without parsing it again."""
    snapshot = draft.snapshot
    for file in list(draft.files):
        known = file in snapshot.by_id and not file.lower().endswith(".pending.md")
        if file.lower().endswith(".md") and (
            not known or file == topic or topic in snapshot.links_out.get(file, ())
        ):
            yield file


def redirect(draft: Draft, targets: Targets, old: str, new: str, *, keeps_its_name: bool) -> None:
    """Point every link, wikilink and bare name of one topic at another. Code is left as it is."""
    for file in list(files_pointing_at(draft, old)):
        document, changes = draft.document(file), list[TextEdit]()
        stamp = document.frontmatter.find("verified_sources")
        for span, topic, link, in_code in references(document, file, targets):
            line = document.line_of(span.start)
            if topic != old or (stamp and stamp.start == line):
                continue
            if in_code:
                text = f"Code on line {line + 1} of {file} names {old}, and is left as it is."
                draft.note("Not changed", text, Tone.WARNING)
            elif link is None:
                name = document.source(span).strip("` ")
                relative = posixpath.relpath(f"/{new}", f"/{posixpath.dirname(file)}")
                changes.append(edits.rewrite(span, document.source(span).replace(name, relative)))
            elif link.form is not LinkForm.WIKI:
                changes += edits.retarget(document, link, href(file, new))
            elif not keeps_its_name or fold(link.target) in (fold(old), fold(stem_of(old))):
                changes += edits.retarget(document, link, stem_of(new))
        if changes:
            draft.edit(file, changes)


def relink(draft: Draft, file: str, new_targets: Mapping[str, str | None]) -> None:
    """Point the links to each target at its new file, or with None leave only their words."""
    document, changes = draft.document(file), list[TextEdit]()
    for link in document.links:
        wiki = link.form is LinkForm.WIKI
        if (target := link.target if wiki else path_of(file, link)) in new_targets:
            if (new := new_targets[target or ""]) is None:
                changes += edits.unlink(document, link)
            else:
                changes += edits.retarget(document, link, stem_of(new) if wiki else href(file, new))
    if changes:
        draft.edit(file, changes)


def unlink(draft: Draft, targets: Targets, file: str, topic: str) -> list[int]:
    """Leave only the words of the links to a topic, and return their line numbers."""
    document = draft.document(file)
    links = [r.link for r in references(document, file, targets) if r.link and r.topic == topic]
    if links:
        draft.edit(file, [edit for link in links for edit in edits.unlink(document, link)])
    return [document.line_of(k.start) + 1 for k in links if k.form is not LinkForm.DEFINITION]
