"""The code that a store describes: which files its entries cite, and how those have changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from memdesk.errors import MemdeskError
from memdesk.facts.link_targets import Surroundings
from memdesk.model.entries import Entry, Link
from memdesk.model.store import Store
from memdesk.storage import git, lock
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder
from memdesk.storage.git import ProjectUnreadable
from memdesk.storage.git.history import Commit, History
from memdesk.storage.git.repository import LogCache, Repository
from memdesk.text.encoding import text_of

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")
_MOST_SOURCES = 50
Answer = TypeVar("Answer")


class Tails:
    """Matches a cited path to the one file that ends in it. Several matches mean none."""

    def __init__(self, files: Iterable[str], preferred_folder: str) -> None:
        self._preferred = preferred_folder
        self._by_name: dict[str, list[str]] = {}
        for file in files:
            self._by_name.setdefault(file.rpartition("/")[2], []).append(file)

    def all(self, cited: str) -> list[str]:
        named = self._by_name.get(cited.rpartition("/")[2], ())
        return [file for file in named if file == cited or file.endswith(f"/{cited}")]

    def one(self, cited: str) -> str | None:
        matches = self.all(cited)
        if exact := [file for file in (self._preferred + cited, cited) if file in matches]:
            return exact[0]
        near = [file for file in matches if file.startswith(self._preferred)] or matches
        return near[0] if len(near) == 1 else None


class Project:
    """One scan's view of the project. Git is run only if an entry needs it."""

    def __init__(
        self, store: Store, memory_files: Collection[str], known: Project | None, cache: LogCache
    ) -> None:
        self.store, self._memory_files, self._cache = store, memory_files, cache
        self.folder = store.project or git.repository_around(store.root)
        self._known: Repository | None = known._known if known else None
        self.followed: set[str] = set()
        self.unread_instructions: Mapping[str, str] = {}
        self._failures: dict[str, None] = {}
        self._broken: ProjectUnreadable | None = None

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
            self._failures[f"{what} could not be checked: {error.cause}"] = None

    def _once(self, ask: Callable[[], Answer]) -> Answer:
        """A repository that has failed is not asked again for each entry."""
        if self._broken:
            raise self._broken
        try:
            return ask()
        except ProjectUnreadable as error:
            self._broken = error
            raise

    @cached_property
    def _opened(self) -> Repository | str:
        opened = self._once(lambda: Repository.open(self.folder, self._known, self._cache))
        self._known = opened if isinstance(opened, Repository) else None
        return opened

    @property
    def repository(self) -> Repository | None:
        return None if isinstance(self._opened, str) else self._opened

    @property
    def absence(self) -> str:
        """Why no source can be followed; empty if they can."""
        return self._opened if isinstance(self._opened, str) else ""

    @property
    def head(self) -> str:
        return self.repository.head if self.repository else ""

    @property
    def user_name(self) -> str:
        if not self.repository:
            return ""
        name = git.git(self.repository.root, "config", "user.name", fine=(0, 1))
        return name.decode(errors="replace").strip()

    def signer(self, actor: str) -> str:
        """A login name means little to a teammate. One that the person gave is kept."""
        return (actor == lock.user_name() and self.user_name) or actor

    def _tails(self, repository: Repository, files: Iterable[str]) -> Tails:
        def inside(folder: Path | None) -> str:
            if folder and folder != repository.root and folder.is_relative_to(repository.root):
                return folder.relative_to(repository.root).as_posix() + "/"
            return ""

        # Other memories are not sources, or verifying one would invalidate those that cite it.
        prefix = inside(self.store.root)
        within = self.store.root.is_relative_to(repository.root)
        memory = {prefix + file for file in self._memory_files} if within else set()
        return Tails((file for file in files if file not in memory), inside(self.folder))

    @cached_property
    def _present(self) -> Tails:
        repository = self.repository
        return (
            self._tails(repository, self._once(lambda: repository.tracked))
            if repository
            else Tails((), "")
        )

    @cached_property
    def _departed(self) -> Tails:
        if not (repository := self.repository):
            return Tails((), "")
        return self._tails(repository, self.history.changes.keys() - repository.tracked.keys())

    @property
    def history(self) -> History:
        repository = self.repository
        assert repository
        return self._once(lambda: repository.history)

    def cited(self, entry: Entry) -> list[str]:
        files = filter(None, map(self._present.one, entry.citations)) if entry.citations else ()
        return list(dict.fromkeys(files))[:_MOST_SOURCES]

    def digests(self, entry: Entry, more: Iterable[str]) -> dict[str, str]:
        if not (repository := self.repository):
            return {}
        fresh = [
            c
            for c in entry.citations
            if "/" in c
            and not self._present.all(c)
            and repository.has(c)
            and git.repository_around((repository.root / c).parent) == repository.root
        ]
        shared = sorted(set(fresh) - git.ignored(repository.root, fresh))  # Not committed yet.
        known = {
            file: repository.content_digest(file) for file in [*self.cited(entry), *shared, *more]
        }
        return {file: value for file, value in known.items() if value}

    def differing(self, sources: Mapping[str, str]) -> tuple[str, ...]:
        if not sources or not (repository := self.repository):
            return ()
        self.followed.update(sources)
        now = {file: repository.content_digest(file) for file in sources}
        # Another clone lacks ignored files and submodules, which an older stamp may list.
        absent = [
            file for file, found in now.items() if not found and file not in repository.tracked
        ]
        apart = git.ignored(repository.root, absent).union(
            file for file in absent if file.startswith(repository.submodules)
        )
        return tuple(f for f, known in sources.items() if now[f] != known and f not in apart)

    def changed_after(self, entry: Entry, day: date) -> tuple[str, ...]:
        if not entry.citations or not (repository := self.repository):
            return ()
        present = self.cited(entry)
        self.followed.update(present)
        departed = [self._departed.one(c) for c in entry.citations if not self._present.all(c)]
        return tuple(
            file
            for file in dict.fromkeys(filter(None, [*present, *departed]))
            if set(self.commits_after(file, day)) - self._dating(entry, day)
            or repository.edited_after(file, day)
        )

    def _dating(self, entry: Entry, day: date) -> set[Commit]:
        """The commit that brought the date, when it came just after that day had ended."""
        if not (self.repository and self.store.root.is_relative_to(self.repository.root)):
            return set()
        file = (self.store.root / entry.file).relative_to(self.repository.root).as_posix()
        return {c for c in self.commits_after(file, day)[-1:] if (c.day - day).days == 1}

    def commits_after(self, file: str, day: date, commit: str = "") -> list[Commit]:
        if not self.repository:
            return []
        history = self.history
        commits = history.commits_to(file)
        if not history.complete:  # The oldest commit of a shallow clone seems to add every file.
            commits = [each for each in commits if history.order[each.id] < len(history.order) - 1]
        if commit in history.order:
            return [each for each in commits if history.order[each.id] < history.order[commit]]
        return [each for each in commits if each.day > day]

    def remark(self, commit: str, day: date) -> str:
        """What limits the evidence, as the end of a sentence."""
        if not self.repository:
            return f"; cited files are not followed, as {self.absence}"
        history = self.history
        if commit and commit not in history.order:
            cause = (
                "this clone is shallow"
                if self.repository.shallow_from
                else "it was rewritten or is on another branch"
            )
            return f"; its commit is not in this history ({cause}), so content alone was compared"
        return ""

    def hidden_since(self, entry: Entry, day: date) -> str:
        """Why changes to the entry's files since that day cannot all be seen, if they cannot."""
        if not entry.citations or not (repository := self.repository) or not self.cited(entry):
            return ""
        if self.history.complete or self.history.since <= day:
            return ""
        what = "this shallow clone has" if repository.shallow_from else "Memdesk reads"
        return f"{what} no history before {self.history.since}"

    def explained(
        self, links: Collection[tuple[str, Link]]
    ) -> tuple[set[tuple[str, Link]], set[tuple[str, Link]]]:
        """Links whose target is in the project or is a skill, and those that git ignores."""

        def tracked() -> Iterable[str]:
            with self.checking("Names of the project's documents"):
                if repository := self.repository:
                    return self._once(lambda: repository.tracked)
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
        if self._broken or not root.is_dir() or not git.repository_around(root):
            return set()  # A repository that has failed is reported already.
        return set(git.git(root, "ls-files", "-z").decode(errors="replace").split("\0"))

    def watch_files(self) -> tuple[Path, ...]:
        if "_opened" not in vars(self) or not self.repository:
            return ()
        files = (".git/HEAD", ".git/logs/HEAD", *sorted(self.followed)[:200])
        return tuple(self.repository.root / file for file in files)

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
