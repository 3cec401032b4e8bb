"""The main window: the sidebar, and one view with its header and footer."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from memdesk.assets import asset
from memdesk.errors import MemdeskError, Refused
from memdesk.model.plans import Plan
from memdesk.service.stores import Stores, root_of
from memdesk.ui import theme
from memdesk.ui.agent_check.bar import AgentBar
from memdesk.ui.arrivals import Arrivals
from memdesk.ui.commands import EVERY_PROJECT, CommandId, ViewName
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import confirm, tell
from memdesk.ui.footer import Footer
from memdesk.ui.header import Header, Notices
from memdesk.ui.preferences import Preferences
from memdesk.ui.recovery import RecoveryPage
from memdesk.ui.sidebar import Sidebar
from memdesk.ui.store_commands import open_wizard
from memdesk.ui.views.base import View
from memdesk.ui.views.inbox.view import InboxView
from memdesk.ui.views.preview import Preview
from memdesk.ui.widgets.basics import Empty, button, column, frame, row
from memdesk.ui.window_commands import WindowCommands


def _view_class(name: ViewName) -> type[View]:
    """The other views are imported when first opened, so that the Inbox does not wait for them."""
    if name == "inbox":
        return InboxView
    from memdesk.ui.context import view
    from memdesk.ui.views import entries, history, hub, overview, staleness

    return {
        "overview": overview.OverviewView,
        "hub": hub.HubView,
        "staleness": staleness.StalenessView,
        "entries": entries.EntriesView,
        "history": history.HistoryView,
        "context": view.ContextView,
    }[name]


class Window(QMainWindow):
    def __init__(self, stores: Stores) -> None:
        super().__init__()
        self.setWindowIcon(QIcon(str(asset("icons/memdesk.svg"))))
        self.controller = Controller(stores, self)
        self.preferences = Preferences(stores.folders.config)
        self.apply_scheme()
        self.view_name: ViewName = "inbox"
        self._target = self._last_error = ""
        self._views: dict[str, View] = {}
        self.trail: list[tuple[ViewName, str]] = []  # Where links were followed from.
        self.sidebar, self.header = Sidebar(self.controller), Header(self.controller, self.run)
        self.footer, self.commands = Footer(self.controller), WindowCommands(self)
        self.arrivals = Arrivals(self, self.controller, self.preferences)
        self.notices, self._stack = Notices(), QStackedWidget()
        self._add_button = button("Add a project…", partial(self.run, "add-store"), "primary")
        self.placeholder, self.recovery = Empty(self._add_button), RecoveryPage(self.controller)
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self.recovery)
        self.agent_bar = AgentBar(self.controller.agent_run)
        above = (self.header, self.agent_bar, self.notices)
        main = column(*above, (self._stack, 1), self.footer, spacing=0)
        self.setCentralWidget(frame(row(self.sidebar, (main, 1), spacing=0)))
        self.resize(QSize(1360, 820).boundedTo(self.screen().availableSize()))
        self.preferences.restore_layout(self)

        show_inbox = partial(self.show_view, "inbox", EVERY_PROJECT)
        self.sidebar.chosen.connect(self.open_store)
        self.sidebar.add_chosen.connect(partial(self.run, "add-store"))
        self.header.store_chosen.connect(self.open_store)
        self.agent_bar.review_wanted.connect(show_inbox)
        self.controller.added.connect(show_inbox)
        self.controller.opened.connect(self._reset)
        self.controller.scanned.connect(self._scanned)
        self.controller.stores_changed.connect(self._refresh)
        self.controller.agent_run.changed.connect(self.commands.due.start)
        self.controller.failed.connect(self._show_error)
        self.controller.asking.connect(
            lambda warning, go_on: confirm(self, warning, "Go on", go_on)
        )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply_scheme)

    def start(self, folder: Path | None = None, kind: str | None = None) -> None:
        """Open on the Inbox, or on the wizard if the folder is unknown or there is no store."""
        stores = sorted(
            self.controller.stores.authorized(),
            key=lambda s: not folder or s.root != root_of(folder),
        )
        named = next(
            (
                s
                for s in stores
                if folder and root_of(folder) in (s.root, s.project) and kind in (None, s.kind)
            ),
            None,
        )
        self._target = named.project_key if named else ""
        self.controller.load_stores(named.key if named else self.preferences.get("store"))
        if not stores or (folder and not named):
            open_wizard(self, self.controller, folder, kind)

    @property
    def view(self) -> View | None:
        current = self._stack.currentWidget()
        return current if isinstance(current, View) else None

    def open_store(self, key: str, view: ViewName | None = None, target: str = "") -> None:
        if view or self.view_name == "overview":
            self.view_name = view or "inbox"
        self.controller.open(key)
        self.show_view(self.view_name, target)

    def show_view(self, name: ViewName, target: str = "") -> None:
        self.view_name, self._target = name, target
        self._refresh()

    def go_to_entry(self, entry: str) -> None:
        if self.view:
            self.trail.append((self.view_name, self.view.place))
        self.show_view("entries", entry)

    def back(self) -> None:
        self.show_view(*self.trail.pop())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowUnblocked:  # The Inbox stands still behind a dialog.
            QTimer.singleShot(0, self, self._refresh)
        return super().event(event)

    def _reset(self) -> None:
        self.trail.clear()
        for view in self._views.values():
            if not view.spans_stores:
                view.reset()

    def _scanned(self, own_write: Plan | None) -> None:
        self.arrivals.follow(own=own_write is not None)
        self._refresh(own_write)

    def _refresh(self, own_write: Plan | None = None) -> None:
        controller, scan = self.controller, self.controller.scan
        view = self._view(self.view_name) if controller.key else None
        spans = not view or view.spans_stores
        if view and (spans or (scan and not scan.problem)):
            earlier, target, self._target = self.view, self._target, ""
            self._stack.setCurrentWidget(view)
            view.follow(own_write)
            if target:
                view.reveal(target)
            if view is not earlier or target:
                view.take_focus()
        elif scan and scan.lost_history:
            self._stack.setCurrentWidget(self.recovery)
            self.recovery.show_loss(scan.lost_history)
        else:
            self._show_placeholder(scan.problem if scan else "")
        if spans:
            self.header.show_all(self.view_name.capitalize())
        else:
            self.header.show_store()
        self.notices.show_scans(controller.listed_scans if spans else [scan] if scan else [])
        self.header.back.setVisible(bool(self.trail))
        self._show_place()
        count = len(controller.inbox)
        self.setWindowTitle(f"({count:,}) " * bool(count) + "Memdesk")
        self.commands.due.start()

    def _show_place(self) -> None:
        inbox = self._views.get("inbox")
        place = inbox.where.currentData() if isinstance(inbox, InboxView) else ""
        self.sidebar.refresh(self.view_name, place)

    def _show_placeholder(self, problem: str) -> None:
        if not self.controller.key:
            self.placeholder.say(
                "No project yet", "Add one, and Memdesk finds what your agents remember of it."
            )
        elif problem:
            self.placeholder.say(
                "This store is unassessed",
                f"{problem} Memdesk keeps looking, and carries on by itself.",
            )
        else:
            self.placeholder.say("Reading…", "")
        self._add_button.setVisible(not self.controller.key)
        self._stack.setCurrentWidget(self.placeholder)

    def _view(self, name: ViewName) -> View:
        """Views are built when first shown, which keeps the start quick."""
        if name not in self._views:
            view = self._views[name] = _view_class(name)(self.controller)
            view.commands_changed.connect(self.commands.due.start)
            view.moved_to.connect(self._show_place)
            view.open_store.connect(self.open_store)
            view.entry_wanted.connect(self.go_to_entry)
            self._stack.addWidget(view)
            self.preferences.restore_layout(view)
        return self._views[name]

    def run(self, command: CommandId) -> None:
        self.commands.run(command)

    def apply_scheme(self) -> None:
        if isinstance(app := QApplication.instance(), QApplication):
            theme.apply(app, self.preferences.get("scheme", "system"))

    def _show_error(self, error: MemdeskError) -> None:
        # A fault that every scan meets must not stack up dialogs.
        if str(error) != self._last_error or not QApplication.activeModalWidget():
            self._last_error = str(error)
            tell(
                self,
                "Nothing was changed" if isinstance(error, Refused) else "That did not work",
                str(error),
                error.detail,
            )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.put("store", self.controller.key)
        self.preferences.save_layout(self)
        for preview in self.findChildren(Preview):
            preview.stop()
        self.controller.close()
        super().closeEvent(event)
