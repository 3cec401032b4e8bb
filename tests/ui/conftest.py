import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from memdesk.ui import theme
from tests.ui.curator import Curator


@pytest.fixture(scope="session")
def themed(qapp):
    theme.prepare(qapp)


@pytest.fixture
def open_window(qtbot, themed):
    """Opens real windows. An error that no test expected, or a dialog left open, fails it."""
    curators = []
    gc.freeze()  # The collection below then walks only what this test made.

    def opened(*arguments):
        curators.append(Curator(qtbot, *arguments))
        return curators[-1]

    yield opened
    left_open = QApplication.activeModalWidget()
    left_open = left_open and left_open.windowTitle()
    for curator in curators:
        curator.window.close()
        curator.window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()  # Here, since collecting Qt objects on another thread can crash.
    assert not left_open
    assert [error for curator in curators for error in curator.errors] == []


@pytest.fixture
def curator(hub, open_window):
    return open_window()
