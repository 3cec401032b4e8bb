"""Where Claude Code keeps its settings, and the memory of each project."""

from __future__ import annotations

import json
import os
import re
import sys
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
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


def host_slug(project: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", unicodedata.normalize("NFC", str(project)))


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

    def settings(self, project: Path | None) -> list[Settings]:
        """Every scope, the strongest first."""
        names = ("settings.local.json", "settings.json")
        own = [self._files.json(project / ".claude" / name) for name in names] if project else []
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

    def chosen_folder(self, project: Path | None) -> Path | None:
        path = Path(os.path.expanduser(str(self.setting(project, "autoMemoryDirectory") or "")))
        return path.resolve() if path.is_absolute() else None

    def memory_folder(self, project: Path) -> Path:
        """Where this project's memory is kept, whether or not it exists yet."""
        project = self.main_worktree(project)
        if chosen := self.chosen_folder(project):
            return chosen
        named = self._environment.get("CLAUDE_CODE_PROJECT_DIR_NAME", "") if self._custom else ""
        slug = named if re.fullmatch(r"[\w-]{1,64}", named, re.ASCII) else host_slug(project)
        projects = self.config / "projects"
        if len(slug) > LONGEST_SLUG:
            slug = self._long_slug(project, projects)
        return (projects / slug / "memory").resolve()

    def _long_slug(self, project: Path, projects: Path) -> str:
        """The host adds a hash that it does not document, so transcripts tell whose a folder is."""
        start = host_slug(project)[:LONGEST_SLUG]
        alike = (
            folder for folder in self._files.subfolders(projects) if folder.name.startswith(start)
        )
        owners = {folder: _working_folder(folder) for folder in alike}
        own = [
            folder
            for folder, cwd in owners.items()
            if cwd and _same_path(self.main_worktree(Path(cwd)), project)
        ]
        rivals = (
            other
            for other in self.recorded_projects()
            if host_slug(other).startswith(start) and not _same_path(other, project)
        )
        if not own and list(owners.values()) == [None] and not any(rivals):
            own = list(owners)
        own.sort(key=lambda folder: not (folder / "memory").is_dir())
        return own[0].name if own else start

    def main_worktree(self, folder: Path) -> Path:
        try:
            return git.main_worktree(folder) or folder
        except git.ProjectUnreadable as error:
            self._files.problems[folder] = error.cause
            return folder


def _same_path(one: Path, other: Path) -> bool:
    return unicodedata.normalize("NFC", str(one)) == unicodedata.normalize("NFC", str(other))


def _working_folder(transcripts: Path) -> str | None:
    """The folder in which a session ran, which the start of its transcript records."""
    for transcript in sorted(transcripts.glob("*.jsonl"))[:3]:
        with suppress(OSError, ValueError):
            if transcript.is_file():
                with transcript.open("rb") as file:
                    if match := re.search(rb'"cwd":\s*("(?:[^"\\]|\\.)*")', file.read(65536)):
                        return str(json.loads(match[1]))
    return None
