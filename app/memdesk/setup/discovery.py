"""Finds stores from the hosts' own settings. It reads no memory text and authorizes nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.hosts import unread_formats
from memdesk.hosts.claude_code.folders import ClaudeFolders
from memdesk.hosts.claude_code.memory_loading import loading_of
from memdesk.hosts.registry import HOSTS
from memdesk.hosts.settings_files import SettingsFiles, setting, value_at
from memdesk.kinds import nodes
from memdesk.kinds.notes.layout import BANK_FOLDERS, SERENA_FOLDER, is_bank, serena_home
from memdesk.model.store import AGENT_FOLDERS, Store
from memdesk.setup.found import Found, has_memory
from memdesk.setup.left_behind import LeftBehind
from memdesk.setup.loose_hubs import hub_folders, is_part_of, is_sample
from memdesk.setup.project_stores import COMMITTED_FOLDERS
from memdesk.storage import git
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder

_NOT_WALKED = {".git", "node_modules", ".venv", "venv", "target", "build", "dist", "__pycache__"}
_MOST_FOLDERS = 5000


def hoangsa_slug(project: Path) -> str:
    return re.sub(r"[^a-z0-9]+", "-", "-".join(project.parts[-2:]).lower()).strip("-")


class Hosts:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self._environment, self._home = environment, Path.home()
        self._files = SettingsFiles()
        self._claude = ClaudeFolders(environment, self._files)
        self.problems = self._files.problems  # What could not be read, so stores may be missing.
        self.samples: list[Path] = []  # Hubs that were passed over as test data or examples.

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
        named += [each for folder in named for each in _repositories_below(folder)]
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
        found += _other_hosts_stores(projects, self._environment, self._files)
        if has_memory(self._claude.config / "memory"):
            found.append(Found(Store(self._claude.config / "memory", "hub")))
        for project in named:
            found += self._loose_hubs(project, found)
        return sorted(
            self._finished(found),
            key=lambda each: (
                each.store.project not in named,
                each.store.project is None,
                str(each.store.project),
                each.agent,
                str(each.store.root),
            ),
        )

    def project_of(self, root: Path) -> Path | None:
        """For a store that a host keeps outside its project. It looks inside no project."""
        recorded = self._recorded_projects()
        here = filter(None, [git.repository_around(Path.cwd())])
        present = (self._claude.main_worktree(f) for f in (*recorded, *here) if os.path.isdir(f))
        projects = list(dict.fromkeys(present))
        found = chain(
            self._main_stores(projects, recorded),
            self._hoangsa_stores(projects),
            _other_hosts_stores(projects, self._environment, self._files),
        )
        return next((each.store.project for each in found if each.store.root == root), None)

    def stores_of(self, project: Path) -> list[Store]:
        """Those with memory in them: in this checkout, and where the hosts keep the project's."""
        checkout = git.repository_around(project)
        found = list(self._inside(project, deep=bool(checkout)))
        if checkout in (None, project):
            found.insert(0, Found(Store(self.memory_folder(project), "hub", project)))
            found += (f for f in self._hoangsa_stores([project]) if f.store.project)
        others = _other_hosts_stores([project], self._environment, self._files)
        found += (each for each in others if each.store.project == project)
        _stores = (each.store for each in self._distinct(found + self._loose_hubs(project, found)))
        return [store for store in _stores if store.kind != "hub" or has_memory(store.root)]

    def _loose_hubs(self, project: Path, found: Iterable[Found]) -> list[Found]:
        """Hubs in places that no host names. The samples among them are only noted."""
        known = [each.store for each in found if each.store.kind in ("hub", "notes", "hoangsa")]
        loose = []
        try:
            folders = hub_folders(project)
        except git.ProjectUnreadable as error:
            self.problems[project] = error.cause
            return []
        for folder in folders:
            if any(is_part_of(store, folder) for store in known):
                continue
            if is_sample(folder.relative_to(project)):
                self.samples.append(folder)
            else:
                known.append(Store(folder, "hub", project))
                note = unread_formats.note_on(folder)
                loose.append(Found(known[-1], (note,) if note else ()))
        return loose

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
            elif not sharing and has_memory(root):
                found = LeftBehind(self._claude, projects, recorded).explain(found)
            yield found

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
        for folder in _folders_with_agent_files(project) if deep else [project]:
            owner = self._owner_of(folder, project)
            copied = _copied_from(folder, owner)
            for found in self._hubs_at(folder, owner):
                if not (copied and (copied / found.store.root.relative_to(folder)).is_dir()):
                    yield found

    def _owner_of(self, folder: Path, project: Path) -> Path:
        """Only the folders of one repository, and its worktrees, share a project's memory."""
        if git.repository_around(folder) == git.repository_around(project):
            return project if git.repository_around(project) else folder
        main = self._claude.main_worktree(folder)
        return project if main == self._claude.main_worktree(project) else main

    def _hubs_at(self, folder: Path, project: Path) -> Iterator[Found]:
        """Those that a session started in `folder` could use."""
        if (claude := folder / ".claude") == self._claude.config:
            return
        for root in (folder / name for name in COMMITTED_FOLDERS):
            if has_memory(root):
                yield Found(Store(root, "hub", project))
        for name, scope in AGENT_FOLDERS.items():
            for root in self._files.subfolders(claude / name):
                yield _agent_store(project, root, scope)

    def _distinct(self, found: Iterable[Found]) -> Iterable[Found]:
        """Each store once, at its real place."""
        distinct: dict[str, Found] = {}
        for each in found:
            store = each.store._replace(root=each.store.root.resolve())
            distinct.setdefault(store.key, replace(each, store=store))
        return distinct.values()

    def _finished(self, found: Iterable[Found]) -> Iterator[Found]:
        """With a note on each store that may not load."""
        for each in self._distinct(found):
            doubt = "" if each.belongs_at else str(loading_of(each.store))
            yield replace(each, notes=(*each.notes, doubt)) if doubt else each


def _repositories_below(folder: Path) -> Iterator[Path]:
    """Of a folder that holds projects, and is none itself."""
    walk = () if git.repository_around(folder) else os.walk(folder)
    for inner, subfolders, _ in islice(walk, _MOST_FOLDERS):
        if os.path.isdir(os.path.join(inner, ".git")):
            subfolders.clear()
            yield Path(inner)
        subfolders[:] = sorted(set(subfolders) - _NOT_WALKED)


def _agent_store(project: Path, folder: Path, scope: str) -> Found:
    claude, filled = folder.parents[1], has_memory(folder)
    notes, home = [f"{scope.capitalize()} scope"], None
    if claude.parent != project:
        notes.append(f"Split: written by a session started in {claude.parent}")
        home = project / ".claude" / folder.relative_to(claude) if filled else None
    if not filled:
        notes.append("Empty")
    return Found(Store(folder, "hub", project), tuple(notes), folder.name, home)


def _folders_with_agent_files(project: Path) -> Iterator[Path]:
    for count, (folder, subfolders, _) in enumerate(os.walk(project)):
        subfolders[:] = sorted(
            name for name in subfolders if name not in _NOT_WALKED and count < _MOST_FOLDERS
        )
        if {".claude", ".agents"}.intersection(subfolders):
            yield Path(folder)


def _copied_from(folder: Path, project: Path) -> Path | None:
    """For a folder in another worktree, the same folder of the project's own checkout."""
    checkout, own = git.repository_around(folder), git.repository_around(project)
    return own / folder.relative_to(checkout) if checkout and own and checkout != own else None


def _other_hosts_stores(
    projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
) -> Iterator[Found]:
    """Those of hosts other than Claude Code, and folders of notes."""
    known = dict.fromkeys(projects)
    for host in (*HOSTS.values(), unread_formats.HOST):
        for root, project, note in host.memory.places(projects, environment, files):
            known.update({project: None} if project else {})
            if has_memory(root):
                store = Store(root, "hub", project, host=host.id)
                yield Found(store, tuple(filter(None, (host.id and host.label, note))))
    if _has_notes(shared := serena_home(environment) / "memories" / "global"):
        yield Found(Store(shared, "notes"), ("Serena", "For every project"))
    for project in (each for each in known if each != Path.home()):
        if _has_notes(project / SERENA_FOLDER):
            yield Found(Store(project / SERENA_FOLDER, "notes", project), ("Serena",))
        for root in (project / name for name in BANK_FOLDERS):
            if is_bank(root, [file.name for file in root.glob("*.md")]):
                yield Found(Store(root, "notes", project), ("Memory bank",))


def _has_notes(folder: Path) -> bool:
    return any(folder.rglob("*.md"))
