"""Builds each agent's `MEMORY.md` and detail files from the nodes, byte for byte as upstream."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memdesk.hosts.claude_code import load
from memdesk.hosts.claude_code.stripping import as_written
from memdesk.kinds.nodes.layout import AGENTS
from memdesk.kinds.nodes.node import LABELS, MEASUREMENT, Node
from memdesk.model.budgets import LoadedText
from memdesk.model.store import Policy, Sources
from memdesk.text.encoding import text_of

BEGIN, END = "<!-- folio:memory:begin -->", "<!-- folio:memory:end -->"
_DETAIL_HEADER = (
    "<!-- Generated from memory/{} by `bun run cat agent-memory`. -->\n"
    "<!-- Not injected into MEMORY.md; read on demand. Edits here are lost. -->\n\n"
)
_PUNCTUATION_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


class Placed(NamedTuple):
    node: Node
    first_line: int
    last_line: int


class Assembly(NamedTuple):
    agent: str
    file: str
    status: str  # "current", "stale", "not opted in" or "missing".
    text: str
    placed: tuple[Placed, ...] = ()
    details: Mapping[str, str] = {}

    @property
    def opted_in(self) -> bool:
        return self.status in ("current", "stale")

    @property
    def end_marker_line(self) -> int:
        return self.text.count("\n", 0, self.text.find(END)) + 1

    def loaded_text(self, policy: Policy) -> LoadedText:
        # The project's own check counts comments, and whether the host does is unknown.
        loaded_text = load.load(self.file, self.text, as_written(self.text), policy)
        cut = loaded_text.first_lost_line
        only_tail = bool(cut and cut > self.end_marker_line)  # That is `long-tail`.
        budgets = tuple(
            b._replace(label=f"{self.agent}: {b.label.lower()}", has_own_rule=only_tail)
            for b in loaded_text.budgets
        )
        status = {"current": "current on disk", "stale": "stale on disk"}
        return loaded_text._replace(
            budgets=budgets if self.opted_in else (),
            status=status.get(self.status, self.status),
            generated=True,
        )


def agents(sources: Sources) -> list[str]:
    below = (
        name.removeprefix(f"{AGENTS}/") for name in sources.names if name.startswith(f"{AGENTS}/")
    )
    return sorted(
        name for name in below if "/" not in name and f"{AGENTS}/{name}" in sources.folders
    )


def known_agents(sources: Sources) -> list[str]:
    """With those that are defined and have no memory folder yet."""
    defined = (name.rpartition("/") for name in sources.names if name.endswith(".md"))
    return sorted(
        {*agents(sources), *(n[:-3] for folder, _, n in defined if folder == ".claude/agents")}
    )


def assemble(agent: str, nodes: Iterable[Node], sources: Sources) -> Assembly:
    file = f"{AGENTS}/{agent}/MEMORY.md"
    old = text_of(sources.files.get(file))
    begin, end = old.find(BEGIN), old.find(END)
    if not 0 <= begin < end:
        return Assembly(agent, file, "not opted in" if file in sources.files else "missing", old)
    received = [node for node in nodes if node.get("label") in LABELS and node.reaches(agent)]
    received.sort(key=lambda node: (LABELS.index(node.get("label")), _locale_key(node.id)))
    head, entries = old[: begin + len(BEGIN)] + "\n\n", [entry_text(node) for node in received]
    placed, line = [], head.count("\n") + 1
    for node, entry in zip(received, entries, strict=True):
        placed.append(Placed(node, line, line + entry.rstrip().count("\n")))
        line += entry.count("\n") + 2
    text = head + "\n\n".join(entries) + "\n\n" + old[end:]
    details = {
        f"{AGENTS}/{agent}/detail/{detail_name(node)}": _detail_text(node)
        for node in received
        if node.halves[1]
    }
    return Assembly(
        agent, file, "current" if text == old else "stale", text, tuple(placed), details
    )


def entry_text(node: Node) -> str:
    injected, detail = node.halves
    text = f"## {node.get('label').upper()} — {node.get('summary')}\n\n{injected}"
    if node.get(MEASUREMENT[0]):
        text += "\n\n> Measured `{}` on {}: {}".format(*map(node.get, MEASUREMENT))
    return text + (f"\n\nMore: `detail/{detail_name(node)}`" if detail else "")


def _detail_text(node: Node) -> str:
    return f"{_DETAIL_HEADER.format(detail_name(node))}{node.halves[1]}\n"


def detail_name(node: Node) -> str:
    return re.sub(r'[%<>:"/\\|?*\x00-\x1f]|[. ]\Z', lambda m: f"%{ord(m[0]):02X}", node.id) + ".md"


def stale_details(
    assembly: Assembly, files: Mapping[str, bytes]
) -> Iterator[tuple[str, str | None]]:
    """Detail files to write, and (with None) generated ones that no node declares any more."""
    for file, text in assembly.details.items():
        # The first line has been worded in several ways, none of which matters.
        if text_of(files.get(file)).partition("\n")[2] != text.partition("\n")[2]:
            yield file, text
    folder = assembly.file.removesuffix("MEMORY.md") + "detail"
    for file, data in files.items() if assembly.opted_in else ():
        generated = data.startswith(b"<!-- Generated from ")
        if file.rpartition("/")[0] == folder and generated and file not in assembly.details:
            yield file, None


def _locale_key(text: str) -> tuple[list[tuple[int, str]], str, str]:
    """JavaScript's default order: punctuation, digits, letters; then accents; then lower case."""
    decomposed = unicodedata.normalize("NFD", text)
    letters = (c for c in decomposed.lower() if not unicodedata.combining(c))
    primary = [
        (_PUNCTUATION_ORDER.index(c), "") if c in _PUNCTUATION_ORDER else (99, c) for c in letters
    ]
    return primary, decomposed.lower(), decomposed.swapcase()
