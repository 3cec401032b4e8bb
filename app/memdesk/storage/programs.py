"""Finds other programs without letting a project's files, or a shell, take their place."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from memdesk.storage import disk

# On Windows, a program that the window starts would otherwise open a console of its own.
NO_CONSOLE = 0x0800_0000 if os.name == "nt" else 0
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/", "/snap/")


def find_program(name: str, *inside_npm_folder: str) -> str | None:
    """The program's full path.

    `shutil.which` would also look in the working folder on Windows, and would accept a `.cmd`
    script, whose arguments a shell parses. npm installs such a script, with the real program at
    `inside_npm_folder`, from the script's folder.
    """
    names = (f"{name}.exe", *inside_npm_folder) if disk.on_windows() else (name,)
    if not _first_of(names) and _is_a_desktops_path():
        # For its children too: an agent looks there for its runtime.
        os.environ["PATH"] += _terminals_path(os.environ.get("SHELL") or "/bin/sh")
    return _first_of(names)


def _is_a_desktops_path() -> bool:
    """As from Finder or the Dock, which know nothing of what a person has installed."""
    folders = set(os.get_exec_path())
    return "/usr/bin" in folders and all(each.startswith(_SYSTEM_FOLDERS) for each in folders)


@cache
def _terminals_path(shell: str) -> str:
    import subprocess

    with suppress(OSError, subprocess.TimeoutExpired):
        asked = subprocess.run(
            [shell, "-ilc", "/usr/bin/printenv PATH"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            cwd=Path.home(),
            timeout=5,
            start_new_session=True,  # An interactive shell would take over the terminal.
        )
        paths = (line for line in os.fsdecode(asked.stdout).splitlines() if "/usr/bin" in line)
        return "".join(os.pathsep + each for each in list(paths)[-1:])
    return ""


def _first_of(names: tuple[str, ...]) -> str | None:
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for path in (Path(folder, each) for each in names):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return str(path)
    return None
