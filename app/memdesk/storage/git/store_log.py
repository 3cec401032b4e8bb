"""A store's files in the commits of the repository that holds it. It only reads."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from memdesk.model.commits import Commit
from memdesk.model.inbox import FileEdit
from memdesk.storage.git import git, repository_around
from memdesk.storage.git.history import FileChange, read_log
from memdesk.storage.git.repository import Repository

_MOST_COMMITS = 500
_MOST_VERSIONS = 60  # Of one file.
_MOST_NAMED_FILES = 200  # More might not fit on a command line.
_MOST_KEPT_TEXTS = 4000
_MOST_KEPT_COMMITS = 100
_RECENT_MOVES = 200

Texts = dict[str, bytes]


class Stash(NamedTuple):
    id: str
    base: str
    untracked: str  # The commit that holds its new files, if it has any.


class StoreLog:
    """What is asked about a commit never changes, so it is kept."""

    def __init__(self, repository: Path, root: Path) -> None:
        self._folder = repository
        self._prefix = "".join(f"{part}/" for part in root.relative_to(repository).parts)
        self._objects = Repository(repository, "", shallow_from="")
        self._trees: dict[str, dict[str, str]] = {}
        self._blobs: Texts = {}
        self._logs: dict[tuple[str, frozenset[str]], list[FileChange]] = {}

    @classmethod
    def around(cls, root: Path) -> StoreLog | None:
        repository = repository_around(root)
        return cls(repository, root) if repository else None

    def _ask(self, *arguments: str, fine: tuple[int, ...] = (0,)) -> str:
        return git(self._folder, *arguments, fine=fine).decode(errors="replace").strip()

    def commit_of(self, ref: str) -> str:
        """Empty if there is no such ref, or no commit yet."""
        asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self._ask(*asked, fine=(0, 1))

    def common_commit(self, one: str, *others: str) -> str:
        """The latest that `one` shares with any of the others."""
        return self._ask("merge-base", one, *others, fine=(0, 1))

    def moves_of_head(self) -> list[tuple[str, str]]:
        """Each commit that HEAD went to lately, with git's reason, the oldest first."""
        listing = self._ask("log", "-g", f"-n{_RECENT_MOVES}", "--format=%H %gs", "HEAD", "--")
        rows = (row.partition(" ") for row in reversed(listing.split("\n")) if row)
        return [(commit, reason) for commit, _, reason in rows]

    def on_other_refs(self, commits: Collection[str], head: str) -> set[str]:
        """Those of the commits that `head` lacks, and that a branch or a tag has."""
        apart = self.lacking(commits, head)
        return apart - self.lacking(apart, "--branches", "--remotes", "--tags")

    def lacking(self, commits: Collection[str], *holders: str) -> set[str]:
        asked = ("rev-list", "--ignore-missing", *commits, "--not", *holders, "--")
        return set(self._ask(*asked).split()).intersection(commits) if commits else set()

    def independent(self, commits: Collection[str]) -> set[str]:
        """Those of the commits that lead to no other of them."""
        return set(self._ask("merge-base", "--independent", *commits).split() if commits else ())

    def described(self, commit: str) -> Commit:
        return read_log(self._folder, "-n1", "--no-renames", commit, "--").commits[0]

    def ever_held_store(self, head: str) -> bool:
        return bool(self._ask("rev-list", "-n1", head, "--", *self._paths([""])))

    def is_sparse(self) -> bool:
        """Whether a sparse checkout leaves the store out."""
        rows = self._ask("ls-files", "-tz", "--", *self._paths([""])).split("\0")[:-1]
        sparse = self._ask("config", "--type=bool", "core.sparseCheckout", fine=(0, 1)) == "true"
        return sparse and bool(rows) and all(row.startswith("S") for row in rows)

    def stashes(self) -> list[Stash]:
        """The newest first."""
        listing = ("log", "-g", "--format=%H %P", "--ignore-missing", "refs/stash", "--")
        rows = map(str.split, self._ask(*listing).splitlines())
        return [Stash(row[0], "".join(row[1:2]), "".join(row[3:4])) for row in rows]

    def tree(self, commit: str) -> dict[str, str]:
        """Each file of the store, with the id of its content."""
        if commit and commit not in self._trees:
            if len(self._trees) > _MOST_KEPT_COMMITS:
                self._trees.clear()
            listing = self._ask("ls-tree", "-rz", commit, "--", *self._paths([""]))
            rows = (row.partition("\t") for row in listing.split("\0"))
            self._trees[commit] = {
                name.removeprefix(self._prefix): info.split()[2]
                for info, _, name in rows
                if info.startswith("100")
            }
        return self._trees.get(commit, {})

    def texts(self, commit: str, files: Iterable[str]) -> Texts:
        tree = self.tree(commit)
        wanted = {file: tree[file] for file in files if file in tree}
        blobs = self._read(wanted.values())
        return {file: blobs[blob] for file, blob in wanted.items() if blob in blobs}

    def commits(self, head: str, file: str) -> list[Commit]:
        return [commit for commit, *_ in self._log(head, frozenset([file]))]

    def edits(self, head: str, files: Collection[str]) -> dict[str, list[tuple[Commit, FileEdit]]]:
        """What each commit did to each of these files, the newest first."""
        rows: dict[str, list[tuple[Commit, str, str]]] = {file: [] for file in files}
        for commit, file, before, after, *_ in self._log(head, frozenset(files)):
            if file in rows and len(rows[file]) < _MOST_VERSIONS:
                rows[file].append((commit, before, after))
        blobs = self._read(blob for own in rows.values() for _, *sides in own for blob in sides)
        return {
            file: [(commit, FileEdit(file, *map(blobs.get, sides))) for commit, *sides in own]
            for file, own in rows.items()
        }

    def ages(self, head: str, files: Collection[str], folder: str) -> dict[str, int]:
        """Numbers the commits from the newest. A file in `folder` gets that of its first commit."""
        ages: dict[str, int] = {}
        for commit, file, *_ in self._log(head, frozenset([*files, folder])):
            ages[file] = ages.setdefault(commit.id, len(ages))
        return ages

    def _log(self, head: str, files: frozenset[str]) -> list[FileChange]:
        if (head, files) not in self._logs:
            if len(self._logs) > _MOST_KEPT_COMMITS:
                self._logs.clear()
            paths = self._paths(sorted(files) if len(files) <= _MOST_NAMED_FILES else [""])
            options = ("--no-renames", "--topo-order", f"-n{_MOST_COMMITS}")
            self._logs[head, files] = [
                change._replace(file=change.file.removeprefix(self._prefix))
                for change in read_log(self._folder, *options, head, "--", *paths).changes
            ]
        return self._logs[head, files]

    def _paths(self, files: Iterable[str]) -> list[str]:
        return [f":(literal){path}" for file in files if (path := self._prefix + file)]

    def _read(self, blobs: Iterable[str]) -> Texts:
        """Leaves out those that are too large, or that this clone lacks."""
        if len(self._blobs) > _MOST_KEPT_TEXTS:
            self._blobs.clear()
        wanted = {blob for blob in blobs if blob and blob not in self._blobs}
        self._blobs.update(self._objects.contents(wanted))
        return self._blobs
