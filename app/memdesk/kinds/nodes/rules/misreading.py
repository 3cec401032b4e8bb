"""Nodes that the assembler drops or misreads, and their rewriting into what was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Place
from memdesk.kinds.nodes import node as nodes
from memdesk.kinds.nodes.layout import SCHEMA
from memdesk.kinds.nodes.node import NodeKey, misreadings, quoted, with_key
from memdesk.kinds.nodes.read import node_of
from memdesk.markdown import frontmatter
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Context, StoreCheck

NODE_DROPPED = Rule(
    "node-dropped",
    Severity.ERROR,
    "Silently dropped",
    "The assembler sees no frontmatter here, so the node reaches nobody and nothing says so.",
    when="The assembler does not recognise the node's frontmatter.",
    remedy="Rewrite the frontmatter.",
    automatic=True,
)
NODE_MISREAD = Rule(
    "node-misread",
    Severity.WARNING,
    "Misread by the assembler",
    "The assembler does not use a YAML parser, and reads this differently from how it was meant.",
    when="The assembler reads a value differently from YAML.",
    remedy="Rewrite the frontmatter.",
    automatic=True,
)


@StoreCheck
def misread_nodes(context: Context) -> Iterator[Finding]:
    for entry in context.snapshot.entries:
        node, file = node_of(context.snapshot, entry), entry.file
        if not node.seen:
            message = "It needs “---” and LF at the very start, and a plain $schema"
            fix = Normalise(place=Place(file), only_harmless=True)
            yield NODE_DROPPED.at(file, 1, message, entry=entry.id, fix=fix)
        for name, how in misreadings(node):
            unsure, line = node.keys[name].has_hash_sign, node.line_of(name)
            fix = Normalise(place=Place(file), only_harmless=not unsure)
            yield NODE_MISREAD.at(file, line, how, entry=entry.id, fix=fix, needs_judgement=unsure)


class Normalise(Action):
    id = "normalise"
    label = "Rewrite it in the safe form"
    scope = Scope.LINE
    listed = False
    only_harmless: bool = False

    def plan(self, draft: Draft) -> None:
        draft.require_text(file := draft.file(self.place))
        text = "---\n" + draft.text(file).replace("\r\n", "\n").lstrip().partition("\n")[2]
        text = with_key(text, "$schema", [f"$schema: {SCHEMA}"])
        for name, _ in list(misreadings(nodes.parse(file, text))):
            key = nodes.parse(file, text).keys[name]
            if not (self.only_harmless and key.has_hash_sign) and (lines := _as_meant(name, key)):
                text = with_key(text, name, lines)
        draft.put(file, text.encode())


def _as_meant(name: str, key: NodeKey) -> list[str]:
    source = "\n".join([key.raw, *key.below])
    uncommented = re.sub(r"(?:^|\s)#.*", "", source)
    if name == "references":
        parts = re.split(r"\{|\n\s*- ", uncommented)
        items = (re.findall(r"(\w+):\s*[\"']?([^,\"'\n}\]]+)", part) for part in parts)
        return nodes.reader_lines(
            (), ([f"{k}: {v.strip()}" for k, v in pairs] for pairs in items if pairs)
        )
    if name in ("agents", "roles"):
        return [f"{name}:", *(f"  - {word}" for word in re.findall(r"[^\s,\[\]\"']+", uncommented))]
    meant = frontmatter.parse(f"---\nkey: {source}\n---\n").values()["key"]
    return [
        f"{name}: " + quoted(meant if source.startswith(("'", '"')) else meant.partition(" # ")[0])
    ]
