"""A person at the window: presses keys, waits, and reads what is on the screen."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLabel,
    QPlainTextEdit,
    QTableView,
    QWidget,
)

from memdesk.service.stores import Stores
from memdesk.ui.footer import KeyHints
from memdesk.ui.widgets.basics import Badge
from memdesk.ui.window import Window


def rows(table):
    model = table.model()
    return [
        " | ".join(model.index(r, c).data() for c in range(model.columnCount()))
        for r in range(model.rowCount())
    ]


def _words(widget):
    if isinstance(widget, QLabel | QAbstractButton):
        return widget.text() or widget.accessibleName()
    if isinstance(widget, QPlainTextEdit):
        return widget.toPlainText()
    if isinstance(widget, QTableView):
        return "\n".join(rows(widget))
    return widget.accessibleName() if isinstance(widget, Badge | KeyHints) else ""


class Curator:
    def __init__(self, qtbot, folder=None, stores=None):
        self.qtbot, self.errors = qtbot, []
        self.window = Window(stores or Stores.default())
        self.window.controller.failed.connect(self.errors.append)
        self.window.show()
        self.window.start(folder)
        self.settle()

    @property
    def view(self):
        return self.window.view

    @property
    def title(self):
        return (getattr(self.view, "pane", None) or self.view).title.text()

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    @property
    def screen(self):
        return "\n".join(
            filter(
                None,
                (_words(each) for each in self.front.findChildren(QWidget) if each.isVisible()),
            )
        )

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        QApplication.processEvents()
        self.until(lambda: self.window.controller.idle)
        if not self.front.isActiveWindow():
            self.front.activateWindow()
            self.until(self.front.isActiveWindow)

    def sees(self, *texts):
        def check():
            screen = self.screen
            assert all(text in screen for text in texts), screen

        self.qtbot.waitUntil(check, timeout=30_000)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.settle()
            combination = QKeySequence(key)[0]
            QTest.keyClick(
                QApplication.focusWidget() or self.front,
                combination.key(),
                combination.keyboardModifiers(),
            )
        self.settle()

    def type(self, text):
        self.settle()
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, label):
        self.settle()
        buttons = (each for each in self.front.findChildren(QAbstractButton) if each.isVisible())
        button = next(each for each in buttons if _words(each).replace("&", "").startswith(label))
        QTest.mouseClick(
            button, Qt.MouseButton.LeftButton, pos=button.rect().adjusted(6, 6, 0, 0).topLeft()
        )
        self.settle()

    def click_cell(self, table, row, column=0, x=None):
        spot = table.visualRect(table.model().index(row, column)).center()
        spot.setX(x or spot.x())
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        self.settle()

    def choose(self, box, label):
        box.setCurrentText(label)
        box.activated.emit(box.currentIndex())
        self.settle()

    def command(self, words):
        self.press("Ctrl+K")
        self.type(words)
        self.press("Return")

    def confirm(self, key="Ctrl+Return"):
        """Apply the dialog in front, and wait until it has closed."""
        self.press(key)
        self.until(lambda: self.front is self.window)
        self.settle()

    def go_to_item(self, title):
        self.sees(title)
        self.press(*["K"] * len(self.view.list.values))
        for _ in self.view.list.values:
            if title not in self.title:
                self.press("J")
        assert title in self.title
