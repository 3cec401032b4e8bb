"""One scan's view of the project that a store describes. Git is run only when it is needed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from memdesk.errors import MemdeskError
from memdesk.facts.first_seen import FirstSeen
from memdesk.facts.link_targets import Surroundings
from memdesk.facts.tree import WorkingTree
from memdesk.model.entries import Link
from memdesk.model.store import Store
from memdesk.storage import git, lock
from memdesk.storage.cache import Cache
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.repository import Repository
from memdesk.text.encoding import text_of

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md")


class Project:
    def __init__(self, store: Store, cache: Cache, first_seen: FirstSeen | None) -> None:
        self.store, self.cache, self.first_seen = store, cache, first_seen
        self.folder = store.project or git.repository_around(store.root)
        self.unread_instructions: Mapping[str, str] = {}
        self.broken = ""  # Why git or a file failed, if one has.
        self._failures: dict[str, None] = {}

    @property
    def failures(self) -> list[str]:
        """What could not be checked so far, and why."""
        return list(self._failures)

    @contextmanager
    def checking(self, what: str) -> Iterator[None]:
        """A failure inside the block is kept, to be reported as unassessed."""
        try:
            yield
        except ProjectUnreadable as error:
            self.broken = error.cause
            self._failures[f"{what} could not be checked: {error.cause}"] = None

    @cached_property
    def _opened(self) -> Repository | str:
        return Repository.open(self.folder)

    @property
    def repository(self) -> Repository | None:
        return None if isinstance(self._opened, str) else self._opened

    @property
    def repository_root(self) -> Path | None:
        return self.folder and git.repository_around(self.folder)

    @property
    def absence(self) -> str:
        """Why there is no repository; empty if there is one."""
        return self._opened if isinstance(self._opened, str) else ""

    @cached_property
    def tree(self) -> WorkingTree:
        if not self.repository:
            raise ProjectUnreadable(self.absence)
        return WorkingTree(self.repository)

    def seen_as(self, tree: WorkingTree) -> Project:
        """With nothing kept, since that view holds for one check."""
        project = Project(self.store, Cache(None), None)
        project._opened, project.tree = tree.repository, tree
        return project

    @property
    def prefix(self) -> str:
        """What the names of its files begin with, where it is only a part of its repository."""
        return self.tree.repository.place_of(self.folder)

    def signer(self, actor: str) -> str:
        """A login name means little to a teammate. One that the person gave is kept."""
        if actor != lock.user_name() or not self.repository:
            return actor
        name = git.git(self.repository.root, "config", "user.name", fine=(0, 1))
        return name.decode(errors="replace").strip() or actor

    def explained(
        self, links: Collection[tuple[str, Link]]
    ) -> tuple[set[tuple[str, Link]], set[tuple[str, Link]]]:
        """Links whose target is in the project or is a skill, and those that git ignores."""

        def tracked() -> Iterable[str]:
            with self.checking("Names of the project's documents"):
                if repository := self.repository:
                    return repository.tracked
            return ()

        around = Surroundings(self.store.root, self.folder, tracked)
        found = {each for each in links if around.has(*each)}
        with self.checking("Links to ignored files"):
            return found, around.ignored([each for each in links if each not in found])
        return found, set()

    def left_out_of_git(self, tracked: str, files: Collection[str]) -> set[str]:
        """Which of the store's files git ignores, provided that it tracks the first one named."""
        with self.checking("Ignored topics"):
            if tracked in self._in_the_index:
                return git.ignored(self.store.root, set(files) - self._in_the_index)
        return set()

    @cached_property
    def _in_the_index(self) -> set[str]:
        root = self.store.root
        if self.broken or not root.is_dir() or not git.repository_around(root):
            return set()  # A repository that has failed is reported already.
        return set(git.git(root, "ls-files", "-z").decode(errors="replace").split("\0"))

    @cached_property
    def instructions(self) -> dict[str, str]:
        """The project's own instruction files and skills, which outrank any memory."""
        with suppress(MemdeskError):
            if self.folder:
                reading = Folder(self.folder, Disk()).reading()
                skills = (f"{folder}/SKILL.md" for folder in reading.children(".claude/skills")[1])
                for file in (*_INSTRUCTIONS, *skills):
                    reading.take(file)
                self.unread_instructions = reading.unread
                return {file: text_of(data) for file, data in reading.files.items()}
        return {}
