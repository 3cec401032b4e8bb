"""Prints when Memdesk's first Inbox item could be read, or when an empty window was drawn."""

import os
import sys
import time

from PySide6.QtWidgets import QApplication, QMainWindow


def report_when(usable):
    window = next(w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow))
    while not (window.windowHandle().isExposed() and usable(window)):
        time.sleep(0.001)
        QApplication.processEvents()
    QApplication.processEvents()
    print(time.time(), flush=True)
    os._exit(0)


if sys.argv.pop() == "empty":
    app, empty = QApplication([]), QMainWindow()
    empty.resize(1360, 820)
    empty.show()
    report_when(lambda window: True)
else:
    from memdesk.cli.main import run

    QApplication.exec = lambda: report_when(lambda window: window.view and window.view.pane.ready)
    run()
