"""Puts entries that concern the same files into one request, with the instructions once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from memdesk.agent_check.answers import Statement
from memdesk.agent_check.stored_answers import MOST_PARTS, MOST_SUMMARY_CHARACTERS
from memdesk.assets import asset
from memdesk.text.as_data import as_data
from memdesk.text.names import counted

MOST_ENTRIES = 10  # In one request. With more, an agent reads each with less care.
_MOST_CHARACTERS = 40_000
_MOST_SHARING = 100
_CHARACTERS_A_TOKEN = 4


class Brief(NamedTuple):
    """The part of a request that concerns one entry."""

    entry: str
    version: str
    text: str
    doubt: float = 0
    files: frozenset[str] = frozenset()  # Of the project, which it mentions.
    closest: tuple[Statement, ...] = ()

    def beside(self, others: Collection[str]) -> str:
        """Its text, with what the closest entries say unless they are among the `others`."""
        lines = (name if name in others else f"{name}: {said}" for name, said in self.closest)
        heading = ["Closest to it"] * bool(self.closest)
        return "\n".join([self.text, *heading, *(each for line in lines for each in as_data(line))])


class Request(NamedTuple):
    project: Path
    places: tuple[str, ...]  # Of the instruction files and the memory.
    briefs: tuple[Brief, ...]

    @property
    def entries(self) -> list[str]:
        return [brief.entry for brief in self.briefs]

    @property
    def text(self) -> str:
        return _instructions().format(
            project="\n".join(as_data(str(self.project))),
            places="\n".join(as_data(", ".join(self.places) or "none")),
            briefs="\n\n".join(brief.beside(self.entries) for brief in self.briefs),
            most_parts=MOST_PARTS,
            most_summary=MOST_SUMMARY_CHARACTERS,
        )

    def one_by_one(self) -> list[Request]:
        return [self._replace(briefs=(brief,)) for brief in self.briefs]


@cache
def _instructions() -> str:
    return asset("templates/request.txt").read_text("utf-8").rstrip()


def grouped(briefs: Sequence[Brief]) -> Iterator[tuple[Brief, ...]]:
    """Each group begins with the first that is left, and takes those that are nearest to it."""
    left = dict(enumerate(briefs))
    ties = [sorted({b.entry, *b.files, *(each.entry for each in b.closest)}) for b in briefs]
    sharing: dict[str, list[int]] = defaultdict(list)
    for position, names in enumerate(ties):
        for name in names:
            sharing[name].append(position)
    while left:
        group: list[Brief] = []
        votes, room = Counter[int](), _MOST_CHARACTERS
        while left and len(group) < MOST_ENTRIES:
            near = (at for at, _ in votes.most_common() if at in left)
            at = next(chain(near, left))
            if (room := room - len(left[at].text)) < 0 and group:
                break
            group.append(left.pop(at))
            votes.update(other for name in ties[at] for other in sharing[name][:_MOST_SHARING])
        yield tuple(group)


def amount(requests: Iterable[Request]) -> str:
    sizes = [(len(request.briefs), len(request.text)) for request in requests]
    entries, characters = sum(n for n, _ in sizes), sum(size for _, size in sizes)
    tokens = max(round(characters // _CHARACTERS_A_TOKEN, -2), 100)
    return (
        f"{counted(entries, 'entry', 'entries')} in {counted(len(sizes), 'request')}: "
        f"{characters:,} characters, or about {tokens:,} tokens"
    )
