"""Lists a repository's worktrees from git's own files, so that no scan waits for a process."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memdesk.storage.disk import read_small
from memdesk.text.lines import digest


def list_folder(checkout: Path) -> Path:
    """Where git lists them. It need not exist."""
    shared = _own_folder(checkout)
    with suppress(OSError, ValueError):
        shared = _named_in(shared / "commondir")
    return shared / "worktrees"


def moved_by_git(checkout: Path) -> list[Path]:
    """Files of which one changes at every commit, checkout, merge or reset."""
    own = _own_folder(checkout)
    return [own / name for name in ("HEAD", "logs/HEAD", "COMMIT_EDITMSG", "ORIG_HEAD")]


def _own_folder(checkout: Path) -> Path:
    with suppress(OSError, ValueError):
        return _named_in(checkout / ".git")  # In a worktree or a submodule, `.git` is a file.
    return checkout / ".git"


def others(checkout: Path) -> Iterator[tuple[Path, str]]:
    """Each other worktree's folder, and an id that it keeps when moved and no later one has."""
    listing = list_folder(checkout)
    if listing.parent.name == ".git" and listing.parents[1] != checkout:
        yield listing.parents[1], "main"
    for record in sorted(listing.glob("*")):
        with suppress(OSError, ValueError):
            folder = _named_in(record / "gitdir").parent
            if folder != checkout and _named_in(folder / ".git") == record.resolve():
                made = (record / "commondir").stat().st_mtime_ns
                yield folder, digest(os.fsencode(record.name), str(made), length=16)


def _named_in(file: Path) -> Path:
    named = os.fsdecode(read_small(file)).removeprefix("gitdir:").strip()
    return (file.parent / named).resolve()
