"""A curator's own changes to a hub store: new, correct, supersede, archive and move."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError
from memdesk.kinds.hub import listing, promote, renaming
from memdesk.kinds.hub.fixes import relink
from memdesk.kinds.hub.outline import CATALOGUE, HUB, outline
from memdesk.kinds.hub.renaming import is_active_topic, other_topics
from memdesk.kinds.hub.topics import TYPES, is_topic, stem_of
from memdesk.kinds.protocol import Action, Scope
from memdesk.kinds.repairs import REASON, archive_form
from memdesk.markdown import frontmatter
from memdesk.markdown.links import find_links, href
from memdesk.markdown.roles import Role
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Proposal
from memdesk.model.intents import Act, Field, Input, plain_options
from memdesk.text.encoding import text_of
from memdesk.text.lines import append_block, split_lines
from memdesk.text.names import one_line

_END = "(end)"
_PROMPTS = {
    "user": ("What does this person prefer?", "Who confirmed it, and when"),
    "feedback": ("What is the lesson?", "The correction or incident behind it"),
    "project": ("What is not obvious from the code?", "The plan, decision or issue"),
    "reference": ("Where is the authority on this?", "The maintained document"),
}
_STATUSES = ("current guidance", "observation", "proposed guidance")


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
    yield Field(
        "by", "Superseded by", Input.CHOICE, options=other_topics(snapshot, act), required=True
    )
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
    draft.keep_in_archive(entry, State.ARCHIVED, act.values["reason"], act.values["restore_when"])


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
    Action("supersede", "Supersede", Scope.ENTRY, _supersede, _supersede_form, is_active_topic),
    *renaming.ACTIONS,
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
