"""A curator's changes to nodes. None touches the generated files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError
from memdesk.kinds.nodes import node as nodes
from memdesk.kinds.nodes.checks import known_agents
from memdesk.kinds.nodes.layout import SCHEMA, folder_for_new_nodes
from memdesk.kinds.nodes.node import DETAIL_MARKER, LABELS, MEASUREMENT, Node, quoted, with_key
from memdesk.kinds.protocol import Action, Scope
from memdesk.kinds.repairs import archive_form
from memdesk.model.entries import Snapshot, State
from memdesk.model.intents import Act, Field, Input, Values, plain_options
from memdesk.model.notes import Tone
from memdesk.text.dates import date_or_none
from memdesk.text.names import shorten, slug, unused_file
from memdesk.text.secrets import redact


def _node(snapshot: Snapshot, act: Act) -> Node:
    entry = snapshot.by_id[act.entry or ""]
    return nodes.parse(entry.file, entry.text)


def _set(draft: Draft, act: Act, keys: dict[str, list[str]]) -> None:
    entry = draft.entry(act)
    text = entry.text
    for name, lines in keys.items():
        text = with_key(text, name, lines)
    draft.write(entry.file, text)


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
    if "agents" in node.keys and not respell:
        return with_key(
            text, "agents", ["agents:", *(f"  - {name}" for name in readers)] if readers else []
        )
    lines = nodes.reader_lines(readers, nodes.other_references(node))
    return with_key(with_key(text, "references", lines), "agents", [])


def _measurement_fields(node: Node | None, *, required: bool) -> Iterator[Field]:
    command = node.get("measuredCommand") if node else ""
    yield Field(
        "measuredCommand",
        "Command",
        default=command,
        required=required,
        hint="Shown, and never run",
    )
    yield Field("measuredResult", "Result", required=required)
    yield Field("measuredDate", "Measured on", hint="Today, unless you give a date")


def _measurement(draft: Draft, values: Values) -> dict[str, list[str]]:
    day = date_or_none(values["measuredDate"] or str(draft.today))
    if day is None or day > draft.today:
        raise MemdeskError(
            "The measurement's date is unusable.", "Write a past date as YYYY-MM-DD."
        )
    texts = (quoted(values["measuredCommand"]), str(day), quoted(values["measuredResult"]))
    return {name: [f"{name}: {text}"] for name, text in zip(MEASUREMENT, texts, strict=True)}


def _new_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    yield Field("label", "Label", Input.CHOICE, LABELS[0], plain_options(*LABELS))
    yield Field("title", "Summary", required=True)
    yield Field("text", "Text", Input.TEXT, hint="For a trap, what happened")
    yield readers_field(snapshot)
    if act.values.get("label") == "baseline":
        yield from _measurement_fields(None, required=True)


def _new(draft: Draft, act: Act) -> None:
    values = act.values
    file, text = new_node(
        draft.snapshot, values["label"], values["title"], values["text"], draft.today
    )
    for name, lines in _measurement(draft, values).items() if values["label"] == "baseline" else ():
        text = with_key(text, name, lines)
    draft.write(file, with_readers(text, values["readers"].split()))


def _relabel_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    node = _node(snapshot, act)
    label = node.get("label").lower()
    yield Field(
        "label",
        "Label",
        Input.CHOICE,
        label if label in LABELS else LABELS[0],
        plain_options(*LABELS),
    )
    if act.values.get("label") == "baseline" and not all(map(node.get, MEASUREMENT)):
        yield from _measurement_fields(node, required=True)


def _relabel(draft: Draft, act: Act) -> None:
    measured = act.values["label"] == "baseline" and "measuredDate" in act.values
    _set(
        draft,
        act,
        {
            "label": [f"label: {act.values['label']}"],
            **(_measurement(draft, act.values) if measured else {}),
        },
    )


def _readers_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    node = _node(snapshot, act)
    yield readers_field(snapshot, node.readers)
    yield Field(
        "roles", "Roles", default=", ".join(node.roles), hint="They change no generated byte"
    )


def _readers(draft: Draft, act: Act) -> None:
    entry, node = draft.entry(act), _node(draft.snapshot, act)
    readers, roles = act.values["readers"].split(), act.values["roles"].replace(",", " ").split()
    text = (
        entry.text if sorted(readers) == sorted(node.readers) else with_readers(entry.text, readers)
    )
    if roles != node.roles:
        text = with_key(
            text, "roles", ["roles:", *(f"  - {role}" for role in roles)] if roles else []
        )
    draft.write(entry.file, text)
    if not readers:
        draft.note("Everyone", "With no reader, this node goes to every agent.", Tone.WARNING)


def _respell(draft: Draft, act: Act) -> None:
    entry = draft.entry(act)
    draft.write(
        entry.file, with_readers(entry.text, _node(draft.snapshot, act).readers, respell=True)
    )


def _paragraphs(node: Node) -> list[str]:
    return [
        each
        for each in node.body.replace(DETAIL_MARKER, "", 1).strip().split("\n\n")
        if each.strip()
    ]


def _split_form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    paragraphs = _paragraphs(_node(snapshot, act))
    starts = [n for n in range(len(paragraphs)) if "\n".join(paragraphs[:n]).count("```") % 2 == 0]
    options = tuple((str(n), shorten(paragraphs[n], 70)) for n in starts)
    yield Field(
        "at",
        "Detail starts at",
        Input.CHOICE,
        str(starts[:2][-1]) if starts else "",
        options,
        required=True,
    )


def _split(draft: Draft, act: Act) -> None:
    entry, node = draft.entry(act), _node(draft.snapshot, act)
    paragraphs, at = _paragraphs(node), int(act.values["at"])
    body = "\n\n".join([*paragraphs[:at], DETAIL_MARKER, *paragraphs[at:]])
    draft.write(entry.file, entry.text.removesuffix(node.body) + body + "\n")


def _archive(draft: Draft, act: Act) -> None:
    when = act.values["restore_when"]
    reason = [f"archivedReason: {quoted(act.values['reason'])}"]
    _set(
        draft,
        act,
        {
            "archived": ["archived: true"],
            "archivedReason": reason,
            "restoreWhen": [f"restoreWhen: {quoted(when)}"] if when else [],
        },
    )


def _restore(draft: Draft, act: Act) -> None:
    if not _node(draft.snapshot, act).readers:
        draft.note("Everyone", "It names no reader, so it will go to every agent.", Tone.WARNING)
    _set(draft, act, {"archived": [], "archivedReason": [], "restoreWhen": []})


def _remeasure(draft: Draft, act: Act) -> None:
    _set(draft, act, _measurement(draft, act.values))


ACTIONS = (
    Action("new", "New node", Scope.STORE, _new, _new_form),
    Action("relabel", "Relabel", Scope.ENTRY, _relabel, _relabel_form),
    Action("readers", "Choose readers and roles", Scope.ENTRY, _readers, _readers_form),
    Action("split", "Split off detail", Scope.ENTRY, _split, _split_form),
    Action(
        "remeasure",
        "Re-measure",
        Scope.ENTRY,
        _remeasure,
        lambda s, act: _measurement_fields(_node(s, act), required=True),
    ),
    Action("archive", "Archive", Scope.ENTRY, _archive, archive_form),
    Action(
        "restore",
        "Restore",
        Scope.ENTRY,
        _restore,
        applies=lambda entry: entry.state is State.ARCHIVED,
    ),
    Action(
        "respell",
        "List the readers as references",
        Scope.ENTRY,
        _respell,
        listed=False,
        applies=lambda entry: True,
    ),
)
