"""Where OpenClaw's workspaces are, and the limits that its settings give each one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from memdesk.hosts.settings_files import Settings, SettingsFiles, setting


class Limits(NamedTuple):
    """In UTF-16 units."""

    each_file: int = 20_000
    all_files: int = 60_000


def workspaces(environment: Mapping[str, str], files: SettingsFiles) -> dict[Path, Limits]:
    profile = environment.get("OPENCLAW_PROFILE", "default")
    usual = "~/.openclaw" if profile.lower() in ("", "default") else f"~/.openclaw-{profile}"
    state = Path(environment.get("OPENCLAW_STATE_DIR") or usual).expanduser()
    config = Path(environment.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser()
    agents = setting([files.json5(config)], "agents", default=dict[str, object]())
    defaults = setting([agents], "defaults", default=dict[str, object]())
    entries = setting([agents], "entries", default=dict[str, object]()).values()
    main = environment.get("OPENCLAW_WORKSPACE_DIR") or str(state / "workspace")
    found = {}
    for agent in (defaults, *(each for each in entries if isinstance(each, dict))):
        scopes, standard = (agent, defaults), Limits()
        folder = setting([agent], "workspace", default="") or (main if agent is defaults else "")
        if folder and "\0" not in folder:
            found[Path(os.path.realpath(os.path.expanduser(folder)))] = Limits(
                _limit(scopes, "bootstrapMaxChars") or standard.each_file,
                _limit(scopes, "bootstrapTotalMaxChars") or standard.all_files,
            )
    return found


def _limit(scopes: Iterable[Settings], key: str) -> int:
    """The host takes any positive number and rounds it down. 0 if there is none."""
    value = next((scope[key] for scope in scopes if scope.get(key) is not None), 0)
    return int(value) if type(value) in (int, float) and 0 < value < float("inf") else 0
