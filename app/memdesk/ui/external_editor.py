"""Opens a file at a line in the curator's own editor."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

_NEVER_RUN = (".md", ".txt", ".toml", ".json", ".jsonl")
_GOTO_EDITORS = ("code", "codium", "cursor")
_COLON_EDITORS = ("subl", "zed")
_PLUS_EDITORS = ("gvim", "mvim", "emacs", "emacsclient", "gedit")


def open_outside(path: Path, line: int) -> None:
    """Use $VISUAL if it names an editor with a window of its own, and else the desktop's choice."""
    command = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    name = Path(command[0]).stem if command else ""
    arguments = {
        **dict.fromkeys(_GOTO_EDITORS, ("--goto", f"{path}:{line}")),
        **dict.fromkeys(_COLON_EDITORS, (f"{path}:{line}",)),
        **dict.fromkeys(_PLUS_EDITORS, (f"+{line}", str(path))),
        "kate": ("--line", str(line), str(path)),
    }.get(name)
    # A shell parses the arguments of a batch file, and an agent chose the file's name.
    direct = arguments and not command[0].lower().endswith((".cmd", ".bat"))
    if not direct or not QProcess.startDetached(command[0], [*command[1:], *(arguments or ())])[0]:
        # The desktop would run a script, so such a file is only shown in its folder.
        shown = path if path.suffix.lower() in _NEVER_RUN else path.parent
        QDesktopServices.openUrl(QUrl.fromLocalFile(shown))
