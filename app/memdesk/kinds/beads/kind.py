"""The bead store, behind the `Kind` protocol."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Values
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.beads import (
    actions,
    contract,
    display,
    lifecycle,
    read,
    remembered,
    rules,
    wording,
)
from memdesk.kinds.beads import bead as records
from memdesk.kinds.beads.actions import (
    ArchiveBead,
    CorrectBead,
    LinkEvidence,
    NewBead,
    RestoreBead,
    SupersedeBead,
)
from memdesk.kinds.beads.bd_client import Bd
from memdesk.kinds.beads.bead import PREFIX, RELATES, Bead
from memdesk.kinds.changes import differing, live_item, whole_file
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Backend, Kind
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Change, Item, Proposal
from memdesk.model.store import Policy, Reader, Sources, Store


class BeadsKind(Kind):
    label = "Beads"
    entry_types = ("soft", "hard", remembered.TYPE)
    type_aliases = MappingProxyType(
        dict.fromkeys(("project", "reference", "user", "feedback", "decision"), "soft")
    )
    choice_names = ("anchor", "evidence")
    records_corrections = True
    rules = rules
    actions = (NewBead, CorrectBead, SupersedeBead, LinkEvidence, ArchiveBead, RestoreBead)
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
        return file.startswith((PREFIX, remembered.PREFIX))

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterator[Item]:
        for edit in differing(snapshot, reviewed, self.reviews):
            if remembered.is_one(edit.file):
                entry = remembered.read_entry(edit.file, edit.after or edit.before or b"")
                yield live_item(snapshot.files, [whole_file(edit)], entry.title, entry)
                continue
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
        replaces_one = remembered.is_one(proposal.replaces)
        if replaces_one or (proposal.type == remembered.TYPE and not proposal.replaces):
            file = proposal.replaces or remembered.free_file(proposal.title, snapshot.files)
            entry = remembered.read_entry(file, remembered.render(proposal.body.strip()))
            return entry._replace(state=State.PENDING, line=0)
        if proposal.type == remembered.TYPE:
            raise MemdeskError("Only a rule can replace a rule.", "Propose it as soft or hard.")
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
        if entry.line or replaces or remembered.is_one(entry.file):
            return ()
        return actions.link_fields(read.beads_in(snapshot.files), Bead(entry.id))

    def edit_form(self, item: Item) -> Iterable[Field]:
        is_bead = item.file.startswith(PREFIX) and (item.candidate or item.patches)
        return wording.fields(records.parse(item.text.encode())) if is_bead else ()

    def edited(self, item: Item, values: Values) -> str:
        return records.render(wording.reworded(records.parse(item.text.encode()), values)).decode()

    def for_reading(self, snapshot: Snapshot, file: str, data: bytes | None) -> bytes | None:
        return (
            display.with_titles(data, read.beads_of(snapshot)) if file.startswith(PREFIX) else data
        )

    def as_markdown(self, snapshot: Snapshot, file: str, text: str) -> str:
        if not (file.startswith(PREFIX) and text.startswith("id: ")):
            return text
        return display.as_markdown(records.parse(text.encode()), read.beads_of(snapshot))

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        if remembered.is_one(entry.file):
            draft.write(entry.file, text)
            return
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
        if not item.file.startswith(PREFIX):
            super().revert(draft, item, reason)
            return
        old, new = (
            records.parse(d) if d else None
            for d in (item.patches[0].old, draft.files.get(item.file))
        )
        if new and (item.change is Change.ADDED or old is None):
            lifecycle.put(draft, lifecycle.withdrawn(new, f"Rejected: {reason}"))
        elif old:
            lifecycle.put(draft, _with_links_of(old, new or Bead(old.id)))
            lifecycle.relate(draft, old.id, [] if new else old.linked(RELATES))

    def finish(self, draft: Draft) -> None:
        for file in filter(remembered.is_one, draft.touched):
            if file in draft.files and not draft.text(file).strip():
                raise Refused("bd cannot remember an empty text.", "Archive it instead.")

    def make_room(self, snapshot: Snapshot, file: str) -> list[tuple[Entry, int]]:
        texts = (entry for entry in snapshot.active if remembered.is_one(entry.file))
        return [(entry, len(entry.text.encode())) for entry in texts if file == remembered.PRIME]

    def editable(self, entry: Entry) -> bool:
        return entry.state is State.PENDING or remembered.is_one(entry.file)


def _with_links_of(bead: Bead, other: Bead) -> Bead:
    related = {edge for edge in other.edges if edge[0] == RELATES}
    return replace(
        bead, edges=frozenset({edge for edge in bead.edges if edge[0] != RELATES} | related)
    )


KIND = BeadsKind()
