"""The main window: it shows one view of the open store, and routes each command."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from memdesk.assets import asset
from memdesk.editing.intents import Undo
from memdesk.errors import MemdeskError, Refused
from memdesk.model.plans import Operation, Plan
from memdesk.service.stores import Stores, root_of
from memdesk.ui import theme
from memdesk.ui.agent_check.bar import AgentBar
from memdesk.ui.agent_check.dialog import check_them_all
from memdesk.ui.commands import COMMANDS, VIEWS, Choice, CommandId, Handlers, ViewName
from memdesk.ui.controller import Controller
from memdesk.ui.dialogs.messages import confirm, tell
from memdesk.ui.dialogs.palette import Palette, show_keys
from memdesk.ui.first_review import FirstReview
from memdesk.ui.header_footer import Footer, Header, Notices
from memdesk.ui.menus import build_menus
from memdesk.ui.preferences import Preferences
from memdesk.ui.recovery import RecoveryPage
from memdesk.ui.sidebar import Sidebar
from memdesk.ui.store_commands import open_wizard, store_handlers
from memdesk.ui.views.base import View
from memdesk.ui.views.inbox.view import InboxView
from memdesk.ui.views.preview import Preview
from memdesk.ui.widgets.basics import Empty, button, column, frame, row
from memdesk.version import __version__

_ABOUT = (
    f"Version {__version__}, under the MIT licence. "
    "It makes no network request and starts your agent only when you ask.\n\n"
    "It uses Qt and PySide6 under the GNU LGPL, version 3."
)


def _view_class(name: ViewName) -> type[View]:
    """The other views are imported when first opened, so that the Inbox does not wait for them."""
    if name == "inbox":
        return InboxView
    from memdesk.ui.context import view
    from memdesk.ui.views import entries, findings, history, hub, overview, staleness

    return {
        "overview": overview.OverviewView,
        "hub": hub.HubView,
        "findings": findings.FindingsView,
        "staleness": staleness.StalenessView,
        "entries": entries.EntriesView,
        "history": history.HistoryView,
        "context": view.ContextView,
    }[name]


class Window(QMainWindow):
    def __init__(self, stores: Stores) -> None:
        super().__init__()
        self.setWindowIcon(QIcon(str(asset("icons/memdesk.svg"))))
        self.controller, self.preferences = (
            Controller(stores, self),
            Preferences(stores.folders.config),
        )
        self.apply_scheme()
        self.view_name: ViewName | None = None  # The first scan decides.
        self._target = ""
        self._views: dict[str, View] = {}
        self._waiting: dict[str, int] = {}
        self._last_error = ""
        self.sidebar = Sidebar(self.controller)
        self.trail: list[tuple[ViewName, str]] = []  # Where links were followed from.
        self.header = Header(lambda: self.controller.checks.stop(self.controller.key), self.back)
        self.first_review = FirstReview(self.controller, self.preferences)
        self.commands = WindowCommands(self)
        self.footer = Footer(self.commands.reverse_latest)
        self.notices, self._stack = Notices(), QStackedWidget()
        self._add_button = button(
            "Add a store…", partial(open_wizard, self, self.controller), "primary"
        )
        self.placeholder = Empty(self._add_button)
        self.recovery = RecoveryPage(self.controller)
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self.recovery)
        self.agent_bar = AgentBar(self.controller.agent_run)
        above = (self.header, self.agent_bar, self.first_review, self.notices)
        main = column(*above, (self._stack, 1), self.footer, spacing=0)
        self.setCentralWidget(frame(row(self.sidebar, (main, 1), spacing=0)))
        self.resize(1360, 820)
        self.preferences.restore_layout(self)

        self.sidebar.view_chosen.connect(self.show_view)
        self.sidebar.store_chosen.connect(self.open_store)
        self.sidebar.add_chosen.connect(partial(open_wizard, self, self.controller))
        self.first_review.step_opened.connect(self.show_view, Qt.ConnectionType.QueuedConnection)
        self.first_review.ask_agent.connect(partial(check_them_all, self, self.controller))
        self.agent_bar.rest_wanted.connect(partial(check_them_all, self, self.controller))
        self.agent_bar.review_wanted.connect(lambda key: self.open_store(key, "inbox"))
        self.first_review.step_left.connect(self._show_everything)
        self.controller.review_wanted.connect(self.first_review.begin)
        self.controller.opened.connect(self._reset)
        self.controller.scanned.connect(self._scanned)
        self.controller.stores_changed.connect(self._refresh)
        self.controller.said.connect(self.footer.message.setText)
        self.controller.said.connect(self.commands.refresh)
        self.controller.agent_run.changed.connect(self.commands.refresh)
        self.controller.failed.connect(self._show_error)
        self.controller.asking.connect(
            lambda warning, go_on: confirm(self, warning, "Go on", go_on)
        )
        self.controller.checks.moved.connect(self._show_check)
        self.controller.jobs.busy_changed.connect(
            lambda: self.header.show_busy(self.controller.jobs.busy)
        )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.apply_scheme)

    def start(self, folder: Path | None = None, kind: str | None = None) -> None:
        """Open on a store, or on the wizard if it is unknown or there is none."""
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
        self.controller.load_stores(named.key if named else self.preferences.get("store"))
        if not stores or (folder and not named):
            open_wizard(self, self.controller, folder, kind)

    @property
    def view(self) -> View | None:
        current = self._stack.currentWidget()
        return current if isinstance(current, View) else None

    def open_store(self, key: str, view: ViewName | None = None, target: str = "") -> None:
        self.view_name = view or (None if self.view_name == "overview" else self.view_name)
        self._target = target
        self.controller.open(key)
        self._refresh()

    def show_view(self, name: ViewName, target: str = "") -> None:
        self.view_name, self._target = name, target
        self._refresh()

    def go_to_entry(self, entry: str) -> None:
        if self.view and self.view_name:
            self.trail.append((self.view_name, self.view.place))
        self.show_view("entries", entry)

    def back(self) -> None:
        self.show_view(*self.trail.pop())

    def _show_everything(self) -> None:
        for view in self._views.values():
            (view.show_everything if view is self.view else view.reset)()

    def _reset(self) -> None:
        self.trail.clear()
        for view in self._views.values():
            view.reset()
        self.footer.message.setText("")
        self._refresh()

    def _scanned(self, key: str, own_write: Plan | None) -> None:
        scan = self.controller.scans[key]
        arrived = len(scan.items) - self._waiting.get(key, len(scan.items))
        self._waiting[key] = len(scan.items)
        if arrived > 0 and not self.isActiveWindow():
            self.preferences.notify(self, scan.store.name, arrived)
        if key == self.controller.key or self.view_name == "overview":
            self._refresh(own_write)
        else:
            self.sidebar.refresh(self.view_name)
            self._show_title()

    def _show_title(self) -> None:
        key = self.controller.key
        waiting = {each: len(scan.items) for each, scan in self.controller.scans.items()}
        here, elsewhere = waiting.pop(key, 0), sum(waiting.values())
        parts = (
            f"({here}) " * bool(here) + self.controller.service.store.name if key else "",
            f"{elsewhere} waiting in other stores" if elsewhere else "",
            "Memdesk",
        )
        self.setWindowTitle(" — ".join(filter(None, parts)))

    def _show_check(self) -> None:
        checks, key = self.controller.checks, self.controller.key
        self.header.show_check(checks.progress(key), stopped=key in checks.stopped)

    def _refresh(self, own_write: Plan | None = None) -> None:
        controller, scan = self.controller, self.controller.scan
        name = controller.service.store.name if controller.key else ""
        if scan and not self.view_name:
            self.view_name = "inbox" if scan.items else "hub"
        overview = self.view_name == "overview"
        if scan and self.view_name and (overview or not scan.problem):
            view, earlier = self._view(self.view_name), self.view
            self._stack.setCurrentWidget(view)
            if own_write:
                view.refresh_after(scan, own_write)
            else:
                view.refresh(scan)
            if self._target:
                view.reveal(self._target)
            if view is not earlier or self._target:
                view.take_focus()
            self._target = ""
        elif scan and scan.lost_history:
            self._stack.setCurrentWidget(self.recovery)
            self.recovery.show_loss(scan.lost_history)
        else:
            self._show_placeholder(scan.problem if scan else "")
        self.notices.show_scan(None if overview else scan)
        self.header.show_store(
            "Overview" if overview else name or "Memdesk", None if overview else scan
        )
        self._show_check()
        self.sidebar.refresh(self.view_name)
        self.first_review.follow(None if overview else scan, self.view_name, own_write)
        self.header.back.setVisible(bool(self.trail))
        self._show_title()
        self.commands.refresh()

    def _show_placeholder(self, problem: str) -> None:
        if not self.controller.key:
            self.placeholder.say(
                "No store yet", "Add a folder in which your agents keep their memory."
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
            view.commands_changed.connect(self.commands.refresh)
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


class WindowCommands:
    def __init__(self, window: Window) -> None:
        self._window, self._controller = window, window.controller
        self._preferences = window.preferences
        self.actions = build_menus(window, self.run, self._choices)

    def handlers(self) -> Handlers:
        window, controller, view = self._window, self._controller, self._window.view
        own: Handlers = {
            "add-store": partial(open_wizard, window, controller),
            "quit": window.close,
            "palette": self._show_palette,
            "keys": partial(show_keys, window),
            "about": partial(tell, window, "Memdesk", _ABOUT),
            "notify": self._toggle_notifying,
            "scheme-system": partial(self._set_scheme, "system"),
            "scheme-light": partial(self._set_scheme, "light"),
            "scheme-dark": partial(self._set_scheme, "dark"),
            **store_handlers(window, controller),
        }
        if controller.key:
            own |= {name: partial(window.show_view, name) for name in VIEWS}
            own |= {
                "check-all": None
                if controller.agent_run.running
                else partial(check_them_all, window, controller),
                "next-store": partial(self._step_store, 1),
                "previous-store": partial(self._step_store, -1),
            }
        if view and (scan := controller.scan) and window.view_name != "overview":
            can_undo = any(operation.undoable for operation in scan.history)
            own |= {
                "new": view.editing.creator(),
                "undo": partial(controller.apply, Undo()) if can_undo else None,
                "first-review": window.first_review.toggle,
                "next-step": window.first_review.go_on if window.first_review.running else None,
            }
        always: Handlers = {"filter": self._search, "back": window.back if window.trail else None}
        return own | (view.handlers() | always if view else {})

    def run(self, command: CommandId) -> None:
        if handler := self.handlers().get(command):
            handler()
        self.refresh()

    def refresh(self) -> None:
        handlers, view, footer = self.handlers(), self._window.view, self._window.footer
        checked = (
            f"scheme-{self._preferences.get('scheme', 'system')}",
            "notify" if self._preferences.get("notify") == "on" else "",
        )
        for command, action in self.actions.items():
            action.setEnabled(bool(handlers.get(command)))
            action.setChecked(command in checked)
        footer.show_hints(view.worded_hints() if view else ())
        footer.show_available(handlers, self._just_done)

    def reverse_latest(self) -> None:
        if operation := self._just_done:
            self._controller.apply(Undo(operation.id))

    @property
    def _just_done(self) -> Operation | None:
        """The operation of which the footer speaks."""
        latest = self._controller.scan.history[:1] if self._controller.scan else ()
        return next(filter(self._window.footer.speaks_of, latest), None)

    def _choices(self) -> list[Choice]:
        if not (view := self._window.view) or self._window.view_name == "overview":
            return []
        return view.choices() + [
            Choice(f"{available.label}…", partial(view.editing.act, available()))
            for available in self._controller.service.actions.for_store()
        ]

    def _show_palette(self) -> None:
        handlers = self.handlers()
        commands = [
            Choice(c.label, partial(self.run, c.id), c.key_hint if c.keys else "")
            for c in COMMANDS.values()
            if handlers.get(c.id)
        ]
        stores = [
            Choice(f"Open {each.store.name}", partial(self._window.open_store, key))
            for key, each in self._controller.listed.items()
        ]
        distinct = {c.label: c for c in (*commands, *self._choices(), *stores)}
        Palette(self._window, list(distinct.values())).open()

    def _search(self) -> None:
        """A view with no search of its own, or nothing to search, hands over to Entries."""
        view = self._window.view
        if not (view and not view.is_empty and view.handlers().get("filter")):
            self._window.go_to_entry("")
        if view := self._window.view:
            view.run("filter")

    def _step_store(self, step: int) -> None:
        keys = list(self._controller.listed)
        self._window.open_store(keys[(keys.index(self._controller.key) + step) % len(keys)])

    def _toggle_notifying(self) -> None:
        self._preferences.put("notify", "off" if self._preferences.get("notify") == "on" else "on")

    def _set_scheme(self, scheme: str) -> None:
        self._preferences.put("scheme", scheme)
        self._window.apply_scheme()
