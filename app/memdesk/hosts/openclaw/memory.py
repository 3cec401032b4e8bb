"""OpenClaw's memory, which lies in a workspace among the agent's other files."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memdesk.hosts.memory import HUB, Cut, HubPlace, Memory, losing
from memdesk.hosts.settings_files import Settings, SettingsFiles, setting
from memdesk.markdown.document import parse
from memdesk.markdown.links import find_links, is_outside
from memdesk.model.budgets import Budget, LoadedText
from memdesk.model.store import Policy, Reader
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of

USER = "USER.md"
_USER_UNITS = 4000
# In the order in which they spend the total. Memdesk writes none of the others.
_START_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", USER, "BOOTSTRAP.md", HUB)
_MOST_LINKED_FOLDERS = 50
_LEAST_ROOM = 64  # With less of the total left, a file is skipped.
_LEAST_CONTENT = 16  # With less room for the text itself, the notice is a short one.
_ROUNDS = 3  # The notice holds the figures that depend on its own length.
_ADVICE = "OpenClaw drops the middle, so the top and the end are what the agent gets."


class Limits(NamedTuple):
    """In UTF-16 units."""

    each_file: int = 20_000
    all_files: int = 60_000


def _workspaces(environment: Mapping[str, str], files: SettingsFiles) -> dict[Path, Limits]:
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


class OpenClawMemory(Memory):
    cut = Cut.MIDDLE
    limit = "It loads 20,000 characters, or what its other start files leave, and drops the middle."
    is_index = False
    topic_folder = "memory"

    @classmethod
    def places(
        cls, projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
    ) -> Iterator[HubPlace]:
        own = (project for project in projects if _has_start_files(project))
        return (HubPlace(root, root) for root in (*_workspaces(environment, files), *own))

    def is_in_place(self) -> bool:
        return (
            self.root.match(".openclaw*/workspace*")
            or _has_start_files(self.root)
            or self.root in _workspaces(self.environment, SettingsFiles())
        )

    def gather(self, reader: Reader) -> None:
        reader.children()
        reader.take(USER)
        reader.take_tree(self.topic_folder, ".md")
        # The hub may link other files of the workspace. Their names show that those links work.
        links = find_links(HUB, parse(text_of(reader.take(HUB))))
        folders = {posixpath.dirname(k.target) for k in links if k.form == "link"}
        for folder in sorted(folders)[:_MOST_LINKED_FOLDERS]:
            if folder and not is_outside(folder) and not self.holds(f"{folder}/"):
                reader.children(folder)

    def holds(self, file: str) -> bool:
        return file in (HUB, USER) or file.startswith(f"{self.topic_folder}/")

    def finds_unaided(self, file: str) -> bool:
        return True  # It searches them all.

    def _other_file(self, name: str, files: SettingsFiles) -> str:
        try:
            return text_of(read_small(self.root / name))
        except FileNotFoundError:
            return ""
        except OSError as error:
            files.problems[self.root / name] = str(error.strerror)
            return ""

    def instructions(self) -> Iterator[tuple[str, str]]:
        others = (name for name in _START_FILES if not self.holds(name))
        return ((name, self._other_file(name, SettingsFiles())) for name in others)

    def unreadable(self) -> Mapping[Path, str]:
        _workspaces(self.environment, files := SettingsFiles())
        for name in _START_FILES:
            if not self.holds(name):
                self._other_file(name, files)
        return files.problems

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        settings = SettingsFiles()
        limits = _workspaces(self.environment, settings).get(self.root, Limits())
        left, loaded = limits.all_files, []
        for name in _START_FILES:
            most = min(limits.each_file, _USER_UNITS) if name == USER else limits.each_file
            room = min(most, left) if left >= _LEAST_ROOM else 0
            if not self.holds(name):
                left -= min(_units(self._other_file(name, settings).rstrip()), room)
            elif name == HUB or name in files:
                caveat = "The files before it have used up the rest." if room < most else ""
                loaded.append(_cut(name, text_of(files.get(name)), room, caveat))
                left -= _units(loaded[-1].loaded)
        return tuple(reversed(loaded))


def _has_start_files(folder: Path) -> bool:
    """A new workspace has no hub yet. Hermes has a `SOUL.md` too, but its memory is elsewhere."""

    def has(*names: str) -> bool:
        return any(os.path.exists(folder / name) for name in names)

    return has("SOUL.md") and has("AGENTS.md", "IDENTITY.md") and has(HUB, USER, "memory")


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _cut(file: str, text: str, room: int, caveat: str) -> LoadedText:
    """Of a start file that is too long, three parts come from its top and one from its end."""
    body = text.rstrip()
    name = "OpenClaw's limit" if file == "MEMORY.md" else f"OpenClaw's limit for {file}"
    budget = Budget("host-size", name, file, "UTF-16 units", _units(body), max(room, 1))
    whole = LoadedText(file, text, body, (budget._replace(caveat=f"{_ADVICE} {caveat}".strip()),))
    if not body or budget.used <= room:
        return whole
    if not room:
        return losing(whole._replace(loaded=""), 0, len(body))
    first, last, notice = _shares(file, budget.used, room)
    data = body.encode("utf-16-le")
    ends = data[: 2 * first], data[len(data) - 2 * last :]
    head, tail = (each.decode("utf-16-le", errors="ignore") for each in ends)
    loaded = ("\n" if "\n" in notice else "").join(filter(None, (head, notice, tail)))
    return losing(whole._replace(loaded=loaded), len(head), len(body) - len(tail))


def _shares(file: str, length: int, room: int) -> tuple[int, int, str]:
    """The units kept from the top and from the end, and the notice between them."""

    def long_notice(head: int, tail: int) -> str:
        return (
            f"\n[...truncated, read {file} for full content...]\n"
            f"…(truncated {file}: kept {head}+{tail} chars of {length})…\n"
        )

    is_long = room - _units(long_notice(0, 0)) - 2 >= _LEAST_CONTENT

    def notice(head: int, tail: int) -> str:
        return long_notice(head, tail) if is_long else f"[…truncated {head}+{tail}/{length}]"

    def cost(head: int, tail: int) -> int:
        return _units(notice(head, tail)) + is_long * (bool(head) + bool(tail))

    head = tail = 0
    for _ in range(_ROUNDS):
        left = max(room - cost(head, tail), 0)
        head, tail = left * 3 // 4, left // 4
    while (over := head + tail + cost(head, tail) - room) > 0 and head + tail:
        head, tail = (head, max(tail - over, 0)) if tail else (max(head - over, 0), 0)
    return head, tail, notice(head, tail)
