"""What the window remembers between runs."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter, QWidget

VERSION = 1


class Preferences:
    def __init__(self, folder: Path) -> None:
        self._settings = QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: str = "") -> str:
        return str(self._settings.value(key, default))

    def put(self, key: str, value: str | QByteArray) -> None:
        self._settings.setValue("version", VERSION)
        self._settings.setValue(key, value)

    def restore_layout(self, widget: QWidget) -> None:
        if widget.isWindow() and isinstance(
            geometry := self._settings.value("geometry"), QByteArray
        ):
            widget.restoreGeometry(geometry)
        for splitter in widget.findChildren(QSplitter):
            if isinstance(
                state := self._settings.value(f"splitters/{splitter.objectName()}"), QByteArray
            ):
                splitter.restoreState(state)

    def save_layout(self, window: QWidget) -> None:
        self.put("geometry", window.saveGeometry())
        for splitter in window.findChildren(QSplitter):
            self.put(f"splitters/{splitter.objectName()}", splitter.saveState())
        self._settings.sync()

    @property
    def notifies(self) -> bool:
        return self.get("notify", "on") == "on"
