"""Finds stores from the hosts' own settings. It reads no memory text and authorizes nothing."""

from __future__ import annotations

import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memdesk.errors import MemdeskError
from memdesk.kinds import nodes
from memdesk.model.store import Store
from memdesk.storage import git
from memdesk.storage.disk import Disk, read_small
from memdesk.storage.folder import Folder
from memdesk.text.encoding import text_of

_MANAGED = Path(
    {
        "darwin": "/Library/Application Support/ClaudeCode",
        "win32": r"C:\Program Files\ClaudeCode",
    }.get(sys.platform, "/etc/claude-code")
)
_MOST_JSON_BYTES = 64 * 1024 * 1024
_LONGEST_SLUG = 200
_AGENT_SCOPES = {"agent-memory": "project", "agent-memory-local": "local"}
_NOT_WALKED = {".git", "node_modules", ".venv", "venv", "target", "build", "dist", "__pycache__"}
_MOST_FOLDERS = 5000


@dataclass(frozen=True)
class Found:
    store: Store
    notes: tuple[str, ...] = ()
    agent: str = ""
    belongs_at: Path | None = (
        None  # Where Claude Code now looks for a store that was left behind or split off.
    )
    heir: Path | None = None  # The project that may be its new owner. A person decides.


def host_slug(project: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", unicodedata.normalize("NFC", str(project)))


def hoangsa_slug(project: Path) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(project.parts[-2:]).lower()).strip("-")


class Hosts:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self._environment, self._home = environment, Path.home()
        self.problems: dict[Path, str] = {}  # What could not be read, so stores may be missing.
        self._custom = environment.get("CLAUDE_CONFIG_DIR")
        self._config = Path(self._custom).expanduser() if self._custom else self._home / ".claude"

    def warnings(self) -> list[str]:
        return [
            f"{path} is unassessed, so a store may be missing or misplaced: {cause}."
            for path, cause in self.problems.items()
        ]

    def _chosen_folder(self, project: Path | None) -> Path | None:
        path = Path(os.path.expanduser(str(self._setting(project, "autoMemoryDirectory") or "")))
        return path.resolve() if path.is_absolute() else None

    def memory_folder(self, project: Path) -> Path:
        """Where Claude Code keeps this project's memory, whether or not it exists yet."""
        project = self._main_worktree(project)
        if chosen := self._chosen_folder(project):
            return chosen
        named = self._environment.get("CLAUDE_CODE_PROJECT_DIR_NAME", "") if self._custom else ""
        slug = named if re.fullmatch(r"[\w-]{1,64}", named, re.ASCII) else host_slug(project)
        projects = self._config / "projects"
        if len(slug) > _LONGEST_SLUG:
            slug = self._long_slug(project, projects)
        return (projects / slug / "memory").resolve()

    def _long_slug(self, project: Path, projects: Path) -> str:
        """The host adds a hash that it does not document, so transcripts tell whose a folder is."""
        start = host_slug(project)[:_LONGEST_SLUG]
        alike = (folder for folder in self._folders(projects) if folder.name.startswith(start))
        owners = {folder: _working_folder(folder) for folder in alike}
        own = [
            folder
            for folder, cwd in owners.items()
            if cwd and _same_path(self._main_worktree(Path(cwd)), project)
        ]
        rivals = (
            other
            for other in self._recorded_projects()
            if host_slug(other).startswith(start) and not _same_path(other, project)
        )
        if not own and list(owners.values()) == [None] and not any(rivals):
            own = list(owners)
        own.sort(key=lambda folder: not (folder / "memory").is_dir())
        return own[0].name if own else start

    def _main_worktree(self, folder: Path) -> Path:
        try:
            return git.main_worktree(folder) or folder
        except git.ProjectUnreadable as error:
            self.problems[folder] = error.cause
            return folder

    def _folders(self, parent: Path) -> list[Path]:
        try:
            return sorted(child for child in parent.iterdir() if child.is_dir())
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.problems[parent] = str(error.strerror)
            return []

    def _json(self, path: Path) -> dict[str, Any]:
        try:
            text = text_of(read_small(path, _MOST_JSON_BYTES))
            return dict(_as(dict, json.loads(text.strip() or "{}")))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            self.problems[path] = str(getattr(error, "strerror", "It is not valid JSON"))
            return {}

    def _setting(self, project: Path | None, key: str) -> Any:
        own = (
            [project / ".claude" / name for name in ("settings.local.json", "settings.json")]
            if project
            else []
        )
        # Among the managed files, a later name wins.
        drop_ins = sorted((_MANAGED / "managed-settings.d").glob("[!.]*.json"), reverse=True)
        managed = (*drop_ins, _MANAGED / "managed-settings.json")
        scopes = map(self._json, (*managed, *own, self._config / "settings.json"))
        return next((scope[key] for scope in scopes if key in scope), None)

    def discover(self, named: Iterable[Path] = (), known: Iterable[Store] = ()) -> list[Found]:
        """Every store that the settings lead to. `named` are projects to look in as well."""
        named = [self._main_worktree(path.resolve()) for path in named]
        recorded = [
            *self._recorded_projects(),
            *(store.project for store in known if store.project),
        ]
        projects = list(
            dict.fromkeys([*named, *(self._main_worktree(p) for p in recorded if os.path.isdir(p))])
        )
        found = [*self._main_stores(projects, recorded), *self._hoangsa_stores(projects)]
        found += [
            Found(Store(f.resolve(), "hub"), ("User scope",), f.name)
            for f in self._folders(self._config / "agent-memory")
        ]
        for project in projects:
            found += self._inside(
                project, deep=project in named or git.repository_around(project) == project
            )
        distinct = list({each.store.key: each for each in reversed(found)}.values())[::-1]
        return sorted(
            distinct,
            key=lambda each: (each.store.project not in named, each.agent, str(each.store.root)),
        )

    def _recorded_projects(self) -> list[Path]:
        """Paths that a host wrote down. A slug cannot be turned back into one."""
        state = self._config / ".claude.json" if self._custom else self._home / ".claude.json"
        paths = [*_as(dict, self._json(state).get("projects"))]
        registry = _as(list, self._json(self._home / ".hoangsa" / "projects.json").get("projects"))
        paths += [row.get("path") for row in registry if isinstance(row, dict)]
        paths += [_working_folder(folder) for folder in self._folders(self._config / "projects")]
        return list(
            dict.fromkeys(Path(p) for p in paths if isinstance(p, str) and os.path.isabs(p))
        )

    def _main_stores(self, projects: list[Path], recorded: list[Path]) -> Iterator[Found]:
        users: dict[Path, list[Path]] = {}
        for project in projects:
            users.setdefault(self.memory_folder(project), []).append(project)
        default = [
            (folder / "memory").resolve() for folder in self._folders(self._config / "projects")
        ]
        for root in dict.fromkeys(filter(None, [*users, *default, self._chosen_folder(None)])):
            if not root.is_dir():
                continue
            sharing = users.get(root, [])
            found = Found(Store(root, "hub", sharing[0] if len(sharing) == 1 else None))
            if len(sharing) > 1:
                found = replace(found, notes=(f"Shared by {' and '.join(map(str, sharing))}",))
            elif not sharing and _has_memory(root):
                found = self._left_behind(found, projects, recorded)
            elif sharing and self._setting(sharing[0], "autoMemoryEnabled") is False:
                found = replace(found, notes=("Auto memory is switched off for this project",))
            yield found

    def _left_behind(self, found: Found, projects: list[Path], recorded: list[Path]) -> Found:
        slug = found.store.root.parent.name.replace("_", "-")
        for project in projects:
            if (
                host_slug(project) == slug
                and len(slug) <= _LONGEST_SLUG
                and self.memory_folder(project) != found.store.root
            ):
                note = (
                    f"Left behind: {project} now keeps its memory in {self.memory_folder(project)}"
                )
                return Found(
                    found.store._replace(project=project),
                    (note,),
                    belongs_at=self.memory_folder(project),
                )
        former = next((path for path in recorded if host_slug(path) == slug), None)
        if former and former.is_dir():
            main = self._main_worktree(former)
            note = f"Split: {former} shares the memory of {main}"
            return Found(
                found.store._replace(project=main), (note,), belongs_at=self.memory_folder(main)
            )
        # A successor has no memory yet, and is beside the old folder or has the old name.
        heirs = [
            project
            for project in projects
            if not _has_memory(self.memory_folder(project))
            and (
                slug.startswith(host_slug(project.parent) + "-")
                or slug.endswith(host_slug(Path("/", project.name)))
            )
        ]
        # The host makes the empty folder at the first session, which singles the new name out.
        heirs = [each for each in heirs if self.memory_folder(each).is_dir()] or heirs
        if not former and not heirs:
            return replace(found, notes=("No known project uses it",))
        note = (
            f"Left behind by a moved project: {former} no longer exists"
            if former
            else "Left behind, perhaps: no known project uses it"
        )
        if len(heirs) != 1:
            return replace(found, notes=(note,))
        note += f"; {heirs[0]} has no memory and may be its new name"
        return Found(found.store, (note,), belongs_at=self.memory_folder(heirs[0]), heir=heirs[0])

    def _hoangsa_stores(self, projects: list[Path]) -> Iterator[Found]:
        if (root := self._environment.get("HOANGSA_MEMORY_ROOT")) and Path(root).is_dir():
            yield Found(Store(Path(root).resolve(), "hoangsa"), ("HOANGSA_MEMORY_ROOT",))
        for folder in self._folders(self._home / ".hoangsa" / "memory" / "projects"):
            sharing = [project for project in projects if hoangsa_slug(project) == folder.name]
            notes = (f"Shared by {' and '.join(map(str, sharing))}",) if len(sharing) > 1 else ()
            yield Found(
                Store(folder.resolve(), "hoangsa", sharing[0] if len(sharing) == 1 else None), notes
            )

    def _inside(self, project: Path, *, deep: bool) -> Iterator[Found]:
        local = project / ".hoangsa" / "memory"
        if local.is_dir() and project != self._home:
            graph = local / "graph.redb"
            used = graph.is_file() and graph.stat().st_size > 4096
            unused = ("hoangsa uses this folder only with --root, as it has no graph",)
            yield Found(Store(local.resolve(), "hoangsa", project), () if used else unused)
        if (project / ".beads").is_dir():
            yield Found(Store(project, "beads", project))
        with suppress(MemdeskError):
            if nodes.detect(Folder(project, Disk()).reading()):
                yield Found(Store(project, "nodes", project))
        for claude in _claude_folders(project) if deep else [project / ".claude"]:
            for name, scope in _AGENT_SCOPES.items() if claude != self._config else ():
                for folder in self._folders(claude / name):
                    yield _agent_store(project, folder, scope)


def _agent_store(project: Path, folder: Path, scope: str) -> Found:
    claude, has_memory = folder.parents[1], _has_memory(folder)
    notes, home = [f"{scope.capitalize()} scope"], None
    if claude.parent != project:
        notes.append(f"Split: written by a session started in {claude.parent}")
        home = project / ".claude" / folder.relative_to(claude) if has_memory else None
    if not has_memory:
        notes.append("Empty")
    return Found(Store(folder.resolve(), "hub", project), tuple(notes), folder.name, home)


def _claude_folders(project: Path) -> Iterator[Path]:
    for count, (folder, subfolders, _) in enumerate(os.walk(project)):
        subfolders[:] = [
            name for name in subfolders if name not in _NOT_WALKED and count < _MOST_FOLDERS
        ]
        if ".claude" in subfolders:
            yield Path(folder, ".claude")


def _same_path(one: Path, other: Path) -> bool:
    return unicodedata.normalize("NFC", str(one)) == unicodedata.normalize("NFC", str(other))


def _has_memory(folder: Path) -> bool:
    return any(folder.glob("*.md"))


def _as(shape: type, value: Any) -> Any:
    return value if isinstance(value, shape) else shape()


def _working_folder(transcripts: Path) -> str | None:
    """The folder in which a session ran, which the start of its transcript records."""
    for transcript in sorted(transcripts.glob("*.jsonl"))[:3]:
        with suppress(OSError, ValueError):
            if transcript.is_file():
                with transcript.open("rb") as file:
                    if match := re.search(rb'"cwd":\s*("(?:[^"\\]|\\.)*")', file.read(65536)):
                        return str(json.loads(match[1]))
    return None
