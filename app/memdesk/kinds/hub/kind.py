"""The hub store, behind the `Kind` protocol."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.kinds.hub import catalogue, changes, checks, promote, read
from memdesk.kinds.hub.outline import GENERATED, HUB, hub_links, outline
from memdesk.kinds.hub.topics import TYPES, is_topic
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Action, Context, Kind
from memdesk.kinds.repairs import REPAIRS
from memdesk.markdown import frontmatter
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.findings import Finding
from memdesk.model.inbox import Item, Proposal
from memdesk.model.intents import Field, Values
from memdesk.model.store import Policy, Reader, Sources
from memdesk.text.encoding import text_of


class HubKind(Kind):
    label = "Claude Code memory"
    entry_types = TYPES
    choice_names = ("section", "existing")

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        from memdesk.kinds.hub import editing, fixes
        from memdesk.kinds.hub.fit import actions  # A check needs none of them.

        return (*editing.ACTIONS, *actions.ACTIONS, catalogue.INDEX, *fixes.ACTIONS, *REPAIRS)

    def gather(self, reader: Reader) -> None:
        reader.take_tree(suffix=".md")
        reader.take(HUB)

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
        return read.read(sources, policy, cache)

    def check(self, snapshot: Snapshot, context: Context) -> Iterable[Finding]:
        return checks.check(snapshot, context)

    def reviews(self, file: str) -> bool:
        return changes.reviews(file)

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterable[Item]:
        return changes.changes(snapshot, reviewed)

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        return promote.candidate(snapshot, proposal)

    def choices(self, snapshot: Snapshot, entry: Entry, replaces: str) -> Iterable[Field]:
        return promote.choices(snapshot, entry)

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        promote.promote(draft, entry, text, values)

    def reject(self, draft: Draft, entry: Entry, reason: str) -> None:
        if entry.line:
            promote.reject(draft, entry)

    def finish(self, draft: Draft) -> None:
        if (
            HUB in draft.original.sources.unread
            and not draft.files.keys() >= draft.original.files.keys()
        ):
            raise Refused(
                f"{HUB} is unassessed, so its links cannot be kept in step.", "Fix it first."
            )
        region = GENERATED.search(text_of(draft.original.files.get(HUB)))
        if region and HUB in draft.touched and region[0] not in draft.text(HUB):
            raise Refused(
                "That part of the hub is generated from memory nodes.",
                "Add the repository's root as a store, and edit the node there.",
            )

    def stamp(self, draft: Draft, entry: Entry, fields: Mapping[str, str]) -> bool:
        if is_topic(entry.file):
            draft.write(entry.file, frontmatter.set_values(entry.text, dict(fields)))
        return is_topic(entry.file)

    def make_room(self, snapshot: Snapshot, file: str) -> list[tuple[Entry, int]]:
        text = snapshot.loaded_texts[0].text
        lines, sizes = outline(text).lines, dict[str, int]()
        for link in hub_links(text):
            if link.form == "link" and link.target in snapshot.by_id:
                sizes[link.target] = sizes.get(link.target, 0) + len(lines[link.line - 1].encode())
        listed = [(snapshot.by_id[topic], size) for topic, size in sizes.items()]
        return listed + super().make_room(snapshot, file)


KIND = HubKind()
