"""Asks git about a project, in a fixed number of calls that run none of its configured programs.

`git status` and `git diff` can run a repository's filters, so the working tree is read here.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from hashlib import sha1, sha256
from pathlib import Path
from typing import NamedTuple

from memdesk.storage.disk import read_small
from memdesk.text.lines import digest

MAX_COMMITS = 20_000
_TIMEOUT_SECONDS = 30
_OVERRIDES = ("core.fsmonitor=false", "log.showSignature=false", "core.hooksPath=" + os.devnull)
_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class Commit(NamedTuple):
    id: str
    day: date
    subject: str


class History(NamedTuple):
    commits: dict[str, list[Commit]]  # By file, newest first.
    renamed: dict[str, str]
    order: dict[str, int]  # Of every commit, from 0 for the newest.
    complete: bool
    since: date


def _program() -> str | None:
    import shutil  # Like subprocess, slow to import, and many checks never ask git.

    return shutil.which("git")


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """A command's output, or None if git is absent or fails."""
    import subprocess

    program = _program()
    if program is None:
        return None
    overrides = [word for override in _OVERRIDES for word in ("-c", override)]
    # Inside a git hook, inherited variables would point every call at the hook's repository.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    try:
        done = subprocess.run(
            [program, "--no-pager", *overrides, "-C", str(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=inherited | _SETTINGS,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def repository_around(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def main_worktree(folder: Path) -> Path | None:
    """The checkout whose memory all of a repository's worktrees share."""
    root = repository_around(folder)
    if root and (root / ".git").is_file():
        common = git(root, "rev-parse", "--path-format=absolute", "--git-common-dir") or b""
        path = Path(os.fsdecode(common.strip()))
        return path.parent if path.name == ".git" else root
    return root


def ignored(folder: Path, names: Iterable[str]) -> set[str]:
    listing = b"\0".join(os.fsencode(name) for name in names if "\0" not in name)
    if not listing or repository_around(folder) is None:
        return set()
    return set(_names(git(folder, "check-ignore", "-z", "--stdin", stdin=listing)))


def tracks(folder: Path) -> bool:
    return bool(git(folder, "ls-files", "-z"))


def _names(output: bytes | None) -> list[str]:
    return [name.decode(errors="replace") for name in (output or b"").split(b"\0") if name]


class Repository:
    """A project at one commit. Each answer is fetched when first needed, and only once."""

    def __init__(self, root: Path, head: str, shallow: bool) -> None:
        self.root, self.head, self.shallow = root, head, shallow
        self._digests: dict[str, tuple[tuple[int, int], str]] = {}

    @classmethod
    def open(cls, project: Path | None, known: Repository | None) -> Repository | str:
        """The repository, reusing `known` if HEAD has not moved; or why there is none."""
        root = repository_around(project) if project else None
        if root is None:
            return "no git repository is tied to this store"
        if _program() is None:
            return "git is not installed"
        answer = git(root, "rev-parse", "--is-shallow-repository", "HEAD")
        if answer is None:
            return "git cannot read the project, or it has no commit yet"
        shallow, head = answer.decode().split()
        if known and (known.root, known.head, known.shallow) == (root, head, shallow == "true"):
            return known
        return cls(root, head, shallow == "true")

    @cached_property
    def tracked(self) -> dict[str, str]:
        """Each file of HEAD with the id of its content."""
        rows = (row.partition("\t") for row in _names(git(self.root, "ls-tree", "-rz", "HEAD")))
        return {name: info.split()[2] for info, _, name in rows if info.startswith("100")}

    @cached_property
    def history(self) -> History:
        log = git(
            self.root,
            *("log", "-z", "--name-status", "-M", "--no-ext-diff", "--no-textconv", "--root"),
            *("--diff-merges=first-parent", "--first-parent", "--no-relative", "--no-color"),
            *(f"--max-count={MAX_COMMITS}", "--format=%x01%H %cs %s", "--encoding=UTF-8"),
        )
        history = History({}, {}, {}, complete=False, since=date.max)
        words = iter(_names(log))
        commit = Commit("", date.max, "")
        for word in words:
            word = word.lstrip("\n")
            if word.startswith("\x01"):
                commit_id, day, subject = word[1:].split(" ", 2)
                commit = Commit(commit_id, date.fromisoformat(day), subject)
                history.order[commit_id] = len(history.order)
            elif word:
                files = [next(words) for _ in range(2 if word[0] in "RC" else 1)]
                if word[0] == "R":
                    history.renamed.setdefault(files[0], files[1])
                for file in files:
                    history.commits.setdefault(file, []).append(commit)
        complete = log is not None and not self.shallow and len(history.order) < MAX_COMMITS
        return history._replace(complete=complete, since=commit.day)

    def read(self, file: str) -> bytes | None:
        path = self.root / file
        try:
            return read_small(path) if path.resolve().is_relative_to(self.root) else None
        except (OSError, ValueError, RuntimeError):
            return None

    def content_digest(self, file: str) -> str | None:
        """Names a working file's content, the same under any line endings; None if it is gone."""
        try:
            status = (self.root / file).stat()
        except (OSError, ValueError):
            return None
        signature = (status.st_ctime_ns, status.st_size)
        if self._digests.get(file, (None,))[0] != signature:
            data = self.read(file)
            # A file too large to read is known by what is committed.
            known = self.tracked.get(file, "") if data is None else data.replace(b"\r\n", b"\n")
            self._digests[file] = (signature, digest(known))
        return self._digests[file][1]

    def edited_after(self, file: str, day: date) -> bool:
        """Whether the working file has uncommitted edits that are later than `day`."""
        try:
            if date.fromtimestamp((self.root / file).stat().st_mtime) <= day:
                return False
        except OSError:
            return file in self.tracked
        data, committed = self.read(file), self.tracked.get(file, "")
        if data is None:
            return False
        hasher = sha1 if len(committed) == 40 else sha256
        forms = (data, data.replace(b"\r\n", b"\n"))
        return all(hasher(b"blob %d\0%b" % (len(f), f)).hexdigest() != committed for f in forms)

    def read_at(self, commit: str, file: str) -> bytes | None:
        return git(self.root, "cat-file", "blob", "--end-of-options", f"{commit}:{file}")
