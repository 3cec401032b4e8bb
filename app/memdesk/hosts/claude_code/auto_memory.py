"""The hubs that Claude Code loads after the instruction files: the project's, and a subagent's."""

from __future__ import annotations

from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.hosts.claude_code.folders import ClaudeFolders
from memdesk.hosts.claude_code.memory import ClaudeCodeMemory
from memdesk.hosts.claude_code.stripping import missing_from, stripped
from memdesk.hosts.claude_code.subagents import definition_of
from memdesk.hosts.findings import CUT
from memdesk.hosts.loading import Loading, is_there, reported
from memdesk.hosts.memory import HUB
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.hosts.start import Start
from memdesk.markdown.document import Document
from memdesk.model.budgets import LoadedText
from memdesk.model.instructions import FileScope, InstructionFile, LoadState
from memdesk.model.store import Policy, Store


def add_auto_memory(loading: Loading, folders: ClaudeFolders) -> None:
    start = loading.start
    _add_hub(loading, folders, folders.memory_folder(start.project, start.folder), "Memory")
    if start.subagent:
        _add_subagent(loading, folders, start.subagent)


def subagent_of(store: Store, start: Start) -> str:
    """The name of the subagent whose store it is, if that is defined there."""
    is_defined = store.is_an_agents and definition_of(store.root.name, _homes(start))
    return store.root.name if is_defined else ""


def _homes(start: Start) -> list[Path]:
    own = (folder / ".claude" for folder in reversed(start.folders_from(start.project)))
    return [*own, ClaudeFolders(start.environment, SettingsFiles()).config]


def _add_subagent(loading: Loading, folders: ClaudeFolders, name: str) -> None:
    start = loading.start
    if not (definition := definition_of(name, homes := _homes(start))):
        raise MemdeskError(
            f"No subagent named {name} is defined for {start.folder}.",
            "Give the `name` of a file in .claude/agents.",
        )
    file = loading.read(definition.file, FileScope.PROJECT, f"The definition of {name}")
    lines = stripped(file.text, comments=False)
    file = file._replace(stripped_lines=missing_from(lines, file.text))
    loading.add(file.giving("".join(lines.values())))
    places = {
        "user": folders.config / "agent-memory",
        "project": homes[0] / "agent-memory",
        "local": homes[0] / "agent-memory-local",
    }
    if place := places.get(definition.scope):
        _add_hub(loading, folders, place / name, f"The memory of {name}")
    else:
        loading.notices.append(f"{name} has no memory of its own: its definition lacks `memory`.")


def _add_hub(loading: Loading, folders: ClaudeFolders, root: Path, reason: str) -> None:
    if not is_there(root / HUB):
        return
    file = loading.read(root / HUB, FileScope.MEMORY, reason)
    if switch := folders.memory_switch(loading.start.folder):
        reason = f"Not read, because {switch} switches auto memory off"
        file = file.not_given(LoadState.EXCLUDED, reason, "Change that setting to load it.")
    elif file.state is LoadState.LOADED:
        (loaded,) = ClaudeCodeMemory(root).load({HUB: loading.data(file.path)}, Policy())
        file = _as_a_hub(file, loaded)
    loading.add(file)


def _as_a_hub(file: InstructionFile, loaded: LoadedText) -> InstructionFile:
    name, lines = file.reason, loaded.budgets[-1]
    file = file.giving(loaded.loaded)._replace(
        reason=f"{name}, {lines}", stripped_lines=loaded.stripped_lines
    )
    if not (first := loaded.first_lost_line):
        return file
    over = next(budget for budget in loaded.budgets if budget.first_line_over == first)
    offset = Document(file.text).offset_of(first - 1)
    if file.text.startswith(loaded.loaded, offset):  # One long line is cut in its middle.
        offset += len(loaded.loaded)
    cut = file._replace(
        state=LoadState.CUT,
        reason=f"{name}, cut from line {first}: it has {over}",
        remedy="Shorten it with Fit, in the Hub view or with `memdesk fit`.",
        lost=range(offset, len(file.text)),
    )
    return reported(cut, CUT, first)
