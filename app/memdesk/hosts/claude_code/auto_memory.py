"""The project's `MEMORY.md`, as the last file that Claude Code loads at its start."""

from __future__ import annotations

from pathlib import Path

from memdesk.hosts.claude_code import load as hub
from memdesk.hosts.claude_code.folders import ClaudeFolders
from memdesk.hosts.findings import CUT
from memdesk.hosts.loading import Loading, is_there, reported
from memdesk.hosts.settings_files import setting
from memdesk.markdown.document import Document
from memdesk.model.instructions import FileScope, InstructionFile, LoadState
from memdesk.model.store import Policy


def add_auto_memory(loading: Loading, folders: ClaudeFolders) -> None:
    start = loading.start
    path = folders.memory_folder(start.project) / "MEMORY.md"
    if not is_there(path):
        return
    file = loading.read(path, FileScope.MEMORY, "Memory")
    switch = start.environment.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    enabled = setting(folders.settings(start.folder), "autoMemoryEnabled", default=True)
    if switch == "1" or (switch != "0" and not enabled):
        reason = "Not read, because auto memory is switched off"
        file = file.not_given(LoadState.EXCLUDED, reason, "Switch it on in /memory.")
    elif file.state is LoadState.LOADED:
        file = _as_a_hub(file._replace(uncertain=_doubt(folders, start.project)))
    loading.add(file)


def _doubt(folders: ClaudeFolders, project: Path) -> str:
    scopes = folders.settings(folders.main_worktree(project))
    *stronger, checked_in, _ = ("autoMemoryDirectory" in scope for scope in scopes)
    if checked_in and not any(stronger):
        return "Claude Code may ignore `autoMemoryDirectory` in a checked-in settings file"
    return ""


def _as_a_hub(file: InstructionFile) -> InstructionFile:
    loaded = hub.load(file.path.name, file.text, Policy())
    lines = loaded.budgets[-1]
    file = file.giving(loaded.loaded)._replace(
        reason=f"{file.reason}, {lines}", stripped_lines=loaded.stripped_lines
    )
    if not (first := loaded.first_lost_line):
        return file
    over = next(budget for budget in loaded.budgets if budget.first_line_over == first)
    offset = Document(file.text).offset_of(first - 1)
    if file.text.startswith(loaded.loaded, offset):  # One long line is cut in its middle.
        offset += len(loaded.loaded)
    cut = file._replace(
        state=LoadState.CUT,
        reason=f"Memory, cut from line {first}: it has {over}",
        remedy="Shorten it with Fit, in the Hub view or with `memdesk fit`.",
        lost=range(offset, len(file.text)),
    )
    return reported(cut, CUT, first)
