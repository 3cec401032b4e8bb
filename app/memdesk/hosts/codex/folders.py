"""Where Codex keeps its own files."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path


def codex_home(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("CODEX_HOME") or "~/.codex").expanduser().absolute()
