"""Where Gemini CLI keeps its own files, and the memory of each project."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from memdesk.hosts.settings_files import SettingsFiles, setting
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of


def gemini_home(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("GEMINI_CLI_HOME") or Path.home()).absolute() / ".gemini"


def memory_folders(home: Path, files: SettingsFiles) -> dict[Path, Path]:
    """By the folder in which sessions start. The host makes the names up, so they are looked up."""
    found = {}
    for folder in files.subfolders(home / "tmp"):
        with suppress(OSError):
            found[text_of(read_small(folder / ".project_root")).strip()] = folder
    listed = setting([files.json(home / "projects.json")], "projects", default=dict[str, object]())
    found |= {path: home / "tmp" / name for path, name in listed.items() if isinstance(name, str)}
    return {Path(path): folder / "memory" for path, folder in found.items() if os.path.isabs(path)}
