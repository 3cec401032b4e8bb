"""The files that a project keeps from agents. A rule written for one host holds for them all."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from memdesk.errors import Refused
from memdesk.hosts.claude_code.folders import ClaudeFolders
from memdesk.hosts.claude_code.project_files import LOCAL_FILE, SHARED_FILE
from memdesk.hosts.codex.folders import codex_home
from memdesk.hosts.gemini.settings import GeminiSettings
from memdesk.hosts.settings_files import Settings, SettingsFiles, setting, strings, value_at
from memdesk.hosts.start import Start
from memdesk.text.globs import IgnoreList, is_valid

_IGNORE_FILES = (".geminiignore", ".aiexclude")
_CLASSES = {"digit": "0-9", "xdigit": "0-9a-fA-F", "alnum": "0-9a-zA-Z"}
_CLASSES |= dict.fromkeys(("alpha", "lower", "upper"), "a-zA-Z")
_ANY = " -.0-~"  # For a rarer class, since denying too much does no harm.
Rule = tuple[Path, str]  # A line as in .gitignore, and the folder that it counts from.


class Denied:
    """Raises if a file that could hold such a rule cannot be read."""

    def __init__(self, root: Path) -> None:
        self._start, files = Start(root), SettingsFiles()
        self.root = self._start.folder
        found = (_of_claude, _of_codex, _of_gemini)
        # Kept apart, so that one file's exception cannot lift another's rule.
        self._lists = [each for read in found for each in _by_folder(read(self._start, files))]
        for path, problem in files.problems.items():
            raise Refused(
                f"{path} may keep files from agents, and cannot be read: {problem}.",
                "Fix it first. Nothing was sent.",
            )

    def __bool__(self) -> bool:
        return bool(self._lists)

    def __contains__(self, file: str | Path) -> bool:
        """By its own name or, for a link, by its target's. A relative one counts from the root."""
        if not self._lists or "\0" in str(file):
            return False
        paths = {_folded(self.root / file), _folded(os.path.realpath(self.root / file))}
        return any(
            spec.match(path.removeprefix(folder))
            for folder, spec in self._specs
            for path in paths
            if path.startswith(folder)
        )

    @cached_property
    def files(self) -> list[str]:
        """Those that the project has now."""
        return [file for file in self._start.files if file in self] if self else []

    @cached_property
    def _specs(self) -> list[tuple[str, IgnoreList]]:
        return [
            (_folded(folder).rstrip("/") + "/", IgnoreList(map(_fold, lines)))
            for folder, lines in self._lists
        ]

    def globs(self) -> list[tuple[Path, str]]:
        """The rules as hosts take them, with no exceptions. One that is "" means the whole path."""
        found: list[tuple[Path, str]] = []
        for folder, lines in self._lists:
            if any(line.startswith("!") for line in lines):
                found += ((self.root / file, "") for file in self.files)
                continue
            for line in (each.rstrip("/") for each in lines):
                found.append((folder, line.lstrip("/") if "/" in line else f"**/{line}"))
        return list(dict.fromkeys(found))


def _fold(text: str) -> str:
    """Some file systems open a file by any of its spellings."""
    return unicodedata.normalize("NFC", text).lower()


def _folded(path: str | Path) -> str:
    return _fold(Path(path).as_posix())


def _by_folder(sources: Iterable[Iterable[Rule]]) -> Iterator[tuple[Path, list[str]]]:
    for rules in sources:
        lines = defaultdict(list)
        for folder, line in rules:
            if line.strip() and not line.startswith("#"):
                lines[folder].append(_valid(line))
        yield from lines.items()


def _valid(line: str) -> str:
    """A line that is no pattern is taken as a name."""
    line = re.sub(r"\[:([a-z]+):\]", lambda name: _CLASSES.get(name[1], _ANY), line)
    if line == "!" or re.sub(r"\\.", "", line).endswith("\\") or not is_valid(line):
        return re.sub(r"[\\\[\]!]", r"\\\g<0>", line)
    return line


def _from(folder: Path, pattern: str) -> Rule:
    """The leading names are resolved, since they may hold a link or `..`."""
    names = [name for name in pattern.split("/") if name] or ["**"]
    while len(names) > 1 and not re.search(r"[*?\[\\]", names[0]):
        folder /= names.pop(0)
    return Path(os.path.realpath(folder)), "/" + "/".join(names)


def _of_claude(start: Start, files: SettingsFiles) -> Iterator[Iterable[Rule]]:
    claude, root = ClaudeFolders(start.environment, files), start.folder
    for settings in claude.managed_settings():
        yield _read_rules(settings, root, [claude.managed, root])
    yield _read_rules(claude.user_settings(), root, [claude.config, root])
    for folder in dict.fromkeys([root, *start.folders_holding([".claude"])]):
        own = files if folder == root else SettingsFiles()
        for name in (SHARED_FILE, LOCAL_FILE):
            yield _read_rules(own.json(folder / name), folder, [folder])
        if own.problems:  # A subfolder's damaged settings cost only that folder.
            yield [(folder, "**")]
    if (main := claude.main_worktree(root)) != root:
        yield _read_rules(files.json(main / LOCAL_FILE), root, [root])


def _read_rules(settings: Settings, folder: Path, homes: list[Path]) -> Iterator[Rule]:
    """`homes` are the folders that a single leading slash can stand for."""
    # Nobody is there to be asked, so a rule that asks counts as one that denies.
    listed = (strings(value_at(settings, "permissions", key)) for key in ("deny", "ask"))
    for rule in (rule for rules in listed for rule in rules):
        if not (match := re.fullmatch(r"Read(?:\((.*)\))?", rule, re.DOTALL)):
            continue
        path = re.sub(r"\\([()])", r"\1", (match[1] or "**").strip())
        if path.startswith("//"):
            drive = re.match(r"//([A-Za-z])/", path) if folder.drive else None
            top = f"{drive[1]}:/" if drive else folder.anchor
            yield _from(Path(top), path[4:] if drive else path)
        elif path.startswith("~/"):
            yield _from(Path.home(), path[2:])
        elif path.startswith("/"):
            yield from (_from(home, path) for home in homes)
        elif path.startswith("../"):
            yield _from(folder, path)
        else:
            # The host denies a folder of this name at any depth.
            yield folder, re.sub(r"^([^/!]+)/\*\*$", r"**/\1/**", path.removeprefix("./") or "**")


def _of_codex(start: Start, files: SettingsFiles) -> Iterator[list[Rule]]:
    folders = (start.folder / ".codex", codex_home(start.environment))
    scopes = [files.toml(folder / "config.toml") for folder in folders]
    profiles = [setting(scopes, "default_permissions", default="")]
    for name in profiles:
        base = setting(scopes, "permissions", name, "extends", default="")
        profiles += [base] if base and base not in profiles else []
        for scope in scopes:
            table = value_at(scope, "permissions", name, "filesystem")
            yield list(_denied_entries(table, start.folder))


def _denied_entries(table: object, folder: Path) -> Iterator[Rule]:
    for key, access in table.items() if isinstance(table, dict) else ():
        if key.startswith(":") and not key.endswith("_roots"):
            continue
        path = folder if key.startswith(":") else folder / os.path.expanduser(key)
        if access in ("deny", "none"):
            yield _from(Path(path.anchor), path.as_posix()[len(path.anchor) :])
        yield from _denied_entries(access, path)


def _of_gemini(start: Start, files: SettingsFiles) -> Iterator[list[Rule]]:
    scopes = GeminiSettings(start, files).scopes
    own = (value_at(s, "context", "fileFiltering", "customIgnoreFilePaths") for s in scopes)
    places = [(start.folder, name) for names in own for name in strings(names)]
    for name in _IGNORE_FILES:
        places += ((folder, name) for folder in start.folders_holding([name]))
    for folder, name in places:
        yield [(folder, line.strip()) for line in files.lines(folder / name)]
