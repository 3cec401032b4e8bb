"""Prints when Memdesk's first Inbox item could be read."""

import os
import sys
import time

from PySide6.QtWidgets import QApplication, QMainWindow

from memdesk.cli.main import run


def is_readable(view):
    return getattr(view, "items", view.pane).ready  # The released version has only `pane`.


def report_when_usable():
    window = next(w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow))
    while not (window.windowHandle().isExposed() and window.view and is_readable(window.view)):
        time.sleep(0.001)
        QApplication.processEvents()
    QApplication.processEvents()
    print(time.time(), flush=True)
    os._exit(0)


QApplication.exec = report_when_usable
sys.argv.pop()  # Released versions take what to launch.
run()
