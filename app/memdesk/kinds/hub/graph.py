"""Resolves links to topics, and works out how the agent reaches each one."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.outline import CATALOGUE
from memdesk.kinds.hub.topics import is_topic, stem_of
from memdesk.model.budgets import LoadedText
from memdesk.model.entries import Entry, Link, Reach, Snapshot
from memdesk.model.store import Sources, Spelling
from memdesk.text.names import fold


class Resolved(NamedTuple):
    reached: tuple[str, ...]  # Topics.
    missing: tuple[Link, ...]


def targets_in(snapshot: Snapshot) -> Targets:
    return snapshot.derived(_of_snapshot)


def _of_snapshot(snapshot: Snapshot) -> Targets:
    return targets_of([e for e in snapshot.entries if is_topic(e.file)], snapshot.sources)


def targets_of(topics: Sequence[Entry], sources: Sources, more: Iterable[str] = ()) -> Targets:
    """`more` names files that are not in the store now."""
    names = sources.names.union(more) if more else sources.names
    return _targets(tuple((topic.file, topic.name) for topic in topics), names, sources.spelling)


@lru_cache(maxsize=4)
def _targets(
    topics: tuple[tuple[str, str], ...], names: frozenset[str], spelling: Spelling
) -> Targets:
    """Most saves change no name, and then every link resolves as it did before."""
    return Targets(topics, names, spelling)


class Targets:
    def __init__(
        self, topics: Sequence[tuple[str, str]], names: frozenset[str], spelling: Spelling
    ) -> None:
        self._topics, self._names, self._key = topics, names, spelling.key
        self.files = {file for file, _ in topics} | (names & {CATALOGUE})
        self._resolved: dict[tuple[str, tuple[Link, ...]], Resolved] = {}

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {self._key(name): name for name in self._names}

    @cached_property
    def _by_base_name(self) -> dict[str, str]:
        return {file.rpartition("/")[2]: file for file in sorted(self.files, reverse=True)}

    @cached_property
    def _by_wiki_name(self) -> dict[str, str]:
        names = {fold(name): file for file, name in reversed(self._topics) if name}
        files = sorted((name for name in self._names if name.lower().endswith(".md")), reverse=True)
        return (
            names | {fold(stem_of(f)): f for f in files} | {fold(f): f for f in files if "/" in f}
        )

    def of(self, file: str, link: Link) -> str | None:
        """The file that a link means, if there is one."""
        if link.form in ("link", "reference"):
            is_exact = link.target in self._names or link.target == "."
            return link.target if is_exact else self._by_key.get(self._key(link.target))
        if link.form == "wiki":
            return self._by_wiki_name.get(fold(link.target))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), link.target))
        exact = next((path for path in (beside, link.target) if path in self._names), None)
        return exact or self._by_base_name.get(link.target.rpartition("/")[2])

    def resolve(self, file: str, links: tuple[Link, ...]) -> Resolved:
        if (known := self._resolved.get((file, links))) is None:
            known = self._resolved[file, links] = self._resolve(file, links)
        return known

    def _resolve(self, file: str, links: Iterable[Link]) -> Resolved:
        reached: dict[str, None] = {}
        missing = []
        for link in links:
            if link.form == "reference":  # It counts where it is defined.
                continue
            if (target := self.of(file, link)) is None:
                missing.append(link)
            elif target in self.files:
                reached[target] = None
            elif not target.lower().endswith(".md"):  # A link to a folder leads to all inside it.
                inside = (name for name in self.files if name.startswith(f"{target}/"))
                reached.update(dict.fromkeys(sorted(inside)))
        reached.pop(file, None)
        return Resolved(tuple(reached), tuple(missing))

    def reached(self, file: str, links: Iterable[Link]) -> tuple[str, ...]:
        return self.resolve(file, tuple(links)).reached


def reach_from_hub(
    hub_links: Sequence[Link],
    loaded_text: LoadedText,
    targets: Targets,
    links_out: Mapping[str, tuple[str, ...]],
) -> dict[str, Reach]:
    reach: dict[str, Reach] = {}

    def spread(first: Iterable[str], direct: Reach, indirect: Reach) -> None:
        waiting = [file for file in first if file not in reach]
        reach.update(dict.fromkeys(waiting, direct))
        while waiting:
            for file in links_out.get(waiting.pop(), ()):
                if file not in reach:
                    reach[file] = indirect
                    waiting.append(file)

    loaded = [
        k
        for k in hub_links
        if loaded_text.loads(k.line) and k.line not in loaded_text.stripped_lines
    ]
    spread(targets.reached(HUB, loaded), Reach.LINKED, Reach.INDIRECT)
    spread(targets.reached(HUB, hub_links), Reach.PAST_CUT, Reach.PAST_CUT)
    return dict.fromkeys(targets.files, Reach.ORPHAN) | reach
