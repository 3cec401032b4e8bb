"""Resolves links to topics, and works out how the agent reaches each one."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from memdesk.kinds.hub.outline import CATALOGUE, HUB
from memdesk.kinds.hub.topics import stem_of
from memdesk.model.budgets import Page
from memdesk.model.entries import Entry, Link, Reach
from memdesk.text.names import fold


class Targets:
    def __init__(self, topics: Sequence[Entry], names: frozenset[str]) -> None:
        self._topics, self._names = topics, names
        self.files = {topic.file for topic in topics} | (names & {CATALOGUE})

    @cached_property
    def _by_base_name(self) -> dict[str, str]:
        return {file.rpartition("/")[2]: file for file in sorted(self.files, reverse=True)}

    @cached_property
    def _by_wiki_name(self) -> dict[str, str]:
        names = {fold(topic.name): topic.file for topic in reversed(self._topics) if topic.name}
        files = sorted((name for name in self._names if name.lower().endswith(".md")), reverse=True)
        return (
            names | {fold(stem_of(f)): f for f in files} | {fold(f): f for f in files if "/" in f}
        )

    def of(self, file: str, link: Link) -> str | None:
        """The file that a link means, if there is one."""
        if link.form == "link":
            return link.target if link.target in self._names or link.target == "." else None
        if link.form == "wiki":
            return self._by_wiki_name.get(fold(link.target))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), link.target))
        exact = next((path for path in (beside, link.target) if path in self._names), None)
        return exact or self._by_base_name.get(link.target.rpartition("/")[2])

    def reached(self, file: str, links: Iterable[Link]) -> tuple[str, ...]:
        """The topics to which these links lead. A link to a folder leads to all inside it."""
        found: dict[str, None] = {}
        for link in links:
            target = self.of(file, link)
            if target in self.files:
                found[target] = None
            elif target and not target.lower().endswith(".md"):
                found.update(
                    dict.fromkeys(sorted(f for f in self.files if f.startswith(f"{target}/")))
                )
        found.pop(file, None)
        return tuple(found)


def reach_from_hub(
    hub_links: Sequence[Link],
    page: Page,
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

    loaded = [k for k in hub_links if page.loads(k.line) and k.line not in page.stripped_lines]
    spread(targets.reached(HUB, loaded), Reach.LINKED, Reach.INDIRECT)
    spread(targets.reached(HUB, hub_links), Reach.PAST_CUT, Reach.PAST_CUT)
    return dict.fromkeys(targets.files, Reach.ORPHAN) | reach
