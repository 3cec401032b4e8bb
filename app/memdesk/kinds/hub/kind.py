"""The hub store, behind the `Kind` protocol."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Values
from memdesk.errors import Refused
from memdesk.hosts.memory import HUB, Memory
from memdesk.hosts.protocol import Host
from memdesk.hosts.registry import USUAL, host_of
from memdesk.kinds.hub import changes, hub_lines, listings, promote, read, rules, stranded
from memdesk.kinds.hub.actions.entries import ArchiveEntry, CorrectEntry, NewTopic, Supersede
from memdesk.kinds.hub.actions.merge import MergeTopic
from memdesk.kinds.hub.actions.move import Move
from memdesk.kinds.hub.actions.rename import Rename
from memdesk.kinds.hub.fit.actions import ExtractSection, Fit, MoveJournal, Reorder
from memdesk.kinds.hub.graph import targets_in
from memdesk.kinds.hub.outline import CATALOGUE, GENERATED, PENDING_HUB, hub_links, outline_of
from memdesk.kinds.hub.project_folder import ProjectFolder, is_a_projects
from memdesk.kinds.hub.references import files_pointing_at
from memdesk.kinds.hub.topics import TYPES, dates_in_body, is_topic
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Kind
from memdesk.markdown import edits
from memdesk.markdown.nodes import Span
from memdesk.model.entries import Entry, Reach, Snapshot
from memdesk.model.inbox import Item, Proposal
from memdesk.model.notes import Tone
from memdesk.model.store import Policy, Reader, Sources, Store
from memdesk.rules.checks import Passage
from memdesk.text.dates import date_length
from memdesk.text.encoding import text_of

_ASK_THE_HOST = "Ask the agent to change it."
_OF_FRONTMATTER = {"frontmatter-unsafe", "frontmatter-incomplete", "feedback-incomplete"}
_OF_AN_INDEX = {"bullet-too-long", "bullet-continuation", "hub-missing", "file-name"}
_OF_A_CURATED_HUB = {"journal-hub", "repeated-line", "superseded-in-hub"}


class HubKind(Kind):
    entry_types = TYPES
    choice_names = ("section", "existing")
    rules = rules
    actions = (
        *(NewTopic, CorrectEntry, Supersede, Rename, MergeTopic, ArchiveEntry, Move),
        *(Fit, Reorder, MoveJournal, ExtractSection),
    )

    def __init__(self, host: Host, root: Path) -> None:
        self._loader = host.label
        self._memory = memory = host.memory(root)
        self.label = f"{host.label} memory" if memory.is_understood else "Another program's memory"
        self.read_only = memory.read_only
        self.caution = "" if host is USUAL else f"{host.label} loads it. {memory.limit}"
        shared = root.is_absolute() and not memory.topic_folder and is_a_projects(root)
        self._project = ProjectFolder(root) if shared and not memory.is_in_place() else None
        self.skipped_rules = _rules_without_use(memory)

    def for_store(self, store: Store) -> Kind:
        return HubKind(host_of(store), store.root)

    def gather(self, reader: Reader) -> None:
        (self._project or self._memory).gather(reader)

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
        snapshot = read.read(sources, policy, cache, self._memory)
        return read.among_documents(snapshot) if self._project else snapshot

    def passages(self, snapshot: Snapshot) -> Iterator[Passage]:
        yield from (Passage.of(entry) for entry in snapshot.entries if entry.file != HUB)
        for file in snapshot.files.keys() & {HUB, CATALOGUE}:
            yield Passage(file, text_of(snapshot.files[file]))

    def reviews(self, file: str) -> bool:
        return changes.reviews(file) and (not self._project or self._project.holds(file))

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterable[Item]:
        if self._project:  # Earlier versions took the project's documents for memory too.
            reviewed = {
                f: data for f, data in reviewed.items() if f in snapshot.files or self.reviews(f)
            }
        return changes.changes(snapshot, reviewed)

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        if self.read_only:
            raise Refused(self.read_only, _ASK_THE_HOST)
        return promote.candidate(snapshot, proposal, self._memory.topic_folder)

    def choices(self, snapshot: Snapshot, entry: Entry, replaces: str) -> Iterable[Field]:
        return promote.choices(snapshot, entry)

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        promote.promote(draft, entry, text, values)

    def reject(self, draft: Draft, entry: Entry, reason: str) -> None:
        if entry.line and entry.file != PENDING_HUB:
            listings.withdraw(draft, targets_in(draft.snapshot), entry.file)
        if entry.line:
            promote.reject(draft, entry)

    def keep(self, draft: Draft, item: Item) -> None:
        stranded.mend_after(draft, item)

    def revert(self, draft: Draft, item: Item, reason: str) -> None:
        created = [
            patch.file for patch in item.patches if patch.old is None and is_topic(patch.file)
        ]
        targets = targets_in(draft.snapshot)
        pointing = {topic: list(files_pointing_at(draft, topic)) for topic in created}
        super().revert(draft, item, reason)
        for topic, files in pointing.items():
            listings.withdraw(draft, targets, topic, files)

    def let_through(self, draft: Draft, new_files: Iterable[str]) -> None:
        snapshot = draft.snapshot
        unlisted = (file for file in new_files if snapshot.reach.get(file) is Reach.ORPHAN)
        hub_lines.list_topics(
            draft, [(snapshot.by_id[f], "") for f in unlisted if f in snapshot.by_id]
        )

    def finish(self, draft: Draft) -> None:
        original = draft.original
        self._require_host_allows(draft)
        if HUB in original.sources.unread and not draft.files.keys() >= original.files.keys():
            raise Refused(
                f"{HUB} is unassessed, so its links cannot be kept in step.", "Fix it first."
            )
        region = GENERATED.search(text_of(original.files.get(HUB)))
        if region and HUB in draft.touched and region[0] not in draft.text(HUB):
            raise Refused(
                "That part of the hub is generated from memory nodes.",
                "Add the repository's root as a store, and edit the node there.",
            )

    def _require_host_allows(self, draft: Draft) -> None:
        before = draft.original
        changed = [f for f in draft.touched if draft.files.get(f) != before.files.get(f)]
        if changed and self.read_only:
            raise Refused(self.read_only, _ASK_THE_HOST)
        for file in changed:
            if file.lower().endswith(".md") and not self._memory.holds(file):
                advice = f"Keep it in {self._memory.topic_folder or 'another folder'}."
                raise Refused(f"{self._loader} would not find {file} as memory.", advice)
        older = before.loaded_texts[0].file if before.loaded_texts else HUB
        if older != HUB and HUB in changed:
            text = f"{self._loader} stops loading {older} once there is a {HUB}. Link it there."
            draft.note("Replaces", text, Tone.WARNING)

    def redate(self, draft: Draft, entry: Entry) -> None:
        document = draft.document(entry.file)
        first = entry.line - 1 if entry.end_line else document.frontmatter.lines
        body = document.span_of(range(first, entry.end_line or len(document.lines)))
        changes = [
            edits.rewrite(Span(span.start, span.start + length), str(draft.today))
            for span in dates_in_body(document, body)[:1]
            if (length := date_length(document.source(span)))
        ]
        if changes:
            draft.edit(entry.file, changes)

    def stamp(self, draft: Draft, entry: Entry, fields: Mapping[str, str]) -> bool:
        # To another host, frontmatter is more text for the agent to read.
        has_room = self._memory.reads_frontmatter or draft.document(entry.file).frontmatter.lines
        if inside := is_topic(entry.file) and bool(has_room):
            draft.edit(entry.file, [edits.set_keys(draft.document(entry.file), fields)])
        return inside

    def make_room(self, snapshot: Snapshot, file: str) -> list[tuple[Entry, int]]:
        hub, sizes = outline_of(snapshot), dict[str, int]()
        for link in hub_links(hub.document.text):
            if link.form == "link" and link.target in snapshot.by_id:
                size = len(hub.lines[link.line - 1].encode())
                sizes[link.target] = sizes.get(link.target, 0) + size
        listed = [(snapshot.by_id[topic], size) for topic, size in sizes.items()]
        return listed + super().make_room(snapshot, file)


def _rules_without_use(memory: Memory) -> frozenset[str]:
    return frozenset[str]().union(
        () if memory.reads_frontmatter else _OF_FRONTMATTER,
        () if memory.is_index else _OF_AN_INDEX,
        _OF_A_CURATED_HUB if memory.read_only else (),
    )


KIND = HubKind(USUAL, Path())
