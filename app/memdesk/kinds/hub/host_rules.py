"""Which of the hub's rules do not apply to a host."""

from __future__ import annotations

from memdesk.hosts.memory import Memory

_OF_FRONTMATTER = {"frontmatter-unsafe", "frontmatter-incomplete", "feedback-incomplete"}
_OF_AN_INDEX = {"bullet-too-long", "bullet-continuation", "hub-missing", "file-name"}
_OF_A_CURATED_HUB = {"journal-hub", "repeated-line", "superseded-in-hub"}


def rules_without_use(memory: Memory) -> frozenset[str]:
    return frozenset[str]().union(
        () if memory.reads_frontmatter else _OF_FRONTMATTER,
        () if memory.is_index else _OF_AN_INDEX,
        _OF_A_CURATED_HUB if memory.read_only else (),
    )
