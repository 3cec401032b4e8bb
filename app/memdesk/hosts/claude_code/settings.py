"""Adds and removes the hook and the MCP server in the host's settings, keeping all else there."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused
from memdesk.model.intents import Field, Input, Values
from memdesk.model.notes import Tone
from memdesk.model.store import Store
from memdesk.storage import git
from memdesk.storage.disk import read_small
from memdesk.text.encoding import decode, text_of
from memdesk.text.lines import newline_of
from memdesk.text.names import slug

CONNECTIONS = (
    Field(
        "hook",
        "Budget warning",
        Input.SWITCH,
        "off",
        hint="A Stop hook tells you when a session leaves the hub over budget.",
    ),
    Field(
        "gate",
        "Write gate",
        Input.SWITCH,
        "off",
        hint="A hook turns an agent's writes to this store into proposals.",
    ),
    Field(
        "mcp",
        "MCP server",
        Input.SWITCH,
        "off",
        hint="Agents can recall memory and propose entries.",
    ),
)
_SAFE_PATH = "-P"  # Or Python would look for modules in the agent's working folder first.
_EVENTS = {"hook": "Stop", "gate": "PreToolUse"}
HOOKS_FILE, _MCP_FILE = ".claude/settings.local.json", ".mcp.json"
Settings = dict[str, Any]


def settings_files(store: Store) -> list[Path]:
    """The only files outside a store that Memdesk will write, and only when a person chooses."""
    return [store.project / name for name in (HOOKS_FILE, _MCP_FILE)] if store.project else []


def may_write(store: Store, path: Path) -> bool:
    return path in settings_files(store) or path == _exclude_file(store)


def _exclude_file(store: Store) -> Path | None:
    root = store.project and git.repository_around(store.project)
    return git.shared_folder(root) / "info" / "exclude" if root else None


def own_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    return [sys.executable, _SAFE_PATH, "-m", "memdesk"]


def _own_entries(store: Store, settings: Settings) -> Iterator[tuple[str, Settings]]:
    """Each hook and server that serves this store, with the name of its connection."""
    for name, event in _EVENTS.items():
        for group in settings.get("hooks", {}).get(event, ()):
            yield from ((name, h) for h in group.get("hooks", ()) if _is_ours(h, store, "hook"))
    servers = settings.get("mcpServers", {}).values()
    yield from (("mcp", server) for server in servers if _is_ours(server, store, "mcp"))


def _installed(store: Store) -> list[tuple[str, Settings]]:
    found: list[tuple[str, Settings]] = []
    for path in settings_files(store):
        # The host cannot start anything from a file that is missing or malformed either.
        with suppress(OSError, MemdeskError, AttributeError, TypeError):
            found += _own_entries(store, _parse(path, read_small(path)))
    return found


def connected(store: Store) -> set[str]:
    return {name for name, _ in _installed(store)}


def _lacks_safe_path(entry: Settings) -> bool:
    return list(entry.get("args", ())[:2]) == ["-m", "memdesk"]


def imports_from_the_project(store: Store) -> bool:
    return any(_lacks_safe_path(entry) for _, entry in _installed(store))


def hooks_could_be_committed(store: Store) -> bool:
    return not connected(store).isdisjoint(_EVENTS) and bool(_exclusion(store))


def _exclusion(store: Store) -> str:
    """The pattern that git needs in order to ignore the hooks' file, if it needs one."""
    root = store.project and git.repository_around(store.project)
    if not store.project or not root or git.ignored(store.project, [HOOKS_FILE]):
        return ""
    path = (store.project / HOOKS_FILE).relative_to(root).as_posix()
    return "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)


def _keep_out_of_git(draft: Draft, store: Store) -> None:
    """The host excludes this file only when it has made the file itself."""
    try:
        if (pattern := _exclusion(store)) and (path := _exclude_file(store)):
            old = draft.current(str(path)) or b""
            if os.fsencode(pattern) not in old.splitlines():
                ended = old + b"\n" if old and not old.endswith(b"\n") else old
                draft.put_anywhere(str(path), ended + os.fsencode(pattern) + b"\n")
        if store.project and _exclude_file(store) and git.tracks(store.project, HOOKS_FILE):
            text = f"Git tracks {HOOKS_FILE}, so a commit would share your own paths."
            draft.note("Tracked", text, Tone.WARNING)
    except git.ProjectUnreadable as error:
        draft.note("Not excluded", f"{HOOKS_FILE} may be committed: {error.cause}.", Tone.WARNING)


def left_behind(store: Store) -> str:
    """What to say when a store is forgotten while agents are still connected to it."""
    on = connected(store)
    labels = ", ".join(each.label for each in CONNECTIONS if each.name in on)
    return labels and f"These stay in the settings of {store.project}: {labels}."


def fields(store: Store) -> tuple[Field, ...]:
    """A switch for each connection, set as it stands."""
    on = connected(store)
    return tuple(each._replace(default="on") if each.name in on else each for each in CONNECTIONS)


def connect(draft: Draft, values: Values) -> None:
    """Switch on each connection given as "on", and off each given as "off"."""
    store = draft.store
    wanted = {each.name: values[each.name] == "on" for each in CONNECTIONS if each.name in values}
    if not (files := settings_files(store)):
        if any(wanted.values()):
            raise MemdeskError(
                "Connecting agents needs the project's folder.", "Name it with --project."
            )
        return

    def hooks(settings: Settings) -> None:
        for name in wanted.keys() & _EVENTS.keys():
            _set_hook(settings, store, name, wanted[name])

    def repair(settings: Settings) -> None:
        for _, entry in _own_entries(store, settings):
            if _lacks_safe_path(entry):
                entry["args"].insert(0, _SAFE_PATH)

    present = connected(store)
    if wanted.keys() & _EVENTS.keys():
        _edit(draft, files[0], hooks)
    if "mcp" in wanted:
        _edit(draft, files[1], lambda settings: _set_server(settings, store, wanted["mcp"]))
    for path, names in zip(files, (_EVENTS, ("mcp",)), strict=True):
        if not present.isdisjoint(names):
            _edit(draft, path, repair)
    if any(wanted.get(name, name in present) for name in _EVENTS):
        _keep_out_of_git(draft, store)


def _edit(draft: Draft, path: Path, change: Callable[[Settings], None]) -> None:
    data = draft.current(str(path))
    settings = _parse(path, data)
    try:
        change(settings)
    except (AttributeError, TypeError):
        raise Refused(
            f"{path} is not laid out as the host's settings are.", "Fix it first."
        ) from None
    if settings != _parse(path, data):
        decode(data or b"").encode("", str(path))  # Refuses a file that is not UTF-8.
        text = text_of(data)
        indent = re.search(r"\n([ \t]+)\S", text)
        dumped = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        draft.put_anywhere(str(path), dumped.replace("\n", newline_of(text)).encode())


def _parse(path: Path, data: bytes | None) -> Settings:
    try:
        return dict(json.loads(text_of(data).strip() or "{}").items())
    except (ValueError, AttributeError) as error:
        raise Refused(
            f"{path} is not a JSON object ({error}).", "Fix it first; it is left alone."
        ) from None


def _is_ours(entry: Settings, store: Store, command: str) -> bool:
    words = [entry.get("command", ""), *entry.get("args", ())]
    return (
        command in words
        and str(store.root) in words
        and any("memdesk" in str(w).lower() for w in words[:4])
    )


def _launch(*arguments: str) -> Settings:
    program, *prefix = own_command()
    return {"command": program, "args": [*prefix, *arguments]}


def _set_hook(settings: Settings, store: Store, name: str, on: bool) -> None:
    events = settings.setdefault("hooks", {})
    groups = events.setdefault(_EVENTS[name], [])
    arguments = ["hook", "--store", str(store.root), *(["--gate"] if name == "gate" else [])]
    hook = {"type": "command", **_launch(*arguments), "timeout": 10}
    if on and any(hook in group.get("hooks", ()) for group in groups):
        return
    for group in list(groups):
        others = [each for each in group.get("hooks", ()) if not _is_ours(each, store, "hook")]
        if len(others) < len(group.get("hooks", ())):
            group["hooks"] = others
            if not others:
                groups.remove(group)
    if on:
        groups.append({**({"matcher": "Write|Edit"} if name == "gate" else {}), "hooks": [hook]})
    _drop_if_empty(events, _EVENTS[name])
    _drop_if_empty(settings, "hooks")


def _set_server(settings: Settings, store: Store, on: bool) -> None:
    servers = settings.setdefault("mcpServers", {})
    ours = [name for name, server in servers.items() if _is_ours(server, store, "mcp")]
    for name in ours[on:]:
        del servers[name]
    if on:
        fresh = (
            "memdesk"
            if "memdesk" not in servers
            else f"memdesk-{slug(store.plain_name)}-{store.kind}"
        )
        servers[ours[0] if ours else fresh] = _launch("mcp", str(store.root), "--kind", store.kind)
    _drop_if_empty(settings, "mcpServers")


def _drop_if_empty(settings: Settings, key: str) -> None:
    if not settings[key]:
        del settings[key]
