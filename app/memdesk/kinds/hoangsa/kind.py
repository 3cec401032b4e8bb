"""The hoangsa store, behind the `Kind` protocol."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Values
from memdesk.kinds.hoangsa import changes, grammar, log, moves, promote, read, rules
from memdesk.kinds.hoangsa.actions import (
    CorrectFactOrLesson,
    DropEntry,
    NewEntry,
    QuarantineLesson,
    RestoreLesson,
)
from memdesk.kinds.hoangsa.config import CONFIG, SwitchMode
from memdesk.kinds.hoangsa.grammar import HOMES, TYPES
from memdesk.kinds.hoangsa.rules.content import Triage
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Kind
from memdesk.model.entries import Entry, Snapshot
from memdesk.model.inbox import Change, Item, Proposal
from memdesk.model.store import Policy, Reader, Sources
from memdesk.rules.checks import Passage
from memdesk.text.encoding import text_of

_LOGGED_AS = {Change.ADDED: "remove", Change.CHANGED: "replace", Change.REMOVED: "append"}


class HoangsaKind(Kind):
    label = "hoangsa memory"
    entry_types = (*HOMES, "skill")
    type_aliases = MappingProxyType(
        {"project": "fact", "reference": "fact", "feedback": "lesson", "user": "preference"}
    )
    choice_names = ("name", "conflict", "merge", "remove")
    records_corrections = True
    rules = rules
    actions = (
        NewEntry,
        Triage,
        CorrectFactOrLesson,
        DropEntry,
        QuarantineLesson,
        RestoreLesson,
        SwitchMode,
    )

    def gather(self, reader: Reader) -> None:
        for file in (*TYPES, CONFIG, log.LOG):
            reader.take(file)
        reader.take_tree("skills")

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
        return read.read(sources, policy, cache)

    def passages(self, snapshot: Snapshot) -> Iterator[Passage]:
        yield from (Passage.of(entry)._replace(body="") for entry in snapshot.entries)
        for file, data in snapshot.files.items():
            if file in TYPES:
                between = (each for each in grammar.blocks(text_of(data)) if not each.is_entry)
                yield from (Passage(file, "".join(each.lines), each.start + 1) for each in between)
            elif file.startswith("skills/") and file not in snapshot.by_id:
                yield Passage(file, text_of(data))

    def reviews(self, file: str) -> bool:
        return changes.reviews(file)

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterable[Item]:
        return changes.changes(snapshot, reviewed)

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        return promote.candidate(snapshot, proposal)

    def choices(self, snapshot: Snapshot, entry: Entry, replaces: str) -> Iterable[Field]:
        return promote.choices(snapshot, entry, replaces)

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        promote.promote(draft, entry, text, values)

    def reject(self, draft: Draft, entry: Entry, reason: str) -> None:
        promote.reject(draft, entry, reason)

    def revert(self, draft: Draft, item: Item, reason: str) -> None:
        super().revert(draft, item, reason)
        if item.type and item.change in _LOGGED_AS:
            log.record(draft, _LOGGED_AS[item.change], item.type, item.title, reason)
            if item.change is not Change.REMOVED:
                moves.warn_of_vectors(draft)


KIND = HoangsaKind()
