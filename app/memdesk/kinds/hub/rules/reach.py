"""Topics that the hub does not lead to, and replaced ones that it still does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Self

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub import hub_lines, listings
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.outline import hub_links, outline_of
from memdesk.kinds.hub.topics import is_active_topic, is_topic
from memdesk.model.entries import Entry, Reach, Snapshot, State
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck
from memdesk.text.names import counted

HUB_MISSING = Rule(
    "hub-missing",
    Severity.ERROR,
    "No hub",
    "Without MEMORY.md, a new session is told of none of these topics.",
    when="The store has topic files, but no `MEMORY.md`.",
    remedy="Create the hub.",
)
ORPHAN = Rule(
    "orphan",
    Severity.WARNING,
    "Orphan",
    "Nothing leads from the hub to this topic, so the agent finds it only by chance.",
    when="No chain of links or mentions leads from the hub to a topic.",
    remedy="Link it from the hub.",
)
SUPERSEDED_IN_HUB = Rule(
    "superseded-in-hub",
    Severity.WARNING,
    "Superseded, but still listed",
    "The hub sends every new session to guidance that has been replaced.",
    when="The hub lists an entry that is marked as superseded.",
    remedy="Remove its hub line.",
)


@StoreCheck
def unlisted_topics(context: Context) -> Iterator[Finding]:
    snapshot = context.snapshot
    topics = [entry for entry in snapshot.entries if is_topic(entry.file)]
    if HUB in snapshot.files:
        for topic in filter(is_active_topic, topics):
            if snapshot.reach[topic.id] is Reach.ORPHAN:
                message, fix = (
                    "No link or mention leads here from the hub",
                    LinkFromHub(entry=topic.id),
                )
                yield ORPHAN.at(topic.file, None, message, entry=topic.id, fix=fix)
    elif (
        topics
        and HUB not in snapshot.sources.unread
        and not any(t.loaded for t in snapshot.loaded_texts)
    ):
        yield HUB_MISSING.at(
            HUB, None, f"{counted(len(topics), 'topic file')}, but no {HUB}", fix=CreateHub()
        )


@StoreCheck
def superseded_topics(context: Context) -> Iterator[Finding]:
    hub = outline_of(context.snapshot)
    for link in hub_links(hub.document.text):
        entry = context.snapshot.by_id.get(link.target) if link.form == "link" else None
        if entry and (entry.state is State.SUPERSEDED or "SUPERSEDED" in hub.lines[link.line - 1]):
            fix = Unlist(entry=entry.id)
            yield SUPERSEDED_IN_HUB.at(HUB, link.line, f"Lists {entry.id}", entry=entry.id, fix=fix)


class CreateHub(Action):
    id = "create-hub"
    label = "Create the hub"
    listed = False

    def plan(self, draft: Draft) -> None:
        topics = filter(is_active_topic, draft.snapshot.entries)
        hub_lines.list_topics(draft, [(topic, hub_lines.DEFAULT_SECTION) for topic in topics])


class LinkFromHub(Action):
    id = "link"
    label = "Link it from the hub"
    scope = Scope.ENTRY
    listed = False
    section: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return is_topic(entry.file)

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield hub_lines.section_field(snapshot, snapshot.by_id[self.entry].type)

    def plan(self, draft: Draft) -> None:
        self.plan_all(draft, [self])

    @classmethod
    def plan_all(cls, draft: Draft, actions: Sequence[Self]) -> None:
        hub_lines.list_topics(draft, [(draft.entry(each), each.section) for each in actions])


class Unlist(Action):
    id = "unlist"
    label = "Take it off the hub"
    scope = Scope.ENTRY
    listed = False

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return is_topic(entry.file)

    def plan(self, draft: Draft) -> None:
        listings.unlist(draft, targets_in(draft.original), HUB, draft.entry(self).file)
