"""Finds stores from the hosts' own settings. It reads no memory text and authorizes nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.hosts.claude_code.folders import LONGEST_SLUG, ClaudeFolders, host_slug
from memdesk.hosts.settings_files import SettingsFiles, setting, value_at
from memdesk.kinds import nodes
from memdesk.model.store import Store
from memdesk.storage import git
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder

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


def hoangsa_slug(project: Path) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(project.parts[-2:]).lower()).strip("-")


class Hosts:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self._environment, self._home = environment, Path.home()
        self._files = SettingsFiles()
        self._claude = ClaudeFolders(environment, self._files)
        self.problems = self._files.problems  # What could not be read, so stores may be missing.

    def warnings(self) -> list[str]:
        return [
            f"{path} is unassessed, so a store may be missing or misplaced: {cause}."
            for path, cause in self.problems.items()
        ]

    def memory_folder(self, project: Path) -> Path:
        """Where Claude Code keeps this project's memory, whether or not it exists yet."""
        return self._claude.memory_folder(project)

    def discover(self, named: Iterable[Path] = (), known: Iterable[Store] = ()) -> list[Found]:
        """Every store that the settings lead to. `named` are projects to look in as well."""
        named = [self._claude.main_worktree(path.resolve()) for path in named]
        recorded = [
            *self._recorded_projects(),
            *(store.project for store in known if store.project),
        ]
        projects = list(
            dict.fromkeys(
                [*named, *(self._claude.main_worktree(p) for p in recorded if os.path.isdir(p))]
            )
        )
        found = [*self._main_stores(projects, recorded), *self._hoangsa_stores(projects)]
        found += [
            Found(Store(f.resolve(), "hub"), ("User scope",), f.name)
            for f in self._files.subfolders(self._claude.config / "agent-memory")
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
        """Paths that Claude Code or hoangsa wrote down."""
        registry = self._files.json(self._home / ".hoangsa" / "projects.json")
        rows = setting([registry], "projects", default=list[object]())
        paths = (value_at(row, "path") for row in rows)
        own = (Path(p) for p in paths if isinstance(p, str) and os.path.isabs(p))
        return list(dict.fromkeys([*self._claude.recorded_projects(), *own]))

    def _main_stores(self, projects: list[Path], recorded: list[Path]) -> Iterator[Found]:
        users: dict[Path, list[Path]] = {}
        for project in projects:
            users.setdefault(self.memory_folder(project), []).append(project)
        default = [
            (folder / "memory").resolve()
            for folder in self._files.subfolders(self._claude.config / "projects")
        ]
        for root in dict.fromkeys(
            filter(None, [*users, *default, self._claude.chosen_folder(None)])
        ):
            if not root.is_dir():
                continue
            sharing = users.get(root, [])
            found = Found(Store(root, "hub", sharing[0] if len(sharing) == 1 else None))
            if len(sharing) > 1:
                found = replace(found, notes=(f"Shared by {' and '.join(map(str, sharing))}",))
            elif not sharing and _has_memory(root):
                found = self._left_behind(found, projects, recorded)
            elif sharing and self._claude.setting(sharing[0], "autoMemoryEnabled") is False:
                found = replace(found, notes=("Auto memory is switched off for this project",))
            yield found

    def _left_behind(self, found: Found, projects: list[Path], recorded: list[Path]) -> Found:
        slug = found.store.root.parent.name.replace("_", "-")
        for project in projects:
            if (
                host_slug(project) == slug
                and len(slug) <= LONGEST_SLUG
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
            main = self._claude.main_worktree(former)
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
        for folder in self._files.subfolders(self._home / ".hoangsa" / "memory" / "projects"):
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
            for name, scope in _AGENT_SCOPES.items() if claude != self._claude.config else ():
                for folder in self._files.subfolders(claude / name):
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


def _has_memory(folder: Path) -> bool:
    return any(folder.glob("*.md"))
