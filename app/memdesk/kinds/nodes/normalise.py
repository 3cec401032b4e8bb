"""Rewrites a node that the assembler drops or misreads into what its author meant."""

from __future__ import annotations

import re

from memdesk.editing.draft import Draft
from memdesk.kinds.checks import HARMLESS
from memdesk.kinds.nodes import node as nodes
from memdesk.kinds.nodes.layout import SCHEMA
from memdesk.kinds.nodes.node import quoted, with_key
from memdesk.kinds.protocol import Action, Scope
from memdesk.markdown import frontmatter
from memdesk.model.intents import Act


def _normalise(draft: Draft, act: Act) -> None:
    file, _ = draft.locate(act)
    draft.require_text(file)
    text = "---\n" + draft.text(file).replace("\r\n", "\n").lstrip().partition("\n")[2]
    text = with_key(text, "$schema", [f"$schema: {SCHEMA}"])
    for name, _ in list(nodes.misreadings(nodes.parse(file, text))):
        key = nodes.parse(file, text).keys[name]
        if key.has_hash_sign and act.values == HARMLESS:
            continue
        source = "\n".join([key.raw, *key.below])
        if name in ("references", "agents", "roles"):
            source = re.sub(r"(?:^|\s)#.*", "", source)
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


NORMALISE = Action(
    "normalise",
    "Rewrite it in the safe form",
    Scope.LINE,
    _normalise,
    listed=False,
    other_values=tuple(HARMLESS),
)
