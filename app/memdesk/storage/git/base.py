"""Finds a branch's merge base, and writes that commit's files to a scratch folder.

The files are written here and not by `git checkout`, which can run a repository's filters.
Nothing is written to the repository itself.
"""

from __future__ import annotations

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memdesk.errors import MemdeskError
from memdesk.storage.disk import MAX_FILE_BYTES, MIB
from memdesk.storage.git import git, shared_folder
from memdesk.storage.git.repository import Repository

MOST_FILES = 100_000
MOST_BYTES = 2048 * MIB
_LINK, _SUBMODULE = "120000", "160000"
_DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."


class Checkout(NamedTuple):
    repository: Repository
    commit: str
    root: Path
    lacking: frozenset[str]  # Files whose content this clone never received.

    def place_of(self, path: Path) -> Path:
        """Where a path of the repository lies in this checkout. Any other stays where it is."""
        original = self.repository.root
        return self.root / path.relative_to(original) if path.is_relative_to(original) else path


def merge_base(repository: Repository, ref: str) -> str:
    root, question = repository.root, ("rev-parse", "--verify", "--quiet", "--end-of-options")
    commit = git(root, *question, f"{ref}^{{commit}}", fine=(0, 1)).decode().strip()
    if not commit.isalnum():  # A range or a negation names no one commit either.
        problem = f"{ref!r} is not a branch, tag or commit of {root}"
        if repository.shallow_from:
            raise MemdeskError(f"{problem}, which is a shallow clone.", f"Fetch it. {_DEEPEN}")
        raise MemdeskError(f"{problem}.", "Check its spelling, or fetch it; Memdesk never fetches.")
    if base := git(root, "merge-base", commit, repository.head, fine=(0, 1)).decode().strip():
        return base
    if repository.shallow_from:
        raise MemdeskError(f"This clone is too shallow to tell where HEAD left {ref}.", _DEEPEN)
    raise MemdeskError(f"HEAD and {ref} have no commit in common.", "Name another base.")


@contextmanager
def checked_out(repository: Repository, commit: str) -> Iterator[Checkout]:
    """A repository whose HEAD is `commit`, and which borrows the history of this one."""
    with TemporaryDirectory(prefix="memdesk-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve() / repository.root.name
        root.mkdir(exist_ok=True)
        _borrow_history(repository, commit, root)
        # Asked of a partial clone itself, git would try to fetch the files that it lacks.
        lacking = _write_files(Repository(root, commit, repository.shallow_from))
        yield Checkout(repository, commit, root, lacking)


def _borrow_history(repository: Repository, commit: str, root: Path) -> None:
    hashing = "sha1" if len(commit) == 40 else "sha256"
    git(root, "init", "--quiet", "--template=", f"--object-format={hashing}")
    theirs, ours = shared_folder(repository.root), root / ".git"
    (ours / "objects/info/alternates").write_bytes(os.fsencode(theirs / "objects") + b"\n")
    (ours / "info").mkdir(exist_ok=True)
    for name in ("shallow", "info/exclude"):
        with suppress(FileNotFoundError):
            shutil.copyfile(theirs / name, ours / name)
    git(root, "update-ref", "--no-deref", "HEAD", commit)
    git(root, "read-tree", commit)  # It refuses a path through `..` or `.git`.


def _write_files(repository: Repository) -> frozenset[str]:
    """Returns the files that could not be written."""
    root, commit = repository.root, repository.head
    holders: dict[str, list[tuple[str, str]]] = defaultdict(list)
    rows = git(root, "ls-files", "--stage", "-z").split(b"\0")[:-1]
    for info, _, file in (os.fsdecode(row).partition("\t") for row in rows):
        mode, blob, _ = info.split()
        if mode != _SUBMODULE:
            holders[blob].append((mode, file))
    sizes = repository.sizes(holders)
    small = {blob: size for blob, size in sizes.items() if size <= MAX_FILE_BYTES}
    if len(rows) > MOST_FILES or sum(n * len(holders[b]) for b, n in small.items()) > MOST_BYTES:
        raise MemdeskError(
            f"The commit {commit[:7]} is too large to compare with: "
            f"the limits are {MOST_FILES:,} files and {MOST_BYTES // MIB:,} MiB.",
            "Use `memdesk check --baseline` instead.",
        )
    for folder in {(root / file).parent for files in holders.values() for _, file in files}:
        folder.mkdir(parents=True, exist_ok=True)
    links = {}
    for blob, data in repository.fetch(small):
        for mode, file in holders[blob]:
            if mode == _LINK:
                links[file] = os.fsdecode(data)
            else:
                (root / file).write_bytes(data)
    for blob in sizes.keys() - small.keys():  # Memdesk reads no file this large.
        for _, file in holders[blob]:
            with (root / file).open("wb") as placeholder:
                placeholder.truncate(MAX_FILE_BYTES + 1)
    for file, target in links.items():  # Last, so that nothing is written through one.
        with suppress(OSError, ValueError):
            (root / file).symlink_to(target)
    return frozenset(file for blob in holders.keys() - sizes.keys() for _, file in holders[blob])
