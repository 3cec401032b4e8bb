"""Groups stores under the project that they describe."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from memdesk.model.store import Store

Member = TypeVar("Member")


class Group(NamedTuple, Generic[Member]):
    """A project's stores. A store with no project is a group by itself."""

    name: str
    folder: Path | None
    members: tuple[Member, ...]


def by_project(
    members: Iterable[Member], store_of: Callable[[Member], Store]
) -> list[Group[Member]]:
    """In the order of each project's first member."""
    grouped: dict[Path | str, list[Member]] = {}
    for member in members:
        store = store_of(member)
        grouped.setdefault(store.project or store.key, []).append(member)
    names = Counter(key.name for key in grouped if isinstance(key, Path))

    def group(key: Path | str, own: list[Member]) -> Group[Member]:
        if isinstance(key, str):
            return Group(store_of(own[0]).name, None, tuple(own))
        name = key.name if names[key.name] == 1 else f"{key.name} ({key.parent.name})"
        return Group(name, key, tuple(own))

    return [group(key, own) for key, own in grouped.items()]
