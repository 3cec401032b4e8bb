"""Renames a topic, or merges it into another, and takes every link to it along."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.hub import listing
from memdesk.kinds.hub.fixes import relink
from memdesk.kinds.hub.outline import HUB
from memdesk.kinds.hub.topics import is_topic, stem_of
from memdesk.kinds.protocol import Action, Scope, is_active
from memdesk.markdown.links import (
    Span,
    find_links,
    href,
    is_outside,
    resolve,
    retarget,
    with_target,
)
from memdesk.markdown.references import definitions, inlined, spelled_out
from memdesk.markdown.roles import Role, classify, open_fence
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.intents import Act, Field, Input
from memdesk.text.lines import append_block, split_lines
from memdesk.text.names import fold, one_line, slug
from memdesk.text.similarity import vocabulary

_SENTENCE = re.compile(r"[A-Z].*[.!?]\s*")


def is_active_topic(entry: Entry) -> bool:
    return is_active(entry) and is_topic(entry.file)


def _rename_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    folder, name = posixpath.split(act.entry or "")
    yield Field(
        "to",
        "New file name",
        default=posixpath.join(folder, slug(name[:-3]) + ".md"),
        required=True,
    )


def _rename(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    new = posixpath.normpath(act.values["to"].strip().removesuffix(".md") + ".md")
    if new == entry.file:
        return
    if is_outside(new) or not is_topic(new) or re.search(r'[\x00-\x1f<>:"\\|?*]|(?:^|/)\.', new):
        raise MemdeskError(
            f"{new!r} is not a usable topic name.", "Use letters, digits and hyphens."
        )
    if new.casefold() in {name.casefold() for name in draft.taken - {entry.file}}:
        raise Refused(f"{new} exists already.", "Choose another name, or merge the two.")
    _redirect(draft, entry, new)
    draft.rename(entry.file, new)
    if (moved := _moved(draft.text(new), entry.file, new)) != draft.text(new):
        draft.write(new, moved)
    draft.note("New name", f"{entry.file} becomes {new}.")


def _moved(text: str, old: str, new: str) -> str:
    """The text with links that work from its new folder."""

    def rebased(span: Span) -> str | None:
        target = resolve(old, span.target)
        if target is None or target.startswith(("/", "~")):
            return None
        return with_target(text, span, href(new, target))

    return text if posixpath.dirname(old) == posixpath.dirname(new) else retarget(text, rebased)


def _redirect(draft: Draft, entry: Entry, new: str, *, by_name_too: bool = False) -> None:
    """Point every link, wikilink and file-name mention of an entry at another file."""
    base = entry.file.rpartition("/")[2]
    names = {fold(stem_of(entry.file)), fold(entry.file)}
    if by_name_too:
        names.add(fold(entry.name))
    mention = re.compile(rf"(?<![\w./-])(?:{re.escape(entry.file)}|{re.escape(base)})(?![\w-])")
    unique = sum(name.rpartition("/")[2] == base for name in draft.files) == 1
    for file in [name for name in draft.files if name.lower().endswith(".md")]:
        for link in find_links(file, draft.text(file)):
            if link.target == entry.file and link.form == "link":
                relink(draft, file, entry.file, new)
            elif link.form == "wiki" and fold(link.target) in names:
                relink(draft, file, link.target, new)
        if unique and mention.search(text := draft.text(file)):
            draft.write(file, unquote(href(file, new)).join(mention.split(text)))


def other_topics(snapshot: Snapshot, act: Act) -> tuple[tuple[str, str], ...]:
    topics = (entry for entry in snapshot.active if is_topic(entry.file) and entry.id != act.entry)
    return tuple((entry.id, f"{entry.title} ({entry.id})") for entry in topics)


def _merge_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield Field(
        "into", "Merge it into", Input.CHOICE, options=other_topics(snapshot, act), required=True
    )


def _merge(draft: Draft, act: Act) -> None:
    entry, into = draft.entry(act), act.values["into"]
    draft.require_text(entry.file)
    listed = listing.is_listed(draft.text(HUB), into)
    listings = listing.drop_listings(draft, HUB, entry.file) if listed else []
    relink(draft, into, entry.file, None)
    known = draft.text(into)
    unsaid = ""
    for summary in (*(_as_prose(draft, line, entry, into) for line in listings), entry.description):
        if not vocabulary(summary) <= vocabulary(f"{known} {unsaid}"):
            unsaid += f"; {summary}" if unsaid else summary
    clashing = definitions(entry.body).keys() & definitions(known).keys()
    body = inlined(entry.body) if clashing else entry.body
    body = listing.drop_link(into, _moved(body, entry.file, into), into)
    fresh = [unsaid and f"**Merged in:** {unsaid}", *_unsaid_paragraphs(body, known)]
    if any(fresh):
        draft.write(into, append_block(known, "\n\n".join(filter(None, fresh))))
    _redirect(draft, entry, into, by_name_too=True)
    draft.put(entry.file, None)
    draft.keep_in_archive(entry, State.ARCHIVED, f"Merged into {into}")
    draft.note("Archived", f"{entry.file} is kept whole, frontmatter too, and can be restored.")


def _as_prose(draft: Draft, hub_line: str, entry: Entry, into: str) -> str:
    """What a hub line said of an entry, with its other links working from `into`."""
    line = spelled_out(listing.drop_link(HUB, hub_line, entry.file), definitions(draft.text(HUB)))
    return _moved(one_line(line), HUB, into).removeprefix("- ").strip("| ")


def _unsaid_paragraphs(body: str, known: str) -> Iterator[str]:
    """The body, less the paragraphs and whole-line sentences that `known` has already."""
    said = {one_line(line) for line in split_lines(known)}
    pieces = re.split(r"\r?\n\s*\n", body.strip())
    while pieces:
        paragraph = pieces.pop(0)
        while pieces and open_fence(paragraph):
            paragraph += "\n\n" + pieces.pop(0)
        lines = split_lines(paragraph)
        if not said.issuperset(map(one_line, lines)):
            yield "".join(
                line
                for line, role in zip(lines, classify(lines), strict=True)
                if not (role is Role.TEXT and _SENTENCE.fullmatch(line) and one_line(line) in said)
            ).rstrip()


ACTIONS = (
    Action(
        "rename", "Rename", Scope.ENTRY, _rename, _rename_form, lambda entry: is_topic(entry.file)
    ),
    Action("merge", "Merge", Scope.ENTRY, _merge, _merge_form, is_active_topic),
)
