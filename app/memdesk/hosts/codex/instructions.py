"""Which instruction files Codex loads, and where it cuts them. It follows the host's source."""

from __future__ import annotations

import os
from pathlib import Path

from memdesk.hosts.codex.folders import codex_home
from memdesk.hosts.codex.memory import SUMMARY_BYTES
from memdesk.hosts.findings import CUT, HIDDEN
from memdesk.hosts.loading import Loading, is_there, reported
from memdesk.hosts.settings_files import Settings, setting, strings, value_at
from memdesk.model.instructions import FileScope, InstructionFile, LoadState
from memdesk.text.encoding import text_of

BUDGET_BYTES = 32_768
SYSTEM_SETTINGS = Path("/etc/codex/config.toml")
_NAMES = ("AGENTS.override.md", "AGENTS.md")


def load(loading: Loading) -> None:
    start, home = loading.start, codex_home(loading.start.environment)
    own = [loading.settings.toml(path) for path in (home / "config.toml", SYSTEM_SETTINGS)]
    root = start.root_by(strings(setting(own, "project_root_markers", default=[".git"])))
    folders = start.folders_from(root)
    scopes = [*_project_settings(loading, own, folders, home), *own]
    if setting(scopes, "features", "memories", default=False):
        _summary(loading, home / "memories" / "memory_summary.md")
    _own_file(loading, home)

    fallbacks = strings(setting(scopes, "project_doc_fallback_filenames", default=list[str]()))
    names = list(dict.fromkeys([*_NAMES, *fallbacks]))
    limit = max(setting(scopes, "project_doc_max_bytes", default=BUDGET_BYTES), 0)
    untrusted = _trust(own, start.folder) == "untrusted"
    left = limit
    for folder in folders:
        files = [
            loading.read(folder / name, FileScope.PROJECT, _reason(name))
            for name in names
            if is_there(folder / name)
        ]
        chosen = next((file for file in files if os.path.isfile(file.path)), None)
        for file in files:
            if untrusted and file.state is LoadState.LOADED:
                reason = "Not read, because config.toml marks this project as untrusted"
                file = file.not_given(LoadState.EXCLUDED, reason, "Trust the project in Codex.")
            elif file is chosen and file.state is LoadState.LOADED:
                file = _within_budget(loading, file, left, limit)
                left -= file.given_bytes
            elif chosen and file.state is LoadState.LOADED:
                file = _passed_over(file, chosen)
            loading.add(file)
    _say_what_is_not_read(loading, names)


def _reason(name: str) -> str:
    if name in _NAMES:
        return "Part of the project"
    return "The project's, named in `project_doc_fallback_filenames`"


def _trust(own: list[Settings], folder: Path) -> object:
    """The nearest entry decides."""
    places = (folder, *folder.parents)
    levels = (value_at(s, "projects", str(place), "trust_level") for place in places for s in own)
    return next(filter(None, levels), None)


def _project_settings(
    loading: Loading, own: list[Settings], folders: list[Path], home: Path
) -> list[Settings]:
    """The nearest first. The host reads them only in a project that the person trusts."""
    found = []
    for folder in reversed(folders):
        path = folder / ".codex" / "config.toml"
        if path.parent == home or not os.path.isfile(path):
            continue
        if _trust(own, folder) == "trusted":
            found.append(loading.settings.toml(path))
        else:
            name = loading.start.name(path)
            loading.notices.append(f"{name} has no effect until you trust this project in Codex.")
    return found


def _own_file(loading: Loading, home: Path) -> None:
    """Unlike in a project, a blank override hides nothing here."""
    chosen = None
    for path in filter(is_there, (home / name for name in _NAMES)):
        file = loading.read(path, FileScope.USER, "Yours, for every project")
        if file.state is LoadState.LOADED and chosen:
            file = _passed_over(file, chosen)
        elif file.state is LoadState.LOADED:
            file = file.giving(file.text.strip())
            chosen = file if file.given else None
        loading.add(file)


def _passed_over(file: InstructionFile, chosen: InstructionFile) -> InstructionFile:
    name = chosen.path.name
    if file.text.strip() == chosen.text.strip():
        return file.not_given(LoadState.HIDDEN, f"Not read, but {name} has the same text")
    blank = "" if chosen.text.strip() else ", although it is blank"
    reason = f"Not read, because {name} beside it comes first{blank}"
    hidden = file.not_given(LoadState.HIDDEN, reason, f"Remove {name}, or copy this text into it.")
    # A fallback is meant to be read only where there is nothing else.
    return reported(hidden, HIDDEN) if file.path.name in _NAMES or blank else hidden


def _within_budget(
    loading: Loading, file: InstructionFile, left: int, limit: int
) -> InstructionFile:
    if not limit:
        reason = "Not read, because `project_doc_max_bytes` is 0"
        return file.not_given(LoadState.EXCLUDED, reason, "Change that setting to load it.")
    if not file.text.strip():
        return file.giving("")
    if file.size_bytes <= left:
        return file
    kept = loading.data(file.path)[:left]
    given, whole = text_of(kept), kept.decode("utf-8-sig", "ignore")
    line = file.line_at(len(whole))
    budget = f"the project's files may have {limit:,} bytes together"
    cut = file._replace(
        state=LoadState.CUT,
        reason=f"Cut on line {line}, because {budget}" if left else f"Dropped, because {budget}",
        remedy=(
            f"Take {file.size_bytes - left:,} bytes out of it or the files before it, "
            "or raise `project_doc_max_bytes`."
        ),
        given=given if given.strip() else "",
        given_bytes=left if given.strip() else 0,
        lost=range(len(whole), len(file.text)),
    )
    return reported(cut, CUT, line)


def _summary(loading: Loading, path: Path) -> None:
    if not is_there(path):
        return
    file = loading.read(path, FileScope.MEMORY, "Memory, for every project")
    data, half = file.text.strip().encode(), SUMMARY_BYTES // 2
    file = file.giving(file.text.strip())
    if len(data) > SUMMARY_BYTES:
        head, tail = (part.decode(errors="ignore") for part in (data[:half], data[-half:]))
        lost = range(file.text.index(head) + len(head), file.text.rindex(tail))
        file = file.giving(head + tail)._replace(
            state=LoadState.CUT,
            reason=f"Memory, with its middle cut out because it is over {SUMMARY_BYTES:,} bytes",
            remedy="Codex writes this file, so ask it to shorten its memory.",
            lost=lost,
        )
        file = reported(file, CUT, file.line_at(lost.start))
    loading.add(file)


def _say_what_is_not_read(loading: Loading, names: list[str]) -> None:
    start = loading.start
    if not loading.has_project_files() and os.path.isfile(start.project / "CLAUDE.md"):
        loading.notices.append(
            "Codex reads AGENTS.md. To give it CLAUDE.md, add that name to "
            "`project_doc_fallback_filenames` in its config.toml."
        )
    if below := start.folders_below(names):
        more = f" and {len(below) - 1:,} more" if len(below) > 1 else ""
        loading.notices.append(
            f"Instructions in {start.name(below[0])}/{more} load only if Codex starts there."
        )
