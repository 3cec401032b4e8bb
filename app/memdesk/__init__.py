"""Memdesk: a desk for reviewing what AI coding agents remember.

The names in `__all__` are the whole public Python API. Every submodule is private.
"""

import sys

# `python -m` puts the working folder first on the path. For an installed hook that is the
# agent's project, whose `json.py` must never run, so it goes before anything else is imported.
if sys.argv[:1] == ["-m"] and "memdesk" in sys.orig_argv[:4] and not sys.flags.safe_path:
    del sys.path[0]

import os
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.version import __version__

__all__ = ["MemdeskError", "__version__", "check"]


def check(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Assess the store at `path` and return one store of `memdesk check --format json`."""
    # Imported late, so that the hook does not pay for the whole core at every start.
    from pathlib import Path

    from memdesk.reports.data import store_json
    from memdesk.setup.placing import default_stores

    return store_json(default_stores().open(Path(path)).assess())
