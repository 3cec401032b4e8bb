"""The lock file in a store, and what can be told about other tools' locks."""

from __future__ import annotations

import getpass
import json
import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from memdesk.errors import Locked
from memdesk.model.store import LOCK_FILE
from memdesk.storage import disk
from memdesk.text.dates import age_words
from memdesk.text.names import shorten

HOST_LOCK_FILE = ".consolidate-lock"
_LONGEST_COMMIT_SECONDS = 60
_LONGEST_CONSOLIDATION_SECONDS = 3600


def user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"


class Holder(NamedTuple):
    file: str
    owner: str
    token: str
    age_seconds: float
    alive: bool | None  # None where it cannot be told from here.

    @property
    def stale(self) -> bool:
        if self.alive is False:
            return True
        if self.file == HOST_LOCK_FILE:
            return not self.alive and self.age_seconds > _LONGEST_CONSOLIDATION_SECONDS
        return not self.token or self.age_seconds > _LONGEST_COMMIT_SECONDS

    def __str__(self) -> str:
        state = {True: ", still running", False: ", which is gone", None: ""}[self.alive]
        return f"taken {age_words(self.age_seconds)} by {self.owner}{state}"


def holder_of(root: Path, file: str = LOCK_FILE) -> Holder | None:
    path = root / file
    try:
        age = time.time() - path.lstat().st_mtime
    except OSError:
        return None
    try:
        note = None if path.is_symlink() else json.loads(disk.read_small(path)[:4096])
    except (OSError, ValueError, RecursionError):
        note = None
    note = note if isinstance(note, dict) else {"pid": note}
    pid, host = note.get("pid"), str(note.get("host") or host_name())
    if type(pid) is not int or pid <= 0:
        return Holder(file, "an unknown owner", "", age, None)
    who = f" ({shorten(str(note['user']), 40)} on {shorten(host, 60)})" if "user" in note else ""
    alive = _is_running(pid) if host == host_name() else None
    return Holder(file, f"process {pid}{who}", str(note.get("token", "")), age, alive)


def host_name() -> str:
    if sys.platform == "win32":
        return os.environ.get("COMPUTERNAME", "")
    return os.uname().nodename


def _is_running(pid: int) -> bool:
    import psutil  # Needed only when there is a lock. On Windows, signal 0 would end the process.

    return pid < 2**31 and psutil.pid_exists(pid)


def acquire(root: Path, token: str, timeout: float) -> None:
    """The lock appears with its owner already in it, so a crash never leaves a nameless one."""
    note = {"version": 1, "token": token, "pid": os.getpid()}
    note |= {"host": host_name(), "user": user_name()}
    staged = _staged(root, token)
    deadline = time.monotonic() + timeout
    while True:
        try:
            staged.write_text(json.dumps(note) + "\n", encoding="utf-8")
            return disk.place(staged, root / LOCK_FILE)
        except (FileExistsError, FileNotFoundError):  # Taken, or `git clean` removed our file.
            if time.monotonic() >= deadline:
                if holder := holder_of(root):
                    raise Locked(
                        f"The store is locked: {LOCK_FILE} was {holder}.",
                        "If nothing is writing, remove it in the Inbox or with `memdesk unlock`.",
                    ) from None
                if time.monotonic() >= deadline + 1:
                    raise
            time.sleep(0.005)


def release(root: Path, token: str) -> None:
    """Remove the lock only if it is the one that `token` took."""
    if _staged(root, token).exists():
        disk.remove(_staged(root, token))
    holder = holder_of(root)
    if holder and holder.token == token:
        disk.remove(root / LOCK_FILE)


def _staged(root: Path, token: str) -> Path:
    return root / f".memdesk-{token}-lock"
