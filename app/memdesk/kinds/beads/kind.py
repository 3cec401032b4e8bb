"""The bead store, behind the `Kind` protocol."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.kinds.beads import actions, contract, lifecycle, read, rules
from memdesk.kinds.beads import bead as records
from memdesk.kinds.beads.actions import (
    ArchiveBead,
    CorrectBead,
    Link,
    NewBead,
    RestoreBead,
    Supersede,
)
from memdesk.kinds.beads.bd_client import Bd
from memdesk.kinds.beads.bead import PREFIX, RELATES, Bead
from memdesk.kinds.changes import differing, live_item, whole_file
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Backend, Kind
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Change, Item, Proposal
from memdesk.model.intents import Field, Values
from memdesk.model.store import Policy, Reader, Sources, Store


class BeadsKind(Kind):
    label = "Beads"
    entry_types = ("soft", "hard")
    type_aliases = MappingProxyType(
        dict.fromkeys(("project", "reference", "user", "feedback", "decision"), "soft")
    )
    choice_names = ("anchor", "evidence")
    rules = rules
    actions = (NewBead, CorrectBead, Supersede, Link, ArchiveBead, RestoreBead)
    caution = (
        "Memdesk will call bd in this repository, and bd runs the repository's own hooks. "
        "Memdesk never starts bd's server and never lets it push."
    )

    def backend(self, store: Store, actor: str) -> Backend:
        return Bd(store.root, actor, allowed=store.authorized)

    def gather(self, reader: Reader) -> None:
        """It has no files: the back end supplies every bead."""

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
        return read.read(sources, policy, cache)

    def reviews(self, file: str) -> bool:
        return file.startswith(PREFIX)

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterator[Item]:
        for edit in differing(snapshot, reviewed, self.reviews):
            old, new = (records.parse(data) if data else None for data in (edit.before, edit.after))
            # Agents relate their tasks to rules all day, which changes nothing that they are told.
            if old and new and _with_links_of(old, new) == new:
                continue
            if (bead := new or old) and (contract.is_served(old) or contract.is_served(new)):
                entry = snapshot.by_id.get(bead.id) or read.read_entry(bead, {})
                item = live_item(snapshot.files, [whole_file(edit)], entry.title, entry)
                yield (
                    item
                    if contract.is_served(old)
                    else item._replace(change=Change.ADDED, summary="ratified by an agent")
                )

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        beads = read.beads_in(snapshot.files)
        description, _, acceptance = re.sub(
            r"(?m)^(?:Acceptance:\s*|(?=Given ))", "\0", proposal.body, count=1
        ).partition("\0")
        titled, old = contract.TITLE.match(proposal.title), beads.get(proposal.replaces)
        domain = titled[1] if titled else next(iter(contract.domains(old)), "") if old else ""
        bead = lifecycle.drafted(
            beads,
            proposal.title,
            titled[2].lower() if titled else proposal.type,
            domain,
            description,
            acceptance,
        )
        return read.read_entry(bead, beads)._replace(line=0)

    def choices(self, snapshot: Snapshot, entry: Entry, replaces: str) -> Iterable[Field]:
        if entry.line or replaces:
            return ()
        return actions.link_fields(read.beads_in(snapshot.files), Bead(entry.id))

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        edited, shown = records.parse(text.encode()), records.parse(entry.text.encode())
        if (edited.id, edited.edges) != (shown.id, shown.edges):
            raise Refused(
                "A bead's id and links are not edited as text.", "Use “Link anchor and evidence”."
            )
        if values.get("replaces") in draft.snapshot.by_id:
            lifecycle.succeed(draft, values["replaces"], edited)
            return
        lifecycle.put(draft, lifecycle.ratified(edited))
        if not entry.line:
            actions.link(draft, edited.id, values["anchor"], values["evidence"])

    def reject(self, draft: Draft, entry: Entry, reason: str) -> None:
        if entry.line:
            lifecycle.put(
                draft, lifecycle.withdrawn(lifecycle.get(draft, entry.id), f"Rejected: {reason}")
            )

    def revert(self, draft: Draft, item: Item, reason: str) -> None:
        old, new = (
            records.parse(d) if d else None
            for d in (item.patches[0].old, draft.files.get(item.file))
        )
        if not self.reviews(item.file):
            super().revert(draft, item, reason)
        elif new and (item.change is Change.ADDED or old is None):
            lifecycle.put(draft, lifecycle.withdrawn(new, f"Rejected: {reason}"))
        elif old:
            lifecycle.put(draft, _with_links_of(old, new or Bead(old.id)))
            lifecycle.relate(draft, old.id, [] if new else old.linked(RELATES))

    def editable(self, entry: Entry) -> bool:
        return entry.state is State.PENDING


def _with_links_of(bead: Bead, other: Bead) -> Bead:
    related = {edge for edge in other.edges if edge[0] == RELATES}
    return replace(
        bead, edges=frozenset({edge for edge in bead.edges if edge[0] != RELATES} | related)
    )


KIND = BeadsKind()
