"""Adds and removes the hook and the MCP server, one of each for all of a project's stores.

Their entries hold no path, so they can be committed. The host reads the shared settings only in the
folder where it starts, so each hook is repeated in the personal file, and the host runs two equal
entries once. Version 1.0.0 wrote an entry for each store, with absolute paths; those keep working,
and go when a project's entry takes their place.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, Values
from memdesk.errors import MemdeskError
from memdesk.hosts.claude_code import project_files
from memdesk.hosts.claude_code.project_files import (
    LOCAL_FILE,
    MCP_FILE,
    SHARED_FILE,
    Earlier,
    Settings,
)
from memdesk.model.notes import Tone
from memdesk.model.store import Store
from memdesk.storage.disk import read_small
from memdesk.storage.programs import find_program

CONNECTIONS = (
    Field(
        "hook",
        "Warnings to you",
        Input.SWITCH,
        "off",
        hint="A hook tells you when a turn leaves a hub over budget, or a memory out of date.",
    ),
    Field(
        "advise",
        "Advice to the agent",
        Input.SWITCH,
        "off",
        hint="Hooks tell the agent about memory that is out of date. It uses a few of your tokens.",
    ),
    Field(
        "gate",
        "Write gate",
        Input.SWITCH,
        "off",
        hint="A hook turns an agent's writes to the project's stores into proposals.",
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
# The events of each connection that is a hook, with the tools that each is for.
_EVENTS = {
    "hook": {"Stop": ""},
    "gate": {"PreToolUse": "Write|Edit"},
    "advise": {"SessionStart": "", "SubagentStart": "", "UserPromptSubmit": ""}
    | {"PostToolUse": "Read", "Stop": ""},
}
_FLAGS = ("--store", "--gate", "--advise")
_PROGRAM = "memdesk"
_THIS_PROJECT = ("--project", ".")


def own_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    return [sys.executable, _SAFE_PATH, "-m", "memdesk"]


def _subject(entry: Settings, command: str) -> str | None:
    """The store that one of Memdesk's entries names, or "" for its project. None for another's."""
    words = [str(word) for word in (entry.get("command", ""), *entry.get("args", ()))]
    if command not in words or not any("memdesk" in word.lower() for word in words[:4]):
        return None
    rest = [word for word in words[words.index(command) + 1 :] if word not in _FLAGS]
    return "" if tuple(rest[:2]) == _THIS_PROJECT else next(iter(rest), None)


def _serves(entry: Settings, command: str, store: Store) -> bool:
    return _subject(entry, command) in ("", str(store.root))


def _was_installed(entry: Settings, command: str) -> bool:
    """By Memdesk, for any store of the project. An entry that a person wrote is theirs."""
    subject = _subject(entry, command)
    return subject == "" or bool(
        subject and os.path.isabs(subject) and os.path.isabs(entry.get("command", ""))
    )


def _own_entries(store: Store, settings: Settings) -> Iterator[tuple[str, Settings]]:
    """Each hook and server that serves this store, with the name of its connection."""
    for name in _EVENTS:
        yield from ((name, each) for each in _hooks(settings, name) if _serves(each, "hook", store))
    servers = settings.get("mcpServers", {}).values()
    yield from (("mcp", server) for server in servers if _serves(server, "mcp", store))


def _installed(store: Store) -> list[tuple[Path, str, Settings]]:
    found: list[tuple[Path, str, Settings]] = []
    for path in project_files.settings_files(store):
        # The host cannot start anything from a file that is missing or malformed either.
        with suppress(OSError, MemdeskError, AttributeError, TypeError):
            entries = _own_entries(store, project_files.parse(path, read_small(path)))
            found += ((path, *each) for each in entries)
    return found


def connected(store: Store) -> set[str]:
    return {name for _, name, _ in _installed(store)}


def _lacks_safe_path(entry: Settings) -> bool:
    return list(entry.get("args", ())[:2]) == ["-m", "memdesk"]


def imports_from_the_project(store: Store) -> bool:
    return any(_lacks_safe_path(entry) for *_, entry in _installed(store))


def hooks_could_be_committed(store: Store) -> bool:
    named = (path for path, name, entry in _installed(store) if entry != _hook(name))
    return any(
        p.match(LOCAL_FILE) and project_files.could_be_committed(p.parents[1]) for p in named
    )


def off_in_subfolders(store: Store) -> set[str]:
    """The hooks that run only in a session that starts in the project's own folder."""
    if not (everywhere := project_files.read_everywhere(store)):
        return set()
    installed = _installed(store)
    shared = {
        name for _, name, entry in installed if name in _EVENTS and _subject(entry, "hook") == ""
    }
    return shared - {name for path, name, _ in installed if path == everywhere}


def left_behind(store: Store) -> str:
    """What to say when a store is forgotten while agents are still connected to it."""
    on = connected(store)
    labels = ", ".join(each.label for each in CONNECTIONS if each.name in on)
    return labels and f"These stay in the settings of {store.project}: {labels}."


def fields(store: Store) -> tuple[Field, ...]:
    """A switch for each connection, set as it stands."""
    on = connected(store)
    return tuple(each._replace(default="on") if each.name in on else each for each in CONNECTIONS)


def connect(
    draft: Draft, values: Values, earlier: Earlier = lambda _: (), *, every_store: bool = False
) -> None:
    """Switch on each connection given as "on", and off each given as "off".

    Switching off leaves the entries that name another store, unless `every_store` is set.
    """
    store = draft.store
    wanted = {each.name: values[each.name] == "on" for each in CONNECTIONS if each.name in values}
    if not (project := store.project):
        if any(wanted.values()):
            raise MemdeskError(
                "Connecting agents needs the project's folder.", "Name it with --project."
            )
        return
    hooks = {name: on for name, on in wanted.items() if name in _EVENTS}
    in_use = {path for path, *_ in _installed(store)}
    everywhere = project_files.read_everywhere(store)
    for path in project_files.settings_files(store):
        own = {name: on for name, on in wanted.items() if (name in hooks) != path.match(MCP_FILE)}
        if not own and path not in in_use and not (path == everywhere and off_in_subfolders(store)):
            continue
        has_hooks = path in (project / SHARED_FILE, everywhere)
        change = partial(_change, store, has_hooks, own, every_store)
        project_files.edit(draft, path, change, earlier)
        if path == everywhere:
            project_files.edit(draft, path, partial(_repeat_hooks, draft, project), earlier)
        if not path.match(LOCAL_FILE):
            continue
        if (personal := draft.current(str(path))) is None and path in in_use:
            project_files.take_back_exclusion(draft, path.parents[1], earlier)
        elif any(_own_entries(store, project_files.parse(path, personal))):
            project_files.keep_out_of_git(draft, path.parents[1])
    if any(hooks.values()) and not everywhere:
        text = (
            f"Outside a git repository, Claude Code runs the hook only if it starts in {project}."
        )
        draft.note("Not in subfolders", text, Tone.WARNING)
    if any(wanted.values()) and not find_program(_PROGRAM):
        text = f"Claude Code starts `{_PROGRAM}`, which is not on the PATH. `pipx install` adds it."
        draft.note("Not on the PATH", text, Tone.WARNING)


def _repeat_hooks(draft: Draft, project: Path, personal: Settings) -> None:
    """Word for word, or the host would run both."""
    path = project / SHARED_FILE
    present = {name for name, _ in _own_entries(draft.store, personal)}
    for name, entry in _own_entries(
        draft.store, project_files.parse(path, draft.current(str(path)))
    ):
        if name in _EVENTS and name not in present and _subject(entry, "hook") == "":
            _set_hook(personal, name, [], entry)
            present.add(name)


def _change(
    store: Store, has_hooks: bool, wanted: Mapping[str, bool], every_store: bool, settings: Settings
) -> None:
    for name, on in wanted.items():
        command = "mcp" if name == "mcp" else "hook"
        entries = _servers(settings) if name == "mcp" else _hooks(settings, name)
        ours = [
            entry
            for entry in entries
            if _serves(entry, command, store)
            or ((on or every_store) and _was_installed(entry, command))
        ]
        if name == "mcp":
            _set_server(settings, ours, on)
        else:
            _set_hook(settings, name, ours, _hook(name) if on and has_hooks else None)
    for _, entry in _own_entries(store, settings):
        if _lacks_safe_path(entry):
            entry["args"].insert(0, _SAFE_PATH)


def _hooks(settings: Settings, name: str) -> list[Settings]:
    events = settings.get("hooks", {})
    hooks = (
        h for e in _EVENTS[name] for group in events.get(e, ()) for h in group.get("hooks", ())
    )
    return [hook for hook in hooks if ("--advise" in hook.get("args", ())) == (name == "advise")]


def _servers(settings: Settings) -> list[Settings]:
    return list(settings.get("mcpServers", {}).values())


def _hook(name: str) -> Settings:
    arguments = ["hook", *_THIS_PROJECT, *([] if name == "hook" else [f"--{name}"])]
    return {"type": "command", "command": _PROGRAM, "args": arguments, "timeout": 10}


def _set_hook(settings: Settings, name: str, ours: list[Settings], hook: Settings | None) -> None:
    if ours == ([hook] * len(_EVENTS[name]) if hook else []):
        return
    events = settings.setdefault("hooks", {})
    for event, tools in _EVENTS[name].items():
        groups = events.setdefault(event, [])
        for group in list(groups):
            others = [each for each in group.get("hooks", ()) if each not in ours]
            if len(others) < len(group.get("hooks", ())):
                group["hooks"] = others
                if not others:
                    groups.remove(group)
        if hook:
            groups.append({**({"matcher": tools} if tools else {}), "hooks": [hook]})
        _drop_if_empty(events, event)
    _drop_if_empty(settings, "hooks")


def _set_server(settings: Settings, ours: list[Settings], on: bool) -> None:
    server = {"command": _PROGRAM, "args": ["mcp", *_THIS_PROJECT]}
    if ours == [server] * on:
        return
    servers = {name: s for name, s in settings.get("mcpServers", {}).items() if s not in ours}
    if on:
        servers[f"{_PROGRAM}-project" if _PROGRAM in servers else _PROGRAM] = server
    settings["mcpServers"] = servers
    _drop_if_empty(settings, "mcpServers")


def _drop_if_empty(settings: Settings, key: str) -> None:
    if not settings[key]:
        del settings[key]
