"""What a topic is called and how it describes itself."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, plain_options
from memdesk.errors import Refused
from memdesk.kinds.hub.actions.rename import Rename
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.hub_lines import summary_of
from memdesk.kinds.hub.outline import PENDING_SUFFIX
from memdesk.kinds.hub.references import redirect
from memdesk.kinds.hub.topics import TYPES, is_topic, stem_of
from memdesk.markdown import edits, frontmatter
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, EntryCheck, StoreCheck
from memdesk.text.names import fold, slug
from memdesk.text.secrets import lower_in_place

FRONTMATTER_INCOMPLETE = Rule(
    "frontmatter-incomplete",
    Severity.NOTE,
    "Incomplete frontmatter",
    "The name, description and type are how an agent judges whether to open a topic.",
    when="A topic has no `name`, `description` or `type`, or its type is not `user`, "
    "`feedback`, `project` or `reference`.",
    remedy="Fill in the frontmatter.",
    style=True,
)
DUPLICATE_NAME = Rule(
    "duplicate-name",
    Severity.WARNING,
    "Two topics share a name",
    "A wikilink to this name could mean either of them.",
    when="Two topics have the same `name`.",
    remedy="Change one name.",
)
FEEDBACK_INCOMPLETE = Rule(
    "feedback-incomplete",
    Severity.NOTE,
    "Feedback without Why or How",
    "Without the reason and the procedure, the agent cannot tell when a lesson applies.",
    when="A `feedback` entry has no “Why” or no “How to apply”.",
    remedy="Edit the text.",
    style=True,
)
FILE_NAME = Rule(
    "file-name",
    Severity.NOTE,
    "File name",
    "A lower-case, descriptive name is easier to find and works on every file system.",
    when="A topic's file name is not in lower case, or does not describe it.",
    remedy="Rename the topic.",
    style=True,
)
_VAGUE_NAME = re.compile(r"(?:notes?|misc|te?mp|untitled|new|stuff|file|.?)[-_ ]?\d*$")


def _described(entry: Entry) -> dict[str, str]:
    return {"name": entry.name, "description": entry.description, "type": entry.type}


@EntryCheck
def incomplete(entry: Entry) -> Iterator[Finding]:
    if entry.end_line is not None:
        return
    file = entry.file
    missing = [key for key, value in _described(entry).items() if not value]
    if (missing or entry.type not in TYPES) and not frontmatter.second_block_line(entry.text):
        message = f"No {', '.join(missing)}" if missing else "The type is none of the usual four"
        message = message if entry.body != entry.text else "No frontmatter"
        yield FRONTMATTER_INCOMPLETE.at(file, None, message, entry=file, fix=Describe(entry=file))
    if entry.type == "feedback":
        body = lower_in_place(entry.body)
        if lacking := [
            part for part in ("Why", "How to apply") if not _has_label(body, part.lower())
        ]:
            yield FEEDBACK_INCOMPLETE.at(file, None, f"No {' or '.join(lacking)}", entry=file)
    stem = stem_of(file.replace(PENDING_SUFFIX, ".md"))
    if stem != stem.lower() or " " in stem or _VAGUE_NAME.match(stem):
        yield FILE_NAME.at(
            file,
            None,
            "The name is not lower case, or says too little",
            entry=file,
            fix=Rename(entry=file),
        )


def _has_label(lowered: str, label: str) -> bool:
    return f"{label}:" in lowered or f"**{label}" in lowered or f"# {label}" in lowered


@StoreCheck
def shared_names(context: Context) -> Iterator[Finding]:
    first: dict[str, Entry] = {}
    for topic in (
        entry for entry in context.snapshot.entries if entry.name and is_topic(entry.file)
    ):
        if (other := first.setdefault(fold(topic.name), topic)) is not topic:
            message, fix = f"Has the same name as {other.id}", Describe(entry=topic.id)
            yield DUPLICATE_NAME.at(
                topic.file, None, message, entry=topic.id, fix=fix, related=other.id
            )


def _name_counts(snapshot: Snapshot) -> Counter[str]:
    return Counter(fold(entry.name) for entry in snapshot.entries)


class Describe(Action):
    id = "describe"
    label = "Edit the frontmatter"
    scope = Scope.ENTRY
    name: str = ""
    description: str = ""
    type: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return is_topic(entry.file)

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        entry = snapshot.by_id[self.entry]
        stem = stem_of(entry.file)
        keeps_name = entry.name and snapshot.derived(_name_counts)[fold(entry.name)] == 1
        entry_type = entry.type or next((name for name in TYPES if stem.startswith(name)), TYPES[0])
        description = entry.description or summary_of(entry) or entry.title
        yield Field("name", "Name", default=entry.name if keeps_name else slug(stem), required=True)
        yield Field("description", "Description", default=description, required=True)
        options = plain_options(*dict.fromkeys([*TYPES, entry_type]))
        yield Field("type", "Type", Input.CHOICE, entry_type, options)

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        if second := frontmatter.second_block_line(entry.text):
            problem = f"{entry.file} has a second frontmatter block, on line {second}."
            raise Refused(problem, "Join the two in the editor.")
        changed = {
            key: value for key, value in self.values.items() if value != _described(entry)[key]
        }
        if (
            "name" in changed
            and draft.original.derived(_name_counts)[fold(entry.name)] == 1
            and entry.name
        ):
            # Wikilinks to the old name go by the file's name from now on.
            redirect(
                draft, targets_in(draft.original), entry.file, entry.file, keeps_its_name=False
            )
        if changed:
            draft.edit(entry.file, [edits.set_keys(draft.document(entry.file), changed)])
