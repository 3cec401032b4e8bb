"""Adds and removes the hook and the MCP server in the host's settings, keeping all else there."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memdesk.errors import MemdeskError, Refused
from memdesk.model.intents import Field, Input, Values
from memdesk.model.store import Store
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of
from memdesk.text.lines import newline_of
from memdesk.text.names import slug

if TYPE_CHECKING:
    from memdesk.workspace.sitting import Sitting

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
_EVENTS = {"hook": "Stop", "gate": "PreToolUse"}
_HOOKS_FILE, _MCP_FILE = ".claude/settings.local.json", ".mcp.json"
Settings = dict[str, Any]


def settings_files(store: Store) -> list[Path]:
    """The only files outside a store that Memdesk will write, and only when a person chooses."""
    return [store.project / name for name in (_HOOKS_FILE, _MCP_FILE)] if store.project else []


def own_command() -> list[str]:
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "memdesk"]


def connected(store: Store) -> set[str]:
    found = set()
    for path in settings_files(store):
        with suppress(OSError, MemdeskError, AttributeError, TypeError):
            settings = _parse(path, read_small(path))
            for name, event in _EVENTS.items():
                groups = settings.get("hooks", {}).get(event, ())
                if any(
                    _is_ours(hook, store, "hook")
                    for group in groups
                    for hook in group.get("hooks", ())
                ):
                    found.add(name)
            if any(
                _is_ours(server, store, "mcp") for server in settings.get("mcpServers", {}).values()
            ):
                found.add("mcp")
    return found


def left_behind(store: Store) -> str:
    """What to say when a store is forgotten while agents are still connected to it."""
    on = connected(store)
    labels = ", ".join(each.label for each in CONNECTIONS if each.name in on)
    return labels and f"These stay in the settings of {store.project}: {labels}."


def fields(store: Store) -> tuple[Field, ...]:
    """A switch for each connection, set as it stands."""
    on = connected(store)
    return tuple(each._replace(default="on") if each.name in on else each for each in CONNECTIONS)


def connect(sitting: Sitting, values: Values) -> None:
    """Switch on each connection given as "on", and off each given as "off"."""
    store = sitting.view.store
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

    if wanted.keys() & _EVENTS.keys():
        _edit(sitting, files[0], hooks)
    if "mcp" in wanted:
        _edit(sitting, files[1], lambda settings: _set_server(settings, store, wanted["mcp"]))


def _edit(sitting: Sitting, path: Path, change: Callable[[Settings], None]) -> None:
    data = sitting.current(str(path))
    settings = _parse(path, data)
    try:
        change(settings)
    except (AttributeError, TypeError):
        raise Refused(
            f"{path} is not laid out as the host's settings are.", "Mend it first."
        ) from None
    if settings != _parse(path, data):
        text = text_of(data)
        indent = re.search(r"\n([ \t]+)\S", text)
        dumped = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        sitting.put_anywhere(str(path), dumped.replace("\n", newline_of(text)).encode())


def _parse(path: Path, data: bytes | None) -> Settings:
    try:
        return dict(json.loads(text_of(data).strip() or "{}").items())
    except (ValueError, AttributeError) as error:
        raise Refused(
            f"{path} is not a JSON object ({error}).", "Mend it first; it is left alone."
        ) from None


def _is_ours(entry: Settings, store: Store, command: str) -> bool:
    words = [entry.get("command", ""), *entry.get("args", ())]
    return (
        command in words
        and str(store.root) in words
        and any("memdesk" in str(w).lower() for w in words[:3])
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
