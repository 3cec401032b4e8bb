"""Programs whose files look like a hub store, but follow rules that Memdesk does not know."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from memdesk.hosts.codex.folders import codex_home
from memdesk.hosts.memory import HUB, Cut, HubPlace, Memory
from memdesk.hosts.protocol import Host
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.model.budgets import LoadedText
from memdesk.model.store import Policy
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of

_HERMES, _CODEX = "Hermes Agent's memory", "the second version of Codex's memory"
_WINDSURF = "Windsurf's memory"
_MEMORY = {
    ".hermes/memories": _HERMES,
    ".hermes/profiles/*/memories": _HERMES,
    "memories_v2": _CODEX,
    ".codeium/windsurf*/memories": _WINDSURF,
    "memory-tool/memories": "GitHub Copilot's memory",
    "memory-tool/memories/*": "GitHub Copilot's memory",
}
_RULES = {
    ".cursor/rules": "Cursor",
    ".windsurf/rules": "Windsurf",
    ".devin/rules": "Windsurf",
    ".clinerules": "Cline",
    "Cline/Rules": "Cline",
    ".roo/rules*": "Roo Code",
    ".github/instructions": "GitHub Copilot",
    ".copilot/instructions": "GitHub Copilot",
    ".openhands/microagents": "OpenHands",
    ".openhands/skills": "OpenHands",
}


def _hermes_home(environment: Mapping[str, str]) -> Path:
    local = environment.get("LOCALAPPDATA") if os.name == "nt" else None
    usual = Path(local, "hermes") if local else "~/.hermes"
    return Path(environment.get("HERMES_HOME") or usual).expanduser()


def _format_at(root: Path, environment: Mapping[str, str] = os.environ) -> str:
    """What the folder holds, to complete “This is …”; empty if it is none of these."""
    if known := next((what for place, what in _MEMORY.items() if root.match(place)), ""):
        return known
    owner = next((owner for place, owner in _RULES.items() if root.match(place)), "")
    if owner and not os.path.lexists(root / HUB):
        return f"a folder of instructions for {owner}"
    if root.name == "memories":
        copied = all(os.path.isfile(root.parent / name) for name in ("SOUL.md", "config.yaml"))
        if copied or root == (_hermes_home(environment) / "memories").resolve():
            return _HERMES
    separated = (_has_separators(root / name) for name in (HUB, "USER.md"))
    return _HERMES if ".claude" not in root.parts and any(separated) else ""


def note_on(root: Path, environment: Mapping[str, str] = os.environ) -> str:
    what = _format_at(root, environment)
    return what and f"This is {what}, whose format Memdesk does not read"


def _has_separators(file: Path) -> bool:
    """Hermes puts `§` on a line between entries, and writes no title."""
    with suppress(OSError):
        lines = text_of(read_small(file)).splitlines()
        return "§" in lines and not lines[0].startswith(("# ", "---"))
    return False


class UnreadMemory(Memory):
    cut = Cut.NOTHING
    limit = "Memdesk does not know its limits."
    is_index = False
    is_understood = False
    read_only = "Memdesk changes no file whose format it does not know."

    @classmethod
    def places(
        cls, projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
    ) -> Iterator[HubPlace]:
        hermes = _hermes_home(environment)
        homes = (hermes, *files.subfolders(hermes / "profiles"))
        places = [
            *(HubPlace(home / "memories") for home in homes),
            HubPlace(codex_home(environment) / "memories_v2"),
            HubPlace(Path.home() / ".codeium/windsurf/memories"),
            *(HubPlace(project / "memories", project) for project in projects),
        ]
        for place in places:
            if note := note_on(place.root.resolve(), environment):
                yield place._replace(note=note)

    def is_in_place(self) -> bool:
        return bool(note_on(self.root, self.environment))

    def finds_unaided(self, file: str) -> bool:
        return True

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        status = "what the agent gets of it is unassessed"
        return (LoadedText(HUB, text_of(files.get(HUB)), "", status=status),)


# It has no id, since nobody chooses it and no store keeps it.
HOST = Host("", "Another program", UnreadMemory)
