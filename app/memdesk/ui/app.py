"""Starts the application, and keeps it running when something unexpected goes wrong."""

from __future__ import annotations

import logging
import signal
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication

from memdesk.service.stores import Stores
from memdesk.ui import theme
from memdesk.ui.window import Window
from memdesk.version import __version__

# Painting calls back into Python often, and must not wait on a scan. Each file that a scan reads
# or parses restarts Python's count toward a switch, so the interval is shorter than that work.
_SWITCH_SECONDS = 0.00001


class _WithoutMessages(logging.Formatter):
    """An exception's message can quote memory text, so the log gets only its type and places."""

    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + str(ei[0].__name__)


def run(stores: Stores, folder: Path | None = None, kind: str | None = None) -> int:
    window = open_window(stores, folder, kind)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QApplication.quit())
    try:
        return QApplication.exec()
    finally:
        window.close()


def open_window(stores: Stores, folder: Path | None = None, kind: str | None = None) -> Window:
    stores.authorized()  # If the list cannot be read, say so and start nothing.
    sys.setswitchinterval(_SWITCH_SECONDS)
    _keep_a_log(stores.folders.state)
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Memdesk")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("memdesk")
    theme.prepare(app)
    window = Window(stores)
    sys.excepthook = lambda _type, error, _traceback: window.controller.report(error)
    window.show()
    window.start(folder, kind)
    return window


def _keep_a_log(folder: Path) -> None:
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            folder / "memdesk.log", maxBytes=1_000_000, backupCount=1, delay=True
        )
        handler.setFormatter(_WithoutMessages("%(asctime)s %(levelname)s %(message)s"))
        logging.getLogger("memdesk").addHandler(handler)
