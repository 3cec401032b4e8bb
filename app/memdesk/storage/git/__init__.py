"""Asks git about a project, in a fixed number of calls that run none of its configured programs.

`git status` and `git diff` can run a repository's filters, so the working tree is read here.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from posixpath import dirname
from typing import IO

from memdesk.errors import MemdeskError
from memdesk.storage.programs import NO_CONSOLE, find_program
from memdesk.text.names import shorten

_TIMEOUT_SECONDS = 30
_OVERRIDES = (
    "core.fsmonitor=",  # Before git 2.36, “false” would be the name of a program to run.
    *("log.showSignature=false", "core.longpaths=true", "core.hooksPath=" + os.devnull),
)
_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


# Inside a git hook, other inherited variables would point every call at the hook's repository.
_INHERITED = ("GIT_CONFIG_", "GIT_EXEC_PATH")


class ProjectUnreadable(MemdeskError):
    """Git failed or a project's file cannot be read. `cause` is a clause that says why."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The project cannot be read: {cause}.", "Fix that, then try again.")
        self.cause = cause


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    fine: tuple[int, ...] = (0,),
    into: IO[bytes] | None = None,
) -> bytes:
    """A command's output. An exit code that is not `fine` raises, with git's own reason."""
    import subprocess  # Slow to import, and many checks never ask git.

    if (program := find_program("git")) is None:
        raise ProjectUnreadable("git is not installed")
    overrides = [word for override in _OVERRIDES for word in ("-c", override)]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }
    try:
        done = subprocess.run(
            [program, "--no-pager", *overrides, "-C", str(folder), *arguments],
            input=stdin,
            stdout=into or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=inherited | _SETTINGS,
            timeout=_TIMEOUT_SECONDS,
            creationflags=NO_CONSOLE,
        )
    except subprocess.TimeoutExpired:
        raise ProjectUnreadable(f"git {arguments[0]} took over {_TIMEOUT_SECONDS} s") from None
    except OSError as error:
        raise ProjectUnreadable(f"git cannot be started ({error.strerror})") from None
    if done.returncode not in fine:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        lines = [line for line in lines if line.startswith("fatal: ")] or lines
        reason = lines[0].removeprefix("fatal: ") if lines else f"exit code {done.returncode}"
        raise ProjectUnreadable(f"git {arguments[0]} failed ({shorten(reason, 200)})")
    return done.stdout or b""


def repository_around(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.lexists(f / ".git")), None)


def shared_folder(root: Path) -> Path:
    """The `.git` folder that all of a repository's worktrees share."""
    if not (root / ".git").is_file():
        return root / ".git"
    common = git(root, "rev-parse", "--git-common-dir")
    return (root / os.fsdecode(common.strip())).resolve()


def main_worktree(folder: Path) -> Path | None:
    """The checkout whose memory all of a repository's worktrees share."""
    root = repository_around(folder)
    shared = root and shared_folder(root)
    return shared.parent if shared and shared.name == ".git" else root


def ignored(folder: Path, names: Iterable[str]) -> set[str]:
    """Which of these paths git's patterns exclude, whether or not they are tracked."""
    if repository_around(folder) is None:
        return set()
    # One path that leads through a link, or that looks like a pattern, would fail the whole call.
    real = os.path.realpath(folder)
    asked = [
        f"./{name}"
        for name in names
        if "\0" not in name
        and not os.path.isabs(name)
        and ".." not in name.split("/")
        and os.path.realpath(folder / dirname(name)) == str(Path(real, dirname(name)))
    ]
    if not asked:
        return set()
    arguments = ("check-ignore", "--no-index", "-z", "--stdin")
    output = git(folder, *arguments, stdin=b"\0".join(map(os.fsencode, asked)), fine=(0, 1))
    return {name.removeprefix("./") for name in names_in(output)}


def tracks(folder: Path, name: str = ".") -> bool:
    return bool(git(folder, "ls-files", "-z", "--", f":(literal){name}"))


def names_in(output: bytes) -> list[str]:
    return list(filter(None, output.decode(errors="replace").split("\0")))
