"""A curator's own changes to a hub store: new, rename, merge, move, correct and archive."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.draft import Draft
from memdesk.kinds.hub import listing, promote
from memdesk.kinds.hub.fixes import relink
from memdesk.kinds.hub.outline import CATALOGUE, HUB, outline
from memdesk.kinds.hub.topics import TYPES, is_topic, stem_of
from memdesk.kinds.protocol import Action, Scope, is_active
from memdesk.kinds.repairs import REASON, archive_form
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Proposal
from memdesk.model.intents import Act, Field, Input, plain_options
from memdesk.text import frontmatter
from memdesk.text.encoding import text_of
from memdesk.text.lines import append_block, split_lines
from memdesk.text.links import (
    Span,
    find_links,
    href,
    is_outside,
    resolve,
    retarget,
    with_target,
)
from memdesk.text.markdown import Role, classify, open_fence
from memdesk.text.names import fold, one_line, slug
from memdesk.text.references import definitions, inlined, spelled_out
from memdesk.text.similarity import vocabulary

_END = "(end)"
_PROMPTS = {
    "user": ("What does this person prefer?", "Who confirmed it, and when"),
    "feedback": ("What is the lesson?", "The correction or incident behind it"),
    "project": ("What is not obvious from the code?", "The plan, decision or issue"),
    "reference": ("Where is the authority on this?", "The maintained document"),
}
_SENTENCE = re.compile(r"[A-Z].*[.!?]\s*")
_STATUSES = ("current guidance", "observation", "proposed guidance")


def _is_active_topic(entry: Entry) -> bool:
    return is_active(entry) and is_topic(entry.file)


def _new_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    entry_type = act.values.get("type", TYPES[0])
    claim, source = _PROMPTS.get(entry_type, _PROMPTS["project"])
    yield Field("type", "Type", Input.CHOICE, TYPES[0], plain_options(*TYPES))
    yield Field("title", "Title", required=True)
    yield Field("text", "Memory", Input.TEXT, required=True, hint=claim)
    yield Field("scope", "Scope", hint="Who and what it applies to")
    yield Field("source", "Source", hint=source)
    yield Field("observed", "Observed", hint="Today, unless you give a date")
    yield Field("status", "Status", Input.CHOICE, _STATUSES[0], plain_options(*_STATUSES))
    yield Field(
        "why", "Why", required=entry_type == "feedback", hint="The problem that it prevents"
    )
    yield Field("how", "How to apply", required=entry_type == "feedback")
    yield listing.section_field(snapshot, entry_type)


def _new(draft: Draft, act: Act) -> None:
    values = {**act.values, "observed": act.values["observed"] or str(draft.today)}
    labels = {"scope": "Scope", "source": "Source", "observed": "Observed", "status": "Status"}
    labels |= {"why": "Why", "how": "How to apply"}
    details = "\n".join(
        f"**{label}:** {values[key]}" for key, label in labels.items() if values[key]
    )
    proposal = Proposal(values["title"], values["type"], f"{values['text'].strip()}\n\n{details}\n")
    entry = promote.candidate(draft.snapshot, proposal)
    promote.promote(draft, entry, entry.text, values)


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
    draft.write(new, _moved(draft.text(new), entry.file, new))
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


def _others(snapshot: Snapshot, act: Act) -> tuple[tuple[str, str], ...]:
    topics = (entry for entry in snapshot.active if is_topic(entry.file) and entry.id != act.entry)
    return tuple((entry.id, f"{entry.title} ({entry.id})") for entry in topics)


def _merge_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield Field(
        "into", "Merge it into", Input.CHOICE, options=_others(snapshot, act), required=True
    )


def _merge(draft: Draft, act: Act) -> None:
    entry, into = draft.entry(act), act.values["into"]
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
    draft.shelve(entry, State.ARCHIVED, f"Merged into {into}")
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


def _correct_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    entry = snapshot.by_id[act.entry or ""]
    if is_topic(entry.file):
        yield Field("description", "Description", default=entry.description)
    yield Field("text", "Corrected text", Input.TEXT, entry.body.strip(), required=True)
    yield REASON


def _correct(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    remark = f"**Corrected {draft.today}:** {one_line(act.values['reason'])}"
    body_lines = len(split_lines(entry.body.lstrip("\r\n")))
    end = entry.end_line or len(split_lines(entry.text))
    draft.splice(
        entry.file, end - body_lines, end, [*split_lines(act.values["text"].strip()), "", remark]
    )
    if act.values.get("description", entry.description) != entry.description:
        described = {"description": act.values["description"]}
        draft.write(entry.file, frontmatter.set_values(draft.text(entry.file), described))


def _supersede_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield Field("by", "Superseded by", Input.CHOICE, options=_others(snapshot, act), required=True)
    yield REASON


def _supersede(draft: Draft, act: Act) -> None:
    entry, by = draft.entry(act), act.values["by"]
    remark = (
        f"**Superseded {draft.today}** by [{stem_of(by)}]({href(entry.file, by)}): "
        f"{act.values['reason']}"
    )
    marked = frontmatter.set_values(entry.text, {"status": "superseded", "superseded_by": by})
    draft.write(entry.file, append_block(marked, remark))
    if listing.is_listed(draft.text(HUB), entry.file) and not listing.is_listed(
        draft.text(HUB), by
    ):
        successor = draft.original.by_id[by]
        line = listing.hub_line(successor.title, by, successor.description)
        listing.add_lines(draft, [line], listing.best_section(draft.original, successor.type))
    listing.unlist(draft, HUB, entry.file)


def withdraw(draft: Draft, entry: Entry) -> None:
    """Take an entry and every link to it out of the store."""
    if entry.end_line is not None:
        hub = outline(draft.text(HUB))
        part = next(part for part in hub.parts if part.start == entry.line - 1)
        # The hub's title, and a heading with subsections, belong to more than this entry.
        shared = part.level == 1 or any(
            p.start == part.end and p.level > part.level > 0 for p in hub.parts
        )
        draft.splice(HUB, part.start + shared, entry.end_line if shared else part.end, [])
        return
    for file in [
        name for name in draft.files if name.lower().endswith(".md") and name != entry.file
    ]:
        if any(link.target == entry.file for link in find_links(file, draft.text(file))):
            if file in (HUB, CATALOGUE) or stem_of(file).startswith("index"):
                listing.unlist(draft, file, entry.file)
            else:
                relink(draft, file, entry.file, None)
    draft.put(entry.file, None)


def _archive(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    withdraw(draft, entry)
    draft.shelve(entry, State.ARCHIVED, act.values["reason"], act.values["restore_when"])


def _move_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    hub = outline(text_of(snapshot.files.get(HUB)))
    titles = [section.title for section in hub.sections if section.title]
    index = act.place.line - 1 if act.place else 0
    if hub.roles[index : index + 1] == [Role.HEADING]:
        options = (*plain_options(*titles), (_END, "The end of the hub"))
        yield Field("to", "Move the section before", Input.CHOICE, options[0][0], options)
    else:
        options = ((listing.TOP, "Before the sections"), *plain_options(*titles))
        yield Field("to", "Move the bullet to", Input.CHOICE, options[-1][0], options)


def _move(draft: Draft, act: Act) -> None:
    _, index = draft.locate(act)
    hub, to = outline(draft.text(HUB)), act.values["to"]
    section = hub.section_at(index)
    if hub.roles[index] is Role.BULLET:
        end, depth = hub.item_end(index), len(hub.lines[index]) - len(hub.lines[index].lstrip())
        draft.splice(HUB, index, end, [])
        listing.add_lines(draft, [line[depth:] for line in hub.lines[index:end]], to)
    elif section.start != index or not section.level:
        raise MemdeskError(f"Line {index + 1} is not a bullet or a main heading.", "Choose one.")
    elif to != section.title:
        lines = hub.lines[index : hub.filled_end(section)]
        draft.splice(HUB, index, section.end, [])
        rest = outline(draft.text(HUB))
        at = next((each.start for each in rest.sections if each.title == to), len(rest.lines))
        gap = [""] if at and rest.lines[at - 1].strip() else []
        draft.splice(HUB, at, at, [*gap, *lines, *([""] if at < len(rest.lines) else [])])


ACTIONS = (
    Action("new", "New entry", Scope.STORE, _new, _new_form),
    Action("correct", "Correct", Scope.ENTRY, _correct, _correct_form),
    Action("supersede", "Supersede", Scope.ENTRY, _supersede, _supersede_form, _is_active_topic),
    Action(
        "rename", "Rename", Scope.ENTRY, _rename, _rename_form, lambda entry: is_topic(entry.file)
    ),
    Action("merge", "Merge", Scope.ENTRY, _merge, _merge_form, _is_active_topic),
    Action(
        "archive",
        "Archive",
        Scope.ENTRY,
        _archive,
        archive_form,
        lambda entry: entry.state in (State.ACTIVE, State.SUPERSEDED),
    ),
    Action("move", "Move", Scope.LINE, _move, _move_form),
)
