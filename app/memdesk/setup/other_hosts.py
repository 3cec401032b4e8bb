"""Finds the stores of hosts other than Claude Code, and folders of notes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memdesk.hosts import unread_formats
from memdesk.hosts.registry import HOSTS
from memdesk.hosts.settings_files import SettingsFiles
from memdesk.kinds import notes
from memdesk.model.store import Store
from memdesk.setup.found import Found, has_memory


def stores(
    projects: Sequence[Path], environment: Mapping[str, str], files: SettingsFiles
) -> Iterator[Found]:
    known = dict.fromkeys(projects)
    for host in (*HOSTS.values(), unread_formats.HOST):
        for root, project, note in host.memory.places(projects, environment, files):
            known.update({project: None} if project else {})
            if has_memory(root):
                store = Store(root, "hub", project, host=host.id)
                yield Found(store, tuple(filter(None, (host.id and host.label, note))))
    if _has_notes(shared := notes.serena_home(environment) / "memories" / "global"):
        yield Found(Store(shared, "notes"), ("Serena", "For every project"))
    for project in (each for each in known if each != Path.home()):
        if _has_notes(project / notes.SERENA_FOLDER):
            yield Found(Store(project / notes.SERENA_FOLDER, "notes", project), ("Serena",))
        for root in (project / name for name in notes.BANK_FOLDERS):
            if notes.is_bank(root, [file.name for file in root.glob("*.md")]):
                yield Found(Store(root, "notes", project), ("Memory bank",))


def _has_notes(folder: Path) -> bool:
    return any(folder.rglob("*.md"))
