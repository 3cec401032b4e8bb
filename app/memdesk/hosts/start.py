"""The folder in which an agent starts, with the project around it and the files below it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.storage import git

_MOST_FOLDERS = 5000
_NOT_WALKED = {".git", "node_modules", ".venv", "venv", "__pycache__"}


class Start:
    def __init__(
        self, folder: Path, environment: Mapping[str, str] = os.environ, subagent: str = ""
    ) -> None:
        if not os.path.isdir(folder):
            raise MemdeskError(
                f"{folder} is not a folder.", "Name the one in which the agent starts."
            )
        self.folder, self.environment = folder.resolve(), environment
        self.subagent = subagent  # Of Claude Code. Empty for the main session.
        self._repository = git.repository_around(self.folder)
        self.project = self._repository or self.folder
        self.unlisted = ""  # Why `files` is not complete, if it is not.

    def name(self, path: Path) -> str:
        """The shortest way to say which file is meant."""
        if path != self.project and path.is_relative_to(self.project):
            return path.relative_to(self.project).as_posix()
        if path.is_relative_to(Path.home()):
            return ("~" / path.relative_to(Path.home())).as_posix()
        return str(path)

    def root_by(self, markers: Collection[str]) -> Path:
        return marked_folder(self.folder, markers)

    def folders_from(self, root: Path) -> list[Path]:
        """From `root` down to the starting folder."""
        upward = (self.folder, *self.folder.parents)
        return [folder for folder in reversed(upward) if folder.is_relative_to(root)]

    @cached_property
    def files(self) -> list[str]:
        """The project's files, from its root. Folders that git ignores are named but not opened."""
        if not self._repository:
            return self._walked()
        try:
            listing = b"".join(
                git.git(self.project, "ls-files", "-z", "--exclude-standard", *which)
                for which in (("-co",), ("-oi", "--directory"))
            )
        except git.ProjectUnreadable:
            return self._walked()
        return [os.fsdecode(name).rstrip("/") for name in listing.split(b"\0") if name]

    def _walked(self) -> list[str]:
        def failed(error: OSError) -> None:
            self.unlisted = f"{self.name(Path(error.filename))} cannot be read"

        found: list[str] = []
        walk = os.walk(self.project, onerror=failed)
        for folder, subfolders, names in islice(walk, _MOST_FOLDERS):
            subfolders[:] = sorted(set(subfolders) - _NOT_WALKED)
            found += (Path(folder, name).relative_to(self.project).as_posix() for name in names)
        if next(walk, None):
            self.unlisted = f"there are over {_MOST_FOLDERS:,} folders"
        return found

    def folders_holding(self, names: Iterable[str]) -> list[Path]:
        """The project's folders that have a file or a folder of one of these names."""
        parts = [f"/{name}/" for name in names]
        paths = (f"/{file}/" for file in self.files)
        above = {path[1 : path.index(part) + 1] for path in paths for part in parts if part in path}
        return sorted(self.project / folder for folder in above)

    def folders_below(self, names: Iterable[str]) -> list[Path]:
        return [folder for folder in self.folders_holding(names) if self.folder in folder.parents]


def marked_folder(folder: Path, markers: Collection[str]) -> Path:
    """The nearest folder, from this one up, that has a marker; or else this one."""
    upward = (folder, *folder.parents)
    return next((f for f in upward if any(os.path.exists(f / name) for name in markers)), folder)
