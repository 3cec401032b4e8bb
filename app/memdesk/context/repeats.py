"""Finds memory that says what an instruction file already says."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from memdesk.hosts.registry import host_of
from memdesk.hosts.start import Start
from memdesk.markdown.document import Document
from memdesk.markdown.nodes import BlockType
from memdesk.model.entries import Snapshot
from memdesk.model.findings import MOST_PER_FILE, Rule, Severity
from memdesk.model.instructions import FileScope, HostContext, InstructionFile, Repeat
from memdesk.model.store import Store
from memdesk.text.names import one_line
from memdesk.text.similarity import CJK, vocabulary

REPEATED = Rule(
    "repeated-in-memory",
    Severity.NOTE,
    "Memory says this too",
    "The agent is told twice, and the two copies drift apart.",
    when="A sentence of an instruction file is also in memory.",
    remedy="Remove one of the copies.",
)
_FEWEST_WORDS = 4
_SHARE_OF_SHORTER, _SHARE_OF_LONGER = 0.75, 0.5
_MOST_HOLDERS = 200  # A word in more sentences than this tells none of them apart.
_MOST_CHARACTERS = 500_000  # Of one file.
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|。|\Z)", re.DOTALL)
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")


class MemoryText(NamedTuple):
    store: Path
    host: str  # Empty for a kind of store that any host may be given.
    path: Path
    text: str
    first_line: int = 1
    lines_at_start: int = 0  # How many of its lines load at every start.


class _Sentence(NamedTuple):
    lines: range  # From 1.
    text: str
    words: frozenset[bytes]


def memories_in(store: Store, snapshot: Snapshot) -> list[MemoryText]:
    root, host = store.root, (host_of(store).id or "other") if store.kind == "hub" else ""
    loaded = [
        MemoryText(root, host, root / each.file, each.text, lines[0], lines[-1])
        for each in snapshot.loaded_texts
        if not each.generated
        and (lines := [n for n in range(1, each.text.count("\n") + 2) if each.loads(n)])
    ]
    files = {memory.path for memory in loaded}
    entries = (MemoryText(root, host, root / e.file, e.text, e.line) for e in snapshot.active)
    return [*loaded, *(memory for memory in entries if memory.path not in files)]


def with_repeats(context: HostContext, memories: Sequence[MemoryText], start: Start) -> HostContext:
    def is_compared(file: InstructionFile) -> bool:
        return file.scope is not FileScope.MEMORY and bool(file.given)

    if not (compared := {file.real_path for file in context.files if is_compared(file)}):
        return context
    every = {(m.path, m.first_line): m for m in (*memories, *_loaded_memory(context))}
    index = _SentenceIndex(memory for memory in every.values() if memory.path not in compared)

    def marked(file: InstructionFile) -> InstructionFile:
        repeats = index.repeats_of(file)
        findings = (
            REPEATED.at(
                str(file.path),
                each.lines.start,
                f"{start.name(each.memory)}:{each.memory_line} says this too",
            )
            for each in repeats
        )
        return file._replace(repeats=repeats).with_findings(*findings)

    return context._replace(files=tuple(marked(f) if is_compared(f) else f for f in context.files))


def _loaded_memory(context: HostContext) -> Iterator[MemoryText]:
    for file in context.at_start:
        if file.scope is FileScope.MEMORY:
            lines = file.line_at(file.lost.start) - 1 if file.lost else len(file.text)
            yield MemoryText(
                file.real_path.parent, context.host, file.real_path, file.text, 1, lines
            )


class _SentenceIndex:
    def __init__(self, memories: Iterable[MemoryText]) -> None:
        self._sentences = [(m, sentence) for m in memories for sentence in _sentences(m.text)]
        self._holders: dict[bytes, list[int]] = defaultdict(list)
        for position, (_, sentence) in enumerate(self._sentences):
            for word in sentence.words:
                self._holders[word].append(position)

    def repeats_of(self, file: InstructionFile) -> tuple[Repeat, ...]:
        """One for each line, preferring memory that loads at every start."""
        found: dict[int, Repeat] = {}
        for sentence in _sentences(file.text) if self._sentences else ():
            alike = sorted(self._alike(sentence), key=lambda each: not each.at_start)
            if alike and len(found) < MOST_PER_FILE:
                found.setdefault(sentence.lines.start, alike[0])
        return tuple(found.values())

    def _alike(self, own: _Sentence) -> Iterator[Repeat]:
        holders = (self._holders.get(word, ()) for word in own.words)
        votes = Counter(at for each in holders if len(each) <= _MOST_HOLDERS for at in each)
        for position, _ in votes.most_common(20):
            memory, other = self._sentences[position]
            fewer, more = sorted((len(own.words), len(other.words)))
            needed = max(_FEWEST_WORDS, _SHARE_OF_SHORTER * fewer, _SHARE_OF_LONGER * more)
            if len(own.words & other.words) >= needed:
                line = other.lines.start
                at_start = line <= memory.lines_at_start
                yield Repeat(
                    own.lines, memory.path, memory.first_line + line - 1, other.text, at_start
                )


def _sentences(text: str) -> Iterator[_Sentence]:
    document = Document(text[:_MOST_CHARACTERS])
    for leaf in document.leaves:
        header = leaf.type is BlockType.ROW and leaf.parent and leaf.parent.children[0] is leaf
        if leaf.type in (BlockType.PARAGRAPH, BlockType.ROW) and not header:
            for match in _SENTENCE.finditer(document.text, leaf.start, leaf.end):
                if len(words := _words(match[0])) >= _FEWEST_WORDS:
                    first, last = map(document.line_of, (match.start(), match.end() - 1))
                    yield _Sentence(range(first + 1, last + 2), one_line(match[0]), words)


def _words(sentence: str) -> frozenset[bytes]:
    """A path or a dotted name is one word, so that naming the same file is no repeat.

    Scripts without spaces count pairs of characters, since any two sentences share single ones.
    """
    joined = re.sub(r"(?<=\w)[/._-]+(?=\w)", "", _LINK_TARGET.sub(" ", sentence))
    runs = re.findall(f"{CJK}+", joined)
    pairs = ((a + b).encode() for run in runs for a, b in pairwise(run))
    return frozenset((*vocabulary(re.sub(CJK, " ", joined)), *pairs))
