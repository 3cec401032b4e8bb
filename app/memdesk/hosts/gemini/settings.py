"""Gemini CLI's settings for one starting folder: its trust, its file names and its extensions."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memdesk.hosts.gemini.folders import gemini_home
from memdesk.hosts.loading import real_path
from memdesk.hosts.settings_files import SettingsFiles, setting, strings, value_at
from memdesk.hosts.start import Start

SYSTEM = Path(
    {
        "darwin": "/Library/Application Support/GeminiCli",
        "win32": r"C:\ProgramData\gemini-cli",
    }.get(sys.platform, "/etc/gemini-cli")
)
_DEFAULT_NAME = "GEMINI.md"


class GeminiSettings:
    def __init__(self, start: Start, files: SettingsFiles) -> None:
        self._start, self._files = start, files
        self.home, read = gemini_home(start.environment), files.json_with_comments
        system = self._path("SYSTEM_SETTINGS", SYSTEM / "settings.json")
        defaults = self._path("SYSTEM_DEFAULTS", system.with_name("system-defaults.json"))
        scopes = [read(path) for path in (system, self.home / "settings.json", defaults)]
        # None until the person has answered the host's question.
        self.trusted = self._trust(
            setting(scopes, "security", "folderTrust", "enabled", default=True)
        )
        if self.trusted is not False:
            scopes.insert(1, read(start.folder / ".gemini" / "settings.json"))
        self.scopes = scopes
        named = next(filter(None, (value_at(s, "context", "fileName") for s in scopes)), None)
        self.names = list(dict.fromkeys([*strings(named), _DEFAULT_NAME]))
        markers = strings(setting(scopes, "context", "memoryBoundaryMarkers", default=[".git"]))
        self.markers = [each for each in markers if ".." not in each and not os.path.isabs(each)]
        self.flat_imports = setting(scopes, "context", "importFormat", default="") == "flat"
        included = (strings(value_at(scope, "context", "includeDirectories")) for scope in scopes)
        self.includes_folders = any(included)

    def _path(self, variable: str, default: Path) -> Path:
        return Path(self._start.environment.get(f"GEMINI_CLI_{variable}_PATH") or default)

    def _trust(self, asks: bool) -> bool | None:
        forced = self._start.environment.get("GEMINI_CLI_TRUST_WORKSPACE")
        if forced == "false" or self._start.environment.get("GEMINI_RESTRICTED_MODE") == "true":
            return False
        if forced == "true" or not asks:
            return True
        path = self._path("TRUSTED_FOLDERS", self.home / "trustedFolders.json")
        rules = self._files.json_with_comments(path)
        for rule in sorted(rules, key=len, reverse=True):
            folder = Path(rule).parent if rules[rule] == "TRUST_PARENT" else Path(rule)
            if self._start.folder.is_relative_to(real_path(folder)):
                return bool(rules[rule] != "DO_NOT_TRUST")
        return None

    def extension_files(self) -> Iterator[tuple[Path, bool]]:
        """Each extension's instruction files, with whether it is switched on here."""
        extensions = self.home / "extensions"
        switches = self._files.json(extensions / "extension-enablement.json")
        for folder in self._files.subfolders(extensions):
            installed = self._files.json(folder / ".gemini-extension-install.json")
            if installed.get("type") == "link":
                folder = Path(setting([installed], "source", default=str(folder)))
            if manifest := self._files.json(folder / "gemini-extension.json"):
                rules = strings(value_at(switches, str(manifest.get("name")), "overrides"))
                for name in strings(manifest.get("contextFileName")) or [_DEFAULT_NAME]:
                    yield folder / name, self._is_on(rules)

    def _is_on(self, rules: list[str]) -> bool:
        """The last rule that matches decides. A final `*` takes in the subfolders."""
        here = f"/{self._start.folder.as_posix().strip('/')}/"
        for rule in reversed(rules):
            place = rule.removeprefix("!")
            if here == place or (place.endswith("*") and here.startswith(place[:-1])):
                return place == rule
        return True
