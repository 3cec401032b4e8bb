"""Where OpenClaw's workspaces are, and the limits that its settings give each one."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memdesk.hosts.settings_files import SettingsFiles, setting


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
        each_file = setting(scopes, "bootstrapMaxChars", default=0)
        all_files = setting(scopes, "bootstrapTotalMaxChars", default=0)
        folder = setting([agent], "workspace", default="") or (main if agent is defaults else "")
        if folder and "\0" not in folder:
            found[Path(os.path.realpath(os.path.expanduser(folder)))] = Limits(
                each_file if each_file > 0 else standard.each_file,
                all_files if all_files > 0 else standard.all_files,
            )
    return found
