"""Where Claude Code keeps its settings, and the memory of each project."""

from __future__ import annotations

import json
import os
import re
import string
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from memdesk.hosts.settings_files import Settings, SettingsFiles, setting
from memdesk.storage import git

MANAGED = Path(
    {
        "darwin": "/Library/Application Support/ClaudeCode",
        "win32": r"C:\Program Files\ClaudeCode",
    }.get(sys.platform, "/etc/claude-code")
)
LONGEST_SLUG = 200
_SHARED, _LOCAL = ".claude/settings.json", ".claude/settings.local.json"
NO_INSTRUCTIONS, _NO_MEMORY = "CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


def host_slug(project: Path) -> str:
    """The host counts in UTF-16 units, so an emoji makes two hyphens."""
    return "".join(chr(u) if u < 128 and chr(u).isalnum() else "-" for u in _units(project))


def _units(project: Path) -> Sequence[int]:
    return memoryview(str(project).encode("utf-16", "surrogatepass")[2:]).cast("H")


def folder_name(project: Path) -> str:
    """Under `projects`. A long one is cut, and ends in Java's hash of the path, in base 36."""
    if len(slug := host_slug(project)) <= LONGEST_SLUG:
        return slug
    code = reduce(lambda code, unit: (code * 31 + unit) % 2**32, _units(project), 0)
    number, digits = min(code, 2**32 - code), ""
    while number:
        number, digit = divmod(number, 36)
        digits = (string.digits + string.ascii_lowercase)[digit] + digits
    return f"{slug[:LONGEST_SLUG]}-{digits or 0}"


class ClaudeFolders:
    def __init__(self, environment: Mapping[str, str], files: SettingsFiles) -> None:
        self._environment, self._files = environment, files
        self._custom = environment.get("CLAUDE_CONFIG_DIR")
        self.config = Path(self._custom).expanduser() if self._custom else Path.home() / ".claude"
        self.managed = MANAGED

    def managed_settings(self) -> list[Settings]:
        """The strongest first. Among the drop-in files, a later name wins."""
        drop_ins = sorted((self.managed / "managed-settings.d").glob("[!.]*.json"), reverse=True)
        return list(map(self._files.json, (*drop_ins, self.managed / "managed-settings.json")))

    def user_settings(self) -> Settings:
        return self._files.json(self.config / "settings.json")

    def settings(self, project: Path | None, below: Path | None = None) -> list[Settings]:
        """Every scope, the strongest first. From a subfolder, only the personal file is read."""
        files = [below / _LOCAL, project / _LOCAL, below / _SHARED] if below and project else []
        files = files or ([project / _LOCAL, project / _SHARED] if project else [])
        own = map(self._files.json, files)
        return [*self.managed_settings(), *own, self.user_settings()]

    def setting(self, project: Path | None, key: str) -> Any:
        return next((scope[key] for scope in self.settings(project) if key in scope), None)

    def project_records(self) -> Settings:
        """What the host has noted about each project, by its path."""
        state = self._files.json((self.config if self._custom else Path.home()) / ".claude.json")
        return setting([state], "projects", default={})

    def recorded_projects(self) -> list[Path]:
        """Paths that the host wrote down. A slug cannot be turned back into one."""
        sessions = map(_working_folder, self._files.subfolders(self.config / "projects"))
        return [Path(p) for p in (*self.project_records(), *sessions) if p and os.path.isabs(p)]

    def chosen_folder(self, project: Path | None, below: Path | None = None) -> Path | None:
        named = setting(self.settings(project, below), "autoMemoryDirectory", default="")
        path = Path(os.path.expanduser(named))
        return path.resolve() if path.is_absolute() else None

    def memory_folder(self, project: Path, start: Path | None = None) -> Path:
        """Where this project's memory is kept, whether or not it exists yet."""
        below = start if start != project else None
        project = self.main_worktree(project)
        if chosen := self.chosen_folder(project, below):
            return chosen
        return (self.project_folder(project) / "memory").resolve()

    def project_folder(self, folder: Path) -> Path:
        """Where the transcripts of sessions that start in a folder go."""
        named = self._environment.get("CLAUDE_CODE_PROJECT_DIR_NAME", "") if self._custom else ""
        is_valid = re.fullmatch(r"[\w-]{1,64}", named, re.ASCII)
        return self.config / "projects" / (named if is_valid else folder_name(folder))

    def memory_switch(self, folder: Path | None) -> str:
        """The variable or setting that stops memory from loading, if one does."""
        if self.is_set(NO_INSTRUCTIONS):
            return NO_INSTRUCTIONS
        if self.is_set(_NO_MEMORY):
            return _NO_MEMORY
        forced = self._environment.get(_NO_MEMORY, "").strip().lower() in (
            "0",
            "false",
            "no",
            "off",
        )
        enabled = forced or self.setting(folder, "autoMemoryEnabled") is not False
        return "" if enabled else "autoMemoryEnabled"

    def is_set(self, variable: str) -> bool:
        return self._environment.get(variable, "").strip().lower() in ("1", "true", "yes", "on")

    def main_worktree(self, folder: Path) -> Path:
        try:
            return git.main_worktree(folder) or folder
        except git.ProjectUnreadable as error:
            self._files.problems[folder] = error.cause
            return folder


def _working_folder(transcripts: Path) -> str | None:
    return next(filter(None, map(started_in, sorted(transcripts.glob("*.jsonl"))[:3])), None)


def started_in(transcript: Path) -> str | None:
    """The folder in which a session ran, which the start of its transcript records."""
    with suppress(OSError, ValueError):
        if transcript.is_file():
            with transcript.open("rb") as file:
                if match := re.search(rb'"cwd":\s*("(?:[^"\\]|\\.)*")', file.read(65536)):
                    return str(json.loads(match[1]))
    return None
