"""A curator's changes to nodes. None touches the generated files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date

from memdesk.editing.action import Action, Scope
from memdesk.editing.common import Archive, New, Restore
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, plain_options
from memdesk.errors import MemdeskError
from memdesk.kinds.nodes import node as nodes
from memdesk.kinds.nodes.assemble import known_agents
from memdesk.kinds.nodes.layout import SCHEMA, folder_for_new_nodes
from memdesk.kinds.nodes.node import DETAIL_MARKER, LABELS, MEASUREMENT, Node, quoted, with_key
from memdesk.markdown.document import Document
from memdesk.model.entries import Entry, Snapshot, State
from memdesk.model.notes import Tone
from memdesk.text.dates import date_or_none
from memdesk.text.names import shorten, slug, unused_file
from memdesk.text.secrets import redact


def _node(snapshot: Snapshot, action: Action) -> Node:
    entry = snapshot.by_id[action.entry]
    return nodes.parse(entry.file, entry.text)


def _with_keys(text: str, keys: dict[str, list[str]]) -> str:
    for name, lines in keys.items():
        text = with_key(text, name, lines)
    return text


def _with_list(text: str, key: str, items: list[str]) -> str:
    return with_key(text, key, [f"{key}:", *(f"  - {item}" for item in items)] if items else [])


def _set(draft: Draft, action: Action, keys: dict[str, list[str]]) -> None:
    entry = draft.entry(action)
    draft.write(entry.file, _with_keys(entry.text, keys))


def new_node(
    snapshot: Snapshot, label: str, summary: str, body: str, day: date | str
) -> tuple[str, str]:
    folder = folder_for_new_nodes(dict(snapshot.files))
    ids = (f"{folder}/{entry.name}.md".lstrip("/") for entry in snapshot.entries)
    stem = re.sub(r"[^a-z0-9]+", "-", slug(redact(summary).replace("`", ""))).strip("-") or "node"
    file = unused_file(stem, [*snapshot.sources.names, *ids], folder)
    keys = [f"$schema: {SCHEMA}", f"id: {file.rpartition('/')[2][:-3]}", f"label: {label}"]
    keys += [f"summary: {quoted(summary)}", f"createdAt: {day}"]
    return file, "\n".join(["---", *keys, "---", body.strip(), ""])


def readers_field(snapshot: Snapshot, current: Iterable[str] = ()) -> Field:
    options = plain_options(*dict.fromkeys([*known_agents(snapshot.sources), *current]))
    return Field("readers", "Readers (none means all)", Input.CHOICES, "\n".join(current), options)


def with_readers(text: str, readers: list[str], *, respell: bool = False) -> str:
    """Keep the spelling that the node has: an older checkout understands only `agents`."""
    node = nodes.parse("", text)
    others = nodes.other_references(node)
    if "agents" in node.keys and not respell:
        if len(others) < len(node.items("references")):  # It has readers in both spellings.
            text = with_key(text, "references", nodes.reader_lines((), others))
        return _with_list(text, "agents", readers)
    return with_key(with_key(text, "references", nodes.reader_lines(readers, others)), "agents", [])


def archived(text: str, reason: str, restore_when: str) -> str:
    keys = {
        "archived": ["archived: true"],
        "archivedReason": [f"archivedReason: {quoted(reason)}"],
        "restoreWhen": [f"restoreWhen: {quoted(restore_when)}"] if restore_when else [],
    }
    return _with_keys(text, keys)


class _Measuring(Action):
    """The three are named as a node's keys are."""

    measuredCommand: str = ""
    measuredResult: str = ""
    measuredDate: str = ""

    def measurement_fields(self, command: str = "") -> Iterator[Field]:
        yield Field(
            "measuredCommand",
            "Command",
            default=command,
            required=True,
            hint="Shown, and never run",
        )
        yield Field("measuredResult", "Result", required=True)
        yield Field("measuredDate", "Measured on", hint="Today, unless you give a date")

    def measurement(self, draft: Draft) -> dict[str, list[str]]:
        day = date_or_none(self.measuredDate or str(draft.today))
        if day is None or day > draft.today:
            raise MemdeskError(
                "The measurement's date is unusable.", "Write a past date as YYYY-MM-DD."
            )
        texts = (quoted(self.measuredCommand), str(day), quoted(self.measuredResult))
        return {name: [f"{name}: {text}"] for name, text in zip(MEASUREMENT, texts, strict=True)}


class NewNode(New, _Measuring):
    label = "New node"
    label_: str = ""
    text: str = ""
    readers: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        yield Field("label", "Label", Input.CHOICE, LABELS[0], plain_options(*LABELS))
        yield Field("title", "Summary", required=True)
        yield Field("text", "Text", Input.TEXT, hint="For a trap, what happened")
        yield readers_field(snapshot)
        if self.label_ == "baseline":
            yield from self.measurement_fields()

    def plan(self, draft: Draft) -> None:
        file, text = new_node(draft.snapshot, self.label_, self.title, self.text, draft.today)
        text = _with_keys(text, self.measurement(draft) if self.label_ == "baseline" else {})
        draft.write(file, with_readers(text, self.readers.split()))


class Relabel(_Measuring):
    id = "relabel"
    label = "Relabel"
    scope = Scope.ENTRY
    label_: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        node = _node(snapshot, self)
        label = node.get("label").lower()
        default = label if label in LABELS else LABELS[0]
        yield Field("label", "Label", Input.CHOICE, default, plain_options(*LABELS))
        if self.label_ == "baseline" and not all(map(node.get, MEASUREMENT)):
            yield from self.measurement_fields(node.get("measuredCommand"))

    def plan(self, draft: Draft) -> None:
        measured = (
            self.measurement(draft) if self.label_ == "baseline" and self.measuredResult else {}
        )
        _set(draft, self, {"label": [f"label: {self.label_}"], **measured})


class Remeasure(_Measuring):
    id = "remeasure"
    label = "Re-measure"
    scope = Scope.ENTRY

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        return self.measurement_fields(_node(snapshot, self).get("measuredCommand"))

    def plan(self, draft: Draft) -> None:
        _set(draft, self, self.measurement(draft))


class ChooseReaders(Action):
    id = "readers"
    label = "Choose readers and roles"
    scope = Scope.ENTRY
    readers: str = ""
    roles: str = ""

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        node = _node(snapshot, self)
        yield readers_field(snapshot, node.readers)
        yield Field(
            "roles", "Roles", default=", ".join(node.roles), hint="They change no generated byte"
        )

    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        node, text = nodes.parse(entry.file, entry.text), entry.text
        readers, roles = self.readers.split(), self.roles.replace(",", " ").split()
        if sorted(readers) != sorted(node.readers):
            text = with_readers(text, readers)
        if roles != node.roles:
            text = _with_list(text, "roles", roles)
        draft.write(entry.file, text)
        if not readers:
            draft.note("Everyone", "With no reader, this node goes to every agent.", Tone.WARNING)


class Split(Action):
    id = "split"
    label = "Split off detail"
    scope = Scope.ENTRY
    at: str = ""

    def _body(self, snapshot: Snapshot) -> Document:
        injected, detail = _node(snapshot, self).halves
        return Document("\n\n".join(filter(None, (injected, detail))))

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        body = self._body(snapshot)
        options = tuple(
            (str(n), shorten(body.source(block), 70)) for n, block in enumerate(body.blocks)
        )
        default = options[:2][-1][0] if options else ""
        yield Field("at", "Detail starts at", Input.CHOICE, default, options, required=True)

    def plan(self, draft: Draft) -> None:
        entry, body = draft.entry(self), self._body(draft.snapshot)
        cut = body.offset_of(body.blocks[int(self.at)].lines.start)
        parts = filter(None, (body.text[:cut].rstrip(), DETAIL_MARKER, body.text[cut:]))
        draft.write(entry.file, entry.text.removesuffix(entry.body) + "\n\n".join(parts) + "\n")


class ArchiveNode(Archive):
    def plan(self, draft: Draft) -> None:
        entry = draft.entry(self)
        draft.write(entry.file, archived(entry.text, self.reason, self.restore_when))


class RestoreNode(Restore):
    readers: str = ""

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state is State.ARCHIVED

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        """A node that was archived with its agent has no reader left."""
        yield readers_field(snapshot, _node(snapshot, self).readers)

    def plan(self, draft: Draft) -> None:
        entry, readers = draft.entry(self), self.readers.split()
        text = _with_keys(entry.text, {"archived": [], "archivedReason": [], "restoreWhen": []})
        if sorted(readers) != sorted(_node(draft.snapshot, self).readers):
            text = with_readers(text, readers)
        draft.write(entry.file, text)
        if not readers:
            draft.note(
                "Everyone", "It names no reader, so it will go to every agent.", Tone.WARNING
            )
