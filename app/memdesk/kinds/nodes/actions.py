"""A curator's changes to nodes. Only `assemble` touches the generated files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date

from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.draft import Draft
from memdesk.kinds.memo import Memo
from memdesk.kinds.nodes import node as nodes
from memdesk.kinds.nodes import rules
from memdesk.kinds.nodes.assemble import stale_details
from memdesk.kinds.nodes.checks import known_agents
from memdesk.kinds.nodes.layout import SCHEMA, folder_for_new_nodes
from memdesk.kinds.nodes.node import DETAIL_MARKER, LABELS, MEASUREMENT, Node, quoted, with_key
from memdesk.kinds.nodes.read import assemblies
from memdesk.kinds.protocol import Action, Scope
from memdesk.kinds.repairs import REASON, RESTORE_WHEN
from memdesk.model.entries import Snapshot, State
from memdesk.model.intents import Act, Field, Input, Values, plain_options
from memdesk.model.notes import Tone
from memdesk.text import frontmatter
from memdesk.text.dates import date_or_none
from memdesk.text.names import shorten, slug, unused_file
from memdesk.text.secrets import redact

STOPS_THE_RUN = (rules.BAD_LABEL, rules.BASELINE_UNMEASURED, rules.REPEATED_ID, rules.INVALID_NODE)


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
            text, "agents", ["agents:", *(f"  - {name}" for name in readers)] * bool(readers)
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
        text = with_key(text, "roles", ["roles:", *(f"  - {role}" for role in roles)] * bool(roles))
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
            "restoreWhen": [f"restoreWhen: {quoted(when)}"] * bool(when),
        },
    )


def _restore(draft: Draft, act: Act) -> None:
    if not _node(draft.snapshot, act).readers:
        draft.note("Everyone", "It names no reader, so it will go to every agent.", Tone.WARNING)
    _set(draft, act, {"archived": [], "archivedReason": [], "restoreWhen": []})


def _normalise(draft: Draft, act: Act) -> None:
    """Rewrite what the assembler drops or misreads into what its author meant."""
    file, _ = draft.locate(act)
    text = "---\n" + draft.text(file).replace("\r\n", "\n").lstrip().partition("\n")[2]
    text = with_key(text, "$schema", [f"$schema: {SCHEMA}"])
    for name, _ in list(nodes.misreadings(nodes.parse(file, text))):
        key = nodes.parse(file, text).keys[name]
        source = "\n".join([key.raw, *key.below])
        if name == "references":
            items = (
                re.findall(r"(\w+):\s*[\"']?([^,\"'\n}\]]+)", part)
                for part in re.split(r"\{|\n\s*- ", source)
            )
            lines = nodes.reader_lines(
                (), ([f"{k}: {v.strip()}" for k, v in pairs] for pairs in items if pairs)
            )
        elif name in ("agents", "roles"):
            lines = [f"{name}:", *(f"  - {word}" for word in re.findall(r"[^\s,\[\]\"']+", source))]
        else:
            meant = frontmatter.parse(f"---\nkey: {source}\n---\n").values()["key"]
            meant = meant if source.startswith(("'", '"')) else meant.partition(" # ")[0]
            lines = [f"{name}: {quoted(meant)}"]
        text = with_key(text, name, lines or [f"{name}: {key.raw}", *key.below])
    draft.put(file, text.encode())


def _assemble(draft: Draft, act: Act) -> None:
    snapshot = draft.snapshot
    if unread := sorted(snapshot.sources.unread):
        raise MemdeskError(
            f"{unread[0]} is unassessed, so the result could be incomplete.", "Mend it first."
        )
    for finding in (*snapshot.findings, *(f for entry in snapshot.entries for f in entry.findings)):
        if finding.rule in STOPS_THE_RUN:
            raise Refused(
                f"{finding.place}: {finding.message}.", "One invalid node stops the whole run."
            )
    for assembly in assemblies(snapshot.sources, Memo()):
        if assembly.status == "stale":
            draft.write(assembly.file, assembly.text)
        for file, text in list(stale_details(assembly, snapshot.files)):
            draft.put(file, None if text is None else text.encode())
    draft.note(
        "Only .claude",
        "The outputs under .agents/ are not written; the project's own tool makes those.",
    )


def _remeasure(draft: Draft, act: Act) -> None:
    _set(draft, act, _measurement(draft, act.values))


ACTIONS = (
    Action("new", "New node", Scope.STORE, _new, _new_form),
    Action("assemble", "Assemble the agents' files", Scope.STORE, _assemble),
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
    Action(
        "archive", "Archive", Scope.ENTRY, _archive, lambda snapshot, act: (REASON, RESTORE_WHEN)
    ),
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
    Action("normalise", "Rewrite it in the safe form", Scope.LINE, _normalise, listed=False),
)
