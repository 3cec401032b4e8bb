"""The node store, behind the `Kind` protocol."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Values
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.nodes import actions, changes, layout, node, read, rules
from memdesk.kinds.nodes.assemble import BEGIN, END
from memdesk.kinds.nodes.retire import RetireAgent
from memdesk.kinds.nodes.rules.generated import Assemble
from memdesk.kinds.parse_cache import ParseCache
from memdesk.kinds.protocol import Kind
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.inbox import Item, Proposal
from memdesk.model.store import Policy, Reader, Sources
from memdesk.rules.checks import Passage
from memdesk.text.encoding import text_of


class NodesKind(Kind):
    label = "Memory nodes"
    entry_types = ("stable", "trap")
    type_aliases = MappingProxyType(
        {"project": "stable", "reference": "stable", "user": "stable", "feedback": "trap"}
    )
    choice_names = ("readers",)
    rules = rules
    actions = (
        actions.NewNode,
        actions.Relabel,
        actions.ChooseReaders,
        actions.Split,
        actions.Remeasure,
        actions.ArchiveNode,
        actions.RestoreNode,
        Assemble,
        RetireAgent,
    )

    def gather(self, reader: Reader) -> None:
        layout.gather(reader)

    def read(self, sources: Sources, policy: Policy, cache: ParseCache) -> Snapshot:
        return read.read(sources, policy, cache)

    def passages(self, snapshot: Snapshot) -> Iterator[Passage]:
        """Generated text is checked where it comes from."""
        yield from map(Passage.of, snapshot.entries)
        for file, data in snapshot.files.items():
            if file.startswith(layout.AGENTS) and not data.startswith(b"<!-- Generated from "):
                head, _, rest = (text := text_of(data)).partition(BEGIN)
                yield Passage(file, head)
                if tail := rest.partition(END)[2] if END in rest else rest:
                    yield Passage(file, tail, text.count("\n") - tail.count("\n") + 1)

    def reviews(self, file: str) -> bool:
        return changes.reviews(file)

    def changes(self, snapshot: Snapshot, reviewed: Mapping[str, bytes]) -> Iterable[Item]:
        return changes.changes(snapshot, reviewed)

    def candidate(self, snapshot: Snapshot, proposal: Proposal) -> Entry:
        file, text = actions.new_node(
            snapshot, proposal.type, proposal.title, proposal.body, proposal.at[:10]
        )
        if replaced := snapshot.by_id.get(proposal.replaces):
            head = node.with_key(
                replaced.text, "summary", [f"summary: {node.quoted(proposal.title)}"]
            )
            file = replaced.file
            text = head.removesuffix(replaced.body) + proposal.body.strip() + "\n"
        if not (pair := read.read_node(file, text.encode())):
            raise MemdeskError("The proposal is not a valid node.", "Give a summary and a body.")
        return pair[1]._replace(state=State.PENDING, line=0)

    def choices(self, snapshot: Snapshot, entry: Entry, replaces: str) -> Iterable[Field]:
        return [actions.readers_field(snapshot)] if not replaces else []

    def promote(self, draft: Draft, entry: Entry, text: str, values: Values) -> None:
        readers = values.get("readers", "").split()
        draft.write(entry.file, actions.with_readers(text, readers) if readers else text)

    def finish(self, draft: Draft) -> None:
        edited = [file for file in draft.touched if read.holds_nodes(file)]
        for file in edited:
            if draft.files.get(file, b"").count(b"folio:memory:") > draft.original.files.get(
                file, b""
            ).count(b"folio:memory:"):
                raise Refused(
                    "A node may not hold a folio:memory marker.",
                    "It would corrupt the next assembly.",
                )
        if edited:
            draft.note(
                "Not assembled",
                "The generated files belong to the project's CI, and stay as they are.",
            )

    def stamp(self, draft: Draft, entry: Entry, fields: Mapping[str, str]) -> bool:
        if entry.type == "baseline":
            raise Refused("A baseline's age counts from its measurement.", "Re-measure it instead.")
        return False

    def make_room(self, snapshot: Snapshot, file: str) -> list[tuple[Entry, int]]:
        placed = (p for a in read.assemblies_of(snapshot) if a.file == file for p in a.placed)
        return [(snapshot.by_id[p.node.id], len(p.node.halves[0].encode())) for p in placed]


KIND = NodesKind()
