"""One node, read as the upstream assembler reads it, and edited in a form safe for it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memdesk.kinds.nodes.layout import SCHEMA
from memdesk.text.lines import splice
from memdesk.text.names import one_line

LABELS = ("stable", "trap", "baseline")
MEASUREMENT = ("measuredCommand", "measuredDate", "measuredResult")
DETAIL_MARKER = "<!-- detail -->"
TRUE, FALSE = ("true", "yes", "on"), ("false", "no", "off")
_KEY = re.compile(r"([\w$-]+):(.*)")
_PAIR = re.compile(r"(\w+):[ \t]+(.*)")
_BLOCK_SCALAR = re.compile(r"[|>][-+]?$")


class NodeKey(NamedTuple):
    raw: str
    below: list[str]  # The lines that follow, up to the next key.
    start: int

    @property
    def scalar(self) -> str:
        if _BLOCK_SCALAR.match(self.raw):
            text = "\n".join(line.strip() for line in self.below).strip()
            return text if self.raw[0] == "|" else one_line(text)
        return _unquoted(self.raw)

    @property
    def has_hash_sign(self) -> bool:
        """Only its author knows whether that opens a comment, unless quotes enclose it."""
        source = "\n".join([self.raw, *self.below]).strip()
        return "#" in source and not (source[0] == source[-1] and source[0] in "'\"")

    @property
    def items(self) -> list[list[str]]:
        """A block list, each item as its lines."""
        items: list[list[str]] = []
        for line in filter(None, map(str.strip, [] if self.raw else self.below)):
            if line.startswith("- "):
                items.append([line[2:].strip()])
            elif items:
                items[-1].append(line)
        return items


class Node(NamedTuple):
    file: str
    keys: dict[str, NodeKey]
    body: str
    closing: int  # The index of the closing line.
    seen: bool  # Whether the assembler sees it at all.

    def get(self, name: str) -> str:
        return self.keys[name].scalar if name in self.keys else ""

    def items(self, name: str) -> list[list[str]]:
        return self.keys[name].items if name in self.keys else []

    def line_of(self, name: str) -> int:
        return self.keys[name].start + 1 if name in self.keys else 1

    @property
    def id(self) -> str:
        return self.get("id") or self.file.rpartition("/")[2].removesuffix(".md")

    @property
    def archived(self) -> bool:
        return self.get("archived").lower() in TRUE

    @property
    def roles(self) -> list[str]:
        return [_unquoted(item[0]) for item in self.items("roles")]

    @property
    def readers(self) -> list[str]:
        referenced = (_mapping(item) for item in self.items("references"))
        named = [each.get("id", "") for each in referenced if each.get("kind") == "agent"]
        return named + [_unquoted(item[0]) for item in self.items("agents")]

    def reaches(self, agent: str) -> bool:
        # Archived comes first: such a node has often lost its readers, and would go to everyone.
        return self.seen and not self.archived and (not self.readers or agent in self.readers)

    @property
    def halves(self) -> tuple[str, str]:
        injected, _, detail = self.body.partition(DETAIL_MARKER)
        return injected.strip(), detail.strip()


def _unquoted(raw: str) -> str:
    quoted = len(raw) > 1 and raw[0] == raw[-1] == '"'
    return raw[1:-1].replace('\\"', '"') if quoted else raw


def _mapping(lines: list[str]) -> dict[str, str]:
    return {m[1]: _unquoted(m[2].strip()) for line in lines if (m := _PAIR.match(line))}


def parse(file: str, text: str, *, has_mark: bool = False) -> Node:
    lines = text.split("\n")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    closing = next(
        (i for i in range(first + 1, len(lines)) if lines[i].startswith("---")), len(lines)
    )
    keys: dict[str, NodeKey] = {}
    current = NodeKey("", [], 0)
    for index in range(first + 1, closing):
        if match := _KEY.match(lines[index]):
            current = keys[match[1]] = NodeKey(match[2].strip(), [], index)
        else:
            current.below.append(lines[index].rstrip())
    node = Node(file, keys, "\n".join(lines[closing + 1 :]), closing, seen=False)
    return node._replace(
        seen=not has_mark
        and lines[0] == "---"
        and closing < len(lines)
        and node.get("$schema") == SCHEMA
    )


def misreadings(node: Node) -> Iterator[tuple[str, str]]:
    """Keys that are valid YAML but mean something else to the assembler, each with how."""
    for name, key in node.keys.items():
        loose = [line for line in key.below if line.strip() and not line.lstrip().startswith("#")]
        if name in ("references", "agents", "roles"):
            if key.raw and key.raw != "[]":
                yield name, f"{name} is not a block list, so it is read as empty"
            elif name == "references" and any(
                not _PAIR.match(x) for item in key.items for x in item
            ):
                yield name, "A reference is not written as “key: value”, so it is not read"
        elif name in ("id", "label", "summary", "createdAt", "archived", *MEASUREMENT):
            if key.raw.startswith("'") and key.raw.endswith("'"):
                yield name, f"The single quotes stay in the value of {name}"
            elif loose and not _BLOCK_SCALAR.match(key.raw):
                yield name, f"Only the first line of {name} is read"
            elif re.search(r'" +#[^"]*$' if key.raw.startswith('"') else r" # ", key.raw):
                yield name, f"The comment stays in the value of {name}"
            elif key.raw.startswith('"') and re.search(r"\\u[0-9a-fA-F]{4}", key.raw):
                yield name, f"The escape in {name} stays as typed"


def quoted(value: str) -> str:
    return '"' + one_line(value).replace('"', '\\"') + '"'


def reader_lines(agents: Iterable[str], others: Iterable[list[str]] = ()) -> list[str]:
    references = [*(["kind: agent", f"id: {agent}"] for agent in agents), *others]
    lines = [
        ("  - " if at == 0 else "    ") + line
        for item in references
        for at, line in enumerate(item)
    ]
    return ["references:", *lines] if lines else []


def other_references(node: Node) -> list[list[str]]:
    return [item for item in node.items("references") if _mapping(item).get("kind") != "agent"]


def with_key(text: str, name: str, lines: list[str]) -> str:
    """Replace, add or (with no lines) remove one key, leaving every other byte alone."""
    node = parse("", text)
    key = node.keys.get(name)
    start, end = (
        (key.start, key.start + 1 + len(key.below)) if key else (node.closing, node.closing)
    )
    return splice(text, start, end, lines)
