"""Looks around a store for what its links mean, when the store itself does not hold it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memdesk.markdown import frontmatter
from memdesk.model.entries import Link
from memdesk.storage import git
from memdesk.storage.disk import read_small
from memdesk.text.encoding import text_of
from memdesk.text.names import fold

_LINE_NUMBER = re.compile(r":\d[\d,:-]*+$")
_NAMED_BY_FILE = ("commands", "agents", "rules")
_PLUGIN_SKILLS = "plugins/cache/*/*/*/skills/*/SKILL.md"


class Surroundings:
    """Nothing outside the project is looked up by a path that a memory gives."""

    def __init__(
        self, store: Path, project: Path | None, tracked: Callable[[], Iterable[str]]
    ) -> None:
        self._store, self._tracked = store, tracked
        self._repository = git.repository_around(project) if project else None
        self._roots = list(dict.fromkeys(filter(None, (project, self._repository))))

    def has(self, file: str, link: Link) -> bool:
        if link.form == "wiki":
            name = fold(link.target)
            skill = name.rpartition(":")[2]  # A plugin's skill goes by `plugin:skill`.
            return skill in self._skills or self._has_document(name)
        if any(map(self._exists, self._readings(file, link))):
            return True
        if link.form != "mention":
            return False  # A link gives an exact path, so the same name elsewhere is no match.
        below_its_root = link.target.partition("/")[2]  # As in `shop/docs/setup.md`.
        return self._has_document(fold(link.target)) or (
            "/" in below_its_root and any(self._exists(r / below_its_root) for r in self._roots)
        )

    def ignored(self, links: Collection[tuple[str, Link]]) -> set[tuple[str, Link]]:
        """Those that git keeps out of a clone, as it was told to."""
        paths = [(each, link.target) for each in links if (link := each[1]).form != "wiki"]
        found = _ignored_in(self._store, paths)
        # A bare name is a topic's, whatever patterns the project has for its own files.
        from_root = [
            (each, path)
            for each, _ in paths
            if "/" in (path := _from_root(*each)) or not path.endswith(".md")
        ]
        return found.union(*(_ignored_in(root, from_root) for root in self._roots))

    def _readings(self, file: str, link: Link) -> Iterator[Path]:
        yield self._store / _LINE_NUMBER.sub("", link.target)
        yield from (root / _from_root(file, link) for root in self._roots)

    def _exists(self, path: Path) -> bool:
        path = Path(os.path.normpath(path))
        if path.suffix.lower() == ".md" and path.is_relative_to(self._store):
            return False  # The snapshot knows the topics, and may be a plan's and not the disk's.
        return any(map(path.is_relative_to, self._roots)) and os.path.exists(path)

    @cached_property
    def _documents(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for file in self._tracked():
            if file.lower().endswith(".md"):
                by_name.setdefault(fold(file.rpartition("/")[2]), []).append(file)
        return by_name

    def _has_document(self, folded: str) -> bool:
        """Whether the path of a Markdown file of the project ends like this."""
        root = self._repository
        return root is not None and any(
            f"/{fold(file)}".endswith(f"/{folded}") and self._exists(root / file)
            for file in self._documents.get(folded.rpartition("/")[2], ())
        )

    @cached_property
    def _skills(self) -> set[str]:
        """What the agent can call up by name, from the project or the user's own set-up."""
        own = Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))
        folders = [own, *(root / name for root in self._roots for name in (".claude", ".agents"))]
        names = [
            file.stem
            for folder in folders
            for sort in _NAMED_BY_FILE
            for file in _matching(folder, f"{sort}/*.md")
        ]
        skills = [file for folder in folders for file in _matching(folder, "skills/*/SKILL.md")]
        for file in (*skills, *_matching(own, _PLUGIN_SKILLS)):
            names.append(file.parent.name)
            with suppress(OSError, ValueError):
                names.append(frontmatter.parse(text_of(read_small(file))).values().get("name", ""))
        return set(map(fold, filter(None, names)))


def _matching(folder: Path, pattern: str) -> list[Path]:
    with suppress(OSError):
        return list(folder.glob(pattern))
    return []


def _from_root(file: str, link: Link) -> str:
    """The path as an agent that works in the project's root would read it."""
    path = _LINE_NUMBER.sub("", link.target).removeprefix(f"{posixpath.dirname(file)}/")
    return path.rpartition("../")[2].lstrip("/")


def _ignored_in(
    folder: Path, paths: Collection[tuple[tuple[str, Link], str]]
) -> set[tuple[str, Link]]:
    def spellings(path: str) -> tuple[str, ...]:
        """Git cannot tell that a missing name is a folder's, so it is asked about a file in it."""
        return (path,) if posixpath.splitext(path)[1] else (path, f"{path}/file")

    if not paths:
        return set()
    asked = [name for _, path in paths for name in spellings(path)]
    ignored = git.ignored(folder, [*asked, "any-topic.md"])
    if "any-topic.md" in ignored:  # Git ignores every topic, so that explains no missing link.
        return set()
    return {link for link, path in paths if not ignored.isdisjoint(spellings(path))}
