"""Whether Claude Code will load a hub store, and the setting that makes it do so."""

from __future__ import annotations

import json
import os
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.hosts.claude_code import project_files
from memdesk.hosts.claude_code.folders import ClaudeFolders
from memdesk.hosts.claude_code.imports import importers
from memdesk.hosts.claude_code.subagents import definition_of
from memdesk.hosts.registry import USUAL, host_of
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.model.notes import Tone
from memdesk.model.store import AGENT_FOLDERS, Store
from memdesk.storage import git

SETTING = "autoMemoryDirectory"
_HUB = "MEMORY.md"


class Loads(Enum):
    YES = auto()
    UNCERTAIN = auto()
    NEVER = auto()  # It is in Claude Code's own folders or settings, and still does not load.
    NOT_NAMED = auto()  # Nothing of Claude Code's points here. Another program may load it.


class LoadStatus(NamedTuple):
    state: Loads
    cause: str = ""
    can_be_set: bool = False  # The project's own setting would make it load.

    @property
    def is_off(self) -> bool:
        return self.state in (Loads.NEVER, Loads.NOT_NAMED)

    @property
    def is_never(self) -> bool:
        return self.state is Loads.NEVER

    def __str__(self) -> str:
        opening = {Loads.UNCERTAIN: "Uncertain", Loads.NEVER: "Never loaded"}
        return self.cause and f"{opening.get(self.state, 'Not loaded')}: {self.cause}"


def loading_of(store: Store) -> LoadStatus:
    if store.kind != "hub" or host_of(store) is not USUAL:
        return LoadStatus(Loads.YES)
    files = SettingsFiles()
    loading = _Place(store, ClaudeFolders(os.environ, files)).loading()
    if loading.is_off and files.problems:
        return LoadStatus(Loads.UNCERTAIN, f"{next(iter(files.problems))} cannot be read")
    return loading


class _Place:
    def __init__(self, store: Store, claude: ClaudeFolders) -> None:
        self._claude, self._root, self._config = claude, store.root, claude.config.resolve()
        inside = next((p.parent for p in store.root.parents if p.name == ".claude"), None)
        project = store.project or git.repository_around(store.root) or inside
        # A home folder can be a repository, but is not the project of what Claude Code keeps there.
        self._project = None if project and self._config.is_relative_to(project) else project
        self._store = store._replace(project=self._project)

    def loading(self) -> LoadStatus:
        is_agents = self._store.is_an_agents and self._is_in_own_folders()
        found = self._of_an_agent() if is_agents else self._of_the_main_session()
        if not found.is_off and (switch := self._claude.memory_switch(self._project)):
            found = LoadStatus(Loads.NEVER, f"{switch} switches auto memory off")
        if found.is_off and any(importers(self._store, [_HUB])):
            return LoadStatus(Loads.YES)
        return found

    def _is_in_own_folders(self) -> bool:
        parents = self._root.parents[:2]
        return self._root.is_relative_to(self._config) or any(p.name == ".claude" for p in parents)

    def _of_the_main_session(self) -> LoadStatus:
        claude, project, root = self._claude, self._project, self._root
        used = claude.memory_folder(project) if project else claude.chosen_folder(None)
        if used and (used in self._in_any_worktree() or (used / _HUB).resolve() == root / _HUB):
            return LoadStatus(Loads.YES)
        value = claude.setting(project, SETTING)
        is_relative = isinstance(value, str) and value and not claude.chosen_folder(project)
        if is_relative and Path(os.path.realpath((project or self._config) / value)) == root:
            cause = f"{SETTING} is a relative path; it must be absolute or start with ~/"
            return LoadStatus(Loads.NEVER, cause, bool(project))
        if root.name == "memory" and root.parent.parent == self._config / "projects":
            if used is None:
                return LoadStatus(Loads.YES)
            return LoadStatus(Loads.NEVER, f"Claude Code keeps this project's memory in {used}")
        if self._named_by_a_hook():
            return LoadStatus(Loads.UNCERTAIN, "only a SessionStart hook names it")
        cause = f"{SETTING} does not name this folder, and no CLAUDE.md imports its {_HUB}"
        own = root.name == "memory" and (
            root.parent.name == ".claude" or root.parent == self._config
        )
        return LoadStatus(Loads.NEVER if own else Loads.NOT_NAMED, cause, bool(project))

    def _in_any_worktree(self) -> list[Path]:
        """The store, and the main checkout's copy of it."""
        checkout = git.repository_around(self._root)
        if not checkout:
            return [self._root]
        return [self._root, self._claude.main_worktree(checkout) / self._root.relative_to(checkout)]

    def _named_by_a_hook(self) -> bool:
        hooks = (scope.get("hooks") for scope in self._claude.settings(self._project))
        starting = [each.get("SessionStart") for each in hooks if isinstance(each, dict)]
        return "/".join(self._root.parts[-2:]) in json.dumps(starting, ensure_ascii=False)

    def _of_an_agent(self) -> LoadStatus:
        name, folder = self._root.name, self._root.parents[1]
        scope = "user" if folder == self._config else AGENT_FOLDERS[self._root.parent.name]
        homes = [folder, *([self._project / ".claude"] if self._project else []), self._config]
        definition = definition_of(name, homes)
        found = definition and definition.scope
        if found is None:  # It may come from a plugin, or be a teammate's own.
            return LoadStatus(Loads.UNCERTAIN, f"no definition of the agent {name} was found")
        if found != scope:
            return LoadStatus(
                Loads.NEVER, f"the definition of the agent {name} lacks `memory: {scope}`"
            )
        return LoadStatus(Loads.YES)


def make_it_load(draft: Draft) -> None:
    """Name the store in the person's own settings for its project."""
    store, claude = draft.store, ClaudeFolders(os.environ, SettingsFiles())
    loading = loading_of(store)
    if loading.state is Loads.YES:
        return
    if not store.project:
        raise Refused("The setting belongs to a project.", "Name its folder with --project.")
    if not loading.can_be_set:
        raise Refused(f"{SETTING} would not make it load: {loading.cause}.", "Change that first.")
    if any(SETTING in scope for scope in claude.managed_settings()):
        raise Refused(f"Your organization's settings fix {SETTING}.", "Ask their administrator.")
    if (used := claude.memory_folder(store.project)) != store.root and any(used.glob("*.md")):
        text = f"Claude Code stops loading the memory in {used}, which stays as it is."
        draft.note("Replaces", text, Tone.WARNING)
    project_files.edit(
        draft,
        store.project / project_files.LOCAL_FILE,
        lambda settings: settings.update({SETTING: str(store.root)}),
    )
    project_files.keep_out_of_git(draft)
    draft.made_to_load = True
