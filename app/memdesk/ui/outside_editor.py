"""Opens a file at a line in the curator's own editor."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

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
    if not arguments or not QProcess.startDetached(command[0], [*command[1:], *arguments])[0]:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
