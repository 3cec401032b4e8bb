"""Memdesk: a desk for reviewing what AI coding agents remember.

The names in `__all__` are the whole public Python API. Every submodule is private.
"""

from __future__ import annotations

import os
from typing import Any

from memdesk.errors import MemdeskError

__all__ = ["MemdeskError", "__version__", "check"]
__version__ = "1.0.0"


def check(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Assess the store at `path` and return one store of `memdesk check --format json`."""
    # Imported late, so that the hook does not pay for the whole core at every start.
    from pathlib import Path

    from memdesk.workspace.home import Home
    from memdesk.workspace.reports.data import store_json

    return store_json(Home.default().open(Path(path)).assess())
