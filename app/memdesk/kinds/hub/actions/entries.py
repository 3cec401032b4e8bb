"""Adds, corrects, supersedes and archives an entry."""

from __future__ import annotations

from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import REASON, Archive, Correct, New
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, plain_options
from memdesk.hosts.memory import HUB
from memdesk.hosts.registry import memory_of
from memdesk.kinds.hub import hub_lines, listings, promote, stranded, summaries
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.outline import outline
from memdesk.kinds.hub.references import files_pointing_at
from memdesk.kinds.hub.topics import TYPES, is_active_topic, is_topic, stem_of
from memdesk.markdown import edits
from memdesk.markdown.document import parse
from memdesk.markdown.links import link_text
from memdesk.markdown.nodes import Span
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Proposal
from memdesk.text.lines import split_lines

_PROMPTS = {
    "user": ("What does this person prefer?", "Who confirmed it, and when"),
    "feedback": ("What is the lesson?", "The correction or incident behind it"),
    "project": ("What is not obvious from the code?", "The plan, decision or issue"),
    "reference": ("Where is the authority on this?", "The maintained document"),
}
_STATUSES = ("current guidance", "observation", "proposed guidance")


class NewTopic(New):
    type: str = TYPES[0]
    text: str = ""
    scope_: str = ""
    source: str = ""
    observed: str = ""
    status: str = ""
    why: str = ""
    how: str = ""
    section: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        claim, source = _PROMPTS.get(self.type, _PROMPTS["project"])
        lesson = self.type == "feedback"
        yield Field("type", "Type", Input.CHOICE, TYPES[0], plain_options(*TYPES))
        yield Field("title", "Title", required=True)
        yield Field("text", "Memory", Input.TEXT, required=True, hint=claim)
        yield Field("scope", "Scope", hint="Who and what it applies to")
        yield Field("source", "Source", hint=source)
        yield Field("observed", "Observed", hint="Today, unless you give a date")
        yield Field("status", "Status", Input.CHOICE, _STATUSES[0], plain_options(*_STATUSES))
        yield Field("why", "Why", required=lesson, hint="The problem that it prevents")
        yield Field("how", "How to apply", required=lesson)
        yield hub_lines.section_field(snapshot, self.type)

    def plan(self, draft: Draft) -> None:
        details = {
            "Scope": self.scope_,
            "Source": self.source,
            "Observed": self.observed or str(draft.today),
            "Status": self.status,
            "Why": self.why,
            "How to apply": self.how,
        }
        lines = "\n".join(f"**{label}:** {value}" for label, value in details.items() if value)
        text = parse(self.text.strip() + "\n")
        body = edits.apply(text, edits.append(text, lines))
        folder = memory_of(draft.store).topic_folder
        entry = promote.candidate(draft.snapshot, Proposal(self.title, self.type, body), folder)
        promote.promote(draft, entry, entry.text, {"section": self.section})


class CorrectEntry(Correct):
    description: str = ""
    text: str = ""
    hub_line: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        entry = snapshot.by_id[self.entry]
        yield Field("text", "Corrected text", Input.TEXT, entry.body.strip("\r\n"), required=True)
        if is_topic(entry.file):
            yield Field("description", "Description", default=entry.description)
            yield Field("hub_line", "Its line in the hub", hint="Follows the text if left empty")
        yield REASON

    def plan(self, draft: Draft) -> None:
        entry, targets = draft.entry(self), targets_in(draft.snapshot)
        document, typed = draft.document(entry.file), parse(self.text.strip("\r\n").rstrip() + "\n")
        text = edits.apply(
            typed, edits.append(typed, f"**Corrected {draft.today}:** {self.reason}")
        )
        end = entry.end_line or len(document.lines)
        lines = range(end - len(split_lines(entry.body.lstrip("\r\n"))), end)
        change = edits.replace_lines(document, lines, text)
        if end < len(document.lines) and document.lines[end].strip():
            change = change._replace(text=change.text.rstrip() + document.newline * 2)
        draft.edit(entry.file, [change])
        if not is_topic(entry.file):
            return
        correction = summaries.Correction(entry.file, entry.body, self.text)
        described = self.description != entry.description
        description = (
            self.description
            if described
            else entry.description and correction.summary(entry.description)
        )
        if description != entry.description:
            draft.edit(
                entry.file,
                [edits.set_keys(draft.document(entry.file), {"description": description})],
            )
        hint = self.hub_line or (self.description if described else "")
        summaries.follow(draft, targets, entry.file, correction, hint=hint)


def other_topics(snapshot: Snapshot, entry: str) -> tuple[tuple[str, str], ...]:
    from memdesk.text.ranking import closest_first  # `check` has no use for it.

    others = closest_first(snapshot.active, snapshot.by_id[entry])
    return tuple((each.id, f"{each.title} ({each.id})") for each in others if is_topic(each.file))


class Supersede(Action):
    id = "supersede"
    label = "Supersede"
    done = "Superseded"
    scope = Scope.ENTRY
    by: str = ""
    reason: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return is_active_topic(entry)

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        options = other_topics(snapshot, self.entry)
        yield Field("by", "Superseded by", Input.CHOICE, options=options, required=True)
        yield REASON

    def plan(self, draft: Draft) -> None:
        file, snapshot = draft.entry(self).file, draft.snapshot
        keys = {"status": "superseded", "superseded_by": self.by}
        draft.edit(file, [edits.set_keys(draft.document(file), keys)])
        successor = link_text(stem_of(self.by), file, self.by)
        remark = f"**Superseded {draft.today}** by {successor}: {self.reason}"
        draft.edit(file, edits.append(draft.document(file), remark))
        indexes = [
            each
            for each in files_pointing_at(draft, file)
            if listings.is_index(each) and each != file
        ]
        for index in indexes:
            listings.unlist(draft, targets_in(snapshot), index, file)
        if HUB in draft.touched and not hub_lines.is_listed(draft.text(HUB), self.by):
            hub_lines.list_topics(draft, [(snapshot.by_id[self.by], "")])
        stranded.list_in_hub(draft, stranded.stranded_by(draft, file, draft.text(file)))


class ArchiveEntry(Archive):
    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state in (State.ACTIVE, State.SUPERSEDED)

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        if entry.end_line is None:
            listings.withdraw(draft, targets_in(draft.snapshot), entry.file)
            draft.delete(entry.file)
        else:
            _remove_section(draft, entry)
        stranded.list_in_hub(draft, stranded.stranded_by(draft, entry.file, entry.text))
        draft.keep_in_archive(entry, State.ARCHIVED, self.reason, self.restore_when)


def _remove_section(draft: Draft, entry: Entry) -> None:
    hub = outline(draft.text(HUB))
    document, part = hub.document, next(each for each in hub.parts if each.start == entry.line - 1)
    # The hub's title, and a heading with subsections, belong to more than this entry.
    deeper = any(each.start == part.end and each.level > part.level > 0 for each in hub.parts)
    shared = deeper or bool(document.title and document.title.lines.start == part.start)
    first = max(part.body if shared else part.start, document.frontmatter.lines)
    lines = range(first, (entry.end_line or 0) if shared else part.end)
    start, end = document.span_of(lines)
    rest = (Span(0, start), Span(end, len(document.text)))
    needed = [b for span in rest for b in document.needed_by(span) if start <= b.start < end]
    kept = {index for block in needed for index in block.lines}
    parts = [range(index, index + 1) for index in lines if index not in kept]
    draft.edit(HUB, edits.remove(document, parts))
