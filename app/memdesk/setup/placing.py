"""The person's stores, with each tied to its project wherever discovery can place it."""

from __future__ import annotations

from datetime import date
from functools import cache
from pathlib import Path

from memdesk.service.stores import Stores


def default_stores(today: date | None = None, actor: str = "") -> Stores:
    stores = Stores.default(today, actor)
    stores.project_of = cache(_project_of)
    return stores


def _project_of(root: Path) -> Path | None:
    from memdesk.setup.discovery import Hosts  # Most stores lie in their project, and need none.

    return Hosts().project_of(root)
