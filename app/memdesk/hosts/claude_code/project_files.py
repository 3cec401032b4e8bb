"""Edits a project's settings files, and keeps the personal one out of git."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from memdesk.editing.draft import Draft
from memdesk.errors import Refused
from memdesk.model.notes import Tone
from memdesk.model.store import Store
from memdesk.storage import git
from memdesk.text.encoding import decode, text_of
from memdesk.text.json_edit import with_value

SHARED_FILE, LOCAL_FILE = ".claude/settings.json", ".claude/settings.local.json"
MCP_FILE = ".mcp.json"
Settings = dict[str, Any]
# What a file held before each of Memdesk's writes to it, newest first; None if it was absent.
Earlier = Callable[[Path], Iterable[bytes | None]]


def settings_files(store: Store) -> list[Path]:
    """The only files outside a store that Memdesk will write, and only when a person chooses."""
    names = (SHARED_FILE, LOCAL_FILE, MCP_FILE)
    own = [store.project / name for name in names] if store.project else []
    return list(dict.fromkeys(filter(None, (*own, read_everywhere(store)))))


def read_everywhere(store: Store) -> Path | None:
    """The one file that the host reads from every folder and worktree of a repository."""
    try:
        root = store.project and git.main_worktree(store.project)
    except git.ProjectUnreadable:
        return None
    return root / LOCAL_FILE if root and root != Path.home() else None


def may_write(store: Store, path: Path) -> bool:
    return path in settings_files(store) or path == _exclude_file(store)


def parse(path: Path, data: bytes | None) -> Settings:
    try:
        return dict(json.loads(text_of(data).strip() or "{}").items())
    except (ValueError, AttributeError, RecursionError) as error:
        raise Refused(
            f"{path} is not a JSON object ({error}).", "Fix it first; it is left alone."
        ) from None


def edit(
    draft: Draft, path: Path, change: Callable[[Settings], None], earlier: Earlier = lambda _: ()
) -> None:
    """If the file comes to say what it once did, it gets those very bytes back."""
    data = draft.current(str(path))
    settings = parse(path, data)
    try:
        change(settings)
    except (AttributeError, TypeError):
        raise Refused(
            f"{path} is not laid out as Claude Code's settings are.", "Fix it first."
        ) from None
    if settings == parse(path, data):
        return
    for version in earlier(path):
        if _without_empty(parse(path, version)) == _without_empty(settings):
            draft.put_anywhere(str(path), version)
            return
    text = with_value(text_of(data), settings)
    emptied = not settings and not path.is_symlink()
    draft.put_anywhere(str(path), None if emptied else decode(data or b"").encode(text, str(path)))


def _without_empty(settings: Settings) -> Settings:
    """Leaves out the containers that go with Memdesk's last entry."""
    hooks = settings.get("hooks")
    if isinstance(hooks, dict):
        settings = settings | {"hooks": {event: each for event, each in hooks.items() if each}}
    return {k: v for k, v in settings.items() if v or k not in ("hooks", "mcpServers")}


def _exclude_file(store: Store) -> Path | None:
    root = store.project and git.repository_around(store.project)
    return git.shared_folder(root) / "info" / "exclude" if root else None


def _pattern(folder: Path) -> bytes:
    """The line by which git ignores the folder's personal file."""
    if not (root := git.repository_around(folder)):
        return b""
    path = (folder / LOCAL_FILE).relative_to(root).as_posix()
    return os.fsencode("/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path))


def could_be_committed(folder: Path) -> bool:
    return bool(_pattern(folder) and not git.ignored(folder, [LOCAL_FILE]))


def keep_out_of_git(draft: Draft, folder: Path | None = None) -> None:
    """Claude Code excludes the personal file only when it has made the file itself."""
    try:
        if not (folder := folder or draft.store.project) or not (
            path := _exclude_file(draft.store)
        ):
            return
        old = draft.current(str(path)) or b""
        if could_be_committed(folder) and _pattern(folder) not in old.splitlines():
            draft.put_anywhere(str(path), _with_line(old, _pattern(folder)))
        if git.tracks(folder, LOCAL_FILE):
            text = f"Git tracks {LOCAL_FILE}, so a commit would share your own paths."
            draft.note("Tracked", text, Tone.WARNING)
    except git.ProjectUnreadable as error:
        draft.note("Not excluded", f"{LOCAL_FILE} may be committed: {error.cause}.", Tone.WARNING)


def take_back_exclusion(draft: Draft, folder: Path, earlier: Earlier) -> None:
    """Only if Memdesk's line is all that has changed in git's list since."""
    if path := _exclude_file(draft.store):
        for version in earlier(path):
            if _with_line(version or b"", _pattern(folder)) == draft.current(str(path)):
                draft.put_anywhere(str(path), version)
                return


def _with_line(old: bytes, line: bytes) -> bytes:
    return (old + b"\n" if old and not old.endswith(b"\n") else old) + line + b"\n"
