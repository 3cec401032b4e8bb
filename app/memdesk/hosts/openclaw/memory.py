"""OpenClaw's memory, which lies in a workspace among the agent's other files."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memdesk.hosts.memory import HUB, Cut, HubPlace, Memory
from memdesk.hosts.openclaw.load import LEAST_ROOM, load, units
from memdesk.hosts.openclaw.settings import Limits, workspaces
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.markdown.document import parse
from memdesk.markdown.links import find_links, is_outside
from memdesk.model.budgets import LoadedText
from memdesk.model.store import Policy, Reader
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of

USER = "USER.md"
_USER_UNITS = 4000
# In the order in which they spend the total. Memdesk writes none of the others.
_START_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", USER, "BOOTSTRAP.md", HUB)
_MOST_LINKED_FOLDERS = 50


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
        return (HubPlace(root, root) for root in (*workspaces(environment, files), *own))

    def is_in_place(self) -> bool:
        return (
            self.root.match(".openclaw*/workspace*")
            or _has_start_files(self.root)
            or self.root in workspaces(self.environment, SettingsFiles())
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
        workspaces(self.environment, files := SettingsFiles())
        for name in _START_FILES:
            if not self.holds(name):
                self._other_file(name, files)
        return files.problems

    def load(self, files: Mapping[str, bytes], policy: Policy) -> tuple[LoadedText, ...]:
        settings = SettingsFiles()
        limits = workspaces(self.environment, settings).get(self.root, Limits())
        left, loaded = limits.all_files, []
        for name in _START_FILES:
            most = min(limits.each_file, _USER_UNITS) if name == USER else limits.each_file
            room = min(most, left) if left >= LEAST_ROOM else 0
            if not self.holds(name):
                left -= min(units(self._other_file(name, settings).rstrip()), room)
            elif name == HUB or name in files:
                caveat = "The files before it have used up the rest." if room < most else ""
                loaded.append(load(name, text_of(files.get(name)), room, caveat))
                left -= units(loaded[-1].loaded)
        return tuple(reversed(loaded))


def _has_start_files(folder: Path) -> bool:
    """A new workspace has no hub yet. Hermes has a `SOUL.md` too, but its memory is elsewhere."""

    def has(*names: str) -> bool:
        return any(os.path.exists(folder / name) for name in names)

    return has("SOUL.md") and has("AGENTS.md", "IDENTITY.md") and has(HUB, USER, "memory")
