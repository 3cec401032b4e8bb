"""Finds other programs without letting a project's files, or a shell, take their place."""

from __future__ import annotations

import os
from pathlib import Path

from memdesk.storage import disk

# On Windows, a program that the window starts would otherwise open a console of its own.
NO_CONSOLE = 0x0800_0000 if os.name == "nt" else 0


def find_program(name: str, *inside_npm_folder: str) -> str | None:
    """The program's full path.

    `shutil.which` would also look in the working folder on Windows, and would accept a `.cmd`
    script, whose arguments a shell parses. npm installs such a script, with the real program at
    `inside_npm_folder`, from the script's folder.
    """
    names = (f"{name}.exe", *inside_npm_folder) if disk.on_windows() else (name,)
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for path in (Path(folder, each) for each in names):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return str(path)
    return None
