"""Tells the person of new rows in the Inbox while they are in another program."""

from __future__ import annotations

from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from memdesk.model.harm import Harm
from memdesk.review.result import ScanResult
from memdesk.text.names import counted
from memdesk.ui.controller import Controller
from memdesk.ui.preferences import Preferences
from memdesk.worklist.inbox import rows_of


class Arrivals:
    def __init__(self, window: QWidget, controller: Controller, preferences: Preferences) -> None:
        self._window, self._controller, self._preferences = window, controller, preferences
        self._known: dict[str, set[object]] = {}
        self._tray: QSystemTrayIcon | None = None
        self.latest = ""

    def follow(self, *, own: bool) -> None:
        """What a store holds at its first reading is no news, and neither is our own change."""
        arrived, unread = {}, self._controller.unread
        for key, scan in self._controller.scans.items():
            rows, known = scan.derived(_contents), self._known.get(key)
            if known is not None and (count := sum(not row <= known for row in rows)):
                arrived[scan.store.name] = count
            if key not in unread:
                self._known[key] = set().union(*rows)
        if arrived and not own and not self._window.isActiveWindow():
            where = next(iter(arrived)) if len(arrived) == 1 else counted(len(arrived), "store")
            self._notify(f"{counted(sum(arrived.values()), 'new thing')} to decide in {where}")

    def _notify(self, message: str) -> None:
        """Only a name and a count: a notification may show on a locked screen."""
        if not self._preferences.notifies:
            return
        self.latest = message
        QApplication.alert(self._window)
        if QSystemTrayIcon.isSystemTrayAvailable():
            self._tray = self._tray or QSystemTrayIcon(self._window.windowIcon(), self._window)
            self._tray.show()
            self._tray.showMessage("Memdesk", message)


def _contents(scan: ScanResult) -> list[set[object]]:
    """What each row that is worth an interruption stands for."""
    return [
        {m.item.id if m.item else (row.key, m.finding and m.finding.subject) for m in row.matters}
        for row in rows_of(scan)
        if row.harm.rank <= Harm.LEAD.rank
    ]
