"""A store that discovery has found, with what a person should know before adding it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from memdesk.model.store import Store


@dataclass(frozen=True)
class Found:
    store: Store
    notes: tuple[str, ...] = ()
    agent: str = ""
    belongs_at: Path | None = None  # Where Claude Code looks now, if that is not here.
    heir: Path | None = None  # The project that may be its new owner. A person decides.


def has_memory(folder: Path) -> bool:
    return any(folder.glob("*.md"))
