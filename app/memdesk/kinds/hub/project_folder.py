"""A hub that lies among a project's own files, of which only a few are memory."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memdesk.hosts.memory import HUB
from memdesk.markdown import frontmatter
from memdesk.markdown.document import parse
from memdesk.markdown.links import find_links, is_outside
from memdesk.model.store import Reader
from memdesk.text.encoding import text_of

MEMORY_FOLDERS = ("memory", "memories", ".memory")
_PAGES = {
    *("readme", "claude", "agents", "gemini", "changelog", "contributing", "license"),
    "code_of_conduct",
}
_DOCUMENTS = ("docs", "doc", "documentation")
_MANIFESTS = {
    *("package.json", "pyproject.toml", "setup.py", "cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "gemfile", "composer.json", "cmakelists.txt"),
}
_FOUND_AMONG_NOTES = re.compile(
    r"(?i)^\.|~$|\.md(?:$|\.)|\.(?:png|jpe?g|gif|svg|pdf|bak|tmp|lock)$"
)
_MOST_FOLDERS = 200


def is_project_page(file: str) -> bool:
    return file.rpartition("/")[2].lower().partition(".")[0] in _PAGES


def is_a_projects(root: Path) -> bool:
    """A repository that holds nothing but memory is no project."""
    try:
        names = {name.lower() for name in os.listdir(root)}
    except OSError:
        return False
    repository, manifest = ".git" in names, bool(names & _MANIFESTS)
    if root.name in MEMORY_FOLDERS or root.parent.name.startswith("agent-memory"):
        return repository and manifest
    pages, documents = any(map(is_project_page, names)), not names.isdisjoint(_DOCUMENTS)
    if manifest or root.name in _DOCUMENTS or (repository and pages):
        return True
    return (repository or pages) and (documents or _has_code(root))


def _has_code(root: Path) -> bool:
    for _, folders, files in islice(os.walk(root), _MOST_FOLDERS):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if not all(map(_FOUND_AMONG_NOTES.search, files)):
            return True
    return False


def _declares_a_topic(data: bytes) -> bool:
    from memdesk.kinds.hub.topics import TYPES

    values = frontmatter.parse(text_of(data)).values()
    return "name" in values and values.get("type") in TYPES


class ProjectFolder:
    """It goes where the memory leads, and never walks the project."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._taken: frozenset[str] = frozenset()
        self._homes: frozenset[str] = frozenset()  # The folders that hold memory.

    def gather(self, reader: Reader) -> None:
        from memdesk.kinds.hub.topics import is_topic

        listed: dict[str, list[str]] = {}
        homes, taken = set[str](), set[str]()
        waiting = [HUB]

        def files_in(folder: str) -> list[str]:
            if folder not in listed and len(listed) < _MOST_FOLDERS:
                files, folders = reader.children(folder)
                listed[folder] = [file for file in files if file.lower().endswith(".md")]
                if _is_for_memory(folder):
                    homes.add(folder)
                    open_folders(folders)
            return listed.get(folder, [])

        def open_folders(folders: list[str]) -> None:
            for folder in folders:
                if not self._has_own_hub(folder) and not folder.endswith(("/.git", "_modules")):
                    waiting.extend(f for f in files_in(folder) if not is_project_page(f))

        def linked(file: str, data: bytes) -> Iterator[str]:
            for link in find_links(file, parse(text_of(data))):
                target = link.target + ".md" * (link.form == "wiki")
                folder = posixpath.dirname(target)
                # A topic mentions the project's files all the time.
                if is_outside(target) or ".." in target or (link.form == "mention" and file != HUB):
                    continue
                if folder and _is_for_memory(folder) and file == HUB:
                    open_folders([folder])
                known = files_in(folder) if not _is_for_memory(folder) else []
                if target in known and not self._has_own_hub(folder):
                    listed_beside = file == HUB and link.form != "mention" and not folder
                    if (listed_beside and _is_plain_name(target)) or is_declared(target):
                        yield target

        def is_declared(file: str) -> bool:
            return not is_project_page(file) and _declares_a_topic(reader.peek(file))

        waiting += (file for file in files_in("") if not is_topic(file))
        open_folders([name for name in MEMORY_FOLDERS if (self._root / name).is_dir()])
        while waiting:
            if (file := waiting.pop()) in taken:
                continue
            taken.add(file)
            if (folder := posixpath.dirname(file)) not in homes:
                homes.add(folder)
                waiting += filter(is_declared, files_in(folder))
            waiting += linked(file, reader.take(file) or b"")
        if len(listed) >= _MOST_FOLDERS:
            reader.give_up_on("…", f"The memory leads into over {_MOST_FOLDERS} folders")
        self._taken, self._homes = frozenset(taken), frozenset(homes)

    def _has_own_hub(self, folder: str) -> bool:
        return bool(folder) and os.path.lexists(self._root / folder / HUB)

    def holds(self, file: str) -> bool:
        """What the last `gather` took, and a file that is new or gone where memory is kept."""
        if file in self._taken:
            return True
        folder = posixpath.dirname(file)
        in_place = folder in self._homes or file.partition("/")[0] in MEMORY_FOLDERS
        possible = in_place and (_is_for_memory(folder) or _is_plain_name(file))
        elsewhere = is_project_page(file) or self._has_own_hub(folder)
        return possible and not elsewhere and not os.path.lexists(self._root / file)


def _is_for_memory(folder: str) -> bool:
    """Not `src/memory` or `docs/memory`, which may be about a program's memory."""
    first, _, rest = folder.partition("/")
    hidden = first.startswith(".") and rest.partition("/")[0] in MEMORY_FOLDERS
    return hidden or first in MEMORY_FOLDERS


def _is_plain_name(file: str) -> bool:
    """By custom, a project's own pages are named in capitals."""
    return not is_project_page(file) and not posixpath.basename(file)[: -len(".md")].isupper()
